// A block of the page's program. Running it runs the blocks above it, and
// brings up to date those below whose results an edit has changed.

import { Cell } from "./cell.js";
import { element, reveal } from "./dom.js";
import { Results } from "./results.js";

/** Whether two versions of the program agree down to block `last`. */
const agree = (one, other, last) =>
  one.slice(0, last + 1).every((code, index) => code === other[index]);

function link(text, target) {
  const onclick = (event) => (event.preventDefault(), reveal(target));
  return element("a", { href: "#", onclick }, text);
}

export class Block extends Cell {
  constructor(root, blocks) {
    super(root, blocks);
    this.blocks = blocks;
    this.index = blocks.length;
    this.standIn = root.dataset.standIn;
    this.results = new Results(root);
    this.shownFor = null; // the program behind live results, if any
  }

  get program() {
    return this.blocks.map((block) => block.standIn ?? block.code);
  }

  get published() {
    return this.blocks.map((block) => block.standIn ?? block.original);
  }

  /** Whether this block's results reflect the program down to `last`. */
  reflects(program, last = this.index) {
    return agree(this.shownFor ?? this.published, program, last);
  }

  changed() {
    const { program } = this;
    for (const block of this.blocks) {
      block.results.setStale(!block.reflects(program));
    }
  }

  cleared() {
    const { program, published } = this;
    for (const block of this.blocks.slice(this.index)) {
      if (!agree(program, published, block.index)) break;
      block.results.restore();
      block.shownFor = null;
      if (!block.jobs) block.say(block.note);
    }
    this.changed();
  }

  outdated() {
    return !agree(this.sent, this.program, this.sent.length - 1);
  }

  async work(ask) {
    const { blocks, index, program } = this;
    const affected = blocks.findLast(
      (block) =>
        block.standIn === undefined &&
        block.index > index &&
        !block.reflects(program, index),
    );
    this.sent = program.slice(0, (affected ?? this).index + 1);
    const changes = new Map(); // block: what changed under it
    let run = { text: "", pictures: [] };
    let current, failed;

    const show = () => {
      const wanted =
        current === this || changes.has(current) || !current.reflects(program);
      if (!run.error && (!wanted || current.standIn !== undefined)) return;
      changes.set(current, current.results.show(run));
      // An error is no result, so the next run replaces it.
      current.shownFor = run.done ? program : program.map(() => null);
      if (current !== this && !current.jobs) current.say(current.note);
    };
    const onEvent = ({ block, text, picture, error, done }) => {
      current = blocks[block];
      if (text) run.text += text;
      if (picture) run.pictures.push(picture);
      if (error) failed = current;
      if (error || done) {
        Object.assign(run, { error, done });
        show();
        run = { text: "", pictures: [] };
      }
    };
    // A slow or endless block shows what it has printed so far.
    const showPartial = () => run.text && show();
    const timer = setInterval(showPartial, 250);
    try {
      await ask({ blocks: this.sent }, { onEvent });
    } finally {
      clearInterval(timer);
      showPartial();
      this.changed();
      failed?.results.setStale(false);
    }
    this.say(...this.summary(changes, failed));
  }

  summary(changes, failed) {
    if (failed === this) return ["It stopped at an error."];
    if (failed) {
      const error = link("See the error", failed.results.text);
      return failed.index < this.index
        ? ["A block above stopped at an error. ", error]
        : ["Done, but a block below stopped at an error. ", error];
    }
    const below = [...changes].filter(([block]) => block.index > this.index);
    const [redrawn] = below.find(([, change]) => change.picture) ?? [];
    const [reprinted] = below.find(([, change]) => change.text) ?? [];
    const { results } = this;
    const same = results.expected && results.asDocumented;
    const parts = [same ? "Done: the same output as the page." : "Done."];
    if (redrawn) {
      parts.push(" A picture below is redrawn. ");
      parts.push(link("See it", redrawn.results.pictures));
    } else if (reprinted) {
      parts.push(" An output below has changed. ");
      parts.push(link("See it", reprinted.results.text));
    }
    return [...parts, this.note && ` ${this.note}`];
  }
}
