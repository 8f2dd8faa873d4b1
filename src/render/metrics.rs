//! How metrics are named and chosen for a reader.

use crate::stats::Metric;

/// Whether a metric is one of those that runs are compared by.
pub fn is_headline(metric: &str) -> bool {
    metric.ends_with("_f")
        || metric.ends_with("accuracy")
        || Metric::ALL.map(Metric::name).contains(&metric)
}

/// A metric's name as a paper prints it.
pub fn heading_of(metric: &str) -> String {
    const HEADINGS: [(&str, &str); 25] = [
        ("accuracy", "Accuracy"),
        ("precision", "Precision"),
        ("recall", "Recall"),
        ("f1", "F1"),
        ("balanced_accuracy", "Balanced accuracy"),
        ("anaphor_accuracy", "Anaphor accuracy"),
        ("mcc", "MCC"),
        ("specificity", "Specificity"),
        ("npv", "NPV"),
        ("auc", "AUC"),
        ("pr_auc", "PR AUC"),
        ("log_loss", "Log loss"),
        ("brier", "Brier"),
        ("rmse", "RMSE"),
        ("mae", "MAE"),
        ("r2", "R²"),
        ("conll", "CoNLL"),
        ("muc", "MUC"),
        ("bcub", "B³"),
        ("ceafe", "CEAF-e"),
        ("ceafm", "CEAF-m"),
        ("lea", "LEA"),
        ("blanc", "BLANC"),
        ("mentions", "Mentions"),
        ("zero", "Zeros"),
    ];
    let known = |name: &str| {
        HEADINGS
            .iter()
            .find(|(metric, _)| *metric == name)
            .map(|(_, heading)| heading.to_string())
    };
    let of_chains = || match metric.rsplit_once('_')? {
        (measure, "f") => known(measure),
        (measure, part @ ("p" | "r")) => {
            Some(format!("{} {}", known(measure)?, part.to_uppercase()))
        }
        _ => None,
    };
    known(metric)
        .or_else(of_chains)
        .unwrap_or_else(|| metric.to_string())
}

/// The least and the most that a metric can be.
pub fn limits_of(metric: &str) -> [f64; 2] {
    match Metric::find(metric) {
        Some(Metric::Mcc) => [-1.0, 1.0],
        Some(Metric::R2) => [f64::MIN, 1.0],
        Some(metric) if metric.is_loss() => [0.0, f64::MAX],
        _ => [0.0, 1.0],
    }
}

/// The ends of an error bar of one deviation, which stops where the metric does.
pub fn deviation_bar(metric: &str, mean: f64, deviation: f64) -> (f64, f64) {
    let [least, most] = limits_of(metric);
    ((mean - deviation).max(least), (mean + deviation).min(most))
}

/// A p-value as a sentence gives it.
pub fn p_value(p: f64) -> String {
    match p < 0.001 {
        true => "p < 0.001".to_string(),
        false => format!("p = {p:.3}"),
    }
}

/// A level of confidence as a title gives it, such as 95 or 99.5.
pub fn percent(level: f64) -> f64 {
    (1e4 * level).round() / 100.0
}
