// Turn a text into terms. Pages and queries go through the same steps, and no
// character is an operator.

const COMMON = new Set(
  `a about am an and any anyone are as at be been being but by can could did do
  does doing for from get gets getting got had has have help how i if im in into
  is it its just me mean means my no not of on or our please should so some than
  that the their them then there these they this those to use used uses using
  very vs was we were what whats when where which while who why will with would
  you your`.split(/\s+/),
);
const SIGNS = { "−": "-", "–": "-", "~": " invert ", "∞": "inf", "√": " sqrt " };
// A word, or a number with its sign, so that -100 is not 100.
const WORD = /(?<![\p{L}\d])-\d[\p{L}\d]*|[\p{L}\d]+(?:_+[\p{L}\d]+)*/gu;
const LONGEST = 80; // letters; stemming a pasted blob would take long
const JOINT = /_+|(?<=[a-z]{2}|[A-Z]{2})(?=[A-Z][a-z]{2})/;
const ENDING = /(?<=.{3})((?<![su])s|ing|ed|ion(al)?|ity|age|ly|e|y|i)$/;

/** What the forms and spellings of a word share: "leaking" gives "leak". */
export function stem(word) {
  const shorter = word
    .replace(/(?<=.{3})i[sz](ation|e|ing)/, (_, end) => (end === "e" ? "ize" : "iz"))
    .replace(/(?<=.{3})our/, "or")
    .replace(/tre(?=[sd]?$)/, "ter")
    .replace(ENDING, "")
    .replace(/(?<=..)([^s\d])\1$/, "$1");
  return shorter === word ? word : stem(shorter);
}

/** Each word in lower case, as its parts: `attn_mask` has two. */
export function split(text) {
  const plain = text
    .replace(/[−–~∞√]/g, (sign) => SIGNS[sign])
    .replace(/\b(?:wo|ca|is|are|was|do|does|did)n['’]?t\b|n['’]t\b|cannot/gi, " not")
    .replace(/['’](s|m|re|ve)\b/g, "");
  return (plain.match(WORD) ?? []).map((word) =>
    word.slice(0, LONGEST).split(JOINT).map((part) => part.toLowerCase()),
  );
}

/** Make the function that lists a text's terms, each with its kind. */
export function analyser(synonyms) {
  const stems = new Map();
  const root = (word) =>
    stems.get(word) ?? stems.set(word, stem(word)).get(word);
  // A tree of phrases, one stem at each step. A node has its phrase's meanings.
  const branch = () => Object.assign(new Map(), { meanings: new Set() });
  const phrases = branch();
  for (const entry of synonyms.match(/^[^#\s].*(\n +.*)*/gm) ?? []) {
    const alike = entry.split(",").map(split);
    const joined = alike.map((words) => words.map((parts) => parts.join("")));
    for (const phrase of [...alike, ...joined]) {
      let node = phrases;
      for (const step of phrase.flat().map(root)) {
        node = node.get(step) ?? node.set(step, branch()).get(step);
      }
      node.meanings.add(`~${joined[0]}`);
    }
  }

  return function* terms(words) {
    const parts = words.flat();
    const roots = parts.map(root);
    for (const word of words) {
      if (word.length > 1) yield [root(word.join("")), "name"];
    }
    let before = "";
    let covered = -1; // the last part of the phrases found so far
    for (const [at, part] of parts.entries()) {
      const isInner = at <= covered;
      let node = phrases;
      for (let next = at; (node = node.get(roots[next])); next++) {
        for (const meaning of node.meanings) {
          yield [meaning, next <= covered && isInner ? "repeat" : "meaning"];
          covered = Math.max(covered, next);
        }
      }
      if (COMMON.has(part)) continue;
      const kind = at <= covered ? "repeat" : "word";
      yield [roots[at], /^\d+$|^.$/.test(part) ? "sign" : kind];
      // A pair is written as one word, so "look ahead" matches "lookahead".
      if (before) yield [root(before + part), "pair"];
      before = roots[at];
    }
  };
}

/** Whether one letter added, dropped, changed or swapped makes these equal. */
export function isSlip(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  const [a, b] = [one.slice(at), other.slice(at)];
  return (
    a.slice(1) === b ||
    a === b.slice(1) ||
    a.slice(1) === b.slice(1) ||
    a === b[1] + b[0] + b.slice(2)
  );
}
