// How far a reader has come: marks in the menu, and the way back from home.

import { element } from "./dom.js";
import LESSONS from "./lessons.js"; // written by the build: address to exercises
import * as storage from "./storage.js";

const { PAGE, SITE } = storage;
const solvedName = (exercise) => `?solved=${exercise}`;

export const isSolved = (exercise) => Boolean(storage.read(solvedName(exercise)));

export function markSolved(exercise) {
  storage.write(solvedName(exercise));
  refresh();
}

/** A lesson's links in the menu, wherever the theme has put them. */
const menuLinks = (address) =>
  [...document.querySelectorAll(".md-nav--primary a")].filter(
    (link) => link.href === SITE.href + address,
  );

function mark(address, exercises) {
  const read = Boolean(storage.read(`${address}?read`));
  const solved = exercises.filter(isSolved).length;
  if (!read && !solved && !storage.read(`${address}?place`)) return "";
  const share = (read + solved) / (1 + exercises.length);
  const noun = exercises.length > 1 ? "exercises" : "exercise";
  const count = `, ${solved} of ${exercises.length} ${noun} solved`;
  const title = (read ? "Read" : "Begun") + (exercises.length ? count : "");
  return element("span", {
    class: share === 1 ? "readleft-progress done" : "readleft-progress",
    style: `--share: ${share}`,
    role: "img",
    "aria-label": title,
    title,
  });
}

function showWayBack() {
  document.querySelector(".readleft-continue")?.remove();
  for (const [name, { heading }] of storage.list().reverse()) {
    const [address, kind] = name.split("?");
    const [link] = kind === "place" ? menuLinks(address) : [];
    if (!link) continue;
    const href = link.href + (heading && `#${heading}`);
    const text = `Continue: ${link.textContent.trim()}`;
    const way = element("a", { class: "readleft-continue", href }, text);
    return document.querySelector("article").prepend(way);
  }
}

/** Show what is stored now. */
export function refresh() {
  for (const [address, exercises] of Object.entries(LESSONS)) {
    for (const link of menuLinks(address)) {
      link.querySelector(".readleft-progress")?.remove();
      link.append(mark(address, exercises));
    }
  }
  for (const cell of document.querySelectorAll("[data-exercise]")) {
    if (!isSolved(cell.dataset.exercise)) continue;
    if (cell.querySelector(".readleft-solved")) continue;
    cell.append(element("span", { class: "readleft-solved" }, "Solved"));
  }
  if (PAGE === "") showWayBack();
}

/** Note the section that the reader is in, and that they reached the last. */
function followReader() {
  const headings = [...document.querySelectorAll("article h2[id]")];
  const above = (share) => (heading) =>
    heading.getBoundingClientRect().top < share * innerHeight;
  let noted;
  const note = () => {
    const heading = headings.findLast(above(0.5))?.id ?? "";
    if (heading !== noted) storage.write(`${PAGE}?place`, { heading });
    noted = heading;
    const atEnd = headings.slice(-1).some(above(1));
    if (atEnd && !storage.read(`${PAGE}?read`) && storage.write(`${PAGE}?read`)) {
      refresh();
    }
  };
  note();
  addEventListener("scroll", note, { passive: true });
}

if (PAGE in LESSONS) followReader();
refresh();
addEventListener("storage", refresh); // another tab has stored something
addEventListener("pageshow", refresh); // Back may bring a page out of memory
