// The chains of up to four ties from one person to another that never step back in time.
// @param from Person -- where the chain starts
// @param to Person -- where it ends
// @param limit integer = 10 -- at most so many, the shortest first
//
// An idea could have travelled along such a chain. An undated tie fits at any time.
MATCH chain = (a:Entity)-[:HAS_SPOUSE|HAS_PARENT|HAS_SIBLING|HAS_RELATIVE|HAS_STUDENT|HAS_SUPERVISOR|HAS_COLLEAGUE
                          |HAS_FRIEND|WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT|FOUNDED|PARTICIPATED_IN*1..4]-(b:Entity)
WHERE (a.id = $from OR a.name = $from) AND (b.id = $to OR b.name = $to)
WITH length(chain) AS steps,
     [n IN nodes(chain) | n.id] AS ids,
     [n IN nodes(chain) | n.name] AS names,
     [r IN relationships(chain) | type(r)] AS relations,
     [r IN relationships(chain) | coalesce(r.time, '')] AS times,
     [r IN relationships(chain) | coalesce(r.start_min, -999999999)] AS firsts,
     [r IN relationships(chain) | coalesce(r.end_max, 999999999)] AS lasts,
     [r IN relationships(chain) | r.id] AS facts
// No tie may have ended before an earlier one began, and the chain visits nobody twice.
UNWIND range(0, steps - 1) AS earlier
UNWIND range(earlier + 1, steps) AS later
WITH steps, names, relations, times, facts,
     sum(CASE WHEN lasts[later] < firsts[earlier] OR ids[later] = ids[earlier] THEN 1 ELSE 0 END) AS faults
WHERE faults = 0
RETURN steps, names, relations, times
ORDER BY steps, facts[0], facts[1], facts[2], facts[3]
LIMIT $limit
