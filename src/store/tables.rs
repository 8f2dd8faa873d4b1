//! The schema as Rust sees it: the migrations, and the rows that hang on a run or on a content.
//!
//! Storing, digesting, comparing and merging all follow the lists here.

use super::row_type::{Field, Proof, Quotes, SqlTable, TableRow, row_type};
use super::{Row, Value};

/// A store's `user_version` counts those that it has had. A released one is never edited.
pub(super) const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/0001_store.sql"),
    include_str!("../../migrations/0002_proof.sql"),
    include_str!("../../migrations/0003_baselines.sql"),
    include_str!("../../migrations/0004_answers.sql"),
    include_str!("../../migrations/0005_rules.sql"),
];

/// Everything that a run emits, in the order in which it is made and `reproduce` compares it.
pub(super) const EMITTED: &[&SqlTable] = &[
    RankingRow::TABLE,
    SearchRankingRow::TABLE,
    TrialRow::TABLE,
    LearnerTrialRow::TABLE,
    SizeScoreRow::TABLE,
    ShadowTestRow::TABLE,
    DiscoveryRow::TABLE,
    StepRow::TABLE,
    SelectedRow::TABLE,
    TunedRow::TABLE,
    ReductRow::TABLE,
    ModelRow::TABLE,
    TreeNodeRow::TABLE,
    RuleRow::TABLE,
    CoefficientRow::TABLE,
    CoefficientPathRow::TABLE,
    MetricRow::TABLE,
    BaselineRow::TABLE,
    DocumentMetricRow::TABLE,
    DocumentCorpusRow::TABLE,
    CorpusMetricRow::TABLE,
    ReplicateRow::TABLE,
    IntervalRow::TABLE,
    DifferenceRow::TABLE,
    AblationRow::TABLE,
    AblationSliceRow::TABLE,
    AblationHeterogeneityRow::TABLE,
    BenchmarkScoreRow::TABLE,
    BenchmarkStabilityRow::TABLE,
    BenchmarkRankRow::TABLE,
    BenchmarkTestRow::TABLE,
    FrequencyRow::TABLE,
    ImportanceRow::TABLE,
    EffectRow::TABLE,
    ArtifactRow::TABLE,
    SavedModelRow::TABLE,
    RemarkRow::TABLE,
    PackageRow::TABLE,
    LabelTypeRow::TABLE,
    LabelsSeenRow::TABLE,
    CaveatRow::TABLE,
];

/// What describes a content in SQL.
pub(super) const FACTS: &[&SqlTable] = &[
    DatasetFactsRow::TABLE,
    ColumnFactsRow::TABLE,
    CorpusFactsRow::TABLE,
    VectorFactsRow::TABLE,
];

row_type! {
    RankingRow = SqlTable::new("rankings", 1).quoting(Quotes::Features);
    position: usize,
    feature: String,
    score: f64,
}

row_type! {
    SearchRankingRow = SqlTable::new("search_rankings", 2).quoting(Quotes::Features);
    method: String,
    position: usize,
    feature: String,
}

row_type! {
    TrialRow = SqlTable::new("trials", 1).quoting(Quotes::Features);
    trial: usize,
    round: usize,
    settings: String,
    features: String,
    score: f64,
    chosen: bool,
}

row_type! {
    LearnerTrialRow = SqlTable::new("learner_trials", 1);
    trial: usize,
    search: String,
    learner: String,
    n_features: usize,
    score: f64,
    loss: f64,
    standard_error: f64,
    chosen: bool,
}

row_type! {
    SizeScoreRow = SqlTable::new("size_scores", 1);
    position: usize,
    n_features: usize,
    lambda: Option<f64>,
    score: f64,
    standard_error: f64,
    chosen: bool,
}

row_type! {
    ShadowTestRow = SqlTable::new("shadow_tests", 2).quoting(Quotes::Features);
    round: usize,
    feature: String,
    importance: f64,
    best_shadow: f64,
    hits: usize,
    decision: String,
}

row_type! {
    /// The features of a cluster share its test. One that cannot be tested has no effect, p or q.
    DiscoveryRow = SqlTable::new("discoveries", 1).quoting(Quotes::Features);
    position: usize,
    cluster: usize,
    feature: String,
    effect: Option<String>,
    p: Option<f64>,
    q: Option<f64>,
    discovered: bool,
}

row_type! {
    StepRow = SqlTable::new("steps", 1).quoting(Quotes::Features);
    step: usize,
    round: usize,
    action: String,
    feature: Option<String>,
    score: f64,
    gain: f64,
    accepted: bool,
}

row_type! {
    SelectedRow = SqlTable::new("selected", 1).quoting(Quotes::Features);
    position: usize,
    feature: String,
}

row_type! {
    /// A setting that a run chose for itself.
    TunedRow = SqlTable::new("tuned", 1);
    name: String,
    value: String,
}

row_type! {
    ReductRow = SqlTable::new("reducts", 2);
    /// 0 is the core.
    reduct: usize,
    feature: String,
}

row_type! {
    ModelRow = SqlTable::new("models", 1).quoting(Quotes::Data);
    learner: String,
    n_features: usize,
    size: usize,
    /// A JSON object.
    summary: String,
}

row_type! {
    TreeNodeRow = SqlTable::new("tree_nodes", 1).quoting(Quotes::Data);
    node: usize,
    parent: Option<usize>,
    feature: Option<String>,
    test: Option<String>,
    n: u64,
    prediction: String,
    errors: u64,
}

row_type! {
    RuleRow = SqlTable::new("rules", 1).quoting(Quotes::Data);
    rule: usize,
    conditions: String,
    decision: String,
    support: u64,
    confidence: f64,
    certain: bool,
}

row_type! {
    CoefficientRow = SqlTable::new("coefficients", 1).quoting(Quotes::Data);
    position: usize,
    class: Option<String>,
    feature: String,
    value: f64,
}

row_type! {
    CoefficientPathRow = SqlTable::new("coefficient_paths", 1).quoting(Quotes::Data);
    position: usize,
    class: Option<String>,
    feature: String,
    lambda: f64,
    value: f64,
}

row_type! {
    MetricRow = SqlTable::new("metrics", 2).with_named_outputs();
    split: String,
    name: String,
    value: f64,
}

row_type! {
    BaselineRow = SqlTable::new("baselines", 2).with_named_outputs();
    split: String,
    name: String,
    value: f64,
}

row_type! {
    DocumentMetricRow = SqlTable::new("doc_metrics", 3).with_named_outputs();
    split: String,
    document: String,
    name: String,
    genre: String,
    numerator: f64,
    denominator: f64,
}

row_type! {
    /// Where a scored document comes from, in a run that has several corpora.
    DocumentCorpusRow = SqlTable::new("doc_corpora", 2);
    split: String,
    document: String,
    corpus: String,
}

row_type! {
    CorpusMetricRow = SqlTable::new("corpus_metrics", 3).with_named_outputs();
    split: String,
    corpus: String,
    name: String,
    value: f64,
}

row_type! {
    ReplicateRow = SqlTable::new("replicates", 1);
    rep: usize,
    value: f64,
}

row_type! {
    IntervalRow = SqlTable::new("interval_values", 2);
    /// A position among the run's inputs.
    input: usize,
    metric: String,
    estimate: f64,
    low: f64,
    high: f64,
    level: f64,
    reps: usize,
    size: usize,
    unit: String,
}

row_type! {
    /// The second input's score less the first's.
    DifferenceRow = SqlTable::new("difference_values", 2);
    first: usize,
    second: usize,
    metric: String,
    difference: f64,
    low: f64,
    high: f64,
    p: f64,
    p_holm: f64,
}

row_type! {
    /// One variant's score, and that less the full model's.
    AblationRow = SqlTable::new("ablation_values", 1);
    /// Of the variant's run among the children.
    position: usize,
    mode: String,
    name: String,
    metric: String,
    value: f64,
    difference: f64,
    low: f64,
    high: f64,
    p: f64,
    p_holm: f64,
}

row_type! {
    AblationSliceRow = SqlTable::new("ablation_slices", 2).quoting(Quotes::Data);
    position: usize,
    place: usize,
    slice: String,
    mode: String,
    name: String,
    units: usize,
    value: f64,
    difference: f64,
    low: f64,
    high: f64,
    p: f64,
    p_holm: f64,
}

row_type! {
    AblationHeterogeneityRow = SqlTable::new("ablation_heterogeneity", 1);
    position: usize,
    mode: String,
    name: String,
    p: f64,
    p_holm: f64,
}

row_type! {
    BenchmarkScoreRow = SqlTable::new("benchmark_scores", 4);
    dataset: String,
    method: String,
    repeat: usize,
    fold: usize,
    value: f64,
    n_features: Option<usize>,
}

row_type! {
    BenchmarkStabilityRow = SqlTable::new("benchmark_stability", 2);
    dataset: String,
    method: String,
    stability: f64,
}

row_type! {
    BenchmarkRankRow = SqlTable::new("benchmark_ranks", 1);
    method: String,
    mean_rank: f64,
    /// How many the rank is the mean over.
    datasets: usize,
}

row_type! {
    BenchmarkTestRow = SqlTable::new("benchmark_tests", 1);
    position: usize,
    test: String,
    method_a: Option<String>,
    method_b: Option<String>,
    statistic: f64,
    p: f64,
    p_holm: Option<f64>,
}

row_type! {
    FrequencyRow = SqlTable::new("frequencies", 1).quoting(Quotes::Features);
    position: usize,
    feature: String,
    chosen: usize,
    samples: usize,
}

row_type! {
    ImportanceRow = SqlTable::new("importances", 1).quoting(Quotes::Features);
    position: usize,
    feature: String,
    split: String,
    loss: f64,
    deviation: f64,
}

row_type! {
    /// Its features are whole columns, so it names no level.
    EffectRow = SqlTable::new("effects", 1);
    position: usize,
    feature: String,
    importance: f64,
    low: Option<f64>,
    high: Option<f64>,
    direction: String,
    of_class: Option<String>,
    stand_ins: Option<String>,
}

row_type! {
    /// A result too large for rows, such as predictions. It holds no word of the data.
    ArtifactRow = SqlTable::new("artifacts", 1).with_named_outputs();
    name: String,
    hash: String,
}

row_type! {
    SavedModelRow = SqlTable::new("saved_models", 1)
        .with_named_outputs()
        .proved_by(Proof::Rerun)
        .quoting(Quotes::Data);
    name: String,
    hash: String,
}

row_type! {
    RemarkRow = SqlTable::new("remarks", 1).proved_by(Proof::Written).quoting(Quotes::Data);
    position: usize,
    text: String,
}

row_type! {
    PackageRow = SqlTable::new("packages", 1).proved_by(Proof::Written);
    name: String,
    version: String,
}

row_type! {
    LabelTypeRow = SqlTable::new("label_types", 0).proved_by(Proof::Written);
    label_type: String,
}

row_type! {
    LabelsSeenRow = SqlTable::new("labels_seen", 2).proved_by(Proof::Written);
    hash: String,
    split: String,
}

row_type! {
    CaveatRow = SqlTable::new("caveats", 1).proved_by(Proof::Written);
    split: String,
    reason: String,
}

row_type! {
    /// The digest of one output of a finished run.
    OutputDigestRow = SqlTable::new("output_digests", 1);
    output: String,
    digest: Option<String>,
}

row_type! {
    ParamRow = SqlTable::new("params", 1);
    name: String,
    value: String,
}

row_type! {
    /// A content that a run reads.
    RunDataRow = SqlTable::new("run_data", 1);
    hash: String,
}

row_type! {
    DatasetFactsRow = SqlTable::new("dataset_facts", 0);
    n_train: usize,
    n_dev: usize,
    n_test: usize,
    n_features: usize,
    label: String,
    positive: Option<String>,
}

row_type! {
    ColumnFactsRow = SqlTable::new("column_facts", 1);
    position: usize,
    name: String,
    kind: String,
    levels: usize,
    missing: usize,
}

row_type! {
    CorpusFactsRow = SqlTable::new("corpus_facts", 1);
    split: String,
    documents: usize,
    words: usize,
    mentions: usize,
    entities: usize,
}

row_type! {
    VectorFactsRow = SqlTable::new("vector_facts", 0);
    documents: usize,
    words: usize,
    dimensions: usize,
    model: Option<String>,
    weights: Option<String>,
}
