-- The best test score on each version of each dataset, among runs not selected on test.
-- :metric (f1 or conll_f)
SELECT dataset, substr(dataset_hash, 1, 8) AS hash, id AS run, kind, name AS metric, value AS score, runs
FROM (
    SELECT r.*, m.name, m.value,
           row_number() OVER (PARTITION BY dataset_hash ORDER BY m.value DESC, r.id) AS place,
           count(*) OVER (PARTITION BY dataset_hash) AS runs
    FROM runs r
    JOIN metrics m ON m.run_id = r.id AND m.split = 'test'
                  AND m.name IN (ifnull(:metric, 'f1'), ifnull(:metric, 'conll_f'))
    WHERE r.status = 'done'
      AND NOT EXISTS (SELECT 1 FROM params WHERE run_id = r.id
                      AND (name = 'test-on' OR (r.kind = 'select' AND name = 'on' AND value = 'test')))
      AND (SELECT sum(value) FROM metrics WHERE run_id = r.id AND split = 'test' AND name IN ('tp', 'fn')) IS NOT 0
)
WHERE place = 1
ORDER BY dataset, id;
