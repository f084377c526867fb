// A reader's work, in local storage. docs/about/saved-work.md gives the format.
// Each entry has a name of its own, so tabs never write over one another, and
// an entry that cannot be read is left alone.

export const FORMAT = 1;
export const SITE = new URL("../../", import.meta.url);
/** This page's address within the site. */
export const PAGE = location.pathname
  .slice(SITE.pathname.length)
  .replace(/index\.html$/, "");
const PREFIX = `readleft:${SITE.pathname}`;

/** Whether this version of the site can read the entry. */
export function isSound(name, entry) {
  const texts = (...fields) => fields.every((x) => typeof entry[x] === "string");
  if (entry?.format !== FORMAT) return false;
  if (name.includes("#")) return texts("original", "edited");
  if (!Number.isFinite(entry.saved)) return false;
  if (name.endsWith("?place")) return texts("heading");
  return /\?(read|solved=\w+)$/.test(name);
}

/** The entry with this name, or null. */
export function read(name) {
  try {
    const entry = JSON.parse(localStorage.getItem(PREFIX + name));
    return isSound(name, entry) ? entry : null;
  } catch {
    return null; // it is damaged, or storage is off
  }
}

/** Each `[name, entry]` whose name starts so, oldest first. */
export function list(start = "") {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX + start))
      .map((key) => key.slice(PREFIX.length))
      .map((name) => [name, read(name)])
      .filter(([, entry]) => entry)
      .sort(([, a], [, b]) => a.saved - b.saved);
  } catch {
    return []; // storage is off
  }
}

/** Store an entry, and say whether that worked. */
export function write(name, fields = {}) {
  const entry = { format: FORMAT, saved: Date.now(), ...fields };
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(entry));
    return true;
  } catch {
    return false; // storage is off or full
  }
}

export function remove(name) {
  try {
    localStorage.removeItem(PREFIX + name);
  } catch {
    // storage is off, so it holds nothing
  }
}
