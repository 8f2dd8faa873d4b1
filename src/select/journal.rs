//! What a search tells of itself as it goes.

use super::Problem;
use crate::discover::Finding;
use crate::error::Result;
use crate::table::{Dataset, Feature};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Start,
    Add,
    Remove,
}

impl Action {
    pub fn name(self) -> &'static str {
        ["start", "add", "remove"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub step: usize,
    pub round: usize,
    pub action: Action,
    /// For a start, the names of the whole set, joined by commas.
    pub feature: String,
    pub score: f64,
    /// Over the set before this step; NaN for a start.
    pub gain: f64,
    pub accepted: bool,
}

/// A set of features under some settings, which the hybrid search scored against others.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    /// The settings that the search may choose, such as `k 5, scale z`.
    pub settings: String,
    pub features: Vec<String>,
    pub score: f64,
    pub is_chosen: bool,
}

/// How well a search that chooses a size did with one.
#[derive(Debug, Clone, PartialEq)]
pub struct SizeScore {
    pub features: usize,
    /// For the lasso.
    pub lambda: Option<f64>,
    pub score: f64,
    pub standard_error: f64,
}

/// What Boruta knows of an undecided feature after a round.
#[derive(Debug, Clone, PartialEq)]
pub struct ShadowTest {
    pub round: usize,
    pub feature: String,
    pub importance: f64,
    pub best_shadow: f64,
    pub hits: usize,
    pub decision: Decision,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Undecided,
    Confirmed,
    Rejected,
}

impl Decision {
    pub fn name(self) -> &'static str {
        ["undecided", "confirmed", "rejected"][self as usize]
    }
}

/// A learner on the features that one search finds in each fold, as `--learner auto` compared it with others.
#[derive(Debug, Clone, PartialEq)]
pub struct LearnerTrial {
    pub search: &'static str,
    /// As it is typed.
    pub learner: String,
    pub features: usize,
    pub score: f64,
    /// What the trials are compared by.
    pub loss: f64,
    /// Of the difference from the lowest loss.
    pub standard_error: f64,
    pub is_chosen: bool,
}

/// Hears of each step in order, and again if the step is accepted.
pub trait Journal: Sync {
    fn record(&self, step: &Step);

    /// The top of a ranking that the search made for itself.
    fn record_ranking(&self, _method: &str, _features: Vec<String>) {}

    /// Trials that were compared with one another.
    fn record_trials(&self, _trials: Vec<Trial>) {}

    /// Sizes that were compared with one another, and the place of the one that was chosen.
    fn record_sizes(&self, _sizes: &[SizeScore], _chosen: usize) {}

    fn record_shadow_test(&self, _test: ShadowTest) {}

    fn record_findings(&self, _data: &Dataset, _findings: &[Finding], _fdr: f64) {}

    fn record_learner_trials(&self, _trials: Vec<LearnerTrial>) {}

    /// Tells of work that makes no steps yet.
    fn progress(&self, _what: &str, _done: usize, _total: Option<usize>) {}

    fn end_round(&self) -> Result<()>;

    /// The score that an earlier attempt at the same run stored for this step.
    fn recall(&self, step: usize) -> Option<f64>;
}

impl Step {
    pub(super) fn start(problem: &Problem, set: &[Feature], score: f64) -> Self {
        Self {
            step: 0,
            round: 0,
            action: Action::Start,
            feature: problem.names(set).join(","),
            score,
            gain: f64::NAN,
            accepted: true,
        }
    }
}

/// Tells of a search that moves by whole sets as steps of one feature each. A round's steps share its score.
pub(super) struct Trail<'a> {
    problem: &'a Problem<'a>,
    journal: &'a dyn Journal,
    /// In order of entry.
    pub set: Vec<Feature>,
    last: Step,
}

impl<'a> Trail<'a> {
    pub fn start(
        problem: &'a Problem<'a>,
        journal: &'a dyn Journal,
        set: &[Feature],
        score: f64,
    ) -> Self {
        let last = Step::start(problem, set, score);
        journal.record(&last);
        let set = set.to_vec();
        Self {
            problem,
            journal,
            set,
            last,
        }
    }

    pub fn move_to(&mut self, set: &[Feature], score: f64, accepted: bool) {
        let beyond = |set: &[Feature], other: &[Feature]| {
            let other = foldhash::HashSet::from_iter(other);
            Vec::from_iter(
                set.iter()
                    .copied()
                    .filter(|feature| !other.contains(feature)),
            )
        };
        let (removed, added) = (beyond(&self.set, set), beyond(set, &self.set));
        let round = self.last.round + 1;
        for (action, features) in [(Action::Remove, &removed), (Action::Add, &added)] {
            for feature in self.problem.names(features) {
                let (step, gain) = (self.last.step + 1, score - self.last.score);
                self.last = Step {
                    step,
                    round,
                    action,
                    feature,
                    score,
                    gain,
                    accepted,
                };
                self.journal.record(&self.last);
            }
        }
        self.set = [beyond(&self.set, &removed), added].concat();
    }
}
