// What needs a person's judgement, and the judgements made so far.

import { factPath, get } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { href } from "../core/route.js";
import { count, percent, plain } from "../core/words.js";
import { undone, withdraw } from "../parts/correct.js";
import { amendFact, rejectFact } from "../parts/correct-fact.js";
import { duplicateCard } from "../parts/duplicates.js";
import { entityLink } from "../parts/entities.js";
import { valueText } from "../parts/fact-words.js";
import { factButton, timeNote } from "../parts/facts.js";
import { reporting } from "../parts/notices.js";
import { paged } from "../parts/paged.js";
import { passage } from "../parts/passage.js";
import { empty, hint, later, soon, waiting } from "../parts/states.js";

const TABS = new Map(
  Object.entries({
    duplicates: {
      label: "Likely duplicates",
      about: "Entities that were kept apart, but may be one.",
      none: "No likely duplicates",
      card: duplicateCard,
    },
    conflicts: {
      label: "Conflicts",
      about: "Where only one answer can be true, and the sources give several.",
      none: "No sources disagree",
      card: conflictCard,
    },
    corrections: {
      label: "Corrections",
      about: "Corrections outlast every rebuild, and each can be undone.",
      none: "No corrections yet",
      card: correctionCard,
    },
  }),
);

export async function reviewView({ id }, signal) {
  const name = TABS.has(id) ? id : "duplicates";
  const { about, none, card } = TABS.get(name);
  const tab = ([key, { label }]) => h("a", { href: href("review", key), "aria-current": key === name && "page" }, label);
  const list = () =>
    paged({ key: "from", size: 10, load: (page) => get(name, page, signal), render: (items) => items.map(card), none: empty(none) });
  const content = await soon(list, waiting("Looking through the graph…"));
  return h("div.page.review", h("h1", "Review"), h("nav.tabs", { "aria-label": "Review" }, [...TABS].map(tab)), hint(about), content);
}

function conflictCard({ entity, relation, facts }) {
  const claim = (fact) =>
    h(
      "div.claim",
      factButton(fact.id, h("strong", fact.object?.name ?? valueText(fact)), timeNote(fact.time)),
      hint(`${count(fact.support, "source")} · confidence ${percent(fact.confidence)}`),
      later(async () => (await get(factPath(fact.id), { limit: 1 })).evidence.items.map(passage)),
      h("div.actions", button("Amend…", () => amendFact(fact)), button("Reject", () => rejectFact(fact))),
    );
  return h("article.card", h("h2", entityLink(entity), h("span.soft", `: ${plain(relation)}`)), h("div.pair", facts.map(claim)));
}

function correctionCard(correction) {
  const { description, note, applies } = correction;
  return h(
    "article.card.correction",
    h("div", h("p.verb", description), note && hint(note), !applies && hint("It has no effect now: its names or documents are gone.")),
    button("Undo", () => reporting(() => withdraw(correction).then(undone))),
  );
}
