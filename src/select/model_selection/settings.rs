//! The grids, schedules and thresholds of `--learner auto`. A run's spec holds them, so tuning them changes no stored run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::learn::blend::Member;

const MAX_ADDED_FOLDS: usize = 100;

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
}

fn grid(rows: &[&[(&str, &str)]]) -> Vec<Flags> {
    let owned = |&(flag, value): &(&str, &str)| (flag.to_string(), value.to_string());
    Vec::from_iter(rows.iter().map(|row| row.iter().map(owned).collect()))
}

impl ModelSelectionSettings {
    /// What a new run gets. To tune a value, set it here.
    pub fn current() -> Self {
        Self {
            signal_errors: Some((1.5, 2.5)),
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
            kept_share: 0.6,
            wide_kept_share: 0.3,
            wide_features: 300,
            patience: 2,
            relief_sizes: vec![2, 4, 8, 16],
            relief_members: vec![Member::Forest, Member::Knn],
            stopping_errors: 2.5,
            smaller_set_errors: 0.5,
            any_selection_errors: 2.0,
            signal_errors: None,
            max_rows: 20_000,
            min_rows_in_folds: 500,
            min_rows_in_split: 5000,
            added_folds: 5,
        }
    }

    /// A stored spec may come from anyone.
    pub fn check(&self) -> Result<()> {
        let has_grid = |member| self.grids.get(member).is_some_and(|grid| !grid.is_empty());
        let shares = [self.kept_share, self.wide_kept_share];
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
        for json in [r#"{"kept-share": 1}"#, r#"{"grids": {}}"#] {
            assert!(read(json).check().is_err(), "{json}");
        }
    }
}
