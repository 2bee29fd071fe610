// A fact as a sentence.

import { timeText } from "../core/time.js";
import { verb } from "../core/words.js";

export const isDate = (fact) => /_DATE$|^INCEPTION$|^DISSOLVED$/.test(fact.relation);

export function valueText(fact) {
  if (fact.value == null) return "(date not understood)";
  return isDate(fact) ? timeText(fact.value) : fact.value;
}

export const factText = (fact) => `${fact.subject.name} ${verb(fact.relation)} ${fact.object?.name ?? valueText(fact)}`;
