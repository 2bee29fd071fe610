// The people who were alive at the same time as a person.
// @param name Person -- whose contemporaries
// @param limit integer = 1000 -- at most so many, those born closest to the person first
//
// Where only a birth or only a death is known, the life is taken to last 100 years at most.
MATCH (a:Entity)
WHERE a.id = $name OR a.name = $name
WITH a.id AS own_id,
     coalesce(a.start_min, a.end_min - 1000000) AS earliest_birth, coalesce(a.start_max, a.end_max) AS latest_birth,
     coalesce(a.end_min, a.start_min) AS earliest_death, coalesce(a.end_max, a.start_max + 1000000) AS latest_death
MATCH (b:Person)
WHERE coalesce(b.start_min, b.end_min - 1000000) <= latest_death
  AND coalesce(b.end_max, b.start_max + 1000000) >= earliest_birth AND b.id <> own_id
// Names and dates are read only for those who are kept.
WITH b.id AS id, abs(coalesce(b.start_min, b.end_min - 1000000) - earliest_birth) AS apart,
     latest_birth, earliest_death
ORDER BY apart, id LIMIT $limit
MATCH (b:Entity {id: id})
RETURN b.name AS person, b.birth_date AS born, b.death_date AS died,
       CASE WHEN coalesce(b.start_max, b.end_max) <= earliest_death
             AND coalesce(b.end_min, b.start_min) >= latest_birth
            THEN 'certain' ELSE 'possible' END AS status
ORDER BY apart, person, id
