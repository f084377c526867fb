// The explorer's controls. Every number comes from browser/explorer.py.

import { element, reveal } from "./dom.js";
import * as python from "./python.js";
import * as views from "./explorer-views.js";

const PUBLISHED = document.getElementById("readleft-explorer").text;
const EXAMPLE = JSON.parse(PUBLISHED);
const KEPT = `readleft-explorer:${new URL(import.meta.url).pathname}`;
const MAX_BYTES = 50_000_001; // enough for the reader to see that it is too many
const form = document.querySelector(".explorer");
const controls = form.elements;
const slot = (name) => form.querySelector(`[data-show="${name}"]`);
const opened = form.querySelector(".explorer-opened");
let values;

function draw() {
  const chosen = (name) => new FormData(form).get(name);
  const state = {
    ...values,
    rule: values.rules[chosen("rule")],
    note: form.querySelector("[name=rule]:checked").dataset.note,
    step: chosen("step"),
    token: Number(chosen("token")),
    edited: Number(chosen("edited")),
    edit: Number(chosen("edit")),
  };
  views.turnCards([...slot("cards").children], state);
  for (const [name, view] of Object.entries(views.SLOTS)) {
    slot(name).replaceChildren(...view(state));
  }
}

function pick(token) {
  slot("cards").querySelectorAll("input")[token].checked = true;
}

/** Set the controls so that the chosen mistake, if there is one, shows. */
function revealMistake() {
  if (!form.querySelector(".explorer-mistakes :checked")) return;
  const { telling, sums, future } = values.rules[controls.rule.value];
  if (!telling) return sums.includes(null) && pick(sums.indexOf(null));
  controls.edit.value = telling.edit;
  controls.edited.value = telling.edited;
  const token = new FormData(form).get("token");
  const shows = (query) => future[query] > 0 || sums[query] < 0.999;
  if (sums[token] === null || !shows(token)) pick(0);
}

function show(newValues) {
  values = newValues;
  const { tokens, edits, notes, file } = values;
  const options = (names) =>
    names.map((name, value) => element("option", { value }, name));
  slot("cards").replaceChildren(...tokens.map(views.card));
  controls.edit.replaceChildren(...options(edits));
  controls.edited.replaceChildren(...options(tokens));
  controls.edited.value = tokens.length - 1;
  opened.hidden = !file;
  const title = element("b", {}, `Showing ${file}.`);
  const lines = file ? [title, ...notes] : [];
  slot("notes").replaceChildren(...lines.map((x) => element("div", {}, x)));
  pick(Math.floor((tokens.length - 1) / 2));
  revealMistake();
  draw();
}

/** Keep a file's values while the tab lives, so that Back finds them. */
function keep(own) {
  try {
    sessionStorage.removeItem(KEPT);
    if (own) sessionStorage.setItem(KEPT, JSON.stringify([PUBLISHED, own]));
  } catch {
    // storage is off or full; the reader still has the file
  }
}

function kept() {
  try {
    const [published, own] = JSON.parse(sessionStorage.getItem(KEPT));
    return published === PUBLISHED ? own : null; // or another version made them
  } catch {
    return null;
  }
}

async function open(file) {
  const say = (text) => (slot("file").textContent = text);
  const read = async (ask) => {
    const content = await file.slice(0, MAX_BYTES).arrayBuffer();
    return ask({ explore: file.name }, { file: content });
  };
  say("Reading…");
  try {
    const reply = await python.use(read, (share) =>
      say(python.describeProgress(share)),
    );
    if (reply.refusal) return say(reply.refusal);
    show({ ...reply, file: file.name });
    keep(values);
    say("");
    reveal(opened);
  } catch (error) {
    say(python.describeFailure(error));
  }
}

form.onchange = ({ target }) => {
  if (target.name === "rule") revealMistake();
  if (target !== controls.file) return draw();
  if (target.files.length) open(target.files[0]);
  target.value = ""; // so that the same file, mended, can be opened again
};
slot("grid").onclick = ({ target }) => {
  const row = target.closest("tbody tr");
  if (!row) return;
  pick(row.sectionRowIndex);
  draw();
};
controls.back.onclick = () => {
  form.querySelector("[name=rule]:checked").focus();
  keep(null);
  show(EXAMPLE);
};

controls.rule.value = "causal";
show(kept() ?? EXAMPLE);
