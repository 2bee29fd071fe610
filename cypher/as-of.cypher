// The facts that held at a date: certainly, possibly, or as reported by then.
// @param date time -- a fact counts if it held at any moment of this day, month or year
// @param undated boolean = false -- also list the undated facts that no document had reported by then
//
// $date_first and $date_last are that time's first and last day, as 19250101 and 19251231.
MATCH (s:Entity)-[r]->(o:Entity)
WHERE coalesce(r.start_min, s.start_min, $date_last) <= $date_last
  AND coalesce(r.end_max, $date_first) >= $date_first
  AND (r.time IS NOT NULL OR r.reported_min <= $date_last OR $undated)
  // With no end given, a fact ends when either party dies or is dissolved, unless it began after that.
  AND (r.end_max IS NOT NULL OR s.end_max IS NULL OR s.end_max >= $date_first OR s.end_max < r.start_min)
  AND (r.end_max IS NOT NULL OR o.end_max IS NULL OR o.end_max >= $date_first OR o.end_max < r.start_min)
  // Nothing that a person does lasts over 100 years.
  AND (s.type <> 'Person' OR r.time IS NULL
       OR (coalesce(r.start_min, r.end_min - 1000000) <= $date_last
           AND coalesce(r.end_max, r.start_max + 1000000) >= $date_first))
RETURN s.name AS subject, type(r) AS relation, o.name AS object, r.time AS time,
       CASE
         WHEN r.time IS NULL AND r.reported_min <= $date_last THEN 'reported'
         WHEN r.time IS NULL THEN 'undated'
         // It must have begun by the last day, and cannot have ended before the first.
         WHEN coalesce(r.start_max, r.end_max) <= $date_last
          AND coalesce(r.end_min, r.start_min) >= $date_first THEN 'certain'
         ELSE 'possible'
       END AS status
ORDER BY subject, relation, object, r.start_min, r.id
