// One source of a fact: the sentence, highlighted among its neighbours, and where it stands.

import { h, joined, outsideLink } from "../core/dom.js";
import { documentHref } from "../core/route.js";
import { timeText } from "../core/time.js";
import { hint } from "./states.js";

const CONTEXT_WIDTH = 90;
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

export function passage({ document, title, date, source, page, start, end, time_text, before, text, after, parts }) {
  const sentence = parts.map((part) => (part.role ? h(`span.${part.role}`, part.text) : part.text));
  const quoted = text
    ? h("blockquote", { dir: "auto" }, nearEnd(before), h("mark", sentence), nearStart(after))
    : hint("Imported as a fact, with no sentence.", time_text && ` Its time was given as “${time_text}”.`);
  const link = h("a", { href: documentHref(document, { start, end }) }, h("bdi", title ?? document));
  return h("figure.passage", quoted, h("figcaption", joined([link, page && `page ${page}`, date && timeText(date), ...sourceNotes(source)])));
}

const wordsOf = (text) => Array.from(WORDS.segment(text), ({ segment }) => segment);
const nearStart = (text) => fitting(wordsOf(text)).join("").replace(/\s+…$/, "…");
const nearEnd = (text) => fitting(wordsOf(text).reverse()).reverse().join("").replace(/^…[\s,.;:，。；：、]+/, "…");

/** The first whole words, and a sign if there are more. A Chinese character is two letters wide. */
function fitting(words) {
  let width = 0;
  const over = words.findIndex((word) => (width += word.replace(/\p{Script=Han}/gu, "xx").length) > CONTEXT_WIDTH);
  return over < 0 ? words : [...words.slice(0, over), "…"];
}

/** What a document's `source` says besides its title. */
export const sourceNotes = (source) =>
  Object.entries(source ?? {})
    .filter(([key, value]) => key !== "title" && value != null)
    .map(([, value]) => outsideLink([value].flat().map(asText).join(", ")));

const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
