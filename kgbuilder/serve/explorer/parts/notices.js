// One short message at the foot of the page. One that offers an action stays until it is closed or replaced.

import { button, byId, fill, h } from "../core/dom.js";

export function notify(words, action) {
  const notice = show("div.notice", words, action);
  if (!action) setTimeout(() => notice.remove(), 6000);
}

/** Runs an action whose failure has no place of its own on the page. */
export async function reporting(action) {
  try {
    await action();
  } catch (error) {
    show("div.notice.bad", error.message);
  }
}

function show(selector, words, action) {
  const notice = h(selector, h("span", words), action, closeButton("Close the message", () => notice.remove()));
  fill(byId("notices"), notice);
  return notice;
}

export const closeButton = (label, close) => Object.assign(button("×", close, "close"), { ariaLabel: label });
