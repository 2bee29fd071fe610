// The panel that shows where a fact came from.

import { factPath, get } from "../core/api.js";
import { button, byId, fill, h, joined } from "../core/dom.js";
import { timeText } from "../core/time.js";
import { count, percent, verb } from "../core/words.js";
import { amendFact, rejectFact } from "./correct-fact.js";
import { entityLink } from "./entities.js";
import { isDate, valueText } from "./fact-words.js";
import { closeButton } from "./notices.js";
import { paged } from "./paged.js";
import { passage } from "./passage.js";
import { later } from "./states.js";

const panel = byId("evidence");
let opener = null;

export function showEvidence(id) {
  if (!panel.contains(document.activeElement)) opener = document.activeElement;
  fill(panel, h("header", h("p.eyebrow", "Evidence"), closeButton("Close the evidence", dismiss)), later(() => contents(id)));
  setShown(id);
  panel.focus();
}

export function closeEvidence() {
  fill(panel);
  setShown(null);
}

function setShown(id) {
  panel.hidden = id === null;
  for (const row of document.querySelectorAll("[data-fact]")) row.ariaCurrent = row.dataset.fact === id ? "true" : null;
  panel.dispatchEvent(new CustomEvent("evidence", { detail: id, bubbles: true }));
}

function dismiss() {
  closeEvidence();
  opener?.focus();
}

async function contents(id) {
  let fact;
  const sources = await paged({
    size: 10,
    load: async (page) => (fact = await get(factPath(id), page)).evidence,
    render: (items) => items.map(passage),
  });
  const ending = fact.object ? entityLink(fact.object) : h("bdi", valueText(fact));
  const when = fact.time ? timeText(fact.time) : fact.object && !isDate(fact) && "no date";
  return [
    h("h2", entityLink(fact.subject), " ", h("span.soft", verb(fact.relation)), " ", ending),
    h("p.hint", joined([when, ...fact.roles, count(fact.support, "source"), `confidence ${percent(fact.confidence)}`])),
    fact.conflict && h("p.banner", "Sources disagree on this. ", h("a", { href: "#/review/conflicts" }, "Review conflicts")),
    h("div.actions", button("Amend…", () => amendFact(fact)), button("Reject", () => rejectFact(fact))),
    sources,
  ];
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !panel.hidden && !event.target.closest("dialog")) dismiss();
});
