//! What a kind of run must say of itself.

use std::any::Any;
use std::fmt::Debug;

use super::command_line::CommandLine;
use super::lab::Lab;
use super::limits::MOST_CHILDREN;
use super::results::chains::Chains;
use super::run::Run;
use super::spec::{Job, RunRef, Spec};
use super::values::Part;
use crate::coref::score::Rules;
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::stats::Metric;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::Split;

/// A spec of one kind of run. The methods without a body are the decisions that every kind must make.
pub trait Experiment: Kind {
    /// Adds each field as its flag, and the revision of each part that it uses.
    fn describe(&self, line: &mut CommandLine);

    /// The splits whose labels it learns from or chooses by.
    fn labels_used(&self) -> Vec<(&DataRef, Split)>;

    /// The runs that follow from the spec alone. [`Run::children`] runs them, and the audit holds the stored ones to them.
    fn children(&self, seed: u64) -> Result<Children>;

    fn scores(&self) -> Scores;

    fn run(&self, run: &Run) -> Result<()>;

    /// Adds its results, read from the store alone, so that the page is the same a year later.
    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()>;

    /// The main figure comes first.
    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>>;

    /// Raised only when a wrong result is corrected.
    fn revision(&self) -> u32 {
        1
    }

    /// Refuses what cannot work, before anything is stored.
    fn check(&self, _lab: &Lab) -> Result<()> {
        Ok(())
    }

    /// Names a part of a stored spec that contradicts the rest.
    fn contradiction(&self) -> Option<&'static str> {
        None
    }

    /// The learner that it trains.
    fn learner(&self) -> Option<&LearnerSpec> {
        None
    }

    /// A user's own selector that it fits.
    fn selector(&self) -> Option<LearnerSpec> {
        None
    }

    /// Whether the stored model gives the stored predictions. No digest covers a model.
    fn has_true_model(&self, _lab: &Lab, _run: &RunRecord) -> Result<bool> {
        Ok(true)
    }

    /// The same run as one entry of a benchmark, in an outer fold or on the test split. `None` if it cannot be one.
    fn in_fold(&self, _fold: Option<Part>) -> Option<Spec> {
        None
    }

    /// The features that it chose, in order. `None` for a kind that chooses none.
    fn chosen_features(&self, _lab: &Lab, _run: &RunRecord) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// Whether it is a search, and no fold or sample of another. Only such a run says that it found nothing.
    fn is_whole_search(&self) -> bool {
        false
    }

    /// The runs that its features were put down to, though it does not take them from those.
    fn choosers(&self) -> &[RunRef] {
        &[]
    }

    /// The chains that it predicted or scored in a split.
    fn chains(&self, _lab: &Lab, _run: &RunRecord, _split: ScoredSplit) -> Result<Option<Chains>> {
        Ok(None)
    }

    /// A run of another kind that it ends as: a search by chains ends as a `resolve`.
    fn delegate(&self) -> Option<&dyn Experiment> {
        None
    }

    /// What its heading says that it is on, where the name of its first dataset will not do.
    fn subject(&self) -> Option<String> {
        None
    }

    /// How many of its children, from the first on, have their remarks repeated on its page.
    fn remarking_children(&self) -> usize {
        usize::MAX
    }
}

/// How a kind of run is stored and typed. The list of operations implements it.
pub trait Kind: Any + Debug + Send + Sync {
    /// Its name in a stored spec.
    fn tag(&self) -> &'static str;

    /// The words of its command. The first is the run's kind.
    fn words(&self) -> &'static str;

    fn fields(&self) -> serde_json::Result<serde_json::Value>;
}

/// A parent's first batch of children, which need no other's result.
#[derive(Default)]
pub struct Children {
    pub jobs: Vec<Job>,
    /// Whether they are the bulk of the parent's work, so that shards may divide them.
    pub can_be_sharded: bool,
    /// Whether further children follow from their results. Only `reproduce` can check those.
    pub have_follow_ups: bool,
    /// Whether one may fail for good. One that an earlier benchmark has run is then not computed again.
    pub may_fail: bool,
}

impl Children {
    pub fn none() -> Self {
        Self::default()
    }

    /// The run itself, repeated in folds or samples.
    pub fn repeats(jobs: impl IntoIterator<Item = Job>) -> Self {
        // A stored spec may come from anyone. No checked one asks for so many.
        let jobs = jobs.into_iter().take(2 * MOST_CHILDREN).collect();
        Self {
            jobs,
            ..Self::default()
        }
    }

    /// The runs that a parent is made of.
    pub fn parts(jobs: impl IntoIterator<Item = Job>) -> Self {
        Self {
            can_be_sharded: true,
            ..Self::repeats(jobs)
        }
    }

    pub fn followed_up(self, have_follow_ups: bool) -> Self {
        Self {
            have_follow_ups,
            ..self
        }
    }
}

/// The scores that a run's page shows.
#[derive(Clone, Copy)]
pub enum Scores {
    /// None, or only in tables that say themselves what they are worth.
    None,
    /// Of its predictions for rows, with the metric that it was asked for.
    Rows(Option<Metric>),
    /// Of its chains. It may have been told to leave the test split unscored.
    Chains { rules: Rules, on_test: bool },
    /// Those of its children, on one split or on all.
    OfChildren(Option<ScoredSplit>),
    /// Those of the runs that it reads.
    OfInputs(ScoredSplit),
}

impl Scores {
    pub fn metric(self) -> Option<Metric> {
        match self {
            Self::Rows(metric) => metric,
            _ => None,
        }
    }

    pub fn rules(self) -> Option<Rules> {
        match self {
            Self::Chains { rules, .. } => Some(rules),
            _ => None,
        }
    }
}
