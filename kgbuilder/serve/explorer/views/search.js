// All that a search finds, or with no words, the best connected entities of a type.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { href } from "../core/route.js";
import { typeMark } from "../core/types.js";
import { entityCards } from "../parts/entities.js";
import { empty, hint } from "../parts/states.js";

const MOST = 60;

export async function searchView({ params }, signal) {
  const [q, type] = [params.get("q"), params.get("type")];
  const [{ items }, status] = await Promise.all([get("search", { q, type, limit: MOST }, signal), get("status", {}, signal)]);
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
      ? entityCards(items)
      : empty("Nothing has that name", hint("Try the first letters of a name, another spelling, or all types.")),
    items.length === MOST && hint(`These are the first ${MOST}. Type more of a name to find the others.`),
  );
}
