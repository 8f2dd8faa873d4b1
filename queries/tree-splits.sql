-- The features that a tree splits on, by the training rows that pass those splits.
-- :run (the latest tree)
SELECT run_id AS run, feature, count(*) AS splits, sum(n) AS rows_tested
FROM tree_nodes
WHERE run_id = ifnull(:run, (SELECT max(run_id) FROM tree_nodes)) AND feature IS NOT NULL
GROUP BY feature
ORDER BY rows_tested DESC, feature;
