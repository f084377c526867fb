// A piece of code that a reader can edit and run: a block or an exercise.

import { element } from "./dom.js";
import * as drafts from "./drafts.js";
import { offerBox } from "./offer.js";
import * as python from "./python.js";

const MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
const PHONE = matchMedia("(pointer: coarse), (max-width: 45em)"); // as in run.css

export class Cell {
  /** A subclass gives `work(ask)`, and may follow `changed` and `cleared`. */
  constructor(root, earlier) {
    this.root = root;
    this.listing = [...root.querySelectorAll("pre > code")].at(-1);
    this.status = root.querySelector(".readleft-status");
    this.note = this.status.textContent;
    this.code = this.original = this.listing.textContent.trimEnd();
    this.copy = earlier.filter((cell) => cell.original === this.code).length;
    this.draft = null; // the edit that is open
    this.earlier = []; // the edits that Undo brings back, oldest first
    this.jobs = 0;
    this.buttons = {};
    for (const button of root.querySelectorAll("[data-do]")) {
      this.buttons[button.dataset.do] = button;
      button.onclick = () => this[button.dataset.do]();
    }
    this.editable = "edit" in this.buttons;
    if (this.editable) {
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
    if (this.jobs) return;
    this.say(
      PHONE.matches
        ? `Change the code, then tap ${this.buttons.go.textContent}.`
        : `${MODIFIER}+Enter runs. ${MODIFIER}+] indents. Tab moves on.`,
    );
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
    // An edit that was not typed here may be open in another tab, so it is kept.
    if (!this.draft?.typedHere) this.setAside();
    this.setCode(code);
    this.draft ??= { typedHere: true };
    this.store();
  }

  /** Save the code as the open draft. */
  store() {
    const { draft, original, copy, code: edited } = this;
    Object.assign(draft, { original, copy, edited, aside: undefined });
    if (edited === original) {
      drafts.discard(draft);
      this.draft = null;
    } else if (drafts.save(draft)) {
      this.unsaved?.remove();
    } else {
      const text = "This browser is not saving your edit; a reload loses it.";
      this.unsaved ??= element("div", { class: "readleft-offer" }, text);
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
    this.setAside();
    this.restore();
  }

  /** Show the code as published. */
  restore() {
    this.closeEditor();
    this.setCode(this.original);
    this.cleared?.();
    this.say(this.note);
  }

  /** Put the open edit, if any, where Undo finds it, even after a reload. */
  setAside() {
    if (!this.draft) return;
    this.draft.aside = true;
    drafts.save(this.draft);
    this.earlier.push(this.draft);
    this.draft = null;
    this.buttons.undo.hidden = false;
  }

  /** Take a stored edit that is older than any that Undo has so far. */
  remember(draft) {
    this.earlier.unshift(draft);
    this.buttons.undo.hidden = false;
  }

  /** Bring back the last edit that was set aside, and offer the open one. */
  undo() {
    const draft = this.earlier.pop();
    if (this.draft) this.offer(this.draft);
    this.adopt(draft, "Your earlier edit is back.");
    this.store();
    if (this.earlier.length) return;
    this.buttons.go.focus();
    this.buttons.undo.hidden = true;
  }

  /** Open a stored edit. */
  adopt(draft, remark) {
    this.draft = { ...draft, typedHere: false };
    if (draft.edited === this.original) return this.restore();
    this.closeEditor();
    this.setCode(draft.edited);
    this.say(remark);
    this.unfold();
    this.openEditor();
  }

  /** Show an edit that is not the open one. */
  offer(draft) {
    const use = () => {
      this.buttons.go.focus();
      // With no edit open, what Undo brings back is the published code.
      if (!this.draft) this.earlier.push({ edited: this.original });
      this.setAside();
      this.buttons.undo.hidden = false;
      this.adopt(draft, "This is your saved edit.");
      this.store();
    };
    const title =
      draft.original === this.original
        ? "You have another edit of this code:"
        : "You edited another version of this code:";
    this.root.append(offerBox(draft, title, this.editable && use));
    this.unfold();
  }

  /** An edit in a closed box would change results with no cause in sight. */
  unfold() {
    this.root.closest("details")?.setAttribute("open", "");
  }
}
