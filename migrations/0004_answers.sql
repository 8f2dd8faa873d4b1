-- Format 4 keeps every row of format 3.

-- What `discover` found: a row for each feature. The features of a cluster share its test.
CREATE TABLE discoveries (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    cluster    INTEGER NOT NULL,
    feature    TEXT NOT NULL,
    effect     TEXT,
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

-- A bootstrap may have several metrics, so the metric joins the key.
CREATE TEMP TABLE intervals_of_format_3 AS SELECT * FROM interval_values;
DROP TABLE interval_values;
CREATE TABLE interval_values (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    input    INTEGER NOT NULL,
    metric   TEXT NOT NULL,
    estimate REAL,
    low      REAL,
    high     REAL,
    level    REAL NOT NULL,
    reps     INTEGER NOT NULL,
    size     INTEGER NOT NULL,
    unit     TEXT NOT NULL,
    PRIMARY KEY (run_id, input, metric)
) STRICT, WITHOUT ROWID;
INSERT INTO interval_values SELECT * FROM intervals_of_format_3;
DROP TABLE intervals_of_format_3;
