// What began, ended or happened in a period.
// @param from time -- the period's start
// @param to time -- the period's end
//
// $from_first and $to_last are the period's first and last day, as 19140728 and 19181111.
MATCH (s:Entity)-[r]->(o:Entity)
WHERE (r.start_min <= $to_last AND r.start_max >= $from_first)
   OR (r.end_min <= $to_last AND r.end_max >= $from_first)
UNWIND CASE r.time_kind WHEN 'point' THEN ['happened'] ELSE ['began', 'ended'] END AS change
WITH s.name AS subject, type(r) AS relation, o.name AS object, r.time AS time, r.id AS fact, change,
     CASE change WHEN 'ended' THEN r.end_min ELSE r.start_min END AS earliest,
     CASE change WHEN 'ended' THEN r.end_max ELSE r.start_max END AS latest
WHERE earliest <= $to_last AND latest >= $from_first
RETURN change, subject, relation, object, time,
       CASE WHEN earliest >= $from_first AND latest <= $to_last THEN 'certain' ELSE 'possible' END AS status
ORDER BY earliest, latest, change, subject, relation, object, fact
