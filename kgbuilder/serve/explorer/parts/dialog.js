// A small form over the page. It stays open, with the reason, when the service refuses it.

import { busy, button, fill, h } from "../core/dom.js";

export function ask({ title, body, confirm, danger = false, submit }) {
  const problem = h("p.problem", { role: "alert" });
  const send = h(`button.button.${danger ? "danger" : "primary"}`, confirm);
  const form = h(
    "form",
    h("h2", title),
    body,
    problem,
    h("div.actions", button("Cancel", () => dialog.close()), send),
  );
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy(send, () => submit(new FormData(form)).then(() => dialog.close(), (error) => fill(problem, error.message)));
  });
  document.body.append(dialog);
  dialog.showModal();
}
