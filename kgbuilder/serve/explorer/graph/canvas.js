// Draws a Network with Cytoscape, and turns clicks and keys on the drawing into calls.

import { lookOf } from "../core/types.js";
import { shortened, verb } from "../core/words.js";
import cytoscape from "../vendor/cytoscape-3.35.1.min.js";
import { fanOut, hasRoomAbove, nearestToward, settle } from "./placing.js";
import { graphStyle } from "./style.js";

const ARROWS = new Map([["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]]]);
const MARGIN = 36;
const LARGEST_FIT = 1.15;
const SMALLEST_LEGIBLE = 0.62;
const FEW_NODES = 150;
const GLIDE = { duration: 400, easing: "ease-out" };

export class Canvas {
  #cy;
  #network;
  #chosen;
  #movedByUser = false;

  /** `on` has `choose(id)`, `expand(id)` and `fact(id)`. */
  constructor(element, network, on, signal) {
    const cy = cytoscape({ container: element, style: graphStyle(element), minZoom: 0.1, maxZoom: 3, autounselectify: true, boxSelectionEnabled: false });
    [this.#cy, this.#network] = [cy, network];
    cy.on("tap", "node", ({ target }) => on.expand(target.id()));
    cy.on("tap", "edge", ({ target }) => on.fact(target.id()));
    cy.on("mouseover mouseout", "node, edge", ({ type, target }) => {
      target.toggleClass("hovered", type === "mouseover");
      element.classList.toggle("pointing", type === "mouseover");
    });
    cy.on("dragfree", "node", ({ target }) => target.addClass("pinned"));
    cy.on("dragpan scrollzoom pinchzoom", () => (this.#movedByUser = true));
    element.addEventListener("keydown", (event) => this.#press(event, on));

    const resizes = new ResizeObserver(() => {
      cy.resize();
      if (!this.#movedByUser) this.frame();
    });
    resizes.observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => cy.style(graphStyle(element)), { signal });
    signal.addEventListener("abort", () => {
      resizes.disconnect();
      cy.destroy();
    });
  }

  /** Draws all the steps so far. In a large drawing only the last is laid out with care. */
  replay() {
    const { growth } = this.#network;
    const last = growth.findLast(({ edges }) => edges.length);
    this.#cy.batch(() => {
      for (const added of growth) this.grow(added, { rough: added !== last && this.#cy.nodes().length > FEW_NODES });
    });
  }

  /** Draws what a step has added. What is only `passing` moves nothing, and may take the places that its year leaves empty. */
  grow({ centre: id, nodes, edges }, { passing = false, rough = false } = {}) {
    const cy = this.#cy;
    cy.nodes().stop(true, true);
    if (cy.nodes().empty()) cy.add(nodeElement(this.#network.nodes.get(id), { x: 0, y: 0 }));
    const centre = cy.$id(id);
    const around = nodes.filter((node) => node.id !== id).sort((a, b) => a.type.localeCompare(b.type));
    const spots = fanOut(centre.position(), around.length, passing ? [] : positions(neighbours(centre)));
    const added = cy.add([...around.map((node, index) => nodeElement(node, spots[index])), ...edges.map(edgeElement)]);
    if (added.empty()) return;

    const stood = (edge) => this.#network.stood(this.#network.edges.get(edge.id()));
    const placed = cy.nodes().filter((node) => !passing || node.same(centre) || node.connectedEdges().some(stood));
    const body = (node) => ({
      id: node.id(),
      ...node.position(),
      fixed: node.hasClass("pinned") || (passing && !added.has(node)),
      neighbours: neighbours(node).map((other) => other.id()),
    });
    const settled = settle(placed.map(body), rough);
    placed.positions((_, index) => settled[index]);
    if (rough) return;
    for (const node of placed) node.toggleClass("above", hasRoomAbove(node.position(), positions(neighbours(node)), settled));
  }

  /** Makes a `change`, frames its result, and lets the eye follow the nodes there. New ones come out of `origin`. */
  glide(origin, change) {
    const cy = this.#cy;
    const before = new Map(cy.nodes().map((node) => [node.id(), { ...node.position() }]));
    change();
    this.frame({ glide: true });
    if (prefersStillness() || cy.nodes().length > FEW_NODES) return;
    for (const node of cy.nodes()) {
      const position = { ...node.position() };
      node.position(before.get(node.id()) ?? before.get(origin)).animate({ position }, GLIDE);
    }
  }

  remove(items) {
    for (const { id } of items) this.#cy.$id(id).remove();
  }

  keepInView() {
    const isOut = (node) => !isWithin(node.position(), this.#cy.extent());
    if (!this.#movedByUser && this.#cy.nodes().not(".absent").some(isOut)) this.frame({ glide: true });
  }

  /** Brings the drawing into line with the network's year and types, and the chosen node. */
  update(chosen) {
    const [cy, network] = [this.#cy, this.#network];
    this.#chosen = chosen;
    cy.batch(() => {
      for (const edge of cy.edges()) {
        edge.removeClass("certain possible reported undated absent near");
        edge.addClass(network.status(network.edges.get(edge.id())) ?? "absent");
      }
      cy.$id(chosen).connectedEdges().addClass("near");
      for (const node of cy.nodes()) {
        const ties = node.connectedEdges();
        node.toggleClass("chosen", node.id() === chosen);
        node.toggleClass("more", ties.length < network.nodes.get(node.id()).degree);
        node.toggleClass("absent", node.id() !== chosen && ties.every((edge) => edge.hasClass("absent")));
      }
    });
  }

  cite(fact) {
    this.#cy.edges().removeClass("cited").$id(fact ?? "").addClass("cited");
  }

  /** Shows everything, or where the names would be too small to read, the chosen node and its neighbours. */
  frame({ whole = false, glide = false } = {}) {
    const cy = this.#cy;
    const viewOf = (elements) => {
      const { x1, y1, w, h } = elements.boundingBox();
      const zoom = Math.max(cy.minZoom(), Math.min(LARGEST_FIT, (cy.width() - MARGIN) / w, (cy.height() - MARGIN) / h));
      return { zoom, pan: { x: cy.width() / 2 - (x1 + w / 2) * zoom, y: cy.height() / 2 - (y1 + h / 2) * zoom } };
    };
    let view = viewOf(cy.nodes());
    if (!whole && view.zoom < SMALLEST_LEGIBLE) view = viewOf(cy.$id(this.#chosen).closedNeighborhood("node"));
    this.#movedByUser = whole;
    cy.stop();
    if (glide && !prefersStillness()) cy.animate(view, GLIDE);
    else cy.viewport(view);
  }

  zoomBy(factor) {
    const cy = this.#cy;
    this.#movedByUser = true;
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  #press(event, on) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const cy = this.#cy;
    if (ARROWS.has(event.key)) {
      const shown = cy.nodes().not(".absent").toArray();
      const next = nearestToward(cy.$id(this.#chosen).position(), ARROWS.get(event.key), shown, (node) => node.position());
      if (next) on.choose(next.id());
      if (next && !isWithin(next.position(), cy.extent())) cy.center(next);
    } else if (event.key === "Enter" || event.key === " ") on.expand(this.#chosen);
    else if (event.key === "+" || event.key === "=") this.zoomBy(1.25);
    else if (event.key === "-") this.zoomBy(0.8);
    else if (event.key === "0") this.frame({ whole: true });
    else return;
    event.preventDefault();
  }
}

const prefersStillness = () => matchMedia("(prefers-reduced-motion)").matches;
const neighbours = (node) => node.neighborhood("node");
const positions = (nodes) => nodes.map((node) => ({ ...node.position() }));
const isWithin = ({ x, y }, { x1, x2, y1, y2 }) => x1 < x && x < x2 && y1 < y && y < y2;

function nodeElement({ id, type, name, degree }, position) {
  // Chinese has no spaces to wrap at, and its characters are twice as wide.
  const label = shortened(name, 40).replace(/\p{Script=Han}{8}(?=.)/gu, "$&\n");
  return { data: { id, label, size: Math.min(40, 14 + 4 * Math.log2(1 + degree)), ...lookOf(type) }, position };
}

const edgeElement = ({ id, subject, object, relation }) => ({ data: { id, source: subject.id, target: object.id, label: verb(relation) } });
