// A person's 14 fields.

import { h } from "../core/dom.js";
import { timeText } from "../core/time.js";
import { number, titled } from "../core/words.js";
import { arrowTo, factButton, flags, timeNote } from "./facts.js";
import { hint } from "./states.js";

const SHOWN = 8;

export const profile = ({ fields, truncated }) => [
  h("dl.profile", fields.map(profileField)),
  truncated && hint("This person has more facts than a profile holds. They are all listed below."),
];

function profileField({ key, key_zh, values }) {
  const rows = values.map((value) => valueRow(key, value));
  const rest = rows.splice(rows.length > SHOWN + 1 ? SHOWN : rows.length);
  return h(
    "div",
    h("dt", titled(key), " ", h("small", { lang: "zh-Hans" }, key_zh)),
    h(
      "dd",
      rows.length ? h("ul", rows) : h("span.unknown", "not stated"),
      rest.length > 0 && h("details", h("summary", `${number(rest.length)} more`), h("ul", rest)),
    ),
  );
}

function valueRow(key, entry) {
  const { value, relation, time, fact, entity } = entry;
  const words = [
    h("bdi", key.startsWith("date_of") ? timeText(value) : value),
    relation && h("span.soft", ` (${relation})`),
    timeNote(time),
    flags(entry),
  ];
  return h("li.fact-row", fact ? factButton(fact, words) : h("span.fact", words), entity && arrowTo({ id: entity, name: value }));
}
