// The explorer's grid of numbers.

import { element } from "./dom.js";

const MAX_WRITTEN = 8; // columns whose cells have room for their values

/**
 * A table with a row for each of `queries` and a column for each of `keys`, in
 * the look of plots.py. Row `followed` is outlined. `cell(row, key)` gives:
 * - `{value, text}`, with `leak: true` for the warm colour; NaN's value is null;
 * - `{blank, label}` for a hatched cell that shows `blank`, read out as `label`.
 */
export function drawTable({ queries, keys, across, followed, cell, low, high }) {
  const head = (scope, name) =>
    element("th", { scope }, element("span", { title: name }, name));
  const unseen = (text) => element("span", { class: "readleft-unseen" }, text);
  const roomy = keys.length <= MAX_WRITTEN;
  const drawCell = (row, key) => {
    const { value, leak, text, blank, label } = cell(row, key);
    if (blank !== undefined) {
      const shown = element("span", { "aria-hidden": true }, roomy ? blank : "");
      return element("td", { class: "blank" }, shown, unseen(label));
    }
    const share = Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
    const look = value === null ? "nan" : leak ? "leak" : "";
    return element(
      "td",
      { class: look, style: `--share: ${100 * share}%`, title: text },
      roomy ? text : unseen(text),
      leak ? unseen(", a leak") : "",
    );
  };
  const rows = queries.map((name, row) =>
    element(
      "tr",
      { class: row === followed ? "followed" : "" },
      head("row", name),
      ...keys.map((_, key) => drawCell(row, key)),
    ),
  );
  const corner = element("td", {}, element("span", {}, `${across} →\nquery ↓`));
  const top = element("tr", {}, corner, ...keys.map((k) => head("col", k)));
  const short = [...queries, ...keys].every((name) => name.length < 3);
  const longer = Math.max(keys.length, queries.length);
  return element(
    "table",
    {
      class: short ? "readleft-grid short-names" : "readleft-grid",
      style: `--keys: ${keys.length}; --longer: ${longer}`,
    },
    element("thead", {}, top),
    element("tbody", {}, ...rows),
  );
}
