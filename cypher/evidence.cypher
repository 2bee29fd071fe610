// The best sources of the facts between two entities, with their sentences.
// @param subject entity -- one end
// @param object entity -- the other end
// @param relation text = null -- only this relation, such as WORKED_FOR
MATCH (e:Entity)-[r]-(o:Entity)
WHERE (e.id = $subject OR e.name = $subject) AND (o.id = $object OR o.name = $object)
  AND ($relation IS NULL OR type(r) = toUpper($relation))
WITH DISTINCT r.id AS fact, type(r) AS relation, r.time AS time, r.confidence AS confidence, r.support AS support,
     r.sources AS sources, r.evidence AS sentences
UNWIND range(0, size(sources) - 1) AS rank
RETURN relation, time, confidence, support, sources[rank] AS document, sentences[rank] AS sentence
ORDER BY relation, time, fact, rank
