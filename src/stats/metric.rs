//! The scores of a table's predictions: their names, what each is computed from, and which way is better.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A score of predictions. One that is of a class is that of the positive class or, without one, the mean over all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The share of all rows that are right
    Accuracy,
    /// The share of a class's predictions that are right
    Precision,
    /// The share of a class's rows that are found; also called sensitivity
    #[value(alias = "sensitivity")]
    Recall,
    /// The harmonic mean of precision and recall
    F1,
    /// The mean recall of the classes
    BalancedAccuracy,
    /// Matthews' correlation of the predicted and the gold classes
    Mcc,
    /// The share of the other classes' rows that are not taken for a class
    Specificity,
    /// Negative predictive value: the share of the rows not taken for a class that are not of it
    Npv,
    /// The area under the ROC curve
    Auc,
    /// Average precision
    PrAuc,
    /// The mean surprise at the gold class; lower is better
    LogLoss,
    /// The mean squared error of the probabilities; lower is better
    Brier,
    /// For regression, the root of the mean squared error; lower is better
    Rmse,
    /// For regression, the mean absolute error; lower is better
    Mae,
    /// For regression, the share of the variance that is explained
    R2,
}

/// What a metric is computed from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Counts of gold and predicted classes.
    Counts,
    /// The order of the rows' scores.
    Order,
    Probabilities,
    /// Gold and predicted numbers.
    Numbers,
}

impl Metric {
    pub(crate) const ALL: [Self; 15] = [
        Self::Accuracy,
        Self::Precision,
        Self::Recall,
        Self::F1,
        Self::BalancedAccuracy,
        Self::Mcc,
        Self::Auc,
        Self::PrAuc,
        Self::LogLoss,
        Self::Brier,
        Self::Specificity,
        Self::Npv,
        Self::Rmse,
        Self::Mae,
        Self::R2,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::F1 => "f1",
            Self::BalancedAccuracy => "balanced_accuracy",
            Self::Mcc => "mcc",
            Self::Specificity => "specificity",
            Self::Npv => "npv",
            Self::Auc => "auc",
            Self::PrAuc => "pr_auc",
            Self::LogLoss => "log_loss",
            Self::Brier => "brier",
            Self::Rmse => "rmse",
            Self::Mae => "mae",
            Self::R2 => "r2",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        Self::find(name).ok_or_else(|| Error::unknown("metric", name, Self::ALL.map(Self::name)))
    }

    /// `None` for any other name, such as that of a score of chains.
    pub(crate) fn find(name: &str) -> Option<Self> {
        let mut all = Self::ALL.into_iter();
        all.find(|metric| metric.name().eq_ignore_ascii_case(name))
            .or(name
                .eq_ignore_ascii_case("sensitivity")
                .then_some(Self::Recall))
    }

    /// The name under which a score of rows or of chains is stored.
    pub(crate) fn stored_name(typed: &str) -> String {
        Self::find(typed).map_or_else(|| typed.to_lowercase(), |metric| metric.name().to_string())
    }

    pub(crate) fn basis(self) -> Basis {
        match self {
            Self::Auc | Self::PrAuc => Basis::Order,
            Self::LogLoss | Self::Brier => Basis::Probabilities,
            Self::Rmse | Self::Mae | Self::R2 => Basis::Numbers,
            _ => Basis::Counts,
        }
    }

    /// The default for a table of this task.
    pub(crate) fn usual(is_regression: bool) -> Self {
        if is_regression { Self::Rmse } else { Self::F1 }
    }

    pub(crate) fn is_for_regression(self) -> bool {
        self.basis() == Basis::Numbers
    }

    /// Whether lower is better.
    pub(crate) fn is_loss(self) -> bool {
        matches!(self, Self::LogLoss | Self::Brier | Self::Rmse | Self::Mae)
    }

    pub(crate) fn has_the_labels_unit(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae)
    }

    /// The value with a sign under which higher is better. The merit of a merit is the value again.
    pub(crate) fn merit(self, value: f64) -> f64 {
        if self.is_loss() { -value } else { value }
    }
}
