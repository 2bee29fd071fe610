// The chosen node and its ties as a list: all that the drawing offers, for the keyboard and for screen readers.

import { button, h, joined } from "../core/dom.js";
import { entityHref } from "../core/route.js";
import { lifeText, yearText } from "../core/time.js";
import { typeLabel } from "../core/types.js";
import { count, number } from "../core/words.js";
import { nameOf } from "../parts/entities.js";
import { factButton, factPhrase, otherEnd, timeNote } from "../parts/facts.js";
import { hint } from "../parts/states.js";

export function details(network, id, expand) {
  const entity = network.nodes.get(id);
  const loaded = network.tiesOf(id);
  const ties = loaded.filter((fact) => network.status(fact));
  const when = network.year === null ? "" : ` in ${yearText(network.year)}`;
  function row(fact) {
    const other = otherEnd(fact, id);
    const label = `Expand ${other.name}`;
    const open = h("button.arrow", { type: "button", "aria-label": label, title: label, onclick: () => expand(other.id) }, "+");
    return h("li.fact-row", factButton(fact.id, factPhrase(fact, id), timeNote(fact.time)), open);
  }
  return [
    h("p.eyebrow", typeLabel(entity.type)),
    h("h1", { tabindex: -1 }, nameOf(entity)),
    hint(joined([lifeText(entity), entity.description])),
    h(
      "div.actions",
      h("a.button", { href: entityHref(entity) }, "Open page"),
      network.hasMore(id) && button("Show more ties", () => expand(id)),
    ),
    h("h2", ties.length === entity.degree ? count(ties.length, "tie") : `${number(ties.length)} of ${count(entity.degree, "tie")}`, when),
    ties.length ? h("ul.facts", ties.map(row)) : hint(entity.degree ? `None of the ties drawn so far is shown${when}.` : "No document ties it to anything else."),
  ];
}
