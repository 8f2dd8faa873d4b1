-- How far each search's selection score overstates its test score.
-- :dataset (all), :top (20)
SELECT r.id AS run, r.dataset, s.split AS selected_on, s.value AS selection, t.value AS test, s.value - t.value AS gap
FROM runs r
JOIN metrics s ON s.run_id = r.id AND s.name = 'selection_score'
JOIN params p ON p.run_id = r.id AND p.name = 'metric'
JOIN metrics t ON t.run_id = r.id AND t.split = 'test' AND t.name = p.value
WHERE :dataset IS NULL OR r.dataset = CAST(:dataset AS TEXT)
ORDER BY gap DESC, r.id
LIMIT ifnull(:top, 20);
