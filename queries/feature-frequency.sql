-- How often each feature is chosen, and how early.
-- :dataset (all), :run (only the children of this sweep or study)
WITH searches AS (
    SELECT id, dataset, count(*) OVER (PARTITION BY dataset) AS searches FROM runs
    WHERE kind = 'select' AND status = 'done'
      AND (:dataset IS NULL OR dataset = CAST(:dataset AS TEXT)) AND (:run IS NULL OR parent_id = :run)
)
SELECT dataset, feature, count(*) AS chosen, searches, round(avg(position), 1) AS mean_position
FROM searches JOIN selected ON run_id = id
GROUP BY dataset, feature
ORDER BY dataset, chosen DESC, mean_position, feature;
