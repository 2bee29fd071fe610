// Makes a correction, shows its result, and offers to undo it.

import { post, remove } from "../core/api.js";
import { announce } from "../core/changes.js";
import { button, field, h } from "../core/dom.js";
import { href, replaceAddress, route } from "../core/route.js";
import { notify, reporting } from "./notices.js";

let undoLast = null;

export async function correct(action, request, done) {
  const correction = await post(`corrections/${action}`, request);
  const { view, id } = route();
  const before = location.hash;
  // A correction can give the entity on show another id, or take it away.
  if (view === "entity" && [request.entity, ...(request.entities ?? [])].includes(id) && correction.entity !== id) {
    replaceAddress(correction.entity ? href(view, correction.entity) : "#/");
  }
  const after = location.hash;
  offerUndo(done, async () => {
    await withdraw(correction);
    if (location.hash === after) replaceAddress(before);
  });
}

export const withdraw = (correction) => remove(`corrections/${encodeURIComponent(correction.id)}`);

export function offerUndo(done, undo) {
  undoLast = button("Undo", () => reporting(() => undo().then(undone)));
  notify(done, undoLast);
  announce("corrected");
}

export function undone() {
  notify("Undone.");
  announce("corrected");
}

export const noteField = () => field("Note (optional)", h("input", { name: "note", placeholder: "Why, for whoever comes next" }));

addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !event.shiftKey;
  if (isUndo && undoLast?.isConnected && !event.target.closest("input, textarea, dialog")) undoLast.click();
});
