// Bring a lesson's controls to life.

import { Block } from "./block.js";
import { handOut } from "./drafts.js";

const blocks = [];
const parts = "[data-step], .readleft-output, .readleft-pictures";
for (const found of document.querySelectorAll(parts)) {
  if (found.dataset.step) blocks.push(new Block(found, blocks));
  else (blocks[found.dataset.block] ?? blocks.at(-1))?.results.claim(found);
}
handOut(blocks);
