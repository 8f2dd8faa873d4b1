//! The grids, schedules and thresholds of `--learner auto`. A run's spec holds them, so tuning them changes no stored run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::learn::blend::Member;

const MAX_ADDED_FOLDS: usize = 100;
const SCREENING_BINS: std::ops::RangeInclusive<usize> = 2..=255;

/// Settings of a blend, by flag, as they are typed.
pub type Flags = BTreeMap<String, String>;

/// A stored spec that lacks one has its value of release 0.1.0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    default = "ModelSelectionSettings::first_release"
)]
pub struct ModelSelectionSettings {
    /// The settings that each learner is tried with.
    pub grids: BTreeMap<Member, Vec<Flags>>,
    /// Those that are worth their time only from `large-rows` training rows on.
    pub large_grids: BTreeMap<Member, Vec<Flags>>,
    pub large_rows: usize,
    /// Whether the large grids wait for the chosen features, and so play no part in finding them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub defers_large_grids: bool,
    /// From `many-classes` on, these take the place of a learner's other grids. Boosting grows a tree for each class.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub many_class_grids: BTreeMap<Member, Vec<Flags>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub many_classes: Option<usize>,

    /// Whether a linear model gets one penalty for all folds from the start, and not one that each tunes for itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shares_first_penalty: bool,
    /// The trees of a forest that scores a candidate, from `large-rows` on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub large_trial_trees: Option<usize>,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub screening: Option<Screening>,
    /// The share of the features that a round of elimination keeps, and the share while there are over `wide-features`.
    pub kept_share: f64,
    pub wide_kept_share: f64,
    pub wide_features: usize,
    /// The elimination ends after so many sizes in a row that are worse than the best by over `stopping-errors`.
    pub patience: usize,
    /// The sizes that are taken from ReliefF's ranking, and the learners that are tried on them.
    pub relief_sizes: Vec<usize>,
    pub relief_members: Vec<Member>,

    /// In standard errors of the difference in loss.
    pub stopping_errors: f64,
    /// A learner sits out the smaller sizes once its best mean trails the best of its size by more than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trailing_errors: Option<f64>,
    /// What a smaller set may cost beside the best, and what any selection may cost beside keeping every feature.
    pub smaller_set_errors: f64,
    pub any_selection_errors: f64,
    /// What a choice must gain on the constant model to be made at all, and to be free of doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal_errors: Option<(f64, f64)>,

    /// The trials use a sample of at most so many rows.
    pub max_rows: usize,
    /// With fewer held-out rows than this, in folds or in one split, `added-folds` of the training rows are added.
    pub min_rows_in_folds: usize,
    pub min_rows_in_split: usize,
    pub added_folds: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
}

/// What a trial may cost, in the training rows of all its folds. With over two classes a row counts once for each.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Budget {
    /// Folds that would pass it are left out.
    pub usual: usize,
    /// It applies in place of that until `min-rows-in-folds` rows outside the largest class are held out.
    pub most: usize,
    /// A table that alone costs more than `most` is sampled, but to no less than this share of its rows.
    pub least_share: f64,
}

/// How each fold narrows a wide table before any learner sees it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Screening {
    /// It keeps so many features, or one for each `rows-per-feature` training rows if that is more.
    pub features: usize,
    pub rows_per_feature: usize,
    /// Of a number, for its mutual information with the label.
    pub bins: usize,
}

fn grid(rows: &[&[(&str, &str)]]) -> Vec<Flags> {
    let owned = |&(flag, value): &(&str, &str)| (flag.to_string(), value.to_string());
    Vec::from_iter(rows.iter().map(|row| row.iter().map(owned).collect()))
}

impl ModelSelectionSettings {
    /// What a new run gets. To tune a value, set it here.
    pub fn current() -> Self {
        Self {
            defers_large_grids: true,
            many_class_grids: BTreeMap::from([(Member::Boost, grid(&[&[("rounds", "150")]]))]),
            many_classes: Some(10),
            shares_first_penalty: true,
            large_trial_trees: Some(60),
            screening: Some(Screening {
                features: 1000,
                rows_per_feature: 4,
                bins: 4,
            }),
            trailing_errors: Some(2.0),
            signal_errors: Some((1.5, 2.5)),
            budget: Some(Budget {
                usual: 32_000,
                most: 120_000,
                least_share: 0.3,
            }),
            ..Self::first_release()
        }
    }

    /// Stored specs rely on these values, so they never change.
    pub fn first_release() -> Self {
        let knn = grid(&[
            &[],
            &[("scale", "z")],
            &[("k", "15")],
            &[("k", "15"), ("scale", "z")],
        ]);
        let large_trees = grid(&[&[("leaves", "63"), ("rounds", "600")]]);
        Self {
            grids: BTreeMap::from([
                (Member::Boost, grid(&[&[], &[("leaves", "4")]])),
                (Member::Forest, grid(&[&[]])),
                (Member::Linear, grid(&[&[], &[("alpha", "0.1")]])),
                (Member::Knn, knn),
            ]),
            large_grids: BTreeMap::from([(Member::Boost, large_trees)]),
            large_rows: 3000,
            defers_large_grids: false,
            many_class_grids: BTreeMap::new(),
            many_classes: None,
            shares_first_penalty: false,
            large_trial_trees: None,
            screening: None,
            kept_share: 0.6,
            wide_kept_share: 0.3,
            wide_features: 300,
            patience: 2,
            relief_sizes: vec![2, 4, 8, 16],
            relief_members: vec![Member::Forest, Member::Knn],
            stopping_errors: 2.5,
            trailing_errors: None,
            smaller_set_errors: 0.5,
            any_selection_errors: 2.0,
            signal_errors: None,
            max_rows: 20_000,
            min_rows_in_folds: 500,
            min_rows_in_split: 5000,
            added_folds: 5,
            budget: None,
        }
    }

    /// A stored spec may come from anyone.
    pub fn check(&self) -> Result<()> {
        let has_grid = |member| self.grids.get(member).is_some_and(|grid| !grid.is_empty());
        let shares = [self.kept_share, self.wide_kept_share];
        let can_screen = |screening: Screening| {
            screening.features > 0
                && screening.rows_per_feature > 0
                && SCREENING_BINS.contains(&screening.bins)
        };
        let conditions = [
            ("grids", Member::ALL.iter().all(has_grid)),
            (
                "kept-share",
                shares.iter().all(|share| (0.0..=0.99).contains(share)),
            ),
            (
                "relief-members",
                self.relief_members.is_sorted_by(|a, b| a < b),
            ),
            (
                "many-class-grids",
                self.many_class_grids.values().all(|grid| !grid.is_empty()),
            ),
            (
                "budget",
                self.budget.is_none_or(|budget| budget.least_share > 0.0),
            ),
            ("screening", self.screening.is_none_or(can_screen)),
            ("max-rows", self.max_rows > 0),
            (
                "added-folds",
                (2..=MAX_ADDED_FOLDS).contains(&self.added_folds),
            ),
        ];
        match conditions.into_iter().find(|&(_, holds)| !holds) {
            Some((name, _)) => Err(Error::failed(format!(
                "the spec's '{name}' for --learner auto is out of range"
            ))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_a_spec_lacks_has_its_first_value_and_an_endless_schedule_is_refused() {
        let read = |json| serde_json::from_str::<ModelSelectionSettings>(json).unwrap();
        let expected = ModelSelectionSettings {
            patience: 7,
            ..ModelSelectionSettings::first_release()
        };
        assert_eq!(read(r#"{"patience": 7}"#), expected);
        assert!(ModelSelectionSettings::current().check().is_ok());
        for json in [
            r#"{"kept-share": 1}"#,
            r#"{"grids": {}}"#,
            r#"{"screening": {"features": 9, "rows-per-feature": 0, "bins": 4}}"#,
        ] {
            assert!(read(json).check().is_err(), "{json}");
        }
    }
}
