// The Cypher box, and the library's queries as forms.

import { get, post } from "../core/api.js";
import { busy, field, fill, h } from "../core/dom.js";
import { href, remember } from "../core/route.js";
import { titled } from "../core/words.js";
import { results } from "../parts/results.js";
import { entityPicker } from "../parts/search-box.js";
import { failure, hint, waiting } from "../parts/states.js";

const EXAMPLE = `MATCH (p:Person)-[r:WORKED_FOR]->(o)
RETURN p, r, o, r.time AS time
ORDER BY r.year_from
LIMIT 50`;
const DRAFT = "kgbuilder-cypher";
const PLACEHOLDERS = new Map([["time", "1925, March 1925, 44 BC…"], ["text", ""], ["integer", ""]]);

// So that Back, from an entity that a row led to, finds the rows still there.
let last = {};

export async function queryView({ id, params }, signal) {
  const library = await get("queries", {}, signal);
  const chosen = library.find((query) => query.name === id);
  const { fields, request } = chosen ? libraryForm(chosen, params) : cypherForm();
  const output = h("div.output", last.address === location.hash && last.rows);
  const runButton = h("button.button.primary", "Run");

  async function run() {
    fill(output, waiting("Running… The first query after a change takes longer on a large graph."));
    try {
      last = { rows: await results(await post("query", request(), signal), Boolean(chosen)), address: location.hash };
      fill(output, last.rows);
    } catch (error) {
      fill(output, failure({ message: error.message }));
    }
  }

  const form = h("form", fields, h("div.actions", runButton, !chosen && hint("Ctrl+Enter. Queries only read.")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy(runButton, run);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  const link = (name, label) => h("a", { href: href("query", name), "aria-current": name === chosen?.name && "page" }, label);
  // An address that holds a query's parameters shows its rows.
  const onshown = () => chosen && params.size > 0 && !output.hasChildNodes() && form.requestSubmit();
  return h(
    "div.page.query",
    { onshown },
    h("nav.library", { "aria-label": "Queries" }, link(undefined, "Your own Cypher"), h("p.eyebrow", "Library"), library.map(({ name }) => link(name, titled(name)))),
    h("div", h("h1", chosen ? titled(chosen.name) : "Cypher"), form, output),
  );
}

function cypherForm() {
  const box = h("textarea", { rows: 7, required: true, spellcheck: "false", "aria-label": "Cypher" }, sessionStorage.getItem(DRAFT) ?? EXAMPLE);
  box.addEventListener("input", () => sessionStorage.setItem(DRAFT, box.value));
  const values = h("input", { placeholder: '{"name": "Marie Curie"}', spellcheck: "false" });
  function request() {
    try {
      return { cypher: box.value, params: JSON.parse(values.value.trim() || "{}") };
    } catch (error) {
      throw new Error(`The parameters are not JSON: ${error.message}`);
    }
  }
  const fields = [
    h("p.lead", "Return a node to get a link to its page, and an edge to get its evidence."),
    box,
    h("details", h("summary", "Parameters"), field("Values for $names, as JSON", values)),
  ];
  return { fields, request };
}

function libraryForm({ name, summary, cypher, parameters }, given) {
  const controls = parameters.map((parameter) => ({ name: parameter.name, ...control(parameter, given.get(parameter.name)) }));
  function request() {
    const values = Object.fromEntries(controls.map((each) => [each.name, each.value()]));
    remember(values);
    return { name, params: Object.fromEntries(Object.entries(values).filter(([, value]) => value !== "")) };
  }
  const fields = [
    h("p.lead", summary),
    h("div.parameters", controls.map(({ element }) => element)),
    h("details", h("summary", "Its Cypher"), h("pre", { tabindex: 0 }, cypher)),
  ];
  return { fields, request };
}

function control({ name, kind, required, help, default: fallback }, given) {
  const label = titled(name) + (required ? "" : " (optional)");
  if (kind === "boolean") {
    const input = h("input", { type: "checkbox", checked: (given ?? fallback) === "true" });
    return { element: h("label.choice", input, h("span", titled(name), h("small", help))), value: () => input.checked };
  }
  if (PLACEHOLDERS.has(kind)) {
    const type = kind === "integer" ? "number" : "text";
    const input = h("input", { type, required, value: given, placeholder: fallback ?? PLACEHOLDERS.get(kind) });
    const value = () => (type === "number" && input.value ? input.valueAsNumber : input.value.trim());
    return { element: field(label, input, help), value };
  }
  const { box, input, chosen } = entityPicker({ label, placeholder: "Any name", type: kind === "entity" ? null : kind });
  Object.assign(input, { required, value: given ?? "" });
  return { element: field(label, box, help), value: () => chosen()?.id ?? input.value.trim() };
}
