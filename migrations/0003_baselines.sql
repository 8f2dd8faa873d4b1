-- Format 3 keeps every row of format 2.

-- What the best constant answer scores on the rows of a run's split.
CREATE TABLE baselines (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split  TEXT NOT NULL,
    name   TEXT NOT NULL,
    value  REAL,
    PRIMARY KEY (run_id, split, name)
) STRICT, WITHOUT ROWID;

-- Each file or folder that a content was read from, with its links followed. A bundle has none.
CREATE TABLE source_paths (
    hash TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (hash, path)
) STRICT, WITHOUT ROWID;

-- The type that a run's label had when it ran, as JSON, if that is not the one that its classes spell.
CREATE TABLE label_types (
    run_id     INTEGER NOT NULL PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    label_type TEXT NOT NULL
) STRICT, WITHOUT ROWID;
