// A reader's edits, in local storage. docs/about/saved-work.md gives the format.
// Each draft has a key of its own, so one that cannot be read is left alone.

const FORMAT = 1;
const PREFIX = `readleft:${location.pathname.replace(/index\.html$/, "")}#`;

function parse(key) {
  try {
    const draft = JSON.parse(localStorage.getItem(key));
    const texts = [draft.original, draft.edited];
    if (draft.format === FORMAT && texts.every((x) => typeof x === "string")) {
      return [{ ...draft, key }];
    }
  } catch {
    // damaged
  }
  return [];
}

/** This page's drafts, newest first. */
function load() {
  try {
    const keys = Object.keys(localStorage).filter((k) => k.startsWith(PREFIX));
    return keys.flatMap(parse).sort((a, b) => b.saved - a.saved);
  } catch {
    return []; // storage is off
  }
}

export function newKey() {
  return PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Store a draft, and say whether that worked. */
export function save(key, { original, copy, edited }) {
  const draft = { format: FORMAT, original, copy, edited, saved: Date.now() };
  try {
    localStorage.setItem(key, JSON.stringify(draft));
    return true;
  } catch {
    return false; // storage is off or full
  }
}

export function discard(key) {
  try {
    localStorage.removeItem(key);
  } catch {
    // storage is off, so it holds nothing
  }
}

function likeness(one, other) {
  const [a, b] = [one, other].map((code) => new Set(code.match(/\w+/g)));
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared || 1);
}

/** Give each draft to its cell, or else offer it to the one most like it. */
export function handOut(cells) {
  const taken = new Set();
  for (const draft of cells.length ? load() : []) {
    const own = cells.find(
      (cell) => cell.original === draft.original && cell.copy === draft.copy,
    );
    if (own && !taken.has(own)) {
      taken.add(own);
      own.adopt(draft);
    } else {
      const scores = cells.map((c) => likeness(c.original, draft.original));
      (own ?? cells[scores.indexOf(Math.max(...scores))]).offer(draft);
    }
  }
}
