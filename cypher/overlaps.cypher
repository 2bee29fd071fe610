// Who was at an organisation at the same time, as staff, member, head or student.
// @param organization entity -- where
// @param person Person = null -- only those who overlapped with this person
MATCH (a:Person)-[ra:WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT]->(o:Entity),
      (o)<-[rb:WORKED_FOR|MEMBER_OF|HEADED|EDUCATED_AT]-(b:Person)
WHERE (o.id = $organization OR o.name = $organization)
  AND ra.time IS NOT NULL AND rb.time IS NOT NULL AND a.id <> b.id
  AND ($person IS NULL OR a.id = $person OR a.name = $person)
  // Without a person, each pair is listed once.
  AND ($person IS NOT NULL OR a.name < b.name OR (a.name = b.name AND a.id < b.id))
  // Each may have come before the other left. An open side is bounded by birth or death, or else by 100 years.
  AND coalesce(ra.start_min, a.start_min, ra.end_min - 1000000) <= coalesce(rb.end_max, b.end_max, rb.start_max + 1000000)
  AND coalesce(rb.start_min, b.start_min, rb.end_min - 1000000) <= coalesce(ra.end_max, a.end_max, ra.start_max + 1000000)
RETURN a.name AS person, ra.time AS time, b.name AS other, rb.time AS other_time,
       CASE WHEN coalesce(ra.start_max, ra.end_max) <= coalesce(rb.end_min, rb.start_min)
             AND coalesce(rb.start_max, rb.end_max) <= coalesce(ra.end_min, ra.start_min)
            THEN 'certain' ELSE 'possible' END AS status
ORDER BY person, other, time, other_time, ra.id, rb.id
