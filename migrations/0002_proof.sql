-- Format 2 keeps every row of format 1. The upgrade ends by filling output_digests, which SQL cannot compute.

-- A name may now belong to word vectors. SQLite cannot alter a CHECK, so the table is made again, in the same order.
CREATE TEMP TABLE old_versions AS SELECT * FROM versions ORDER BY rowid;
DROP TABLE versions;
CREATE TABLE versions (
    kind        TEXT NOT NULL CHECK (kind IN ('dataset', 'corpus', 'vectors')),
    name        TEXT NOT NULL,
    hash        TEXT NOT NULL,
    current     INTEGER NOT NULL,
    created_at  TEXT NOT NULL,
    command     TEXT NOT NULL,
    source_hash TEXT,
    PRIMARY KEY (kind, name, hash)
) STRICT;
CREATE UNIQUE INDEX current_versions ON versions (kind, name) WHERE current;
INSERT INTO versions SELECT * FROM temp.old_versions ORDER BY rowid;
DROP TABLE temp.old_versions;

CREATE TABLE vector_facts (
    hash       TEXT NOT NULL PRIMARY KEY,
    documents  INTEGER NOT NULL,
    words      INTEGER NOT NULL,
    dimensions INTEGER NOT NULL,
    model      TEXT,
    weights    TEXT
) STRICT, WITHOUT ROWID;

CREATE VIEW vectors AS
SELECT name, hash, documents, words, dimensions, model, weights
FROM versions JOIN vector_facts USING (hash) WHERE kind = 'vectors' AND current;

-- What an encoder has finished of a job that is not over, so that the same command can go on from there.
CREATE TABLE encoder_parts (
    job   TEXT NOT NULL,
    part  INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (job, part)
) STRICT;

-- What follows the first chunk of a large content. SQLite holds no value over 1 GB.
CREATE TABLE blob_chunks (
    hash  TEXT NOT NULL REFERENCES blobs ON DELETE CASCADE,
    part  INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (hash, part)
) STRICT;

-- What a content is, and which version of that layout it has. A content of format 1 has no row, and is version 1.
CREATE TABLE blob_forms (
    hash    TEXT NOT NULL REFERENCES blobs ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (hash, tag)
) STRICT, WITHOUT ROWID;

-- The step that made a version, as JSON. A version of format 1 has no row, and its command is read instead.
CREATE TABLE data_steps (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (kind, name, hash),
    FOREIGN KEY (kind, name, hash) REFERENCES versions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- The digest is NULL where a bundle of format 1 had left the output out.
CREATE TABLE output_digests (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    output TEXT NOT NULL,
    digest TEXT,
    PRIMARY KEY (run_id, output)
) STRICT, WITHOUT ROWID;

-- The rankings that the automatic search draws its starting sets from.
CREATE TABLE search_rankings (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    method   TEXT NOT NULL,
    position INTEGER NOT NULL,
    feature  TEXT NOT NULL,
    PRIMARY KEY (run_id, method, position)
) STRICT, WITHOUT ROWID;

-- The starting sets and settings that the automatic search compares.
CREATE TABLE trials (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    trial    INTEGER NOT NULL,
    round    INTEGER NOT NULL,
    settings TEXT NOT NULL,
    features TEXT NOT NULL,
    score    REAL,
    chosen   INTEGER NOT NULL,
    PRIMARY KEY (run_id, trial)
) STRICT, WITHOUT ROWID;

-- The splits whose labels a run learnt from or chose by, and those of every run that it reads.
CREATE TABLE labels_seen (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    hash   TEXT NOT NULL,
    split  TEXT NOT NULL,
    PRIMARY KEY (run_id, hash, split)
) STRICT, WITHOUT ROWID;

-- Why a run's score on a held-out split is too high.
CREATE TABLE caveats (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split  TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (run_id, split)
) STRICT, WITHOUT ROWID;

-- Each variant of an ablation, by its child's position. The full model is the child at position 0.
CREATE TABLE ablation_values (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    mode       TEXT NOT NULL,
    name       TEXT NOT NULL,
    metric     TEXT NOT NULL,
    value      REAL,
    difference REAL,
    low        REAL,
    high       REAL,
    p          REAL,
    p_holm     REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE VIEW ablations AS
SELECT v.run_id, v.mode, v.name, child.id AS of_run, v.metric, v.value, v.difference, v.low, v.high, v.p_holm
FROM ablation_values v JOIN runs child ON child.parent_id = v.run_id AND child.position = v.position;

CREATE VIEW estimates AS
SELECT m.run_id, m.name AS metric, m.value, CASE m.split WHEN 'test' THEN 'test' ELSE 'outer' END AS basis
FROM metrics m JOIN runs r ON r.id = m.run_id
WHERE r.status = 'done'
  AND m.name NOT IN ('tp', 'fp', 'fn', 'tn', 'pairs', 'positive_pairs', 'selection_score')
  AND (m.split = 'test' OR m.split = 'cv' AND EXISTS (SELECT 1 FROM params WHERE run_id = r.id AND name = 'outer'))
  AND NOT EXISTS (SELECT 1 FROM caveats c WHERE c.run_id = r.id AND c.split = m.split);

-- The runs of format 1 say what they saw in their parameters.
INSERT INTO labels_seen
WITH RECURSIVE seen(run_id, hash, split) AS (
    SELECT id, dataset_hash, 'train' FROM runs WHERE kind IN ('rank', 'fit', 'select', 'reduct', 'resolve')
    UNION
    SELECT id, dataset_hash, value FROM runs JOIN params ON run_id = id
    WHERE name = 'on' AND value IN ('dev', 'test') AND kind != 'resolve'
    UNION
    SELECT reader.run_id, hash, split FROM seen JOIN run_inputs reader ON reader.input_id = seen.run_id
)
SELECT run_id, hash, split FROM seen WHERE hash IS NOT NULL AND run_id IN (SELECT id FROM runs);

INSERT OR IGNORE INTO caveats
SELECT run_id, 'test', 'selected on test' FROM labels_seen WHERE split = 'test';

INSERT OR IGNORE INTO caveats
SELECT id, value, 'searched' FROM runs JOIN params ON run_id = id
WHERE kind = 'select' AND name = 'on' AND value IN ('dev', 'cv')
  AND (value = 'dev' OR NOT EXISTS (SELECT 1 FROM params WHERE run_id = id AND name IN ('outer', 'hold-out')));

INSERT OR IGNORE INTO caveats
SELECT id, 'dev', 'tuned' FROM runs JOIN params ON run_id = id
WHERE kind IN ('fit', 'select') AND (name = 'cutoff' AND value = 'tune' OR name = 'patience' AND value != '0');

-- Where each scored document comes from, in a run that has several corpora.
CREATE TABLE doc_corpora (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split    TEXT NOT NULL,
    document TEXT NOT NULL,
    corpus   TEXT NOT NULL,
    PRIMARY KEY (run_id, split, document)
) STRICT, WITHOUT ROWID;

-- Each corpus's own scores in such a run.
CREATE TABLE corpus_metrics (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    split  TEXT NOT NULL,
    corpus TEXT NOT NULL,
    name   TEXT NOT NULL,
    value  REAL,
    PRIMARY KEY (run_id, split, corpus, name)
) STRICT, WITHOUT ROWID;

CREATE VIEW by_corpus AS
SELECT run_id, corpus,
       max(CASE name WHEN 'muc_f' THEN value END) AS muc_f,
       max(CASE name WHEN 'bcub_f' THEN value END) AS bcub_f,
       max(CASE name WHEN 'ceafe_f' THEN value END) AS ceafe_f,
       max(CASE name WHEN 'lea_f' THEN value END) AS lea_f,
       max(CASE name WHEN 'zero_f' THEN value END) AS zero_f,
       max(CASE name WHEN 'conll_f' THEN value END) AS conll_f
FROM corpus_metrics WHERE split = 'test' GROUP BY run_id, corpus;

CREATE TABLE coefficients (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    class    TEXT,
    feature  TEXT NOT NULL,
    value    REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- The largest coefficients at each penalty, for a change of one standard deviation in the feature.
CREATE TABLE coefficient_paths (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    class    TEXT,
    feature  TEXT NOT NULL,
    lambda   REAL,
    value    REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- The numbers of features that the lasso or recursive elimination compared.
CREATE TABLE size_scores (
    run_id         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position       INTEGER NOT NULL,
    n_features     INTEGER NOT NULL,
    lambda         REAL,
    score          REAL,
    standard_error REAL,
    chosen         INTEGER NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- Boruta's test of each undecided feature in each round.
CREATE TABLE shadow_tests (
    run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    round       INTEGER NOT NULL,
    feature     TEXT NOT NULL,
    importance  REAL,
    best_shadow REAL,
    hits        INTEGER NOT NULL,
    decision    TEXT NOT NULL,
    PRIMARY KEY (run_id, round, feature)
) STRICT, WITHOUT ROWID;

-- All that --learner auto compared.
CREATE TABLE learner_trials (
    run_id         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    trial          INTEGER NOT NULL,
    search         TEXT NOT NULL,
    learner        TEXT NOT NULL,
    n_features     INTEGER NOT NULL,
    score          REAL,
    loss           REAL,
    standard_error REAL,
    chosen         INTEGER NOT NULL,
    PRIMARY KEY (run_id, trial)
) STRICT, WITHOUT ROWID;

-- A value is NULL in a fold where its metric is undefined.
CREATE TABLE benchmark_scores (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    dataset    TEXT NOT NULL,
    method     TEXT NOT NULL,
    repeat     INTEGER NOT NULL,
    fold       INTEGER NOT NULL,
    value      REAL,
    n_features INTEGER,
    PRIMARY KEY (run_id, dataset, method, repeat, fold)
) STRICT, WITHOUT ROWID;

CREATE TABLE benchmark_stability (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    dataset   TEXT NOT NULL,
    method    TEXT NOT NULL,
    stability REAL,
    PRIMARY KEY (run_id, dataset, method)
) STRICT, WITHOUT ROWID;

CREATE TABLE benchmark_ranks (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    method    TEXT NOT NULL,
    mean_rank REAL,
    datasets  INTEGER NOT NULL,
    PRIMARY KEY (run_id, method)
) STRICT, WITHOUT ROWID;

CREATE TABLE benchmark_tests (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    test      TEXT NOT NULL,
    method_a  TEXT,
    method_b  TEXT,
    statistic REAL,
    p         REAL,
    p_holm    REAL,
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- The Python packages that a run's estimator had loaded.
CREATE TABLE packages (
    run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name    TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

-- What users call their runs. None of it is a result, so no digest covers it.
CREATE TABLE run_names (
    run_id INTEGER NOT NULL PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL UNIQUE COLLATE NOCASE
) STRICT;

CREATE TABLE run_tags (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    tag    TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (run_id, tag)
) STRICT, WITHOUT ROWID;

CREATE TABLE earlier_notes (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    note   TEXT NOT NULL,
    UNIQUE (run_id, note)
) STRICT;
