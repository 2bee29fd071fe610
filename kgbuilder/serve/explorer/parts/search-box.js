// A text box that suggests entities as one types: the combobox pattern of WAI-ARIA.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { entitySummary } from "./entities.js";

const SUGGESTIONS = 8;
const PAUSE_MS = 100;
const SLOW_MS = 700;
let boxes = 0;

/** `onEnter` gets the words where Enter is pressed with nothing chosen. `except` is an id never to offer. */
export function searchBox({ label, placeholder, type, except, onPick, onEnter }) {
  const id = `suggestions-${++boxes}`;
  const input = h("input", {
    type: "text",
    role: "combobox",
    placeholder,
    autocomplete: "off",
    spellcheck: "false",
    maxlength: 200,
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-expanded": "false",
  });
  const list = h("ul", { id, role: "listbox", "aria-label": "Suggestions" });
  const message = h("p.hint", { role: "status" });
  const popup = h("div.suggestions", { hidden: true, onmousedown: (event) => event.preventDefault() }, list, message);
  let found = [];
  let active = -1;
  let lookup = new AbortController();

  async function suggest() {
    lookup.abort();
    const { signal } = (lookup = new AbortController());
    const q = input.value.trim();
    if (!q) return close();
    activate(-1);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (signal.aborted) return;
    const slow = setTimeout(() => offer([], "Searching…"), SLOW_MS);
    const { items = [], message: problem } = await get("search", { q, type, limit: SUGGESTIONS }, signal).catch((error) => error);
    clearTimeout(slow);
    if (signal.aborted) return;
    const others = items.filter((entity) => entity.id !== except);
    offer(others, problem ?? (!others.length && `No name matches “${q}”.`));
  }

  function offer(entities, words) {
    found = entities;
    const option = (entity, index) =>
      h("li.summary", { id: `${id}-${index}`, role: "option", onclick: (event) => pick(event, entity) }, entitySummary(entity));
    fill(list, found.map(option));
    fill(message, words);
    activate(-1);
    setOpen(true);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((option, at) => (option.ariaSelected = String(at === index)));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function setOpen(open) {
    popup.hidden = !open;
    input.ariaExpanded = String(open);
  }

  function close() {
    lookup.abort();
    activate(-1);
    setOpen(false);
  }

  function pick(event, entity) {
    event.preventDefault();
    close();
    onPick(entity);
  }

  input.addEventListener("input", suggest);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    // While Chinese is being composed, these keys belong to the input method.
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (popup.hidden) suggest();
      else if (event.key === "ArrowDown") activate((active + 1) % found.length);
      else activate((active > 0 ? active : found.length) - 1);
    } else if (event.key === "Enter" && found[active]) {
      pick(event, found[active]);
    } else if (event.key === "Enter") {
      close();
      if (input.value.trim()) onEnter?.(input.value.trim());
    } else if (event.key === "Escape" && !popup.hidden) {
      event.preventDefault();
      close();
    }
  });
  return { box: h("div.search-box", input, popup), input };
}

/** A search box for a form. `chosen()` is the entity that was picked, until the words are changed. */
export function entityPicker(options) {
  let entity = null;
  const { box, input } = searchBox({
    ...options,
    onPick(picked) {
      entity = picked;
      input.value = picked.name;
    },
  });
  input.addEventListener("input", () => (entity = null));
  return { box, input, chosen: () => entity };
}
