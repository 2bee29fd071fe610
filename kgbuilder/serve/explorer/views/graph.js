// The graph round an entity, opened as far as the address says.

import { get } from "../core/api.js";
import { href, replaceAddress } from "../core/route.js";
import { Network } from "../graph/network.js";
import { emptyGraph } from "./home.js";

export async function graphView({ id, params }, signal) {
  const start = id || (await bestConnected(signal));
  if (!start) return emptyGraph();
  const network = new Network();
  const year = Number.parseInt(params.get("year"));
  Object.assign(network, { year: Number.isNaN(year) ? null : year, undated: params.has("undated") });
  const steps = params.getAll("open");
  // A correction may have taken a later step's entity away.
  const unlessGone = (error) => (error.status === 404 ? null : Promise.reject(error));
  const [{ board }, first, ...further] = await Promise.all([
    // It brings Cytoscape, which is large and which no other view needs.
    import("../graph/board.js"),
    network.fetch(start, signal),
    ...steps.map((step, index) => network.fetch(step, signal, [start, ...steps.slice(0, index)]).catch(unlessGone)),
  ]);
  if (first.center !== id) replaceAddress(href("graph", first.center));
  network.add(first.center, first);
  further.forEach((page, index) => network.nodes.has(page?.center) && network.add(steps[index], page));
  return board(network, signal);
}

async function bestConnected(signal) {
  const best = async (type) => (await get("search", { type, limit: 1 }, signal)).items[0]?.id;
  return (await best("Person")) ?? best();
}
