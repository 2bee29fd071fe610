// A person's ancestors, descendants, spouses, siblings and other kin.
// @param name Person -- whose family
// @param generations integer = 3 -- how far up and down, 8 at most
MATCH line = (p:Entity)-[:HAS_PARENT*1..8]->(k:Entity)
WHERE (p.id = $name OR p.name = $name) AND length(line) <= $generations
WITH k.id AS id, k.name AS person, k.birth_date AS born, min(length(line)) AS generation
RETURN 'ancestor' AS kin, generation, person, born
ORDER BY generation, person, id
UNION ALL
MATCH line = (p:Entity)<-[:HAS_PARENT*1..8]-(k:Entity)
WHERE (p.id = $name OR p.name = $name) AND length(line) <= $generations
WITH k.id AS id, k.name AS person, k.birth_date AS born, min(length(line)) AS generation
RETURN 'descendant' AS kin, generation, person, born
ORDER BY generation, person, id
UNION ALL
MATCH (p:Entity)-[:HAS_PARENT]->(:Entity)<-[:HAS_PARENT]-(k:Entity)
WHERE (p.id = $name OR p.name = $name) AND k.id <> p.id
WITH DISTINCT k.id AS id, k.name AS person, k.birth_date AS born
RETURN 'shares a parent' AS kin, 0 AS generation, person, born
ORDER BY person, id
UNION ALL
MATCH (p:Entity)-[r:HAS_SPOUSE|HAS_SIBLING|HAS_RELATIVE]-(k:Entity)
WHERE p.id = $name OR p.name = $name
WITH DISTINCT k.id AS id, k.name AS person, k.birth_date AS born,
     CASE type(r) WHEN 'HAS_SPOUSE' THEN 'spouse' WHEN 'HAS_SIBLING' THEN 'sibling' ELSE 'relative' END AS kin
RETURN kin, 0 AS generation, person, born
ORDER BY kin, person, id
