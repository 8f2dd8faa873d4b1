//! Kursa and Rudnicki's Boruta: a feature is relevant if it keeps beating the best of the shuffled copies of all.

use super::journal::Trail;
use super::{Choice, Decision, Journal, Plan, Problem, ShadowTest};
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::learn::forest::{ShadowForests, ShadowRound};
use crate::table::Feature;

const MOST_ROUNDS: usize = 99;
/// The chance of a wrong decision that is allowed, which all the features share.
const SIGNIFICANCE: f64 = 0.01;
const NAMED_UNDECIDED: usize = 20;

struct Candidate {
    feature: Feature,
    decision: Decision,
    hits: usize,
    /// The round of its decision, and its importance there.
    decided: (usize, f64),
}

/// The chance of at most so many heads in so many throws of a coin.
fn at_most(heads: usize, throws: usize) -> f64 {
    let (mut term, mut sum) = (libm::ldexp(1.0, -(throws as i32)), 0.0);
    for count in 0..=heads {
        sum += term;
        term *= (throws - count) as f64 / (count + 1) as f64;
    }
    sum
}

fn decide(hits: usize, rounds: usize, features: usize) -> Decision {
    let limit = SIGNIFICANCE / features as f64;
    if at_most(rounds - hits, rounds) < limit {
        Decision::Confirmed
    } else if at_most(hits, rounds) < limit {
        Decision::Rejected
    } else {
        Decision::Undecided
    }
}

fn test_all(
    problem: &Problem,
    learner: &LearnerSpec,
    offered: &[Feature],
    journal: &dyn Journal,
) -> Result<Vec<Candidate>> {
    let forests = ShadowForests::new(problem.task(problem.train), offered, learner)?;
    let mut candidates = Vec::from_iter(offered.iter().map(|&feature| Candidate {
        feature,
        decision: if problem.kept.contains(&feature) {
            Decision::Confirmed
        } else {
            Decision::Undecided
        },
        hits: 0,
        decided: (0, f64::INFINITY),
    }));
    for round in 1..=MOST_ROUNDS {
        if candidates
            .iter()
            .all(|candidate| candidate.decision != Decision::Undecided)
        {
            break;
        }
        journal.progress("forests", round - 1, None);
        let places = (0..offered.len()).filter(|&at| candidates[at].decision != Decision::Rejected);
        let places = Vec::from_iter(places);
        let ShadowRound {
            of_features,
            of_best_shadow,
        } = forests.round(round, &places)?;
        for (at, importance) in places.into_iter().zip(of_features) {
            let own = &mut candidates[at];
            if own.decision != Decision::Undecided {
                continue;
            }
            own.hits += usize::from(importance > of_best_shadow);
            (own.decision, own.decided) =
                (decide(own.hits, round, offered.len()), (round, importance));
            journal.record_shadow_test(ShadowTest {
                round,
                feature: own.feature.name(problem.data),
                importance,
                best_shadow: of_best_shadow,
                hits: own.hits,
                decision: own.decision,
            });
        }
        journal.end_round()?;
    }
    Ok(candidates)
}

pub fn boruta(
    problem: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let mut candidates = test_all(problem, learner, &plan.offered(), journal)?;
    candidates.sort_by(|a, b| {
        a.decided
            .0
            .cmp(&b.decided.0)
            .then(b.decided.1.total_cmp(&a.decided.1))
    });
    let that_are = |decision| {
        let found = candidates
            .iter()
            .filter(|candidate| candidate.decision == decision);
        Vec::from_iter(found.map(|candidate| candidate.feature))
    };
    let mut confirmed = that_are(Decision::Confirmed);
    confirmed.truncate(plan.top.max(problem.kept.len()));

    let built = learner.build();
    let score = |set: &[Feature]| problem.scorer(built.as_ref(), set)?.score(set);
    let final_score = score(&confirmed)?;
    Trail::start(problem, journal, problem.kept, score(problem.kept)?).move_to(
        &confirmed,
        final_score,
        true,
    );
    Ok(Choice {
        remark: remark(
            problem.names(&that_are(Decision::Undecided)),
            confirmed.is_empty(),
        ),
        ..Choice::new(confirmed, learner, final_score)
    })
}

fn remark(undecided: Vec<String>, has_none: bool) -> Option<String> {
    if undecided.is_empty() {
        return has_none.then(|| {
            format!(
                "{}: no feature tells the forest more than shuffled copies do",
                super::FOUND_NOTHING
            )
        });
    }
    Some(format!(
        "these were still undecided after {MOST_ROUNDS} rounds, and are left out: {}",
        crate::error::first_of(&undecided, NAMED_UNDECIDED)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_decided_before_an_unbroken_run_is_unlikely_enough() {
        assert_eq!(at_most(1, 4), 5.0 / 16.0);
        assert_eq!(
            [decide(15, 15, 500), decide(0, 15, 500)],
            [Decision::Undecided; 2]
        );
        assert_eq!(
            [decide(16, 16, 500), decide(0, 16, 500)],
            [Decision::Confirmed, Decision::Rejected]
        );
        assert_eq!(decide(15, 16, 500), Decision::Undecided);
    }
}
