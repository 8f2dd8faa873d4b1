-- One chain metric's precision and recall in each genre.
-- :run (the latest with documents), :metric (bcub; or muc, ceafm, ceafe, lea), :split (test)
SELECT run_id AS run, genre, count(DISTINCT document) AS documents,
       sum(numerator) FILTER (WHERE name GLOB '*_p') / sum(denominator) FILTER (WHERE name GLOB '*_p') AS precision,
       sum(numerator) FILTER (WHERE name GLOB '*_r') / sum(denominator) FILTER (WHERE name GLOB '*_r') AS recall
FROM doc_metrics
WHERE run_id = ifnull(:run, (SELECT max(run_id) FROM doc_metrics)) AND split = ifnull(:split, 'test')
  AND name GLOB ifnull(:metric, 'bcub') || '_[pr]'
GROUP BY genre
ORDER BY genre;
