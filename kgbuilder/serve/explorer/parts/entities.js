// An entity in a line or on a card, with enough to tell it from a namesake.

import { h, joined } from "../core/dom.js";
import { entityHref } from "../core/route.js";
import { lifeText } from "../core/time.js";
import { typeMark } from "../core/types.js";
import { count, shortened } from "../core/words.js";

export const nameOf = (entity) => h("bdi", shortened(entity.name, 200));

export const entityLink = (entity) => h("a", { href: entityHref(entity) }, nameOf(entity));

export function entitySummary(entity) {
  const alias = entity.matched && entity.matched !== entity.name;
  return [
    h("span.name", typeMark(entity.type), nameOf(entity), alias && h("small", "also ", h("bdi", entity.matched))),
    h("span.about", joined([entity.type, lifeText(entity), entity.description, count(entity.degree, "tie")])),
  ];
}

export const entityCards = (entities) =>
  h("ul.cards", entities.map((entity) => h("li", h("a.card.summary", { href: entityHref(entity) }, entitySummary(entity)))));

export const entityChips = (entities) =>
  h("div.chips", entities.map((entity) => h("a.chip", { href: entityHref(entity), title: entity.type }, typeMark(entity.type), nameOf(entity))));
