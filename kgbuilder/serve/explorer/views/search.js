// All that a search finds, or with no words, the best connected entities of a type.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { href } from "../core/route.js";
import { typeMark } from "../core/types.js";
import { entityCards } from "../parts/entities.js";
import { empty, hint } from "../parts/states.js";

const PAGE = 60;

export async function searchView({ params }, signal) {
  const [q, type] = [params.get("q"), params.get("type")];
  const offset = Math.max(0, Number.parseInt(params.get("from")) || 0);
  // One more than is shown tells whether there is a next page.
  const [{ items }, status] = await Promise.all([get("search", { q, type, limit: PAGE + 1, offset }, signal), get("status", {}, signal)]);
  const turn = (label, from) => h("a.button", { href: href("search", null, { q, type, from: from || null }) }, label);
  const filter = (name) =>
    h(
      "a.chip",
      { href: href("search", null, { q, type: name }), "aria-current": name === type && "true" },
      name && typeMark(name),
      name ?? "All",
    );
  return h(
    "div.page",
    h("h1", q ? `Results for “${q}”` : "Best connected"),
    h("nav.chips", { "aria-label": "Types" }, [null, ...Object.keys(status.by_type)].map(filter)),
    items.length
      ? entityCards(items.slice(0, PAGE))
      : empty("Nothing has that name", hint("Try the first letters of a name, another spelling, or all types.")),
    h("div.actions", offset > 0 && turn("Previous", Math.max(0, offset - PAGE)), items.length > PAGE && turn("Next", offset + PAGE)),
  );
}
