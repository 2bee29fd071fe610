// How Cytoscape draws nodes and edges, in the page's own colours.

export function graphStyle(element) {
  const page = getComputedStyle(element);
  const [ink, soft, line, paper, accent] = ["ink", "soft", "edge", "surface", "accent"].map((name) => page.getPropertyValue(`--${name}`));
  const text = { "font-family": page.fontFamily.replaceAll('"', ""), "text-outline-color": paper, "text-outline-width": 2.5, "min-zoomed-font-size": 5 };
  const rules = {
    node: {
      ...text,
      label: "data(label)",
      shape: "data(shape)",
      width: "data(size)",
      height: "data(size)",
      "background-color": "data(colour)",
      color: ink,
      "font-size": 13,
      "text-valign": "bottom",
      "text-margin-y": 4,
      "text-wrap": "wrap",
      "text-max-width": 102,
      "text-events": "yes",
      "overlay-opacity": 0,
    },
    "node.above": { "text-valign": "top", "text-margin-y": -4 },
    "node.more": { "outline-width": 4, "outline-color": "data(colour)", "outline-opacity": 0.25, "outline-offset": 1 },
    "node.chosen": { "border-width": 2.5, "border-color": ink, "font-weight": "bold", "font-size": 15, "text-max-width": 150 },
    edge: {
      ...text,
      width: 1.3,
      "curve-style": "bezier",
      "control-point-step-size": 26,
      "line-color": line,
      "line-opacity": 0.7,
      "target-arrow-color": line,
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
      "target-distance-from-node": 4,
      color: soft,
      "font-size": 11,
      "text-rotation": "autorotate",
      "text-events": "yes",
      "overlay-opacity": 0,
    },
    "edge.near, edge.hovered, edge.cited": { label: "data(label)", "line-opacity": 1 },
    "edge.possible, edge.reported": { "line-style": "dashed", "line-dash-pattern": [7, 4] },
    "edge.undated": { "line-style": "dashed", "line-dash-pattern": [1.5, 4], width: 1.8 },
    "edge.hovered, edge.cited": { width: 2.5, "line-color": accent, "target-arrow-color": accent, color: accent, "z-index": 1 },
    ".absent": { visibility: "hidden" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
