-- Format 3 keeps every row of format 2.

-- What the best constant answer scores on the rows of a run's split.
CREATE TABLE baselines (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split  TEXT NOT NULL,
    name   TEXT NOT NULL,
    value  REAL,
    PRIMARY KEY (run_id, split, name)
) STRICT, WITHOUT ROWID;
