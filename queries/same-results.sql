-- Runs whose results are identical, such as repeats of one command.
-- :dataset (all)
SELECT substr(digest, 1, 12) AS digest, kind, dataset, count(*) AS runs, group_concat(id, ', ') AS ids
FROM runs
WHERE status = 'done' AND (:dataset IS NULL OR dataset = CAST(:dataset AS TEXT))
GROUP BY runs.digest
HAVING count(*) > 1
ORDER BY min(id);
