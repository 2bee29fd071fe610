// Relations, numbers and names of things as a reader would say them.

// Where a relation's own name reads badly between its subject and its object.
const VERBS = new Map(
  Object.entries({
    HAS_SPOUSE: "married to",
    HAS_PARENT: "child of",
    HAS_SIBLING: "sibling of",
    HAS_RELATIVE: "related to",
    HAS_STUDENT: "taught",
    HAS_SUPERVISOR: "worked under",
    HAS_COLLEAGUE: "colleague of",
    HAS_FRIEND: "friend of",
    HELD_POSITION: "served as",
    WON_AWARD: "won",
    ACHIEVED: "noted for",
    PARTICIPATED_IN: "took part in",
    ALIAS: "also called",
    BIRTH_DATE: "born",
    DEATH_DATE: "died",
    INCEPTION: "established",
    PUBLICATION_DATE: "published",
    START_DATE: "began",
    END_DATE: "ended",
    EVENT_DATE: "took place",
  }),
);

// The same ties between people, as the object would say them.
const REVERSE_VERBS = new Map([
  ...["HAS_SPOUSE", "HAS_SIBLING", "HAS_RELATIVE", "HAS_COLLEAGUE", "HAS_FRIEND"].map((name) => [name, VERBS.get(name)]),
  ["HAS_PARENT", "parent of"],
  ["HAS_STUDENT", "studied under"],
  ["HAS_SUPERVISOR", "supervised"],
]);

export const plain = (name) => name.toLowerCase().replace(/[_-]/g, " ");
export const titled = (name) => plain(name).replace(/^./, (letter) => letter.toUpperCase());
export const verb = (relation) => VERBS.get(relation) ?? plain(relation);
export const reverseVerb = (relation) => REVERSE_VERBS.get(relation);

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const megabytes = (bytes) => `${number(Math.round(bytes / 2 ** 20 * 10) / 10)} MB`;

export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}
