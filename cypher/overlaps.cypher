// Who was at an organisation at the same time, as staff, member, head or student.
// @param organization entity -- where
// @param person Person = null -- only those who overlapped with this person
//
// An open side of a time is bounded by birth or death, or else by 100 years.
MATCH (a:Person)-[ra:WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT]->(o:Entity)
WHERE (o.id = $organization OR o.name = $organization) AND ra.time IS NOT NULL
  AND ($person IS NULL OR a.id = $person OR a.name = $person)
WITH DISTINCT o.id AS place, a.id AS id, a.name AS person, ra.id AS fact, ra.time AS time,
     coalesce(ra.start_min, a.start_min, ra.end_min - 1000000) AS came_min,
     coalesce(ra.start_max, ra.end_max) AS came_max,
     coalesce(ra.end_min, ra.start_min) AS left_min,
     coalesce(ra.end_max, a.end_max, ra.start_max + 1000000) AS left_max
MATCH (b:Person)-[rb:WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT]->(same:Entity)
WHERE (same.id = $organization OR same.name = $organization) AND rb.time IS NOT NULL
  AND same.id = place AND b.id <> id
  // Without a person, each pair is listed once.
  AND ($person IS NOT NULL OR person < b.name OR (person = b.name AND id < b.id))
  // Each may have come before the other left.
  AND came_min <= coalesce(rb.end_max, b.end_max, rb.start_max + 1000000)
  AND coalesce(rb.start_min, b.start_min, rb.end_min - 1000000) <= left_max
RETURN person, time, b.name AS other, rb.time AS other_time,
       CASE WHEN came_max <= coalesce(rb.end_min, rb.start_min) AND coalesce(rb.start_max, rb.end_max) <= left_min
            THEN 'certain' ELSE 'possible' END AS status
ORDER BY person, other, time, other_time, fact, rb.id
