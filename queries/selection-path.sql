-- The accepted steps of one search.
-- :run (the latest search)
SELECT run_id AS run, step, round, action, feature, score, gain
FROM steps
WHERE run_id = ifnull(:run, (SELECT max(run_id) FROM steps)) AND accepted
ORDER BY step;
