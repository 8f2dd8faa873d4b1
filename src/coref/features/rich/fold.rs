//! The networks of one fold, and the probabilities that some folds give together.

use super::discourse::Discourse;
use super::first_pass::Ranking;
use super::inputs::Encoded;
use super::network::Network;
use super::vectors::Ranker;
use crate::coref::features::Usage;
use crate::error::Result;
use crate::interrupt;
use crate::simd::Simd;

/// How much the ranker's opinion counts, against that of the network of flags.
const RANKER_WEIGHT: f32 = 0.7;

/// What was learnt from all training documents but one fold's.
pub struct Fold {
    pub network: Network,
    /// Only where vectors are in use.
    pub ranker: Option<Ranker>,
}

/// For each anaphor: the probability of each candidate, and then of a new entity.
type Shares = Vec<Vec<f32>>;

/// Each mention's ranking by the whole first pass, and by the rankers alone where there are any.
pub fn rankings(
    folds: &[Fold],
    text: &Encoded,
    discourse: &Discourse,
    usage: &Usage,
) -> Result<[Vec<Ranking>; 2]> {
    let (mut whole, mut of_rankers) = (Shares::new(), Shares::new());
    for fold in folds {
        interrupt::check()?;
        let mut shares = fold.network.probabilities(Simd::chosen()?, text);
        if let Some((ranker, vectors)) = fold.ranker.as_ref().zip(discourse.vectors.as_ref()) {
            let probabilities = ranker.probabilities(text, vectors, usage)?;
            shares
                .iter_mut()
                .zip(&probabilities)
                .for_each(|(shares, of_ranker)| combine(shares, of_ranker));
            add_to_mean(&mut of_rankers, probabilities, folds.len());
        }
        add_to_mean(&mut whole, shares, folds.len());
    }
    Ok([whole, of_rankers].map(|means| Ranking::all(&text.pair_candidates, means)))
}

fn add_to_mean(means: &mut Shares, shares: Shares, count: usize) {
    means.resize(shares.len(), Vec::new());
    for (means, shares) in means.iter_mut().zip(shares) {
        means.resize(shares.len(), 0.0);
        for (mean, share) in means.iter_mut().zip(shares) {
            *mean += share / count as f32;
        }
    }
}

/// A weighted geometric mean, so that either network can rule a candidate out.
fn combine(shares: &mut [f32], of_ranker: &[f32]) {
    let log = |share: f32| libm::logf(share.max(1e-12));
    for (share, &other) in shares.iter_mut().zip(of_ranker) {
        *share = (1.0 - RANKER_WEIGHT) * log(*share) + RANKER_WEIGHT * log(other);
    }
    crate::neural::softmax(shares);
}
