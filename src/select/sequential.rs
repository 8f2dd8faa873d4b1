//! The searches that add or remove one feature at a time.

use std::collections::BTreeMap;

use super::{Plan, Search};
use crate::error::Result;

/// A removal from a pair leaves a single feature, and the first round has found the best of those.
const SMALLEST_TO_FLOAT: usize = 3;

/// Tries each feature once, and keeps it if it gains.
///
/// While the score is 0, a feature that would help together with later ones shows no gain, so each is kept.
pub fn ranked(search: &mut Search, plan: &Plan) -> Result<()> {
    let mut moves = search.additions(&plan.pool);
    moves.truncate(plan.top.saturating_sub(search.set().len()));
    let mut left = moves.as_slice();
    while !left.is_empty() {
        let current = search.score();
        let gains = |score: f64| current == 0.0 || score > current + plan.min_gain;
        let mut tried = search.try_until(left, gains)?;
        left = &left[tried.len()..];
        if let Some(last) = tried.pop().filter(|last| gains(last.step.score)) {
            search.accept(last)?;
        }
    }
    Ok(())
}

pub fn greedy(search: &mut Search, plan: &Plan) -> Result<()> {
    while add_best(search, plan)? {}
    Ok(())
}

fn add_best(search: &mut Search, plan: &Plan) -> Result<bool> {
    if search.set().len() >= plan.top {
        return Ok(false);
    }
    let floor = search.score() + plan.min_gain;
    let best = search
        .best_of(&search.additions(&plan.pool))?
        .filter(|best| best.step.score > floor);
    best.map_or(Ok(false), |best| search.accept(best).map(|()| true))
}

/// Losses are measured from the best score so far, so that small ones cannot add up.
pub fn backward(search: &mut Search, plan: &Plan) -> Result<()> {
    let mut peak = search.score();
    while search.set().len() > 1 {
        let too_many = search.set().len() > plan.top;
        match search.best_of(&search.removals())? {
            Some(best) if too_many || best.step.score >= peak - plan.min_gain => {
                search.accept(best)?
            }
            _ => break,
        }
        peak = peak.max(search.score());
    }
    Ok(())
}

/// Pudil's search: after each addition, features leave for as long as that beats the best set of the smaller size.
pub fn floating(search: &mut Search, plan: &Plan) -> Result<()> {
    let mut best_by_size = BTreeMap::from([(search.set().len(), search.score())]);
    while add_best(search, plan)? {
        loop {
            let size = search.set().len();
            let record = best_by_size.entry(size).or_insert(search.score());
            *record = record.max(search.score());
            if size < SMALLEST_TO_FLOAT {
                break;
            }
            // A size below the start set's has no record yet; a removal to it must cost nothing.
            let floor = best_by_size
                .get(&(size - 1))
                .copied()
                .unwrap_or(search.score().next_down());
            match search.best_of(&search.removals())? {
                Some(best) if best.step.score > floor => search.accept(best)?,
                _ => break search.end_round()?,
            }
        }
    }
    Ok(())
}
