// EDTF times in plain words, and whether a fact held in a year.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const SEASONS = { 21: "spring", 22: "summer", 23: "autumn", 24: "winter" };
const ORDINALS = { one: "st", two: "nd", few: "rd", other: "th" };
const POINT = /^(-?)(\d{2}[\dX]{2})(?:-(\d\d))?(?:-(\d\d))?(~?)$/;

export const yearText = (year) => (year > 0 ? String(year) : `${1 - year} BC`);

export function parseYear(text) {
  const [, digits, before] = text.match(/^\s*(\d{1,4})\s*(BCE?)?\s*$/i) ?? [];
  return digits ? (before ? 1 - digits : Number(digits)) : null;
}

export function timeText(edtf) {
  const set = edtf.match(/^\[(.*)\]$/)?.[1];
  if (set?.includes("..")) return between(set.split(".."), "by", "not before", (a, b) => `between ${a} and ${b}`);
  if (set) return set.split(",").map(timeText).join(" or ");
  if (edtf.includes("/")) return between(edtf.split("/"), "until", "from", (a, b) => `${a} – ${b}`);
  return pointText(edtf);
}

function between([first, last], onlyLast, onlyFirst, both) {
  if (first && last) return both(timeText(first), timeText(last));
  return first ? `${onlyFirst} ${timeText(first)}` : `${onlyLast} ${timeText(last)}`;
}

function pointText(edtf, yearOnly = false) {
  const [, minus, digits, month, day, about] = edtf.match(POINT) ?? [];
  if (!digits) return edtf;
  const year = digits.includes("X") ? vagueYear(digits) + (minus && " BC") : yearText(Number(minus + digits));
  const within = yearOnly ? [] : [Number(day), SEASONS[month] ?? MONTHS[month - 1]];
  return [about && "c.", ...within, year].filter(Boolean).join(" ");
}

function vagueYear(digits) {
  if (!digits.endsWith("XX")) return `${Number(digits.replace("X", "0"))}s`;
  const century = Number(digits.slice(0, 2)) + 1;
  return `${century}${ORDINALS[new Intl.PluralRules("en", { type: "ordinal" }).select(century)]} century`;
}

/** "1867 – 1934", from an entity's first and last date. */
export function lifeText({ type, born, died }) {
  const [first, last] = [born, died].map((edtf) => edtf && (POINT.test(edtf) ? pointText(edtf, true) : timeText(edtf)));
  if (first && last) return first === last ? first : `${first} – ${last}`;
  const [began, ended] = type === "Person" ? ["born", "died"] : ["from", "until"];
  return first ? `${began} ${first}` : last ? `${ended} ${last}` : "";
}

/** "certain", "possible", "reported", "undated", or null where it did not hold. */
export function statusIn(year, fact) {
  const covers = (span) => span && (span[0] ?? year) <= year && year <= (span[1] ?? year);
  return ["certain", "possible", "reported"].find((status) => covers(fact.years[status])) ?? (fact.time ? null : "undated");
}
