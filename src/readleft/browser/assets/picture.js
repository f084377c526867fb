// A picture that Run draws: one panel of `heatmaps`, from browser/grids.py.

import { element } from "./dom.js";

/** The image, and a table of its values for screen readers. */
export function drawPicture({ alt, svg, width, height, table }) {
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const image = element("img", { src, alt, width, height });
  const figure = element("figure", { class: "readleft-heatmap" }, image);
  if (!table.length) return figure;
  const [names, ...rows] = table;
  const head = (scope) => (name) => element("th", { scope }, name);
  const cell = (text) => element("td", {}, text);
  const row = ([name, ...values]) =>
    element("tr", {}, head("row")(name), ...values.map(cell));
  const values = element(
    "table",
    { class: "values" }, // the theme restyles a table with no class
    element("thead", {}, element("tr", {}, ...names.map(head("col")))),
    element("tbody", {}, ...rows.map(row)),
  );
  figure.append(element("div", { class: "readleft-unseen" }, values));
  return figure;
}
