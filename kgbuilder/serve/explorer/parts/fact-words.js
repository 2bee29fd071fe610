// A fact as a sentence.

import { timeText } from "../core/time.js";
import { verb } from "../core/words.js";

export const isDate = (fact) => /_DATE$|^INCEPTION$|^DISSOLVED$/.test(fact.relation);

export function valueText(fact) {
  if (fact.value == null) return "(date not understood)";
  return isDate(fact) ? timeText(fact.value) : fact.value;
}

export function factText(fact) {
  const when = fact.time && !isDate(fact) ? ` (${timeText(fact.time)})` : "";
  return `${fact.subject.name} ${verb(fact.relation)} ${fact.object?.name ?? valueText(fact)}${when}`;
}

/** Those that say more than the verb does: "father", but not "located in the administrative territorial entity". */
export const tellingRoles = ({ roles, relation }) => roles.filter((role) => !role.startsWith(verb(relation)));
