// Amending and rejecting a fact.

import { field, h } from "../core/dom.js";
import { correct, noteField } from "./correct.js";
import { ask } from "./dialog.js";
import { factText, isDate } from "./fact-words.js";
import { reporting } from "./notices.js";

export const rejectFact = (fact) => reporting(() => correct("reject", { fact: fact.id }, `Rejected “${factText(fact)}”.`));

export function amendFact(fact) {
  const present = { new_value: fact.object?.name ?? fact.value ?? "", new_time: fact.time ?? "" };
  const input = (name, required) => h("input", { name, value: present[name], required });
  ask({
    title: "Amend this fact",
    confirm: "Amend",
    body: [
      h("p", factText(fact)),
      isDate(fact)
        ? field("Date", input("new_value", true), "Such as 1954, 14 July 1954 or c. 1500")
        : [
            field(fact.object ? "Who or what" : "Value", input("new_value", true)),
            field("Time", input("new_time"), "Such as March 1954, 1991–1995, or 1991/ for “from 1991”. Empty means undated."),
          ],
      noteField(),
    ],
    async submit(form) {
      const changed = [...form].filter(([name, value]) => name in present && value.trim() !== present[name]);
      if (!changed.length) throw new Error("Nothing was changed.");
      const request = { fact: fact.id, note: form.get("note"), ...Object.fromEntries(changed) };
      await correct("amend", request, `Amended “${factText(fact)}”.`);
    },
  });
}
