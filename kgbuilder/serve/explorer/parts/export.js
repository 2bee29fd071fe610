// Downloads the whole graph.

import { request } from "../core/api.js";
import { field, h, save } from "../core/dom.js";
import { ask } from "./dialog.js";

const FORMATS = {
  jsonl: ["JSON Lines, with all evidence", "graph.jsonl"],
  ttl: ["RDF: Turtle", "graph.ttl"],
  jsonld: ["RDF: JSON-LD", "graph.jsonld"],
  nt: ["RDF: N-Triples", "graph.nt"],
  cypher: ["Cypher script", "graph.cypher"],
  "neo4j-csv": ["CSV files for Neo4j's importer", "graph.zip"],
};

export function exportGraph() {
  const options = Object.entries(FORMATS).map(([value, [label]]) => h("option", { value }, label));
  ask({
    title: "Export the graph",
    confirm: "Download",
    body: field("Format", h("select", { name: "format" }, options)),
    async submit(form) {
      const format = form.get("format");
      const response = await request("GET", "export", { params: { format } });
      save(await response.blob(), FORMATS[format][1]);
    },
  });
}
