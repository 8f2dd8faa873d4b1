-- A model's rules, the best supported first.
-- :run (the latest with rules), :decision (all; any part of its text), :top (20)
SELECT run_id AS run, rule, conditions, decision, support, confidence, certain
FROM rules
WHERE run_id = ifnull(:run, (SELECT max(run_id) FROM rules)) AND instr(decision, ifnull(:decision, ''))
ORDER BY support DESC, rule
LIMIT ifnull(:top, 20);
