-- Features that would have raised a search's score and were never chosen.
-- :run (the latest search), :top (20)
SELECT run_id AS run, feature, max(gain) AS best_gain, round, count(*) AS times_gained
FROM steps s
WHERE run_id = ifnull(:run, (SELECT max(run_id) FROM steps)) AND action = 'add' AND NOT accepted AND gain > 0
  AND feature NOT IN (SELECT feature FROM selected WHERE run_id = s.run_id)
GROUP BY feature
ORDER BY best_gain DESC, feature
LIMIT ifnull(:top, 20);
