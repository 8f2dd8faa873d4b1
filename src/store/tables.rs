//! The tables that hang on a run or on a content. Storing, digesting, comparing and merging all follow these lists.

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    /// Without the leading `run_id` or `hash`. The first `keys` of them identify a row.
    pub columns: &'static [&'static str],
    pub keys: usize,
}

const fn table(name: &'static str, keys: usize, columns: &'static [&'static str]) -> Table {
    Table {
        name,
        columns,
        keys,
    }
}

pub const ARTIFACTS: &Table = &table("artifacts", 1, &["name", "hash"]);
pub const RANKINGS: &Table = &table("rankings", 1, &["position", "feature", "score"]);
pub const STEPS: &Table = &table(
    "steps",
    1,
    &[
        "step", "round", "action", "feature", "score", "gain", "accepted",
    ],
);
pub const SELECTED: &Table = &table("selected", 1, &["position", "feature"]);
pub const TUNED: &Table = &table("tuned", 1, &["name", "value"]);
pub const METRICS: &Table = &table("metrics", 2, &["split", "name", "value"]);
pub const DOC_METRICS: &Table = &table(
    "doc_metrics",
    3,
    &[
        "split",
        "document",
        "name",
        "genre",
        "numerator",
        "denominator",
    ],
);
pub const INTERVALS: &Table = &table(
    "interval_values",
    1,
    &[
        "input", "metric", "estimate", "low", "high", "level", "reps", "size", "unit",
    ],
);
pub const REPLICATES: &Table = &table("replicates", 1, &["rep", "value"]);
pub const DIFFERENCES: &Table = &table(
    "difference_values",
    2,
    &[
        "first",
        "second",
        "metric",
        "difference",
        "low",
        "high",
        "p",
        "p_holm",
    ],
);
pub const FREQUENCIES: &Table = &table(
    "frequencies",
    1,
    &["position", "feature", "chosen", "samples"],
);
pub const IMPORTANCES: &Table = &table(
    "importances",
    1,
    &["position", "feature", "split", "loss", "deviation"],
);
pub const MODELS: &Table = &table("models", 1, &["learner", "n_features", "size", "summary"]);
pub const TREE_NODES: &Table = &table(
    "tree_nodes",
    1,
    &[
        "node",
        "parent",
        "feature",
        "test",
        "n",
        "prediction",
        "errors",
    ],
);
pub const RULES: &Table = &table(
    "rules",
    1,
    &[
        "rule",
        "conditions",
        "decision",
        "support",
        "confidence",
        "certain",
    ],
);
pub const REDUCTS: &Table = &table("reducts", 2, &["reduct", "feature"]);

/// What a digest covers, in the order in which a run makes it and `reproduce` compares it.
pub const DIGESTED: &[&Table] = &[
    RANKINGS,
    STEPS,
    SELECTED,
    TUNED,
    REDUCTS,
    MODELS,
    TREE_NODES,
    RULES,
    METRICS,
    DOC_METRICS,
    REPLICATES,
    INTERVALS,
    DIFFERENCES,
    FREQUENCIES,
    IMPORTANCES,
    ARTIFACTS,
];

pub const REMARKS: &Table = &table("remarks", 1, &["position", "text"]);
/// Outside the digest, which covers what a model says of itself and what it predicts.
pub const SAVED_MODELS: &Table = &table("saved_models", 1, &["name", "hash"]);
pub const PARAMS: &Table = &table("params", 1, &["name", "value"]);
pub(super) const RUN_DATA: &Table = &table("run_data", 1, &["hash"]);

/// Everything that a run emits.
pub(super) fn emitted() -> impl Iterator<Item = &'static Table> {
    DIGESTED.iter().copied().chain([REMARKS, SAVED_MODELS])
}

/// Tables that can hold values from the data, and those that can when features are one-hot levels.
pub(super) const QUOTING_DATA: &[&Table] = &[MODELS, TREE_NODES, RULES, REMARKS, SAVED_MODELS];
pub(super) const QUOTING_LEVELS: &[&Table] = &[RANKINGS, STEPS, SELECTED, FREQUENCIES, IMPORTANCES];

pub const DATASET_FACTS: &Table = &table(
    "dataset_facts",
    0,
    &[
        "n_train",
        "n_dev",
        "n_test",
        "n_features",
        "label",
        "positive",
    ],
);
pub const COLUMN_FACTS: &Table = &table(
    "column_facts",
    1,
    &["position", "name", "kind", "levels", "missing"],
);
pub const CORPUS_FACTS: &Table = &table(
    "corpus_facts",
    1,
    &["split", "documents", "words", "mentions", "entities"],
);

pub(super) const FACTS: &[&Table] = &[DATASET_FACTS, COLUMN_FACTS, CORPUS_FACTS];

impl Table {
    pub(super) fn is_among(&self, tables: &[&Table]) -> bool {
        tables.iter().any(|table| table.name == self.name)
    }

    /// `owner` is `run_id` or `hash`.
    pub(super) fn insert_sql(&self, owner: &str) -> String {
        let marks = ", ?".repeat(self.columns.len());
        format!(
            "INSERT OR REPLACE INTO {} ({owner}, {}) VALUES (?{marks})",
            self.name,
            self.columns.join(", ")
        )
    }

    pub(super) fn select_sql(&self, owner: &str) -> String {
        let order = [&[owner], &self.columns[..self.keys]].concat().join(", ");
        format!(
            "SELECT {} FROM {} WHERE {owner} = ? ORDER BY {order}",
            self.columns.join(", "),
            self.name
        )
    }
}
