// One source of a fact: the sentence, highlighted among its neighbours, and where it stands.

import { h, joined, outsideLink } from "../core/dom.js";
import { documentHref } from "../core/route.js";
import { hint } from "./states.js";

export function passage({ document, title, date, source, page, start, end, time_text, before, text, after, parts }) {
  const sentence = parts.map((part) => (part.role ? h(`span.${part.role}`, part.text) : part.text));
  const quoted = text
    ? h("blockquote", { dir: "auto" }, before, h("mark", sentence), after)
    : hint("Imported as a fact, with no sentence.", time_text && ` Its time was given as “${time_text}”.`);
  const link = h("a", { href: documentHref(document, { start, end }) }, h("bdi", title ?? document));
  return h("figure.passage", quoted, h("figcaption", joined([link, page && `page ${page}`, date, ...sourceNotes(source)])));
}

/** What a document's `source` says besides its title. */
export const sourceNotes = (source) =>
  Object.entries(source ?? {})
    .filter(([key, value]) => key !== "title" && value != null)
    .map(([, value]) => outsideLink([value].flat().map(asText).join(", ")));

const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
