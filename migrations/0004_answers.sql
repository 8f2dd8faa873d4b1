-- Format 4 keeps every row of format 3.

-- What `discover` found: a row for each feature. The features of a cluster share its test.
CREATE TABLE discoveries (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    cluster    INTEGER NOT NULL,
    feature    TEXT NOT NULL,
    p          REAL,
    q          REAL,
    discovered INTEGER NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;
