-- The best estimate on each version of each dataset, under each set of scoring rules.
-- :metric (f1, conll_f or rmse)
WITH candidates AS (
    SELECT *, row_number() OVER (PARTITION BY run_id ORDER BY basis DESC) AS preference
    FROM estimates e
    WHERE metric IN (ifnull(:metric, 'f1'), ifnull(:metric, 'conll_f'), ifnull(:metric, 'rmse'))
      AND (basis = 'outer' OR NOT EXISTS (SELECT 1 FROM params WHERE run_id = e.run_id AND name = 'test-on')
           AND NOT EXISTS (SELECT 1 FROM corpus_metrics WHERE run_id = e.run_id)
           AND (SELECT sum(value) FROM metrics
                WHERE run_id = e.run_id AND split = 'test' AND name IN ('tp', 'fn')) IS NOT 0)
)
SELECT dataset, substr(dataset_hash, 1, 8) AS hash, id AS run, kind, metric, value AS score, runs, basis, rules
FROM (
    SELECT r.*, metric, value, basis, rules,
           row_number() OVER (PARTITION BY dataset_hash, rules
                              ORDER BY iif(metric IN ('log_loss', 'brier', 'rmse', 'mae'), value, -value), r.id) AS place,
           count(*) OVER (PARTITION BY dataset_hash, rules) AS runs
    FROM runs r JOIN candidates c ON c.run_id = r.id AND preference = 1 LEFT JOIN scoring_rules s ON s.run_id = r.id
)
WHERE place = 1
ORDER BY dataset, rules, id;
