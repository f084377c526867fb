// The explorer's controls. Every number comes from worker/explorer.py.

import { element } from "./dom.js";
import * as python from "./python.js";
import * as views from "./explorer-views.js";

const EXAMPLE = JSON.parse(document.getElementById("readleft-explorer").text);
const MAX_BYTES = 50_000_001; // enough for the reader to see that it is too many
const form = document.querySelector(".explorer");
const controls = form.elements;
const slot = (name) => form.querySelector(`[data-show="${name}"]`);
let values;

function draw() {
  const chosen = (name) => new FormData(form).get(name);
  const state = {
    ...values,
    rule: values.rules[chosen("rule")],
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
  draw();
}

function show(newValues) {
  values = newValues;
  const { tokens, edits } = values;
  const options = (names) =>
    names.map((name, value) => element("option", { value }, name));
  slot("cards").replaceChildren(...tokens.map(views.card));
  controls.edit.replaceChildren(...options(edits));
  controls.edited.replaceChildren(...options(tokens));
  controls.edited.value = tokens.length - 1;
  controls.back.hidden = values === EXAMPLE;
  pick(Math.floor((tokens.length - 1) / 2));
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
    show(reply);
    say([`Showing ${file.name}.`, ...reply.notes].join(" "));
  } catch (error) {
    say(python.describeFailure(error));
  }
}

form.onchange = ({ target }) => {
  if (target !== controls.file) return draw();
  if (target.files.length) open(target.files[0]);
  target.value = ""; // so that the same file, mended, can be opened again
};
slot("grid").onclick = ({ target }) => {
  const row = target.closest("tbody tr");
  if (row) pick(row.sectionRowIndex);
};
const privacy = slot("file").textContent;
controls.back.onclick = () => {
  controls.file.focus();
  slot("file").textContent = privacy;
  show(EXAMPLE);
};

controls.rule.value = EXAMPLE.rules.findIndex(({ name }) => name === "Causal");
show(EXAMPLE);
