// A fact in a list. A click on it opens its evidence, and its arrow leads to the entity at the other end.

import { h } from "../core/dom.js";
import { entityHref } from "../core/route.js";
import { timeText } from "../core/time.js";
import { percent, reverseVerb, verb } from "../core/words.js";
import { nameOf } from "./entities.js";
import { showEvidence } from "./evidence.js";
import { tellingRoles, valueText } from "./fact-words.js";

const DOUBTFUL_BELOW = 0.6;

export const factButton = (id, ...content) =>
  h("button.fact", { type: "button", "data-fact": id, onclick: () => showEvidence(id) }, content);

export const arrowTo = (entity) =>
  h("a.arrow", { href: entityHref(entity), "aria-label": `Go to ${entity.name}`, title: `Go to ${entity.name}` }, "→");

export const timeNote = (edtf) => edtf && [" ", h("span.when", timeText(edtf))];

export const flags = ({ conflict, confidence }) => [
  conflict === true && [" ", h("span.flag.disputed", "disputed")],
  confidence < DOUBTFUL_BELOW && [" ", h("span.flag", { title: `Confidence ${percent(confidence)}` }, "unsure")],
];

export const otherEnd = (fact, id) => (fact.subject.id === id ? fact.object : fact.subject);

/** The fact as seen from the entity `id`, whose own name is left out where the verb allows. */
export function factPhrase(fact, id) {
  const roles = tellingRoles(fact).join(", ");
  const role = (lead = "") => roles && h("span.soft", ` (${lead}${roles})`);
  const phrase = (words, ending, note) => [h("span.soft.verb", words), " ", ending, note, flags(fact)];
  if (fact.subject.id === id) return phrase(verb(fact.relation), fact.object ? nameOf(fact.object) : h("bdi", valueText(fact)), role());
  if (reverseVerb(fact.relation)) return phrase(reverseVerb(fact.relation), nameOf(fact.subject), role("as "));
  return [nameOf(fact.subject), " ", h("span.soft", verb(fact.relation), " ", nameOf(fact.object)), role(), flags(fact)];
}

export function factRow(fact, id, ...content) {
  const other = otherEnd(fact, id);
  return h("li.fact-row", factButton(fact.id, content), other && arrowTo(other));
}
