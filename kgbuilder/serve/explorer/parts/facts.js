// A fact in a list. A click on it opens its evidence, and its arrow leads to the entity at the other end.

import { h } from "../core/dom.js";
import { entityHref } from "../core/route.js";
import { timeText } from "../core/time.js";
import { percent, verb } from "../core/words.js";
import { nameOf } from "./entities.js";
import { showEvidence } from "./evidence.js";
import { valueText } from "./fact-words.js";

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

/** The fact as seen from the entity `id`, whose own name is left out where it would come first. */
export function factPhrase(fact, id) {
  const role = fact.roles.length > 0 && h("span.soft", ` (${fact.roles.join(", ")})`);
  if (fact.subject.id !== id) {
    return [nameOf(fact.subject), " ", h("span.soft", verb(fact.relation), " ", nameOf(fact.object)), role, flags(fact)];
  }
  const ending = fact.object ? nameOf(fact.object) : h("bdi", valueText(fact));
  return [h("span.soft.verb", verb(fact.relation)), " ", ending, role, flags(fact)];
}

export function factRow(fact, id, ...content) {
  const other = otherEnd(fact, id);
  return h("li.fact-row", factButton(fact.id, content), other && arrowTo(other));
}
