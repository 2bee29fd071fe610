// The part of the graph that has been opened so far, and which of it stood in a year.

import { entityPath, get } from "../core/api.js";
import { statusIn } from "../core/time.js";

const TIES_AT_ONCE = 30;
const HUBS_FOLLOWING_THE_YEAR = 3;

/**
 * It grows by steps. The step "id" opens an entity's next ties, and "id@year" its next ties of that year.
 * Taking the same steps again gives the same picture.
 */
export class Network {
  nodes = new Map();
  edges = new Map();
  /** What each step added: {step, centre, nodes, edges}. */
  growth = [];
  /** The same for what the year on show has added to the hubs. It goes when the year does. */
  passing = [];
  year = null;
  undated = false;
  hiddenTypes = new Set();

  get steps() {
    return this.growth.map(({ step }) => step);
  }

  async fetch(step, signal, earlier = this.steps) {
    const [id, year] = step.split("@");
    const offset = earlier.filter((other) => other === step).length * TIES_AT_ONCE;
    const page = await get(entityPath(id, "neighbourhood"), { limit: TIES_AT_ONCE, offset, year }, signal);
    if (year === undefined) return page;
    // The service fills the page up with undated ties.
    const edges = page.edges.filter((fact) => ![null, "undated"].includes(statusIn(Number(year), fact)));
    const ends = new Set([page.center, ...edges.flatMap(({ subject, object }) => [subject.id, object.id])]);
    return { ...page, edges, nodes: page.nodes.filter((node) => ends.has(node.id)) };
  }

  add(step, { center, nodes, edges }, list = this.growth) {
    const fresh = (known, items) => items.filter((item) => !known.has(item.id) && known.set(item.id, item));
    list.push({ step, centre: center, nodes: fresh(this.nodes, nodes), edges: fresh(this.edges, edges) });
    return list.at(-1);
  }

  /** Returns what has gone. */
  dropPassing() {
    const gone = this.passing.splice(0).flatMap(({ nodes, edges }) => [...nodes, ...edges]);
    for (const { id } of gone) this.nodes.delete(id) || this.edges.delete(id);
    return gone;
  }

  keepPassing() {
    this.growth.push(...this.passing.splice(0).filter(({ edges }) => edges.length));
  }

  /** The steps that bring the ties of the year on show, for the latest entities that are only partly open. */
  stepsOfYear() {
    if (this.year === null) return [];
    const hubs = [...new Set(this.growth.map(({ centre }) => centre).reverse())].filter((id) => this.hasMore(id));
    return hubs.slice(0, HUBS_FOLLOWING_THE_YEAR).map((id) => `${id}@${this.year}`).filter((step) => !this.steps.includes(step));
  }

  nextStep(id) {
    return this.year !== null && this.steps.includes(id) ? `${id}@${this.year}` : id;
  }

  tiesOf(id) {
    return [...this.edges.values()].filter((fact) => fact.subject.id === id || fact.object.id === id);
  }

  hasMore(id) {
    return this.tiesOf(id).length < this.nodes.get(id).degree;
  }

  stood(fact) {
    const status = statusIn(this.year, fact);
    return status === "undated" ? this.undated : status !== null;
  }

  /** A status as `statusIn` gives it, "certain" with no year set, or null for a fact that is not shown. */
  status(fact) {
    if (this.hiddenTypes.has(fact.subject.type) || this.hiddenTypes.has(fact.object.type)) return null;
    if (this.year === null) return "certain";
    return this.stood(fact) ? statusIn(this.year, fact) : null;
  }

  /** The years that the opened entities and their ties name. */
  years() {
    const named = this.growth.flatMap(({ centre, edges }) => [
      this.nodes.get(centre).year_from,
      this.nodes.get(centre).year_to,
      ...edges.flatMap(({ years }) => years.certain ?? years.reported ?? years.possible ?? []),
    ]);
    return named.filter(Number.isInteger);
  }
}
