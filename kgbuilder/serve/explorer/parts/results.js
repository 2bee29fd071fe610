// A query's rows as a table, in which nodes lead to their pages and facts to their evidence.

import { get } from "../core/api.js";
import { button, h, joined, save } from "../core/dom.js";
import { timeText } from "../core/time.js";
import { count, number, shortened, verb } from "../core/words.js";
import { entityLink } from "./entities.js";
import { showEvidence } from "./evidence.js";
import { factButton } from "./facts.js";
import { reporting } from "./notices.js";
import { paged, slices } from "./paged.js";
import { empty, hint } from "./states.js";

const LONGEST_CELL = 1000;
const LONGEST_LIST = 50;
const TIME_COLUMNS = new Set(["time", "other_time", "born", "died"]);

/** `inWords` is for the library's queries, whose columns have a known meaning. */
export async function results({ columns, rows, seconds, truncated }, inWords) {
  if (!rows.length) return empty("No rows", hint("The query ran, and nothing in the graph fits it."));
  function content(row, column) {
    if (column === "relation") return relationCell(row, inWords && isText(row.subject, row.relation, row.object) ? verb(row.relation) : row.relation);
    return inWords && TIME_COLUMNS.has(column) && isText(row[column]) ? timeText(row[column]) : cell(row[column]);
  }
  const line = (row) => h("tr", columns.map((column) => h("td", content(row, column))));
  const head = () => h("thead", h("tr", columns.map((column) => h("th", { scope: "col" }, column))));
  const table = (page) => h("div.table", { tabindex: 0, role: "region", "aria-label": "Rows" }, h("table", head(), h("tbody", page.map(line))));
  return [
    truncated && h("p.banner", `There are more rows than these ${number(rows.length)}. Narrow the query, or run it with kgbuilder query.`),
    h(
      "div.result-bar",
      h("p.hint", { role: "status" }, `${count(rows.length, "row")} in ${seconds.toFixed(2)} s`),
      button("Download CSV", () => save(csv(columns, rows), "rows.csv"), "quiet"),
    ),
    await paged({ size: 100, load: slices(rows), render: table }),
  ];
}

const isText = (...values) => values.every((value) => typeof value === "string");
const isNode = (value) => isText(value?.id, value?.type, value?.name);
const isEdge = (value) => isText(value?.id, value?.relation);
const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

function cell(value) {
  if (value == null) return h("span.unknown", "–");
  if (Array.isArray(value)) {
    return [joined(value.slice(0, LONGEST_LIST).map(cell), ", "), value.length > LONGEST_LIST && ", …"];
  }
  if (isNode(value)) return entityLink(value);
  if (isEdge(value)) return factButton(value.id, verb(value.relation));
  if (Array.isArray(value.nodes) && Array.isArray(value.edges)) {
    return joined(value.nodes.flatMap((node, index) => [node, value.edges[index]]).filter(Boolean).map(cell), " – ");
  }
  return h("bdi", shortened(asText(value), LONGEST_CELL));
}

/** The library's rows give a fact by its names, and only some by its id. */
function relationCell({ subject, relation, object, time, fact }, label) {
  if (isText(fact, relation)) return factButton(fact, label);
  if (!isText(subject, relation, object)) return cell(label);
  async function open() {
    const { items } = await get("facts", { subject, relation, object, time, limit: 2 });
    if (items.length !== 1) throw new Error("This row does not tell which fact it is. Return the edge itself to see its evidence.");
    showEvidence(items[0].id);
  }
  return h("button.fact", { type: "button", onclick: () => reporting(open) }, label);
}

function csv(columns, rows) {
  function quoted(value) {
    const text = value == null ? "" : isNode(value) ? value.name : isEdge(value) ? value.relation : asText(value);
    // A spreadsheet would run text that begins like a formula.
    const inert = typeof value !== "number" && /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
    return `"${inert.replaceAll('"', '""')}"`;
  }
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  // The mark at the start tells Excel that this is UTF-8.
  return new Blob(["\ufeff", ...lines.map((values) => `${values.map(quoted).join(",")}\r\n`)], { type: "text/csv" });
}
