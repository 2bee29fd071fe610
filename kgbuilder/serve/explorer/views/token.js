// Asks for the token of a service that has one.

import { hasToken, setToken } from "../core/api.js";
import { field, h } from "../core/dom.js";
import { hint } from "../parts/states.js";

export function tokenView(retry) {
  const input = h("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off", "data-focus": true });
  function submit(event) {
    event.preventDefault();
    setToken(input.value.trim());
    retry();
  }
  return h(
    "form.state",
    { onsubmit: submit },
    h("h1.title", "This graph needs a token"),
    hint("Whoever started the service has it. It is kept until you close this tab."),
    field("Token", input),
    hasToken() && h("p.problem", { role: "alert" }, "That token was not accepted."),
    h("button.button.primary", "Open"),
  );
}
