// An entity's dated facts, earliest first.
// @param name entity -- whose timeline
MATCH (e:Entity)-[r]-(o:Entity)
WHERE (e.id = $name OR e.name = $name) AND r.time IS NOT NULL
WITH e.name AS own, o.name AS other, startNode(r) = e AS outgoing, type(r) AS relation, r.id AS fact,
     r.time AS time, coalesce(r.start_min, r.end_max) AS earliest, r.end_max AS latest
RETURN time,
       CASE WHEN outgoing THEN own ELSE other END AS subject,
       relation,
       CASE WHEN outgoing THEN other ELSE own END AS object,
       fact
ORDER BY earliest, latest, relation, other, fact
