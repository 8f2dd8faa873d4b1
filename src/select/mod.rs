//! Searches for a feature set. A search only proposes moves; [`Search`] scores and records them.

mod auto;
mod scorer;
mod search;
mod sequential;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use scorer::{Judge, Problem};
pub use search::{Action, Journal, Move, Search, Step, Trial};

use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::table::Feature;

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
}

/// Where a search starts and what it may do.
pub struct Plan {
    pub start: Vec<Feature>,
    /// What may be added, in the order of trying and of ties. It may repeat the start set.
    pub pool: Vec<Feature>,
    /// The most features that the result may have.
    pub top: usize,
    pub min_gain: f64,
    /// Whether the search may choose the learner's settings.
    pub tune: bool,
}

pub struct Choice {
    /// In order of entry.
    pub features: Vec<Feature>,
    pub learner: LearnerSpec,
    pub score: f64,
    /// For the user.
    pub remark: Option<String>,
}

pub fn select(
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
        Strategy::Auto => return auto::auto(problem, learner, plan, journal),
    };
    let built = learner.build();
    let mut search = Search::start(problem, built.as_ref(), plan.start.clone(), journal)?;
    proceed(&mut search, plan)?;
    Ok(Choice {
        features: search.set().to_vec(),
        learner: learner.clone(),
        score: search.score(),
        remark: None,
    })
}
