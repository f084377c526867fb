// A reader's edits. A stored draft never changes: each version gets a new name.
// So a tab can remove only a text that it has seen, never another tab's newer one.

import * as storage from "./storage.js";

const START = `${storage.PAGE}#`;

/** Store a draft in place of its last version, and say whether that worked. */
export function save(draft) {
  const { original, copy, edited, aside } = draft;
  const name = START + crypto.getRandomValues(new Uint32Array(2)).join("-");
  if (!storage.write(name, { original, copy, edited, aside })) return false;
  discard(draft);
  draft.name = name;
  return true;
}

export function discard({ name }) {
  if (name) storage.remove(name);
}

/** The share of their words that two pieces of code have in common. */
function likeness(one, other) {
  const [a, b] = [one, other].map((code) => new Set(code.match(/\w+/g)));
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared || 1);
}

/** The cell that has taken the place of code which is no longer on the page. */
function successor(cells, code) {
  // An exercise keeps its function's name, however much else changes.
  const name = (cell) => cell.root.dataset.exercise;
  const exercise = cells.find((cell) => code.startsWith(`def ${name(cell)}(`));
  const blocks = cells.filter((cell) => !name(cell));
  const scores = blocks.map((block) => likeness(block.original, code));
  return exercise ?? blocks[scores.indexOf(Math.max(...scores))];
}

/** Open each cell's newest draft, and offer the others. */
export function handOut(cells) {
  const stored = cells.length ? storage.list(START) : [];
  for (const [name, entry] of stored.reverse()) {
    const draft = { ...entry, name };
    const own = cells.find(
      (cell) => cell.original === draft.original && cell.copy === draft.copy,
    );
    const cell = own ?? successor(cells, draft.original);
    if (!cell.editable) cell.offer(draft);
    else if (draft.aside) cell.remember(draft);
    else if (own && !own.draft) own.adopt(draft, "This is your saved edit.");
    else cell.offer(draft);
  }
}
