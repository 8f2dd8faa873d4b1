-- Each feature's share of the searches that chose it, and of the seeds and settings under which it was ever chosen.
-- :dataset (all), :run (only the children of this sweep or study)
WITH searches AS (
    SELECT id, dataset, seed, replace(command, ' --seed ' || seed, '') AS setting FROM runs
    WHERE kind = 'select' AND status = 'done'
      AND (:dataset IS NULL OR dataset = CAST(:dataset AS TEXT)) AND (:run IS NULL OR parent_id = :run)
), totals AS (
    SELECT dataset, count(*) AS n, count(DISTINCT seed) AS seeds, count(DISTINCT setting) AS settings
    FROM searches GROUP BY dataset
)
SELECT dataset, feature, 1.0 * count(*) / n AS share,
       count(DISTINCT seed) || ' of ' || seeds AS seeds, count(DISTINCT setting) || ' of ' || settings AS settings
FROM searches JOIN selected ON run_id = id JOIN totals USING (dataset)
GROUP BY dataset, feature
ORDER BY dataset, share DESC, feature;
