// A document's text, with the passage that led here highlighted.

import { get } from "../core/api.js";
import { button, fill, h, joined } from "../core/dom.js";
import { timeText } from "../core/time.js";
import { entityChips } from "../parts/entities.js";
import { sourceNotes } from "../parts/passage.js";
import { hint } from "../parts/states.js";

// A browser lays out a whole book slowly, so the text comes in stretches of this many characters.
const STRETCH = 30_000;

export async function documentView({ params }, signal) {
  const { id, title, date, source, text, entities } = await get("document", { id: params.get("id") }, signal);
  // The service counts code points, and JavaScript's strings count UTF-16 units.
  const letters = Array.from(text);
  const [start, end] = ["start", "end"].map((name) => Number.parseInt(params.get(name)) || 0);
  const cut = (from, to) => letters.slice(Math.max(from, 0), to).join("");
  const mark = end > start && h("mark", cut(start, end));
  const body = h("div");

  function draw(from, to) {
    fill(
      body,
      from > 0 && button("Show earlier text", () => draw(from - STRETCH, to)),
      h("div.text", { dir: "auto" }, cut(from, start), mark, cut(end, to)),
      to < letters.length && button("Show more", () => draw(from, to + STRETCH)),
    );
  }

  draw(start - STRETCH, end + STRETCH);
  return h(
    "article.page.reading",
    { onshown: () => mark && mark.scrollIntoView({ block: "center" }) },
    h("p.eyebrow", "Document"),
    h("h1", h("bdi", title ?? id)),
    hint(joined([title && id, date && timeText(date), ...sourceNotes(source)])),
    text ? body : hint("This record has no text: its facts were imported as they are."),
    h("section", { "aria-label": "Named here" }, h("h2", "Named here"), entities.length ? entityChips(entities) : hint("No names were found in it.")),
  );
}
