// A piece of code that a reader can edit and run: a block or an exercise.

import { element } from "./dom.js";
import * as drafts from "./drafts.js";
import * as python from "./python.js";

const MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";

export class Cell {
  /** A subclass gives `work(ask)`, and may follow `changed` and `cleared`. */
  constructor(root, earlier) {
    this.root = root;
    this.listing = [...root.querySelectorAll("pre > code")].at(-1);
    this.status = root.querySelector(".readleft-status");
    this.note = this.status.textContent;
    this.code = this.original = this.listing.textContent.trimEnd();
    this.copy = earlier.filter((cell) => cell.original === this.code).length;
    this.key = drafts.newKey();
    this.jobs = 0;
    this.buttons = {};
    for (const button of root.querySelectorAll("[data-do]")) {
      this.buttons[button.dataset.do] = button;
      button.onclick = () => this[button.dataset.do]();
    }
    if (this.buttons.edit) {
      this.listing.addEventListener("click", () => this.editAtCaret());
    }
  }

  say(...parts) {
    this.status.replaceChildren(...parts);
  }

  /** Run the code, or check it. */
  async go() {
    // An endless loop that has been edited since is not worth waiting for.
    if (Cell.running?.outdated()) python.stop();
    this.busy(+1);
    this.say("Waiting for Python…");
    const bar = element("progress", { "aria-label": "Loading Python" });
    const progress = (share) => {
      const text = python.describeProgress(share);
      bar.value = share;
      if (this.status.textContent !== text) this.say(bar, text);
    };
    try {
      await python.use(async (ask) => {
        Cell.running = this;
        this.say("Running…");
        await this.work(ask).finally(() => (Cell.running = null));
      }, progress);
    } catch (error) {
      this.say(python.describeFailure(error));
    }
    this.busy(-1);
  }

  busy(change) {
    this.jobs += change;
    const { go, stop } = this.buttons;
    if (!this.jobs && document.activeElement === stop) go.focus();
    stop.hidden = !this.jobs;
    this.root.toggleAttribute("data-busy", this.jobs > 0);
  }

  stop() {
    python.stop();
  }

  editAtCaret() {
    const { isCollapsed, anchorNode, anchorOffset } = getSelection();
    if (!isCollapsed || !this.listing.contains(anchorNode)) return;
    const before = new Range();
    before.setStart(this.listing, 0);
    before.setEnd(anchorNode, anchorOffset);
    this.edit(before.toString().length);
  }

  async edit(position = 0) {
    if (!(await this.openEditor())) return;
    this.editor.focus(position);
    if (!this.jobs) {
      this.say(`${MODIFIER}+Enter runs. ${MODIFIER}+] indents. Tab moves on.`);
    }
  }

  async openEditor() {
    const editors = await import("./editor.js").catch(() => null);
    if (!editors) {
      this.say("The editor did not load. Reload the page to try again.");
      return false;
    }
    this.editor ??= editors.open(this.listing.parentElement, this.code, {
      label: "Python code",
      onChange: (code) => this.typed(code),
      onSubmit: () => this.go(),
    });
    this.listing.hidden = true;
    return true;
  }

  closeEditor() {
    this.editor?.remove();
    this.editor = null;
    this.listing.hidden = false;
  }

  typed(code) {
    if (code === this.code) return;
    python.start(); // a run is coming
    this.setCode(code);
    this.store();
  }

  store() {
    const { key, original, copy, code: edited } = this;
    if (edited === original) return drafts.discard(key);
    const saved = drafts.save(key, { original, copy, edited });
    if (!saved && !this.unsaved) {
      const text = "This browser is not saving your edit; a reload loses it.";
      this.unsaved = element("div", { class: "readleft-offer" }, text);
      this.root.append(this.unsaved);
    }
  }

  setCode(code) {
    this.code = code;
    this.root.dataset.copy = code; // the theme's copy button reads this
    this.changed?.();
  }

  async reset() {
    if (this.jobs) {
      python.stop();
      await new Promise((done) => setTimeout(done)); // its last words first
    }
    this.closeEditor();
    this.setCode(this.original);
    this.store();
    this.cleared?.();
    this.say(this.note);
  }

  /** Take up a stored edit. */
  adopt({ key, edited }) {
    if (!this.buttons.edit) return this.offer({ key, edited });
    this.key = key;
    this.closeEditor();
    this.setCode(edited);
    this.say("This is your saved edit.");
    this.unfold();
    this.openEditor();
  }

  /** Show an edit that was made to another version of this code. */
  offer({ key, edited }) {
    const button = (name, act) => {
      const onclick = () => {
        this.root.querySelector("button")?.focus();
        box.remove();
        act();
      };
      return element("button", { type: "button", onclick }, name);
    };
    const use = () => {
      drafts.discard(this.key);
      this.adopt({ key, edited });
      this.store();
    };
    const box = element(
      "div",
      { class: "readleft-offer" },
      "You edited another version of this code:",
      element("pre", { tabindex: 0 }, edited),
      this.buttons.edit ? button("Use my edit", use) : "",
      button("Discard it", () => drafts.discard(key)),
    );
    this.root.append(box);
    this.unfold();
  }

  /** An edit in a closed box would change results with no cause in sight. */
  unfold() {
    this.root.closest("details")?.setAttribute("open", "");
  }
}
