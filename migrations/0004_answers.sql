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

-- What `explain` found: each feature's mean absolute contribution, and how the contribution goes as the feature rises.
CREATE TABLE effects (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    feature    TEXT NOT NULL,
    importance REAL,
    low        REAL,
    high       REAL,
    direction  TEXT NOT NULL,
    of_class   TEXT,
    stand_ins  TEXT,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;
