//! Searches for a feature set.
//!
//! A score here is a metric's merit, so higher is always better. The journal turns a loss back into its own value.

mod boruta;
mod elimination;
mod hybrid;
mod journal;
mod lasso;
pub mod model_selection;
mod penalty;
mod refitted;
mod rfe;
mod scorer;
mod search;
mod sequential;
mod sizes;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use journal::{Action, Decision, Journal, LearnerTrial, ShadowTest, SizeScore, Step, Trial};
pub use model_selection::ModelSelectionSettings;
pub use scorer::{Judge, Problem};
pub use search::{Move, Search};

use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::table::Feature;

/// How each remark starts which says that a search does not beat the constant model.
pub const FOUND_NOTHING: &str = "the search found nothing";

/// A way to search for a set of features.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Strategy {
    /// Try each feature once, in rank order
    Ranked,
    /// Add the best feature each round
    Greedy,
    /// Remove the least useful feature each round
    Backward,
    /// Greedy, with removals that undo a poor early choice
    Floating,
    /// Start wide, prune, and keep the smallest set that is not measurably worse than the best
    Auto,
    /// Keep the features that the lasso gives a coefficient
    Lasso,
    /// Drop the features that the learner leans on least, round by round
    Rfe,
    /// Find every feature that tells a forest more than shuffled copies do
    Boruta,
    /// Keep the features that `discover` names at the rate --fdr
    Discover,
    /// Keep the features that your own --selector keeps
    Python,
}

impl Strategy {
    /// Whether it only asks for the scores of sets, and so can serve any judge.
    pub(crate) fn only_scores_sets(self) -> bool {
        !matches!(
            self,
            Self::Lasso | Self::Rfe | Self::Boruta | Self::Discover | Self::Python
        )
    }
}

/// Where a search starts and what it may do.
#[derive(Clone)]
pub struct Plan {
    /// It holds the features that the problem keeps.
    pub start: Vec<Feature>,
    /// What may be added, in the order of trying and of ties. It may repeat the start set.
    pub pool: Vec<Feature>,
    /// The most features that the result may have.
    pub top: usize,
    pub min_gain: f64,
    /// Whether the search may choose the learner's settings.
    pub tune: bool,
    /// For `--learner auto`.
    pub model_selection: ModelSelectionSettings,
    /// For `--search discover`.
    pub fdr: f64,
    /// For `--search python`.
    pub selector: Option<LearnerSpec>,
}

impl Plan {
    /// The start set and the pool, in column order.
    fn offered(&self) -> Vec<Feature> {
        let mut offered = [self.start.as_slice(), &self.pool].concat();
        offered.sort_unstable();
        offered.dedup();
        offered
    }
}

pub struct Choice {
    /// In order of entry.
    pub features: Vec<Feature>,
    pub learner: LearnerSpec,
    pub score: f64,
    /// The score above which a row should be positive, if the search chose that too.
    pub cutoff: Option<f64>,
    /// For the user.
    pub remark: Option<String>,
}

impl Choice {
    fn new(features: Vec<Feature>, learner: &LearnerSpec, score: f64) -> Self {
        Self {
            features,
            learner: learner.clone(),
            score,
            cutoff: None,
            remark: None,
        }
    }
}

pub fn select(
    strategy: Strategy,
    problem: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    if learner.is_placeholder() && strategy == Strategy::Auto {
        return model_selection::select_learner_and_features(problem, plan, journal);
    }
    if learner.is_placeholder() {
        let learner = model_selection::select_learner(
            problem,
            &plan.model_selection,
            &plan.offered(),
            journal,
        )?
        .learner;
        return select(strategy, problem, &learner, plan, journal);
    }
    let choice = run_search(strategy, problem, learner, plan, journal)?;
    penalty::fix(problem, &plan.offered(), choice)
}

fn run_search(
    strategy: Strategy,
    problem: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let proceed = match strategy {
        Strategy::Ranked => sequential::ranked,
        Strategy::Greedy => sequential::greedy,
        Strategy::Backward => sequential::backward,
        Strategy::Floating => sequential::floating,
        Strategy::Auto => return hybrid::hybrid(problem, learner, plan, journal),
        Strategy::Lasso => return lasso::lasso(problem, learner, plan, journal),
        Strategy::Python => return refitted::python(problem, learner, plan, journal),
        Strategy::Discover => return refitted::discoveries(problem, learner, plan, journal),
        Strategy::Rfe => return rfe::rfe(problem, learner, plan, journal),
        Strategy::Boruta => return boruta::boruta(problem, learner, plan, journal),
    };
    let built = learner.build();
    let mut search = Search::start(problem, built.as_ref(), plan.start.clone(), journal)?;
    proceed(&mut search, plan)?;
    Ok(Choice::new(search.set().to_vec(), learner, search.score()))
}
