// The search box: load the index on first use, show results, follow the keys.

import { element } from "../browser/dom.js";

const SHOWN = 20;
const EXCERPT = 200; // characters
const SHORTCUTS = ["/", "s", "f"];
const FIELDS = "textarea, select, input:not([type=radio], [type=checkbox])";
const site = new URL("../../", import.meta.url);
const toggle = document.querySelector("#__search");
const box = document.querySelector(".md-search");
const input = box.querySelector("input");
const status = box.querySelector(".md-search-result__meta");
const list = box.querySelector(".md-search-result__list");
const invitation = status.textContent;
let loading;

async function load() {
  const get = async (address) => {
    const response = await fetch(new URL(address, site));
    if (!response.ok) throw new Error(`${address}: ${response.status}`);
    return response.text();
  };
  const [{ Index }, sections, synonyms] = await Promise.all([
    import("./rank.js"),
    get("search/search_index.json"),
    get("assets/search/synonyms.txt"),
  ]);
  return new Index(JSON.parse(sections).docs, synonyms);
}

/** The index, or nothing if it did not load. The next call tries again. */
const ready = () => (loading ??= load().catch(() => (loading = null)));

function result({ location, page, title, text }, index, weights) {
  const marked = (words) =>
    index
      .pieces(words, weights)
      .map(([piece, asked]) => (asked ? element("mark", {}, piece) : piece));
  const excerpt = index.excerpt(text, weights);
  const cut = excerpt.slice(0, EXCERPT).replace(/\s\S*$/, " …");
  const article = element(
    "article",
    { class: "md-search-result__article md-typeset" },
    element("small", {}, page),
    element("h2", {}, ...marked(title)),
    element("p", {}, ...marked(excerpt.length > EXCERPT ? cut : excerpt)),
  );
  const href = new URL(location, site);
  const link = element("a", { class: "md-search-result__link", href }, article);
  return element("li", { class: "md-search-result__item" }, link);
}

async function show() {
  if (input.value.trim() && !list.children.length) {
    status.textContent = "Searching…";
  }
  const index = await ready();
  if (!index) {
    status.textContent = "Search did not load. Check the connection and retry.";
    return;
  }
  const { found, weights } = index.search(input.value);
  const best = found.slice(0, SHOWN);
  list.replaceChildren(...best.map((x) => result(x, index, weights)));
  list.closest(".md-search__scrollwrap").scrollTop = 0;
  const count = found.length > SHOWN ? `The best ${SHOWN}` : best.length || "No";
  status.textContent = input.value.trim()
    ? `${count} matching document${count === 1 ? "" : "s"}`
    : invitation;
}

function setOpen(open) {
  if (toggle.checked !== open) toggle.click(); // the theme follows this switch
}

function move(step) {
  const stops = [input, ...list.querySelectorAll("a")];
  const at = stops.indexOf(document.activeElement);
  stops.at((at + step) % stops.length).focus();
}

const KEYS = {
  ArrowDown: () => move(+1),
  ArrowUp: () => move(-1),
  Escape: () => setOpen(false),
};

input.addEventListener("focus", () => (setOpen(true), ready()));
input.addEventListener("input", show);
toggle.addEventListener("change", () =>
  toggle.checked ? input.focus() : box.querySelector(":focus")?.blur(),
);
input.form.addEventListener("reset", () => (input.focus(), show()));
input.form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await show();
  list.querySelector("a")?.click();
});
list.addEventListener("click", () => {
  setOpen(false);
  // On a phone the theme holds the page still, and then restores its position.
  const lock = "data-md-scrolllock";
  if (!document.body.hasAttribute(lock)) return;
  new MutationObserver((_, observer) => {
    observer.disconnect();
    (document.querySelector(":target") ?? document.body).scrollIntoView();
  }).observe(document.body, { attributeFilter: [lock] });
});
box.addEventListener("focusout", ({ relatedTarget }) => {
  if (relatedTarget && !box.contains(relatedTarget)) setOpen(false);
});
addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
  if (ctrlKey || metaKey || altKey || isComposing) return;
  if (toggle.checked && key in KEYS) {
    event.preventDefault();
    KEYS[key]();
  } else if (SHORTCUTS.includes(key) && !target.matches(FIELDS)) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});

// A link can carry a query, and a reader can start before this script does.
const linked = new URLSearchParams(location.search).get("q");
if (linked) input.value = linked;
if (linked || document.activeElement === input) {
  setOpen(true);
  show();
}
