-- Runs by a test metric, best first; those selected on test come last.
-- :dataset (all), :metric (f1 or conll_f), :top (20). A run whose test split has no positive row is left out.
SELECT r.id AS run, r.dataset, r.kind, l.value AS learner,
       (SELECT n_features FROM models WHERE run_id = r.id) AS features,
       m.name AS metric, m.value AS score,
       CASE WHEN r.kind = 'select' AND o.value = 'test' THEN 'on test' END AS selected
FROM runs r
JOIN metrics m ON m.run_id = r.id AND m.split = 'test' AND m.name IN (ifnull(:metric, 'f1'), ifnull(:metric, 'conll_f'))
LEFT JOIN params l ON l.run_id = r.id AND l.name = 'learner'
LEFT JOIN params o ON o.run_id = r.id AND o.name = 'on'
WHERE r.status = 'done' AND (:dataset IS NULL OR r.dataset = CAST(:dataset AS TEXT))
  AND (SELECT sum(value) FROM metrics WHERE run_id = r.id AND split = 'test' AND name IN ('tp', 'fn')) IS NOT 0
ORDER BY selected IS NOT NULL, m.value DESC, r.id
LIMIT ifnull(:top, 20);
