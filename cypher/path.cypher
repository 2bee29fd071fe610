// The shortest chain of ties, four at most, that leads from one person to another and never back in time.
// @param from Person -- where the chain starts
// @param to Person -- where it ends
//
// An idea could have travelled along such a chain. An undated tie fits at any time.
// Listing all chains would never end where many people share an employer. So each step keeps, for each
// entity, only the chain that reaches it first, as text: a line a tie, with the day in front for `min`.
// A chain that has arrived is handed on in `found`, with its length in front.
MATCH (n0:Entity)-[r:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
  |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN]-(n1:Entity)
WHERE n0.id = $from OR n0.name = $from
WITH n1, coalesce(r.start_min, -99999999) AS day,
     n0.name + '\t' + type(r) + '\t' + coalesce(r.time, '?') + '\t' + n1.name AS longer
WITH n1, min(day) AS now, min(toString(day + 2000000000) + longer) AS chain
WITH n1, now, chain, CASE WHEN n1.id = $to OR n1.name = $to THEN '1' + chain END AS found

MATCH (n1)-[r:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
  |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN]-(n2:Entity)
WHERE coalesce(r.end_max, now) >= now
WITH n2, found, CASE WHEN r.start_min > now THEN r.start_min ELSE now END AS day,
     substring(chain, 10) + '\n' + n1.name + '\t' + type(r) + '\t' + coalesce(r.time, '?') + '\t' + n2.name AS longer
WITH n2, min(day) AS now, min(toString(day + 2000000000) + longer) AS chain, min(found) AS earlier
WITH n2, now, chain, coalesce(earlier, CASE WHEN n2.id = $to OR n2.name = $to THEN '2' + chain END) AS found

MATCH (n2)-[r:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
  |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN]-(n3:Entity)
WHERE coalesce(r.end_max, now) >= now
WITH n3, found, CASE WHEN r.start_min > now THEN r.start_min ELSE now END AS day,
     substring(chain, 10) + '\n' + n2.name + '\t' + type(r) + '\t' + coalesce(r.time, '?') + '\t' + n3.name AS longer
WITH n3, min(day) AS now, min(toString(day + 2000000000) + longer) AS chain, min(found) AS earlier
WITH n3, now, chain, coalesce(earlier, CASE WHEN n3.id = $to OR n3.name = $to THEN '3' + chain END) AS found

MATCH (n3)-[r:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
  |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN]-(n4:Entity)
WHERE coalesce(r.end_max, now) >= now AND (found IS NOT NULL OR n4.id = $to OR n4.name = $to)
WITH n4, found, CASE WHEN r.start_min > now THEN r.start_min ELSE now END AS day,
     substring(chain, 10) + '\n' + n3.name + '\t' + type(r) + '\t' + coalesce(r.time, '?') + '\t' + n4.name AS longer
WITH min(coalesce(found, '4' + toString(day + 2000000000) + longer)) AS best
WHERE best IS NOT NULL

WITH split(substring(best, 11), '\n') AS ties
UNWIND range(1, size(ties)) AS step
WITH step, split(ties[step - 1], '\t') AS tie
RETURN step, tie[0] AS entity, tie[1] AS relation, nullif(tie[2], '?') AS time, tie[3] AS next
ORDER BY step
