// The claims on which sources disagree, such as two birth dates of one person.
MATCH (e:Entity)
WHERE e.conflicts IS NOT NULL
UNWIND e.conflicts AS claim
RETURN e.name AS entity, claim
ORDER BY entity, e.id, claim
UNION ALL
MATCH (e:Entity)-[r]->(o:Entity)
WHERE r.conflict = true
RETURN e.name AS entity, type(r) + ' ' + o.name + ' (' + r.sources[0] + ')' AS claim
ORDER BY entity, e.id, claim
