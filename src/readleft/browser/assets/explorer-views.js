// What the explorer shows for one state of its controls.

import { element } from "./dom.js";
import { drawTable } from "./grid.js";

const LEGIBLE = 6; // columns whose numbers can be read in the grid on a phone
const span = (name, ...children) => element("span", { class: name }, ...children);

/** Round once, as Python does: from the exact value, with a tie to even. */
function rounder(decimals) {
  const { format } = new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    roundingMode: "halfEven",
    useGrouping: false,
  });
  return (value) => format(value.toFixed(100));
}
const ROUND = [0, 1, 2, 3].map(rounder);

/** A number in full. One that is tiny never looks like zero. */
function precise(value) {
  if (value === null) return "NaN";
  const size = Math.abs(value);
  const plain = size === 0 || (size >= 0.0005 && size < 1e6);
  return plain ? ROUND[3](value) : value.toExponential(1).replace("+", "");
}

/** A number that fits a cell of the grid. */
function brief(value) {
  const size = Math.abs(value);
  if (size >= 1e4) return value.toExponential(0).replace("+", "");
  return ROUND[size >= 100 ? 0 : 2](value);
}

function percent(share) {
  if (share === null) return "NaN";
  return share > 0 && share < 0.0005 ? "<0.1%" : `${ROUND[1](100 * share)}%`;
}

const leaks = (rule, query, key) =>
  key > query && Boolean(rule.allowed[query][key]) && !rule.ahead;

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
    label.classList.toggle("future", leaks(rule, token, key));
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

/** What the step's grid holds, in the form that `drawTable` takes. */
function table({ tokens, scores, rule, step, token }) {
  const numbers = { softmax: rule.weights, context: rule.context }[step] ?? scores;
  const blank = { mask: !rule.late && "−∞", softmax: "0" }[step];
  const cell = (row, key) => {
    const value = numbers[row][key];
    if (blank && !rule.allowed[row][key] && value !== null) {
      return { blank, label: "blocked" };
    }
    if (value === null) return { value, text: "NaN" };
    const leak = step === "softmax" && row === token && leaks(rule, row, key);
    return { value, leak, text: brief(value) };
  };
  const isContext = step === "context";
  return {
    queries: tokens,
    keys: isContext ? numbers[0].map((_, index) => `${index}`) : tokens,
    across: isContext ? "feature" : "key",
    followed: token,
    cell,
    low: Math.min(0, ...numbers.flat()),
    high: step === "softmax" ? 1 : Math.max(0, ...numbers.flat()),
  };
}

function grid(state) {
  const drawn = drawTable(table(state));
  drawn.setAttribute("aria-label", state.step);
  return [drawn];
}

/** The picked row's numbers, for which a long sentence's cells have no room. */
function row(state) {
  const { keys, across, cell } = table(state);
  if (keys.length <= LEGIBLE) return [];
  const items = keys.map((name, key) => {
    const { value, leak, blank } = cell(state.token, key);
    return element(
      "div",
      { role: "listitem", class: leak ? "bad" : "" },
      span("word", across === "key" ? name : `feature ${name}`),
      " ",
      span("size", blank ?? precise(value)),
    );
  });
  const title = element("b", {}, `The row of ${state.tokens[state.token]}`);
  return [title, element("div", { role: "list" }, ...items)];
}

function share({ tokens, rule, token }) {
  const [future, sum] = [rule.future[token], rule.sums[token]];
  const name = element("code", {}, tokens[token]);
  const meant = rule.ahead && future > 0;
  const words =
    sum === null
      ? [name, " has no key to read, so its weights are not numbers."]
      : [
          "of the attention of ",
          name,
          ` goes to later tokens${meant ? ", on purpose" : ""}.`,
          ` Its weights sum to ${precise(sum)}.`,
        ];
  const bad = (future !== 0 && !meant) || sum === null;
  const figure = percent(sum === null ? null : future);
  return [span(bad ? "figure bad" : "figure", figure), " ", span("", ...words)];
}

function moves({ tokens, rule, edit, edited }) {
  const sizes = rule.moves[edit][edited];
  const largest = Math.max(...sizes) || 1;
  return sizes.map((size, output) => {
    const leak = size > 0 && output < edited && !rule.ahead;
    const text = `${leak ? "leak " : ""}${precise(size)}`;
    return element(
      "div",
      { role: "listitem", class: leak ? "bad" : "", style: `--size: ${size / largest}` },
      span("word", tokens[output]),
      span("bar"),
      span("size", size === 0 ? "still" : text),
    );
  });
}

function verdict({ edits, same, rule, edit, edited }) {
  if (same[edit][edited]) {
    return `This edit changes nothing: the vector is ${edits[edit]} already. Try another.`;
  }
  if (edited === 0) return "No output comes before the first token.";
  const earlier = rule.moves[edit][edited].slice(0, edited);
  const moved = earlier.filter((size) => size > 0).length;
  if (moved) {
    const count = moved > 1 ? `${moved} earlier outputs move` : "An earlier output moves";
    return `${count}${rule.ahead ? ", as this mask intends." : ": the future gets in."}`;
  }
  if (earlier.includes(null)) {
    return "An output that is NaN cannot be judged. No other earlier one moves.";
  }
  if (earlier.some((_, output) => rule.allowed[output][edited])) {
    return "Earlier outputs may read this token, but its weight is lost in rounding.";
  }
  return rule.telling && !rule.ahead
    ? "No earlier output moves for this edit, but another edit shows a leak."
    : "No earlier output moves.";
}

/** The content of each of the explorer's slots, but for the cards. */
export const SLOTS = {
  rule: ({ note }) => [note],
  step: ({ rule, step }) => [STEPS[step](rule)],
  grid,
  row,
  share,
  moves,
  verdict: (state) => [verdict(state)],
};
