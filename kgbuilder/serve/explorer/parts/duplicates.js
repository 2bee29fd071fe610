// Two entities that may be one, and the two answers to that.

import { post, remove } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { entityHref } from "../core/route.js";
import { count } from "../core/words.js";
import { offerUndo } from "./correct.js";
import { merge } from "./correct-entity.js";
import { entitySummary } from "./entities.js";
import { reporting } from "./notices.js";

export function duplicateCard({ a, b, reason }) {
  const side = (entity) =>
    h(
      "a.summary",
      { href: entityHref(entity) },
      entitySummary(entity),
      entity.aliases.length > 0 && h("span.about", `also ${entity.aliases.slice(0, 5).join(", ")}`),
      h("span.about", `in ${count(entity.documents, "document")}`),
    );
  return h("article.card.duplicate", h("div.pair", side(a), side(b)), h("footer", h("p.hint.verb", reason), verdicts(a, b)));
}

export function verdicts(a, b) {
  async function dismiss() {
    const pair = { a: a.id, b: b.id };
    await post("duplicates/dismiss", pair);
    offerUndo(`“${a.name}” and “${b.name}” stay apart.`, () => remove("duplicates/dismiss", pair));
  }
  return h(
    "div.actions",
    button("Merge", () => reporting(() => merge(a, b))),
    button("Not the same", () => reporting(dismiss)),
  );
}
