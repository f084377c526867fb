// What the explorer shows for one state of its controls.

import { element } from "./dom.js";
import { drawTable, format } from "./grid.js";

const percent = (share) =>
  share === null ? "NaN" : `${(100 * share).toFixed(1)}%`;
const span = (name, ...children) => element("span", { class: name }, ...children);

export function card(name, value) {
  const input = element("input", { type: "radio", name: "token", value });
  const face = span("face", span("word", name), span("weight"));
  return element("label", {}, input, face);
}

/** Cards stay in place, so that they keep the focus and can be seen to turn. */
export function turnCards(cards, { tokens, rule, token }) {
  cards.forEach((label, key) => {
    const open = rule.allowed[token][key];
    const weight = percent(rule.weights[token][key]);
    label.classList.toggle("down", !open);
    label.classList.toggle("future", Boolean(open) && key > token);
    label.style.setProperty("--weight", rule.weights[token][key] ?? 0);
    label.querySelector(".weight").textContent = open ? weight : "";
    const state = open ? weight : "face down";
    label.control.setAttribute("aria-label", `${tokens[key]}, ${state}`);
  });
}

const STEPS = {
  scores: () => "Each query is scored against every key, later ones too.",
  mask: ({ late }) =>
    late
      ? "The mistake: no score is blocked before softmax."
      : "Blocked scores become minus infinity.",
  softmax: ({ late }) =>
    late
      ? "Softmax runs over all the keys, and then the future is zeroed."
      : "Softmax turns each row into weights. Blocked cells get none.",
  context: () => "The weights mix the vectors into one output for each token.",
};

function grid({ tokens, scores, rule, step, token }) {
  const numbers = { softmax: rule.weights, context: rule.context }[step] ?? scores;
  const blank = { mask: !rule.late && "−∞", softmax: "0" }[step];
  const cell = (row, key) => {
    const value = numbers[row][key];
    if (value === null) return { blank: "NaN", label: "not a number" };
    if (blank && !rule.allowed[row][key]) return { blank, label: "blocked" };
    return { value };
  };
  const isContext = step === "context";
  const table = drawTable({
    queries: tokens,
    keys: isContext ? numbers[0].map((_, index) => `${index}`) : tokens,
    across: isContext ? "feature" : "key",
    cell,
    low: Math.min(0, ...numbers.flat()),
    high: step === "softmax" ? 1 : Math.max(0, ...numbers.flat()),
  });
  table.setAttribute("aria-label", step);
  table.tBodies[0].rows[token].classList.add("lit");
  return [table];
}

function share({ tokens, rule, token }) {
  const [future, sum] = [rule.future[token], rule.sums[token]];
  const name = element("code", {}, tokens[token]);
  const words =
    sum === null
      ? [name, " has no key to read, so its weights are not numbers."]
      : [
          "of the attention of ",
          name,
          ` goes to the future. Its weights sum to ${format(sum)}.`,
        ];
  const bad = future !== 0 || sum === null;
  const figure = percent(sum === null ? null : future);
  return [span(bad ? "figure bad" : "figure", figure), " ", span("", ...words)];
}

function moves({ tokens, rule, edit, edited }) {
  const sizes = rule.moves[edit][edited];
  const largest = Math.max(...sizes) || 1;
  return sizes.map((size, output) => {
    const leak = size > 0 && output < edited;
    const text = size > 0 && size < 0.001 ? size.toExponential(0) : format(size, 3);
    const style = `--size: ${size / largest}`;
    return element(
      "div",
      { role: "listitem", class: leak ? "bad" : "", style },
      span("word", tokens[output]),
      span("bar"),
      span("size", size === 0 ? "still" : `${leak ? "leak " : ""}${text}`),
    );
  });
}

function verdict({ rule, edit, edited }) {
  if (edited === 0) return ["No output comes before the first token."];
  const earlier = rule.moves[edit][edited].slice(0, edited);
  const moved = earlier.filter((size) => size > 0).length;
  if (moved) {
    const count = moved > 1 ? `${moved} earlier outputs move` : "An earlier output moves";
    return [`${count}: the future gets in.`];
  }
  return earlier.includes(null)
    ? ["An output that is NaN cannot be judged. No other earlier one moves."]
    : ["No earlier output moves."];
}

/** The content of each of the explorer's slots, but for the cards. */
export const SLOTS = {
  rule: ({ rule }) => [rule.note],
  step: ({ rule, step }) => [STEPS[step](rule)],
  grid,
  share,
  moves,
  verdict,
};
