// Bring a lesson's controls to life.

import { Block } from "./block.js";
import { handOut } from "./drafts.js";
import { Exercise } from "./exercise.js";

const blocks = [];
const parts = "[data-step], .readleft-output, .readleft-pictures";
for (const found of document.querySelectorAll(parts)) {
  if (found.dataset.step) blocks.push(new Block(found, blocks));
  else (blocks[found.dataset.block] ?? blocks.at(-1))?.results.claim(found);
}
const exercises = [...document.querySelectorAll("[data-exercise]")].map(
  (root) => new Exercise(root, blocks),
);
handOut([...blocks, ...exercises]);
