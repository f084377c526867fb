// An exercise. Its code runs after the lesson's, as that was published.

import { Cell } from "./cell.js";
import { markSolved } from "./progress.js";
import { Results } from "./results.js";

export class Exercise extends Cell {
  constructor(root, blocks) {
    super(root, []);
    this.blocks = blocks;
    this.feedback = root.parentElement.querySelector(".readleft-feedback");
    this.results = new Results(this.feedback); // the verdict comes first
  }

  outdated() {
    return this.sent !== this.code;
  }

  changed() {
    const stale = this.feedback.hasChildNodes() && this.outdated();
    this.feedback.toggleAttribute("data-stale", stale);
  }

  cleared() {
    this.results.restore();
    this.feedback.replaceChildren();
    this.changed();
  }

  async work(ask) {
    this.sent = this.code;
    this.cleared();
    const run = { text: "", pictures: [] };
    const lesson = this.blocks[0].published;
    const onEvent = ({ block, text, picture, error }) => {
      run.error ??= error;
      if (block < lesson.length) return;
      if (text) run.text += text;
      if (picture) run.pictures.push(picture);
    };
    const { exercise } = this.root.dataset;
    const request = { blocks: [...lesson, this.code], exercise };
    const { verdict } = await ask(request, { onEvent }).finally(() =>
      this.results.show(run),
    );
    const [right, message] = verdict;
    this.feedback.dataset.right = right;
    this.feedback.textContent = message;
    this.changed(); // the reader may have typed on during the check
    if (right) markSolved(exercise);
    this.say("");
  }
}
