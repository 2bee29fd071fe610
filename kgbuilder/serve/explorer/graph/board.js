// Keeps the drawing, the list, the slider and the address in step as the user opens nodes and moves through time.

import { fill, h } from "../core/dom.js";
import { go, href, remember } from "../core/route.js";
import { yearText } from "../core/time.js";
import { showEvidence } from "../parts/evidence.js";
import { notify, reporting } from "../parts/notices.js";
import { Canvas } from "./canvas.js";
import { details } from "./details.js";
import { toolbar } from "./toolbar.js";
import { yearControls } from "./years.js";

const MOST_NODES = 500;
const REST_MS = 150;

export function board(network, signal) {
  const drawing = h("div.drawing", {
    tabindex: 0,
    role: "application",
    "aria-label": "Graph. Arrow keys choose a node, Enter expands it, plus and minus zoom.",
  });
  const side = h("section.details", { "aria-label": "Chosen node" });
  const spoken = h("p.unseen", { role: "status" });
  const years = yearControls(network, setYear);
  const bar = toolbar(network, {
    change: update,
    restart: () => go(href("graph", chosen, { year: network.year })),
    zoom: (factor) => canvas.zoomBy(factor),
    fit: () => canvas.frame({ whole: true, glide: true }),
  });
  let chosen = network.growth.at(-1).centre;
  let canvas;
  let resting;
  let work = Promise.resolve();

  /** One change at a time, since each builds on what the one before has added. */
  function enqueue(change) {
    work = work.then(async () => {
      if (signal.aborted) return;
      drawing.ariaBusy = "true";
      await reporting(() => change().catch((error) => signal.aborted || Promise.reject(error)));
      drawing.ariaBusy = "false";
      if (!signal.aborted) remember({ open: network.steps.slice(1), year: network.year, undated: network.undated ? 1 : null });
    });
    return work;
  }

  function update() {
    if (!network.nodes.has(chosen)) chosen = network.growth[0].centre;
    canvas?.update(chosen);
    bar.update();
    years.update();
    const hadFocus = side.contains(document.activeElement);
    fill(side, details(network, chosen, expand));
    if (hadFocus) side.querySelector("h1").focus({ preventScroll: true });
  }

  function choose(id) {
    chosen = id;
    fill(spoken, network.nodes.get(id).name);
    update();
  }

  function expand(id) {
    choose(id);
    return enqueue(async () => {
      if (!network.nodes.has(id) || !network.hasMore(id)) return;
      if (network.nodes.size >= MOST_NODES) {
        throw new Error(`The drawing holds ${MOST_NODES} nodes at most. Choose “Start from here” to go on.`);
      }
      network.keepPassing();
      const step = network.nextStep(id);
      const page = await network.fetch(step, signal);
      if (!page.edges.length && network.year !== null) notify(`It has no more ties of ${yearText(network.year)}.`);
      canvas.glide(id, () => {
        canvas.grow(network.add(step, page));
        update();
      });
      await addTiesOfYear();
    });
  }

  function setYear(year) {
    canvas.remove(network.dropPassing());
    network.year = year;
    update();
    clearTimeout(resting);
    resting = setTimeout(() => enqueue(addTiesOfYear), REST_MS);
  }

  /** Only some of a hub's ties are drawn, and those of the year on show need not be among them. */
  async function addTiesOfYear() {
    const { year } = network;
    const steps = network.stepsOfYear().filter((step) => !network.passing.some((added) => added.step === step));
    const pages = await Promise.all(steps.map((step) => network.fetch(step, signal)));
    if (!steps.length || year !== network.year) return;
    steps.forEach((step, index) => canvas.grow(network.add(step, pages[index], network.passing), { passing: true }));
    update();
    canvas.keepInView();
  }

  function draw() {
    canvas = new Canvas(drawing, network, { choose, expand, fact: showEvidence }, signal);
    canvas.replay();
    canvas.update(chosen);
    canvas.frame();
    addEventListener("evidence", ({ detail }) => canvas.cite(detail), { signal });
    enqueue(addTiesOfYear);
  }

  update();
  return h("div.graph", { onshown: draw }, side, h("div.board", bar.element, drawing, years.element), spoken);
}
