// Rank the site's sections for a query: BM25 over a section's fields, plus a
// bonus for a heading or another name that says what the query says.

import { analyser, isSlip, split, stem } from "./words.js";

const FIELDS = { title: 4, names: 2, page: 1, text: 1, output: 1, code: 0.3 };
const KINDS = {
  name: 3, // a whole name from code, such as attn_mask
  word: 1,
  meaning: 1, // an entry of synonyms.txt
  repeat: 0.5, // part of a phrase whose meaning has been counted
  pair: 0.3, // two words in a row
  sign: 0.2, // a single letter, or a number such as a size
};
const SATURATION = 1.5; // BM25's k1: how soon repeats of a term stop counting
const LENGTH = 0.5; // BM25's b: how much a long field dilutes its terms
const NAME_BONUS = 1;
const REPEAT = 0.88; // each further result from one page counts for less
const MENDED = 0.7; // a word that the site lacks may be no slip at all
const STACK = 0.1; // the weight of what comes before a traceback's message
// Where a message may start: at an error's name, or else after a stack's line.
const MESSAGE = /(?:[A-Z][a-z]+){0,5}(?:Error|Exception|Warning): |(?<=", line )\d/g;
const VAGUE = /^(?:Runtime|Value|Type|Index|Assertion|User)(?=Error|Warning)/;

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export class Index {
  constructor(sections, synonyms) {
    this.sections = sections;
    this.terms = analyser(synonyms);
    this.spellings = new Map(); // each word of the site: how often it occurs
    this.postings = new Map(); // each term: its weighted count in each section
    for (const [field, weight] of Object.entries(FIELDS)) this.add(field, weight);
    this.names = sections.map(({ title, names }) =>
      [title, ...names].map((name) => this.weigh(split(name))),
    );
  }

  add(field, weight) {
    const texts = this.sections.map((section) => split(`${section[field]}`));
    const lengths = texts.map((words) => words.length).filter(Boolean);
    const usual = sum(lengths) / lengths.length;
    texts.forEach((words, at) => {
      const share = weight / (1 - LENGTH + (LENGTH * words.length) / usual);
      for (const [term] of this.terms(words)) {
        if (!this.postings.has(term)) this.postings.set(term, new Map());
        const counts = this.postings.get(term);
        counts.set(at, (counts.get(at) ?? 0) + share);
      }
      for (const word of words.map((parts) => parts.join(""))) {
        this.spellings.set(word, (this.spellings.get(word) ?? 0) + 1);
      }
    });
  }

  /** Each term of these words that the site has, weighted by its rarity. */
  weigh(words) {
    const weights = new Map();
    for (const [term, kind] of this.terms(words)) {
      const found = this.postings.get(term)?.size;
      if (!found || weights.has(term)) continue;
      const rarity = Math.log((this.sections.length + 1) / (found + 0.5));
      weights.set(term, KINDS[kind] * rarity);
    }
    return weights;
  }

  /** The site's word for one that is mistyped, or is still being typed. */
  mend(parts, isLast) {
    const word = parts.join("");
    const isKnown = this.weigh([parts]).size || ![...this.terms([parts])].length;
    if (isKnown || /^-?\d/.test(word)) return parts;
    const near = [...this.spellings].filter(
      ([other]) =>
        (isLast && other.startsWith(word)) ||
        (word.length > 3 && other[0] === word[0] && isSlip(word, other)),
    );
    return near.length ? [near.sort((a, b) => b[1] - a[1])[0][0]] : parts;
  }

  /** A query's terms. Of a traceback, the last message matters most. */
  read(query) {
    const start = [...query.matchAll(MESSAGE)].at(-1)?.index ?? 0;
    const words = split(query.slice(start).replace(VAGUE, ""));
    const weights = this.weigh(words);
    const mended = words.map((x, at) => this.mend(x, at === words.length - 1));
    for (const [term, weight] of this.weigh(mended)) {
      if (!weights.has(term)) weights.set(term, weight * MENDED);
    }
    const stack = this.weigh(split(query.slice(0, start)));
    // However long the stack is, it weighs less than the message.
    const room = sum([...weights.values()]) / sum([...stack.values()]);
    for (const [term, weight] of stack) {
      if (!weights.has(term)) {
        weights.set(term, weight * STACK * Math.min(1, 3 * room || 1));
      }
    }
    return weights;
  }

  /** The sections that match, best first, and the query's weighted terms. */
  search(query) {
    const weights = this.read(query);
    const scores = new Map();
    for (const [term, weight] of weights) {
      for (const [at, count] of this.postings.get(term)) {
        const gain = (weight * count) / (count + SATURATION);
        scores.set(at, (scores.get(at) ?? 0) + gain);
      }
    }
    const found = [...scores].map(([at, score]) => {
      const likeness = this.names[at].map((name) => overlap(name, weights));
      const section = this.sections[at];
      score += NAME_BONUS * Math.max(...likeness);
      return { ...section, score: score * Math.sqrt(section.boost) };
    });
    return { found: spread(found), weights };
  }

  /** The sentence of a text that has most of a query's weight. */
  excerpt(text, weights) {
    const sentences = text.split(/(?<=[.?]) (?=[A-Z])/);
    const worth = sentences.map((sentence) =>
      sum([...this.weigh(split(sentence)).keys()].map((x) => weights.get(x) ?? 0)),
    );
    return sentences.slice(worth.indexOf(Math.max(...worth))).join(" ");
  }

  /** A text in pieces, each with whether it is a word of the query. */
  pieces(text, weights) {
    return text
      .split(/([\p{L}\d_]+)/u)
      .map((piece) => [piece, weights.has(stem(split(piece).flat().join("")))]);
  }
}

/** Sort results so that one page does not crowd out the rest. */
function spread(found) {
  const bestFirst = (a, b) => b.score - a.score;
  const seen = new Map(); // each page: how many of its results rank higher
  for (const result of found.sort(bestFirst)) {
    const before = seen.get(result.page) ?? 0;
    result.score *= REPEAT ** before;
    seen.set(result.page, before + 1);
  }
  return found.sort(bestFirst);
}

/** The weight that a name shares with a query, less if either has much else. */
function overlap(name, query) {
  const shared = sum([...name].map(([x, w]) => Math.min(w, query.get(x) ?? 0)));
  const [ofName, ofQuery] = [name, query].map((x) => shared / sum([...x.values()]));
  return shared && shared * Math.sqrt(ofName * ofQuery);
}
