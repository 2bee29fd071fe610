// Who held a position, or headed a body or place, and when.
// @param position entity -- the position, organisation or place
MATCH (p:Entity)-[r:HELD_POSITION|HEADED]->(o:Entity)
WHERE o.id = $position OR o.name = $position
RETURN p.name AS holder, r.time AS time, r.year_from AS year_from, r.year_to AS year_to,
       // With no end given, the office ended at its holder's death at the latest.
       coalesce(r.year_to, p.year_to) AS ended_by
ORDER BY coalesce(r.start_min, r.end_max), holder, r.id
