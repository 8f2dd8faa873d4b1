//! Filter rankings: correlation, mutual information, and the greedy criteria built on it.

mod correlation;
mod counting;
mod information;
mod relief;
mod relieff;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use relief::relief;

use crate::error::Result;
use crate::simd::Simd;
use crate::table::{Dataset, Feature, allow_dense};

/// In regression, ReliefF takes this many stretches of the label as its classes.
const CLASSES_OF_NUMBERS: usize = 5;

/// Raised when a wrong ranking is corrected.
pub const REVISION: u32 = 1;

/// A way to rank features without a learner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Absolute correlation with the label
    Cor,
    /// Mutual information with the label
    Mi,
    /// Minimum redundancy, maximum relevance
    Mrmr,
    /// Joint mutual information
    Jmi,
    /// Conditional mutual information maximisation
    Cmim,
    /// Joint mutual information maximisation
    Jmim,
    /// Double input symmetrical relevance
    Disr,
    /// How near rows of different classes differ; it sees features that help only together
    Relieff,
}

/// The best `top` of `features` on the labelled `rows`, with their scores.
///
/// Numeric columns are cut into `bins` of equal frequency, except for `cor` and `relieff`. With `None` each value is a
/// category. Only `relieff` uses the seed.
pub fn rank(
    data: &Dataset,
    rows: &[u32],
    features: &[Feature],
    method: Method,
    bins: Option<usize>,
    top: usize,
    seed: u64,
) -> Result<Vec<(Feature, f64)>> {
    let mut features = features.to_vec();
    features.sort_unstable();
    let top = top.min(features.len());
    let order = match method {
        _ if rows.is_empty() => sorted(vec![0.0; features.len()], top),
        Method::Relieff => {
            allow_dense(
                Feature::sources(&features, data),
                0,
                "relieff",
                "rank by mi or cor",
            )?;
            sorted(relieff::scores(data, rows, &features, seed)?, top)
        }
        Method::Cor if data.is_regression() => {
            sorted(correlation::with_numbers(data, rows, &features), top)
        }
        Method::Cor => sorted(correlation::scores(data, rows, &features)?, top),
        _ => information::InformationRanker::new(data, rows, &features, bins, Simd::chosen()?)
            .rank(method, top)?,
    };
    Ok(order
        .into_iter()
        .map(|(at, score)| (features[at], score))
        .collect())
}

/// Scores that agree to twelve decimals tie.
fn rounded(score: f64) -> i64 {
    (score * 1e12).round() as i64
}

fn sorted(scores: Vec<f64>, top: usize) -> Vec<(usize, f64)> {
    let mut order: Vec<(usize, f64)> = scores.into_iter().enumerate().collect();
    order.sort_by_key(|&(_, score)| -rounded(score));
    order.truncate(top);
    order
}
