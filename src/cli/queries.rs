//! The named queries of `queries/`. A file's first line is its purpose, and `:name` is a parameter.

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../queries/", $name, ".sql")))),*] };
}

pub const BUILT_IN: &[(&str, &str)] = built_in![
    "best-per-dataset",
    "feature-frequency",
    "feature-stability",
    "genre-scores",
    "intervals",
    "leaderboard",
    "near-misses",
    "rules-by-support",
    "same-results",
    "selection-gap",
    "selection-path",
    "slowest-runs",
    "space",
    "tree-splits",
];

pub fn purpose(sql: &str) -> &str {
    sql.lines()
        .next()
        .and_then(|line| line.strip_prefix("--"))
        .unwrap_or_default()
        .trim()
}
