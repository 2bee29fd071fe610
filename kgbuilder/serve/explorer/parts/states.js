// What stands in for content that is missing, late or broken.

import { button, fill, h } from "../core/dom.js";

const PATIENCE_MS = 600;

export const empty = (title, ...more) => h("div.state", h("p.title", title), more);

export const hint = (...words) => h("p.hint", words);

export const waiting = (words = "Loading…") => h("p.state.waiting", { role: "status" }, h("span.spinner"), words);

export function failure(error, retry, heading = "p") {
  const missing = error.status === 404;
  return h(
    "div.state.failure",
    { role: "alert" },
    h(`${heading}.title`, missing ? "Not in the graph" : "That did not work"),
    h("p", error.message),
    missing ? hint("It may have been merged, rejected or removed. Try a search.") : retry && button("Try again", retry),
  );
}

/** An element that is filled, and gets the event "loaded", when `load` has ended: for what should not hold up its page. */
export function later(load, placeholder = waiting()) {
  const place = h("div");
  async function attempt() {
    fill(place, placeholder);
    fill(place, await load().catch((error) => failure(error, attempt)));
    place.dispatchEvent(new Event("loaded"));
  }
  attempt();
  return place;
}

/** Like `later`, but what is quick comes with its page, which keeps the reader's place after a correction. */
export function soon(load, placeholder) {
  const place = later(load, placeholder);
  return new Promise((resolve) => {
    place.addEventListener("loaded", () => resolve(place));
    setTimeout(resolve, PATIENCE_MS, place);
  });
}
