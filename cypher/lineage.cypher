// A person's teachers and their teachers, and students and their students.
// @param name Person -- whose lineage
// @param generations integer = 3 -- how far up and down, 8 at most
MATCH line = (p:Entity)<-[:HAS_STUDENT*1..8]-(k:Entity)
WHERE (p.id = $name OR p.name = $name) AND length(line) <= $generations AND k.id <> p.id
WITH k.id AS id, k.name AS person, k.birth_date AS born, min(length(line)) AS generation
RETURN 'teacher' AS role, generation, person, born
ORDER BY generation, person, id
UNION ALL
MATCH line = (p:Entity)-[:HAS_STUDENT*1..8]->(k:Entity)
WHERE (p.id = $name OR p.name = $name) AND length(line) <= $generations AND k.id <> p.id
WITH k.id AS id, k.name AS person, k.birth_date AS born, min(length(line)) AS generation
RETURN 'student' AS role, generation, person, born
ORDER BY generation, person, id
