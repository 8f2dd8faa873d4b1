//! From the clusters' tests to q-values, by the weighted procedure of Benjamini and Hochberg.

use super::conditional::{Effect, Evidence};

/// The share of a cluster's chances that goes to curves and interactions. The rest is for its main effect.
const FOR_OTHER_SHAPES: f64 = 0.15;
/// The share of the main effects' chances that is spread evenly, whatever their priors are.
const SPREAD_EVENLY: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict {
    /// Of all the cluster's tests together, by Bonferroni.
    pub p: f64,
    /// The least false discovery rate at which it is discovered.
    pub q: f64,
    /// What the most telling test looked for.
    pub effect: Effect,
    /// Whether the label depends on a part of it that other features have too.
    pub is_masked: bool,
}

/// Each cluster has its evidence for each class, or none if it cannot be tested.
pub fn verdicts(evidence: &[Vec<Evidence>]) -> Vec<Option<Verdict>> {
    let all = || evidence.iter().flatten();
    let (tests, priors) = (
        all().count() as f64,
        all().map(|of_class| of_class.prior).sum::<f64>(),
    );
    // The weights of all tests add up to 1, so until the step up, `q` is a p-value corrected by Bonferroni.
    let weighted = |evidence: &Vec<Evidence>| {
        let tests = evidence.iter().flat_map(|of_class| {
            let share = SPREAD_EVENLY / tests + (1.0 - SPREAD_EVENLY) * of_class.prior / priors;
            [
                (of_class.main, (1.0 - FOR_OTHER_SHAPES) * share),
                (of_class.other, FOR_OTHER_SHAPES / tests),
            ]
        });
        let weight: f64 = tests.clone().map(|(_, weight)| weight).sum();
        let corrected = tests.map(|((p, effect), weight)| (p / weight, effect));
        let (q, effect) = corrected.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_of_one_class = evidence.len() > 1 && matches!(effect, Effect::Up | Effect::Down);
        Some(Verdict {
            p: (q * weight).min(1.0),
            q,
            is_masked: evidence.iter().any(|of_class| of_class.is_masked),
            effect: if is_of_one_class {
                Effect::Mixed
            } else {
                effect
            },
        })
    };
    let mut verdicts = Vec::from_iter(evidence.iter().map(weighted));
    let mut ranked = Vec::from_iter(verdicts.iter_mut().flatten());
    ranked.sort_by(|a, b| a.q.total_cmp(&b.q));
    let mut least = 1.0f64;
    for (before, verdict) in ranked.into_iter().enumerate().rev() {
        least = least.min(verdict.q / (before + 1) as f64);
        verdict.q = least;
    }
    verdicts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_equal_priors_it_is_benjamini_and_hochberg_over_the_clusters_that_have_a_test() {
        let of = |p: f64| {
            let (main, other) = (
                (p * (1.0 - FOR_OTHER_SHAPES), Effect::Up),
                (1.0, Effect::Curve),
            );
            vec![Evidence {
                main,
                other,
                prior: 0.2,
                is_masked: false,
            }]
        };
        let verdicts = verdicts(&[of(0.04), of(0.01), Vec::new(), of(0.03), of(0.5)]);
        let qs = verdicts
            .iter()
            .map(|verdict| verdict.map(|verdict| (verdict.q * 1e4).round()));
        assert_eq!(
            Vec::from_iter(qs),
            [Some(533.0), Some(400.0), None, Some(533.0), Some(5000.0)]
        );
    }
}
