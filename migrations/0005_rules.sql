-- Format 5 keeps every row of format 4.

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

-- Each variant of an `ablate --by`, within each genre, corpus or value of a column.
-- `position` is the variant's, as in ablation_values, and `place` is the slice's.
CREATE TABLE ablation_slices (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    place      INTEGER NOT NULL,
    slice      TEXT NOT NULL,
    mode       TEXT NOT NULL,
    name       TEXT NOT NULL,
    units      INTEGER NOT NULL,
    value      REAL,
    difference REAL,
    low        REAL,
    high       REAL,
    p          REAL,
    p_holm     REAL,
    PRIMARY KEY (run_id, position, place)
) STRICT, WITHOUT ROWID;

-- The test of whether a variant's difference is the same in all slices.
CREATE TABLE ablation_heterogeneity (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    mode     TEXT NOT NULL,
    name     TEXT NOT NULL,
    p        REAL,
    p_holm   REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- The folds of a run stay an estimate when `score` scores them by other rules.
DROP VIEW estimates;
CREATE VIEW estimates AS
SELECT m.run_id, m.name AS metric, m.value, CASE m.split WHEN 'test' THEN 'test' ELSE 'outer' END AS basis
FROM metrics m JOIN runs r ON r.id = m.run_id
WHERE r.status = 'done'
  AND m.name NOT IN ('tp', 'fp', 'fn', 'tn', 'pairs', 'positive_pairs', 'selection_score')
  AND (m.split = 'test' OR m.split = 'cv' AND EXISTS (
      SELECT 1 FROM params
      WHERE name = 'outer' AND run_id = iif(r.kind = 'score', (SELECT input_id FROM run_inputs WHERE run_id = r.id), r.id)))
  AND NOT EXISTS (SELECT 1 FROM caveats c WHERE c.run_id = r.id AND c.split = m.split);
