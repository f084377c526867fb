// Draw a grid of numbers, for the explorer and for a lesson's `heatmaps`.

import { element } from "./dom.js";

const MAX_TABLE = 24; // cells a side; a larger grid is a bitmap
const MAX_WRITTEN = 8; // columns whose cells have room for their values
// Along Matplotlib's viridis, as in the published pictures.
const RAMP = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

function colour(value, low, high) {
  const share = Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
  const along = (share || 0) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  const [from, to] = RAMP.slice(stop);
  return from.map((x, i) => Math.round(x + (to[i] - x) * (along - stop)));
}

/** Black or white, whichever has the higher contrast on this colour. */
function ink(rgb) {
  const [r, g, b] = rgb.map((x) => ((x / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff";
}

export function format(value, decimals = 2) {
  if (value === null) return "NaN";
  const size = Math.abs(value);
  if (size >= 1e4) return value.toExponential(0).replace("+", "");
  return value.toFixed(size >= 100 ? 0 : decimals);
}

/**
 * A table with a row for each of `queries` and a column for each of `keys`.
 * `cell(row, key)` gives `{value}`, or `{blank, label}` for a hatched cell that
 * shows `blank` and is read out as `label`.
 */
export function drawTable(grid) {
  const { queries, keys, cell, low, high, written = true } = grid;
  const { down = "query", across = "key" } = grid;
  const head = (scope, name) =>
    element("th", { scope }, element("span", { title: name }, name));
  const unseen = (text) => element("span", { class: "readleft-unseen" }, text);
  const roomy = keys.length <= MAX_WRITTEN;
  const drawCell = (row, key) => {
    const { value, blank, label } = cell(row, key);
    if (blank !== undefined) {
      const shown = element("span", { "aria-hidden": true }, roomy ? blank : "");
      return element("td", { class: "blank" }, shown, unseen(label));
    }
    const rgb = colour(value, low, high);
    const style = `--fill: rgb(${rgb}); --ink: ${ink(rgb)}`;
    const text = format(value);
    const content = written && roomy ? text : unseen(text);
    return element("td", { style, title: value }, content);
  };
  const rows = queries.map((name, row) =>
    element("tr", {}, head("row", name), ...keys.map((_, k) => drawCell(row, k))),
  );
  const corner = element("td", {}, element("span", {}, `${across} →\n${down} ↓`));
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

function drawBitmap({ title, values, low, high }) {
  const [height, width] = [values.length, values[0].length];
  const pixels = values
    .flat()
    .flatMap((x) => (x ? [...colour(x, low, high), 255] : [0, 0, 0, 0]));
  const label = `${title}: ${height} queries by ${width} keys`;
  const attributes = { width, height, role: "img", "aria-label": label };
  const canvas = element("canvas", attributes);
  const image = new ImageData(Uint8ClampedArray.from(pixels), width);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** One panel of `heatmaps`, as worker/grids.py describes it. */
export function drawPicture(picture) {
  const { title, queries, keys, values, low, high } = picture;
  const isMask = values.flat().every((value) => !value || value === 1);
  const cell = (row, key) => {
    const value = values[row][key];
    if (value) return { value };
    return { blank: "", label: value === 0 ? "0" : "not finite" };
  };
  const large = Math.max(queries.length, keys.length) > MAX_TABLE;
  const figure = element(
    "figure",
    { class: "readleft-heatmap" },
    element("figcaption", {}, title),
    large
      ? drawBitmap(picture)
      : drawTable({ ...picture, cell, written: !isMask }),
  );
  const notes = large ? [`Down: ${picture.down}. Across: ${picture.across}.`] : [];
  if (!isMask && (large || keys.length > MAX_WRITTEN)) {
    notes.push(`Dark is ${format(low)} and bright is ${format(high)}.`);
  }
  if (notes.length) figure.append(element("small", {}, notes.join(" ")));
  return figure;
}
