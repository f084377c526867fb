// What stands under a block: its text and pictures, documented or live.

import { element } from "./dom.js";
import { drawPicture } from "./picture.js";

const tidy = (text) => text.replace(/[ \t]+$/gm, "").trimEnd();

export class Results {
  constructor(root) {
    this.root = root;
    this.documented = new Map(); // element: its children as published
    this.drawn = null;
  }

  /** Take charge of an element that the build put under the block. */
  claim(found) {
    this[found.matches("pre") ? "text" : "pictures"] = found;
    this.documented.set(found, [...found.childNodes]);
    if (found === this.text) this.expected = tidy(found.textContent);
  }

  get elements() {
    return [this.text, this.pictures].filter(Boolean);
  }

  /** Show a run's results, and say which kinds differ from the last shown. */
  show({ text, pictures, error }) {
    const before = tidy(this.text?.textContent ?? "");
    const printed = tidy(text);
    if (!this.text) {
      this.text = element("pre", { class: "readleft-output", tabindex: 0 });
      this.root.after(this.text);
    }
    const failure = error
      ? element("span", { class: "readleft-error" }, error)
      : "";
    const gap = printed && error ? "\n" : "";
    this.text.replaceChildren(element("samp", {}, printed, gap, failure));
    this.text.hidden = !printed && !error;
    if (!this.pictures && pictures.length) {
      this.pictures = element("div", { class: "readleft-pictures" });
      this.text.after(this.pictures);
    }
    const drawn = JSON.stringify(pictures);
    const redrawn = drawn !== this.drawn;
    // After an error, the old picture is more use than none.
    if (redrawn && (pictures.length || !error)) {
      this.pictures?.replaceChildren(...pictures.map(drawPicture));
      this.drawn = drawn;
    }
    this.mark("live");
    return {
      text: before !== tidy(this.text.textContent),
      picture: redrawn && pictures.length > 0,
    };
  }

  get asDocumented() {
    return tidy(this.text.textContent) === (this.expected ?? "");
  }

  restore() {
    for (const name of ["text", "pictures"]) {
      const children = this.documented.get(this[name]);
      if (children) {
        this[name].replaceChildren(...children);
        this[name].hidden = false;
        delete this[name].dataset.state;
      } else {
        this[name]?.remove();
        this[name] = null;
      }
    }
    this.drawn = null;
  }

  mark(state) {
    for (const shown of this.elements) shown.dataset.state = state;
  }

  /** Flag results that no longer come from the code above them. */
  setStale(stale) {
    for (const shown of this.elements) {
      shown.toggleAttribute("data-stale", stale);
    }
  }
}
