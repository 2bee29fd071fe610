// A colour and a shape for each entity type. The shape tells types apart where colours do not.

import { h } from "./dom.js";

const KNOWN = new Map([
  ["Person", ["#c4593b", "ellipse"]],
  ["Organization", ["#3a76b0", "round-rectangle"]],
  ["Place", ["#3d9070", "round-diamond"]],
  ["Work", ["#8a63b0", "round-tag"]],
  ["Event", ["#cf9a22", "round-triangle"]],
  ["Position", ["#c0608f", "round-hexagon"]],
  ["Thing", ["#8d877b", "ellipse"]],
]);
const SPARE = ["#2a9bab", "#7f9430", "#a5703f", "#5b62c9", "#b23b55"];

export function lookOf(type) {
  const spare = [...type].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % SPARE.length;
  const [colour, shape] = KNOWN.get(type) ?? [SPARE[spare], "round-pentagon"];
  return { colour, shape };
}

export function typeMark(type) {
  const { colour, shape } = lookOf(type);
  const mark = h(`span.type-mark.${shape}`, { "aria-hidden": "true" });
  mark.style.background = colour;
  return mark;
}

export const typeLabel = (type) => h("span.type", typeMark(type), type);
