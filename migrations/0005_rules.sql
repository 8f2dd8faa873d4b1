-- The rules by which each run has scored its chains. Scores under different rules cannot be compared.
CREATE VIEW scoring_rules AS
SELECT m.run_id,
       m.value || ' match'
           || iif(m.value != 'exact' AND h.value = 'tree', ' by tree heads', '')
           || iif(s.value = 'keep', ', with singletons', ', no singletons') AS rules
FROM params m
JOIN params s ON s.run_id = m.run_id AND s.name = 'singletons'
LEFT JOIN params h ON h.run_id = m.run_id AND h.name = 'heads'
WHERE m.name = 'match' AND EXISTS (SELECT 1 FROM metrics WHERE run_id = m.run_id AND name = 'conll_f');
