// Save all of a reader's work to a file, and load such a file.

import { element } from "./dom.js";
import { refresh } from "./progress.js";
import * as storage from "./storage.js";

const KIND = "Read Left work";
const MAX_BYTES = 20_000_000; // far more than a browser stores for a site
const box = document.querySelector(".readleft-work");
const picker = box.querySelector("input");
const say = (text) => (box.querySelector("[role=status]").textContent = text);

function describe(entries) {
  const count = (part, one, many) => {
    const { length } = entries.filter(([name]) => name.includes(part));
    return `${length} ${length === 1 ? one : many}`;
  };
  const edits = count("#", "edit", "edits");
  const solved = count("?solved=", "solved exercise", "solved exercises");
  return `${edits}, ${solved} and ${count("?read", "lesson", "lessons")} read`;
}

function save() {
  const entries = storage.list();
  if (!entries.length) return say("This browser holds no work to save.");
  const work = { kind: KIND, format: storage.FORMAT };
  work.entries = Object.fromEntries(entries);
  const file = new Blob([JSON.stringify(work, null, 1)], {
    type: "application/json",
  });
  const download = `read-left-work-${new Date().toISOString().slice(0, 10)}.json`;
  element("a", { href: URL.createObjectURL(file), download }).click();
  say(`${download} holds ${describe(entries)}.`);
}

/** The file's entries. It throws unless every one of them is sound. */
async function parse(file) {
  if (file.size > MAX_BYTES) throw new Error("it is too large to be saved work");
  let work;
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    work = JSON.parse(decoder.decode(await file.arrayBuffer()));
  } catch {
    throw new Error("it is damaged, or is not a file of saved work");
  }
  if (work?.kind !== KIND) throw new Error("it is not a file of saved work");
  if (work.format !== storage.FORMAT) {
    throw new Error("this version of the site does not know its format");
  }
  if (work.entries?.constructor !== Object) throw new Error("it has no entries");
  const entries = Object.entries(work.entries);
  const [damaged] = entries.find((pair) => !storage.isSound(...pair)) ?? [];
  if (damaged !== undefined) {
    throw new Error(`its entry "${damaged.slice(0, 80)}" is damaged`);
  }
  return entries;
}

/** Add what this browser lacks: all of that, or nothing. */
function merge(entries) {
  const identity = ([name, { original, copy, edited, aside }]) =>
    edited === undefined
      ? name
      : JSON.stringify([name.split("#")[0], original, copy, edited, aside]);
  const known = new Set(storage.list().map(identity));
  const added = [];
  for (const [given, entry] of entries.filter((x) => !known.has(identity(x)))) {
    // An edit that was changed in the file must not replace the one stored.
    let name = given;
    while (storage.read(name)) name += "0";
    if (!storage.write(name, entry)) {
      added.forEach(([written]) => storage.remove(written));
      throw new Error("this browser's storage is full or switched off");
    }
    added.push([name, entry]);
  }
  return added;
}

async function load(file) {
  try {
    const added = merge(await parse(file));
    refresh();
    say(
      added.length
        ? `Loaded ${describe(added)}.`
        : `This browser already has everything in ${file.name}.`,
    );
  } catch (error) {
    say(`${file.name} was not loaded: ${error.message}. Nothing has changed.`);
  }
}

box.querySelector("[name=save]").onclick = save;
box.querySelector("[name=load]").onclick = () => picker.click();
picker.onchange = async () => {
  if (picker.files.length) await load(picker.files[0]);
  picker.value = ""; // so that the same file can be chosen again
};
say(`This browser holds ${describe(storage.list())}.`);
