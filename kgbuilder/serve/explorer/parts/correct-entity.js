// Merging, splitting, amending and rejecting an entity.

import { entityPath, get } from "../core/api.js";
import { field, h } from "../core/dom.js";
import { correct, noteField } from "./correct.js";
import { ask } from "./dialog.js";
import { paged } from "./paged.js";
import { entityPicker } from "./search-box.js";
import { hint } from "./states.js";

export const merge = (a, b, note) => correct("merge", { entities: [a.id, b.id], note }, `Merged “${a.name}” and “${b.name}”.`);

export function mergeEntity(entity) {
  const other = entityPicker({ label: "The same as", placeholder: "Search any name", except: entity.id });
  ask({
    title: `Merge ${entity.name}`,
    confirm: "Merge",
    body: [hint("The two become one, with all their names and facts."), field("The same as", other.box), noteField()],
    async submit(form) {
      if (!other.chosen()) throw new Error("Type a name, and choose one of the suggestions.");
      await merge(entity, other.chosen(), form.get("note"));
    },
  });
}

export async function splitEntity(entity) {
  const documents = new Set();
  const choice = ({ document, title, names }) =>
    h(
      "label.choice",
      h("input", {
        type: "checkbox",
        checked: documents.has(document),
        onchange: ({ target }) => documents[target.checked ? "add" : "delete"](document),
      }),
      h("span", h("bdi", title ?? document), h("small", `as ${names.join(", ")}`)),
    );
  const choices = await paged({
    size: 8,
    load: (page) => get(entityPath(entity.id, "mentions"), page),
    render: (items) => items.map(choice),
  });
  ask({
    title: `Split ${entity.name}`,
    confirm: "Split off",
    body: [
      h("fieldset", h("legend", "Which documents mean another of that name?"), choices),
      noteField(),
    ],
    async submit(form) {
      if (!documents.size) throw new Error("Tick at least one document.");
      await correct("split", { entity: entity.id, documents: [...documents], note: form.get("note") }, `Split “${entity.name}” in two.`);
    },
  });
}

export async function amendEntity(entity) {
  const { types } = await get("status");
  const options = types.map((type) => h("option", { selected: type === entity.type }, type));
  ask({
    title: `Amend ${entity.name}`,
    confirm: "Amend",
    body: [
      field("Name", h("input", { name: "name", value: entity.name, required: true }), "The old name stays as an alias."),
      field("Type", h("select", { name: "type" }, options)),
      noteField(),
    ],
    async submit(form) {
      const changed = ["name", "type"].filter((key) => form.get(key).trim() !== entity[key]);
      if (!changed.length) throw new Error("Nothing was changed.");
      const change = Object.fromEntries(changed.map((key) => [`new_${key}`, form.get(key)]));
      await correct("amend", { entity: entity.id, note: form.get("note"), ...change }, `Amended “${entity.name}”.`);
    },
  });
}

export function rejectEntity(entity) {
  ask({
    title: `Reject ${entity.name}`,
    confirm: "Reject",
    danger: true,
    body: [hint("It leaves the graph with all its facts. The documents stay, and you can undo this."), noteField()],
    submit: (form) => correct("reject", { entity: entity.id, note: form.get("note") }, `Rejected “${entity.name}”.`),
  });
}
