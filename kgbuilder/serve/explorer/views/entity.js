// One entity: who or what it is, its timeline, all its facts and the documents that name it.

import { entityPath, get } from "../core/api.js";
import { button, fill, h, joined, outsideLink } from "../core/dom.js";
import { documentHref, entityHref, href, remember, replaceAddress, route } from "../core/route.js";
import { lifeText, timeText } from "../core/time.js";
import { typeLabel } from "../core/types.js";
import { count, number, verb } from "../core/words.js";
import { amendEntity, mergeEntity, rejectEntity, splitEntity } from "../parts/correct-entity.js";
import { verdicts } from "../parts/duplicates.js";
import { entityLink, nameOf } from "../parts/entities.js";
import { isDate } from "../parts/fact-words.js";
import { factPhrase, factRow, flags, timeNote } from "../parts/facts.js";
import { reporting } from "../parts/notices.js";
import { paged } from "../parts/paged.js";
import { profile } from "../parts/profile.js";
import { hint, later } from "../parts/states.js";

const ALIASES_SHOWN = 12;
const PLACE_OF = new Map([["BIRTH_DATE", "BORN_IN"], ["DEATH_DATE", "DIED_IN"]]);

export async function entityView({ id }, signal) {
  const entity = await get(entityPath(id), {}, signal);
  if (entity.id !== id) replaceAddress(entityHref(entity));
  const load = (part, params) => get(entityPath(entity.id, part), params, signal);
  const [fields, dated, all, named, twins] = await Promise.all([
    entity.type === "Person" && load("profile").then(profile),
    timeline(entity, load),
    facts(entity, load),
    documents(load),
    likelyDuplicates(entity, signal),
  ]);
  const section = (title, content) => content && h("section", { "aria-label": title }, h("h2", title), content);
  const [factList, documentList] = [section("All facts", all), section("Named in", named)];
  return h(
    "div.page",
    heading(entity),
    twins,
    fields
      ? [h("div.columns", section("Profile", fields), section("Timeline", dated)), h("div.columns", factList, documentList)]
      : h("div.columns", factList, h("div", section("Timeline", dated), documentList)),
  );
}

function heading(entity) {
  const aliases = entity.aliases.slice(0, ALIASES_SHOWN).map((name) => nameOf({ name }));
  const more = entity.aliases.length > ALIASES_SHOWN && ` and ${number(entity.aliases.length - ALIASES_SHOWN)} more`;
  const correction = (label, open) => button(label, () => reporting(() => open(entity)), "quiet");
  return h(
    "header.heading",
    h(
      "div",
      h("p.eyebrow", typeLabel(entity.type)),
      h("h1", nameOf(entity)),
      h("p.lead", joined([lifeText(entity), entity.description])),
      aliases.length > 0 && hint("Also known as ", joined(aliases, ", "), more),
      entity.same_as.length > 0 && hint("Same as ", joined(entity.same_as.map(outsideLink), ", ")),
    ),
    h(
      "div.actions",
      correction("Amend…", amendEntity),
      correction("Merge…", mergeEntity),
      entity.documents > 1 && correction("Split…", splitEntity),
      correction("Reject…", rejectEntity),
      h("a.button.primary", { href: href("graph", entity.id) }, "Show in graph"),
    ),
  );
}

async function likelyDuplicates(entity, signal) {
  const { items } = await get("duplicates", { entity: entity.id, limit: 2 }, signal);
  return items.map(({ a, b }) => {
    const other = a.id === entity.id ? b : a;
    const traits = [lifeText(other), other.description, count(other.degree, "tie")].filter(Boolean).join(", ");
    return h("div.banner", h("p", "Is this the same as ", entityLink(other), ` (${traits})?`), verdicts(entity, other));
  });
}

/** "Born" adds nothing to "Born in Warsaw" of the same day. */
function isNotRepeated({ relation, when, conflict }, _, all) {
  return conflict || !all.some((other) => other.when === when && other.relation === PLACE_OF.get(relation));
}

function timeline(entity, load) {
  const row = (fact, index, all) => {
    const repeated = all[index - 1]?.when === fact.when;
    // A date's value already stands in the margin.
    const words = isDate(fact) ? [h("span.verb", verb(fact.relation)), flags(fact)] : factPhrase(fact, entity.id);
    return factRow(fact, entity.id, h(repeated ? "span.when.repeated" : "span.when", timeText(fact.when)), h("span.what", words));
  };
  return paged({
    key: "timeline",
    size: 40,
    load: (page) => load("timeline", page),
    render: (items) => h("ol.timeline", items.filter(isNotRepeated).map(row)),
    none: hint("None of the facts has a date."),
  });
}

async function facts(entity, load) {
  const list = (choice) => {
    const [direction, relation] = choice.split(":");
    const row = (fact) => factRow(fact, entity.id, factPhrase(fact, entity.id), timeNote(fact.time));
    return paged({
      key: "facts",
      size: 25,
      load: (page) => load("facts", { direction, relation, ...page }),
      render: (items) => h("ul.facts", items.map(row)),
      none: hint("Documents name it, but state no facts about it."),
    });
  };
  const option = ({ relation, direction, count: total }) => {
    const value = `${direction}:${relation}`;
    const words = direction === "in" ? `… ${verb(relation)} this` : `${verb(relation)} …`;
    return h("option", { value, selected: value === route().params.get("relation") }, `${words} (${number(total)})`);
  };
  const filter = h("select", { "aria-label": "Relation" }, h("option", { value: "" }, "Every relation"), entity.relations.map(option));
  const place = h("div", await list(filter.value));
  filter.addEventListener("change", () => {
    remember({ relation: filter.value, facts: null });
    fill(place, later(() => list(filter.value)));
  });
  return [entity.relations.length > 1 && filter, place];
}

function documents(load) {
  const row = ({ document, title, names }) =>
    h("li", h("a", { href: documentHref(document) }, h("bdi", title ?? document)), h("span.soft", ` as ${names.join(", ")}`));
  return paged({
    key: "documents",
    size: 15,
    load: (page) => load("mentions", page),
    render: (items) => h("ul.lines", items.map(row)),
    none: hint("Only a correction names it."),
  });
}
