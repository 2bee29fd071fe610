// The year slider, and the key to the lines that it draws.

import { button, fill, h } from "../core/dom.js";
import { parseYear, statusIn, yearText } from "../core/time.js";
import { number } from "../core/words.js";

/** `setYear` takes a year, or null for all years. */
export function yearControls(network, setYear) {
  const slider = h("input", { type: "range", "aria-label": "Year", oninput: () => setYear(slider.valueAsNumber) });
  const typed = h("input.year", { type: "text", placeholder: "All years", "aria-label": "Type a year" });
  const [first, last] = [h("span.when"), h("span.when")];
  const everyYear = button("All years", () => (setYear(null), slider.focus()), "quiet");
  const undated = h("input", { type: "checkbox", checked: network.undated });
  const undatedCount = h("span");
  const undatedChoice = h("label", undated, h("span.line.undated"), undatedCount);
  const key = h("span.key", { role: "status" });
  // The range only grows, so that it never shifts under the hand that is moving the slider.
  let [min, max] = [Infinity, -Infinity];

  typed.addEventListener("change", () => setYear(typed.value.trim() ? (parseYear(typed.value) ?? network.year) : null));
  undated.addEventListener("change", () => {
    network.undated = undated.checked;
    setYear(network.year);
  });

  function update() {
    const { year } = network;
    const known = network.years();
    min = Math.min(min, Math.min(...known) - 1, year ?? min);
    max = Math.max(max, Math.max(...known) + 1, year ?? max);
    const isDated = min < max;
    Object.assign(slider, isDated && { min, max, value: year ?? max }, { disabled: !isDated });
    typed.value = year === null ? "" : yearText(year);
    slider.ariaValueText = typed.value || "All years";
    slider.classList.toggle("idle", year === null);
    fill(first, isDated && yearText(min));
    fill(last, isDated && yearText(max));
    everyYear.hidden = undatedChoice.hidden = year === null;
    if (year === null) {
      fill(key, isDated ? "Move the slider to see the graph as it stood in a year." : "None of these ties has a date.");
      return;
    }
    const statuses = [...network.edges.values()].map((fact) => statusIn(year, fact));
    const total = (status) => statuses.filter((each) => each === status).length;
    const entry = (status) => h("span", h(`span.line.${status}`), `${number(total(status))} ${status}`);
    fill(key, entry("certain"), entry("possible"), total("reported") > 0 && entry("reported"));
    fill(undatedCount, `${number(total("undated"))} undated`);
  }

  const element = h("div.years", typed, h("div.track", first, slider, last), h("div.under", key, undatedChoice, everyYear));
  return { element, update };
}
