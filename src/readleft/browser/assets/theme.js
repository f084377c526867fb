// Mend what the theme leaves out for screen readers and the keyboard.

function mend() {
  const set = (selector, name, value, wanted = () => true) => {
    for (const found of document.querySelectorAll(`${selector}:not([${name}])`)) {
      if (wanted(found)) found.setAttribute(name, value);
    }
  };
  const scrolls = (box) => box.scrollWidth > box.clientWidth;
  const isCut = (box) => box.scrollHeight > box.clientHeight;
  set(".md-search", "aria-label", "Search");
  set(".md-header [for=__drawer]", "tabindex", 0);
  set(".md-header [for=__drawer]", "title", "Menu");
  set(".md-code__nav", "role", "none"); // a copy button is no landmark
  set(".md-typeset__table table", "tabindex", 0, scrolls);
  set("pre > code", "tabindex", 0, scrolls);
  set(".jp-CodeCell .highlight > pre", "tabindex", 0, isCut);
}

mend();
addEventListener("resize", mend);
// The theme adds its copy buttons and table wrappers later.
const article = document.querySelector("article");
new MutationObserver(mend).observe(article, { childList: true, subtree: true });
