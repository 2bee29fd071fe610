// Above the drawing: the key to the types, which also hides them, and the zoom buttons.

import { button, fill, h } from "../core/dom.js";
import { typeMark } from "../core/types.js";

/** `on` has `change()`, `restart()`, `zoom(factor)` and `fit()`. */
export function toolbar(network, on) {
  const legend = h("div.chips.legend", { role: "group", "aria-label": "Types shown" });
  const types = new Set();

  function typeSwitch(type) {
    const hidden = network.hiddenTypes;
    const chip = h("button.chip", { type: "button", "aria-pressed": String(!hidden.has(type)) }, typeMark(type), type);
    chip.addEventListener("click", () => {
      if (!hidden.delete(type)) hidden.add(type);
      chip.ariaPressed = String(!hidden.has(type));
      on.change();
    });
    return chip;
  }

  function update() {
    for (const node of network.nodes.values()) types.add(node.type);
    if (types.size > legend.children.length) fill(legend, [...types].sort().map(typeSwitch));
  }

  const tool = (sign, title, action) => Object.assign(button(sign, action), { ariaLabel: title, title });
  const tools = h(
    "div.tools",
    Object.assign(button("Start from here", on.restart, "quiet"), { title: "Keep only the chosen node and its ties" }),
    tool("−", "Zoom out", () => on.zoom(0.8)),
    tool("+", "Zoom in", () => on.zoom(1.25)),
    button("Fit", on.fit),
  );
  return { element: h("div.board-bar", legend, tools), update };
}
