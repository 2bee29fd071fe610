// The shortest chain of ties, four at most, that leads from one person to another and never back in time.
// @param from Person -- where the chain starts
// @param to Person -- where it ends
//
// An idea could have travelled along such a chain. An undated tie fits at any time.
// Listing all chains would never end where many people share an employer. So the search goes two ties out from
// both ends, and keeps for each entity only the half that reaches it first and the half that leaves it last.
// From the far end, days are negated, so that there too the least is best.
// A half is text with tabs between its parts, and its day in ten digits in front, for `min`.
MATCH (n0:Entity)
WHERE (n0.id = $from OR n0.name = $from OR n0.id = $to OR n0.name = $to)
  // Always true. A test of the key makes the embedded database expect few rows, and so read only their edges.
  AND n0.id = coalesce(n0.id, '')
WITH n0, n0.id = $from OR n0.name = $from AS onward
MATCH (n0)-[r:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
  |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN]-(n1:Entity)
WITH n0, n1, onward, coalesce(CASE WHEN onward THEN r.start_min ELSE 0 - r.end_max END, -999999999) AS day,
     '\t' + type(r) + '\t' + coalesce(r.time, '?') + '\t' AS tie
WITH n1, onward, min(n0.id) AS origin, min(day) AS now,
     substring(min(toString(day + 2000000000)
       + CASE WHEN onward THEN n0.name + tie ELSE tie + n0.name END), 10) AS half

MATCH (n1)-[r:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
  |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN]-(n2:Entity)
WHERE coalesce(CASE WHEN onward THEN r.end_max ELSE 0 - r.start_min END, now) >= now
// A tie back to the origin stands for a half that ends after one tie.
WITH n1, n2, onward, now, half, n2.id = origin AS short,
     CASE WHEN onward THEN r.start_min ELSE 0 - r.end_max END AS opens,
     '\t' + type(r) + '\t' + coalesce(r.time, '?') + '\t' AS tie
WITH CASE WHEN short THEN n1.id ELSE n2.id END AS id, CASE WHEN short THEN n1.name ELSE n2.name END AS name,
     onward, short,
     toString(CASE WHEN opens > now AND NOT short THEN opens ELSE now END + 2000000000)
       + CASE WHEN short THEN half WHEN onward THEN half + n1.name + tie ELSE tie + n1.name + half END AS longer
WITH id, name,
     min(CASE WHEN onward AND short THEN longer END) AS in1, min(CASE WHEN onward THEN longer END) AS in2,
     min(CASE WHEN short AND NOT onward THEN longer END) AS out1, min(CASE WHEN NOT onward THEN longer END) AS out2
WHERE in2 IS NOT NULL AND (out2 IS NOT NULL OR id = $to OR name = $to)

// Two halves fit where one arrives before the other must leave. The whole has its length in front.
WITH min(CASE
  WHEN (id = $to OR name = $to) AND in1 IS NOT NULL THEN '1' + substring(in1, 10) + name
  WHEN toInteger(left(in1, 10)) + toInteger(left(out1, 10)) <= 4000000000
    THEN '2' + substring(in1, 10) + name + substring(out1, 10)
  WHEN toInteger(left(in1, 10)) + toInteger(left(out2, 10)) <= 4000000000
    THEN '3' + substring(in1, 10) + name + substring(out2, 10)
  WHEN toInteger(left(in2, 10)) + toInteger(left(out2, 10)) <= 4000000000
    THEN '4' + substring(in2, 10) + name + substring(out2, 10)
END) AS best
WHERE best IS NOT NULL
WITH split(substring(best, 1), '\t') AS parts
UNWIND range(1, size(parts) / 3) AS step
RETURN step, parts[3 * step - 3] AS entity, parts[3 * step - 2] AS relation,
       nullif(parts[3 * step - 1], '?') AS time, parts[3 * step] AS next
ORDER BY step
