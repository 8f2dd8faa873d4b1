-- Bootstrap intervals, with the runs that they are of.
-- :dataset (all), :run (only the intervals of this run)
SELECT of_run AS run, dataset, metric, estimate, low, high, level, size || ' ' || unit || 's' AS drawn
FROM intervals JOIN runs ON id = of_run
WHERE (:dataset IS NULL OR dataset = CAST(:dataset AS TEXT)) AND (:run IS NULL OR of_run = :run)
ORDER BY of_run, run_id;
