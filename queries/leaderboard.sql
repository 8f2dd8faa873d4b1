-- Runs by their estimate, best first. A test score that is no estimate is marked, and comes last.
-- :dataset (all), :metric (f1, conll_f or rmse), :top (20). A run whose test split has no positive row is left out.
-- Chain scores under different rules are ranked apart, each with its own top.
WITH scores(run_id, metric, value, basis, reason) AS (
    SELECT run_id, metric, value, basis, NULL FROM estimates
    UNION ALL
    SELECT run_id, name, value, NULL, reason FROM metrics JOIN caveats USING (run_id, split) WHERE split = 'test'
),
candidates AS (
    SELECT *, row_number() OVER (PARTITION BY run_id ORDER BY basis DESC) AS place
    FROM scores
    WHERE metric IN (ifnull(:metric, 'f1'), ifnull(:metric, 'conll_f'), ifnull(:metric, 'rmse'))
      AND (basis IS 'outer' OR (SELECT sum(value) FROM metrics m
                                WHERE m.run_id = scores.run_id AND split = 'test' AND name IN ('tp', 'fn')) IS NOT 0)
),
ranked AS (
    SELECT r.id, r.dataset, r.kind, metric, value, reason, basis, rules,
           row_number() OVER (PARTITION BY rules
                              ORDER BY basis IS NULL, iif(metric IN ('log_loss', 'brier', 'rmse', 'mae'), value, -value),
                                       r.id) AS position
    FROM runs r JOIN candidates c ON c.run_id = r.id AND place = 1 LEFT JOIN scoring_rules s ON s.run_id = r.id
    WHERE r.status = 'done' AND (:dataset IS NULL OR r.dataset = CAST(:dataset AS TEXT))
)
SELECT id AS run, dataset, kind,
       (SELECT value FROM params WHERE run_id = id AND name = 'learner') AS learner,
       (SELECT n_features FROM models WHERE run_id = id) AS features,
       metric, value AS score, replace(reason, 'selected ', '') AS selected, basis, rules
FROM ranked
WHERE position IN (SELECT DISTINCT position FROM ranked ORDER BY 1 LIMIT ifnull(:top, 20))
ORDER BY rules, position;
