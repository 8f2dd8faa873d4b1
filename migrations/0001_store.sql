-- The first format. docs/schema.md says which of these names are public.

-- Datasets, corpora, predictions, chains and models: zstd-compressed, keyed by the BLAKE3 of the plain bytes.
CREATE TABLE blobs (
    hash  TEXT NOT NULL PRIMARY KEY,
    size  INTEGER NOT NULL,
    bytes BLOB NOT NULL
) STRICT;

-- Every content that a name has had. Runs refer to the hash, so a new version changes no old run.
CREATE TABLE versions (
    kind        TEXT NOT NULL CHECK (kind IN ('dataset', 'corpus')),
    name        TEXT NOT NULL,
    hash        TEXT NOT NULL,
    current     INTEGER NOT NULL,
    created_at  TEXT NOT NULL,
    command     TEXT NOT NULL,
    source_hash TEXT,
    PRIMARY KEY (kind, name, hash)
) STRICT;
CREATE UNIQUE INDEX current_versions ON versions (kind, name) WHERE current;

CREATE TABLE dataset_facts (
    hash       TEXT NOT NULL PRIMARY KEY,
    n_train    INTEGER NOT NULL,
    n_dev      INTEGER NOT NULL,
    n_test     INTEGER NOT NULL,
    n_features INTEGER NOT NULL,
    label      TEXT NOT NULL,
    positive   TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE column_facts (
    hash     TEXT NOT NULL,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    kind     TEXT NOT NULL,
    levels   INTEGER NOT NULL,
    missing  INTEGER NOT NULL,
    PRIMARY KEY (hash, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE corpus_facts (
    hash      TEXT NOT NULL,
    split     TEXT NOT NULL,
    documents INTEGER NOT NULL,
    words     INTEGER NOT NULL,
    mentions  INTEGER NOT NULL,
    entities  INTEGER NOT NULL,
    PRIMARY KEY (hash, split)
) STRICT, WITHOUT ROWID;

CREATE VIEW datasets AS
SELECT name, hash, n_train, n_dev, n_test, n_features, label, positive
FROM versions JOIN dataset_facts USING (hash) WHERE kind = 'dataset' AND current;

CREATE VIEW columns AS
SELECT v.name AS dataset, c.name, c.kind, c.levels, c.missing
FROM versions v JOIN column_facts c USING (hash) WHERE v.kind = 'dataset' AND v.current;

CREATE VIEW corpora AS
SELECT name, split, documents, words, mentions, entities
FROM versions JOIN corpus_facts USING (hash) WHERE kind = 'corpus' AND current;

-- AUTOINCREMENT, because a cited id must never be handed out again.
CREATE TABLE runs (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid         TEXT NOT NULL UNIQUE,
    parent_id    INTEGER REFERENCES runs DEFERRABLE INITIALLY DEFERRED,
    kind         TEXT NOT NULL,
    dataset      TEXT,
    dataset_hash TEXT,
    command      TEXT NOT NULL,
    seed         TEXT NOT NULL,    -- text, because SQLite's integers stop at 2^63
    status       TEXT NOT NULL CHECK (status IN ('running', 'done', 'failed', 'interrupted')),
    started_at   TEXT NOT NULL,
    seconds      REAL,
    version      TEXT NOT NULL,
    digest       TEXT,
    note         TEXT,
    position     INTEGER,          -- among the parent's children, from 0
    revision     TEXT NOT NULL,    -- of each method used
    error        TEXT,
    withheld     INTEGER NOT NULL DEFAULT 0,    -- results that quote the data were left out of a bundle
    owner        TEXT,             -- names the lock file that the running process holds
    pid          INTEGER,
    spec         TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_parent ON runs (parent_id);
CREATE INDEX running_runs ON runs (owner) WHERE status = 'running';

CREATE TABLE params (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

-- The contents and the other runs that a run reads.
CREATE TABLE run_data (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    hash   TEXT NOT NULL,
    PRIMARY KEY (run_id, hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE run_inputs (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    input_id INTEGER NOT NULL REFERENCES runs DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_input ON run_inputs (input_id);

-- Stored with a run, but outside its digest.
CREATE TABLE remarks (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    text     TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE saved_models (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    hash   TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

-- A run's digest covers its rows in all the tables below.
CREATE TABLE artifacts (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    hash   TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE rankings (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    feature  TEXT NOT NULL,
    score    REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE steps (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    step     INTEGER NOT NULL,
    round    INTEGER NOT NULL,
    action   TEXT NOT NULL,
    feature  TEXT,
    score    REAL,
    gain     REAL,
    accepted INTEGER NOT NULL,
    PRIMARY KEY (run_id, step)
) STRICT, WITHOUT ROWID;

CREATE TABLE selected (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    feature  TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- Settings that a run chose for itself, such as a tuned cp or cutoff.
CREATE TABLE tuned (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE metrics (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split  TEXT NOT NULL,
    name   TEXT NOT NULL,
    value  REAL,
    PRIMARY KEY (run_id, split, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE doc_metrics (
    run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split       TEXT NOT NULL,
    document    TEXT NOT NULL,
    genre       TEXT,
    name        TEXT NOT NULL,
    numerator   REAL,
    denominator REAL,
    PRIMARY KEY (run_id, split, document, name)
) STRICT, WITHOUT ROWID;

-- `input` is a position in run_inputs, because ids change in a merge and a digest must not.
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
    PRIMARY KEY (run_id, input)
) STRICT, WITHOUT ROWID;

CREATE VIEW intervals AS
SELECT v.run_id, i.input_id AS of_run, metric, estimate, low, high, level, reps, size, unit
FROM interval_values v JOIN run_inputs i ON i.run_id = v.run_id AND i.position = v.input;

CREATE TABLE replicates (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    rep    INTEGER NOT NULL,
    value  REAL,
    PRIMARY KEY (run_id, rep)
) STRICT, WITHOUT ROWID;

CREATE TABLE difference_values (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    first      INTEGER NOT NULL,
    second     INTEGER NOT NULL,
    metric     TEXT NOT NULL,
    difference REAL,
    low        REAL,
    high       REAL,
    p          REAL,
    p_holm     REAL,
    PRIMARY KEY (run_id, first, second)
) STRICT, WITHOUT ROWID;

CREATE VIEW differences AS
SELECT v.run_id, a.input_id AS first_run, b.input_id AS second_run, metric, difference, low, high, p, p_holm
FROM difference_values v
JOIN run_inputs a ON a.run_id = v.run_id AND a.position = v.first
JOIN run_inputs b ON b.run_id = v.run_id AND b.position = v.second;

CREATE TABLE frequencies (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    feature  TEXT NOT NULL,
    chosen   INTEGER NOT NULL,
    samples  INTEGER NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE importances (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    feature   TEXT NOT NULL,
    split     TEXT NOT NULL,
    loss      REAL,
    deviation REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE models (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    learner    TEXT NOT NULL,
    n_features INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    summary    TEXT NOT NULL,
    PRIMARY KEY (run_id, learner)
) STRICT, WITHOUT ROWID;

CREATE TABLE tree_nodes (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    node       INTEGER NOT NULL,
    parent     INTEGER,
    feature    TEXT,
    test       TEXT,
    n          INTEGER NOT NULL,
    prediction TEXT NOT NULL,
    errors     INTEGER NOT NULL,
    PRIMARY KEY (run_id, node)
) STRICT, WITHOUT ROWID;

CREATE TABLE rules (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    rule       INTEGER NOT NULL,
    conditions TEXT NOT NULL,
    decision   TEXT NOT NULL,
    support    INTEGER NOT NULL,
    confidence REAL,
    certain    INTEGER NOT NULL,
    PRIMARY KEY (run_id, rule)
) STRICT, WITHOUT ROWID;

CREATE TABLE reducts (
    run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    reduct  INTEGER NOT NULL,
    feature TEXT NOT NULL,
    PRIMARY KEY (run_id, reduct, feature)
) STRICT, WITHOUT ROWID;
