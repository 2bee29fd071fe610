// The first page: what the graph holds, and where to start.

import { get } from "../core/api.js";
import { changes } from "../core/changes.js";
import { button, h } from "../core/dom.js";
import { go, href } from "../core/route.js";
import { typeMark } from "../core/types.js";
import { count, number } from "../core/words.js";
import { entityCards } from "../parts/entities.js";
import { exportGraph } from "../parts/export.js";
import { hint, soon, waiting } from "../parts/states.js";

export async function homeView(_, signal) {
  const status = await get("status", {}, signal);
  const { documents, entities, facts } = status.counts;
  if (!entities) {
    changes.addEventListener("ingested", () => go("#/"), { signal });
    return emptyGraph();
  }
  const types = Object.entries(status.by_type).sort(([, a], [, b]) => b - a);
  const typeChip = ([type, total]) =>
    h("a.chip", { href: href("search", null, { type }) }, typeMark(type), type, h("span.soft", number(total)));
  return h(
    "div.page",
    h("header.heading", h("div", h("h1", "Explore"), lead(entities, facts, documents)), button("Export…", exportGraph)),
    h("div.chips", types.map(typeChip)),
    status.conflicts > 0 &&
      h("p.banner", "Sources disagree on some facts. ", h("a", { href: "#/review/conflicts" }, "Review conflicts")),
    await soon(() => hubs(signal), waiting("Indexing the names. On a large graph this takes a while, once.")),
  );
}

async function hubs(signal) {
  const [people, all] = await Promise.all([get("search", { type: "Person", limit: 9 }, signal), get("search", { limit: 30 }, signal)]);
  const others = all.items.filter((entity) => entity.type !== "Person").slice(0, 9);
  const section = (title, entities) => entities.length > 0 && h("section", h("h2", title), entityCards(entities));
  return [section("Best connected people", people.items), section("Other hubs", others)];
}

const lead = (entities, facts, documents) =>
  h(
    "p.lead",
    `${count(entities, "entity", "entities")} and ${count(facts, "fact")} from ${count(documents, "document")}. `,
    "Search any name, in English or Chinese, or start below.",
  );

export const emptyGraph = () =>
  h(
    "div.state",
    h("h1.title", "This graph is empty"),
    hint("Drop documents anywhere on this page. The people, places and dated facts in them will appear here."),
    h("a.button.primary", { href: "#/documents" }, "Add documents"),
  );

export const unknownView = async () =>
  h("div.state", h("h1.title", "No such page"), h("a.button", { href: "#/" }, "Go to the start"));
