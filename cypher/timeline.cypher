// An entity's dated facts, earliest first.
// @param name entity -- whose timeline
MATCH (e:Entity)-[r]-(o:Entity)
WHERE (e.id = $name OR e.name = $name) AND r.time IS NOT NULL
WITH e, r, o, startNode(r) = e AS outgoing
RETURN r.time AS time,
       CASE WHEN outgoing THEN e.name ELSE o.name END AS subject,
       type(r) AS relation,
       CASE WHEN outgoing THEN o.name ELSE e.name END AS object,
       r.id AS fact
ORDER BY coalesce(r.start_min, r.end_max), r.end_max, subject, relation, object, fact
