//! What the order of the rows' scores says of one class: the ROC and precision-recall curves, and their areas.
//!
//! All follow from a ladder, which has a rung for each distinct score from the highest down.
//! A rung counts the rows with that score which are not of the class, and those which are.

use crate::table::RowWeights;

/// The places of a rung's two counts.
const OTHER: usize = 0;
const OWN: usize = 1;

/// The place in a flat ladder that each row adds to, and the ladder's length.
pub fn ladder_places(scores: &[f64], is_own: impl Fn(usize) -> bool) -> (Vec<u32>, usize) {
    // Adding zero makes −0 and 0 one score.
    let mut order = Vec::from_iter(scores.iter().map(|score| score + 0.0).zip(0u32..));
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut places, mut length) = (vec![0; scores.len()], 0);
    for rung in order.chunk_by(|a, b| a.0 == b.0) {
        for &(_, row) in rung {
            places[row as usize] = (length + usize::from(is_own(row as usize))) as u32;
        }
        length += 2;
    }
    (places, length)
}

pub fn ladder(scores: &[f64], is_own: impl Fn(usize) -> bool, weights: &RowWeights) -> Vec<f64> {
    let (places, length) = ladder_places(scores, is_own);
    let mut ladder = vec![0.0; length];
    for (row, place) in places.into_iter().enumerate() {
        ladder[place as usize] += weights.at(row);
    }
    ladder
}

fn rungs(ladder: &[f64]) -> &[[f64; 2]] {
    ladder.as_chunks().0
}

/// The counts from the top down to each rung.
fn running(ladder: &[f64]) -> impl Iterator<Item = [f64; 2]> {
    rungs(ladder).iter().scan([0.0; 2], |above, rung| {
        *above = [above[OTHER] + rung[OTHER], above[OWN] + rung[OWN]];
        Some(*above)
    })
}

/// `None` unless there are rows of both kinds.
fn totals(ladder: &[f64]) -> Option<[f64; 2]> {
    running(ladder).last().filter(|all| !all.contains(&0.0))
}

pub fn area_under_roc(ladder: &[f64]) -> Option<f64> {
    let (mut all, mut pairs_won) = ([0.0; 2], 0.0);
    for (so_far, rung) in running(ladder).zip(rungs(ladder)) {
        pairs_won += rung[OTHER] * (so_far[OWN] - rung[OWN] / 2.0);
        all = so_far;
    }
    (!all.contains(&0.0)).then(|| pairs_won / (all[OTHER] * all[OWN]))
}

pub fn average_precision(ladder: &[f64]) -> Option<f64> {
    let all = totals(ladder)?;
    // A rung with none of the class adds zero. Skipping it would be a branch that a bootstrap's draws make unpredictable.
    let precisions = running(ladder).zip(rungs(ladder)).map(|(so_far, rung)| {
        rung[OWN] * so_far[OWN] / (so_far[OWN] + so_far[OTHER]).max(f64::MIN_POSITIVE)
    });
    Some(precisions.sum::<f64>() / all[OWN])
}

/// The rates of false and of true positives, from the origin on.
pub fn roc(ladder: &[f64]) -> Option<Vec<(f64, f64)>> {
    let all = totals(ladder)?;
    let rates = running(ladder).map(|so_far| (so_far[OTHER] / all[OTHER], so_far[OWN] / all[OWN]));
    Some([(0.0, 0.0)].into_iter().chain(rates).collect())
}

/// Recall and precision, as the steps whose area is the average precision.
pub fn precision_recall(ladder: &[f64]) -> Option<Vec<(f64, f64)>> {
    let all = totals(ladder)?;
    let step = |(so_far, rung): ([f64; 2], &[f64; 2])| {
        let precision = so_far[OWN] / (so_far[OWN] + so_far[OTHER]);
        [so_far[OWN] - rung[OWN], so_far[OWN]].map(|found| (found / all[OWN], precision))
    };
    Some(running(ladder).zip(rungs(ladder)).flat_map(step).collect())
}

/// For each of `bins` equal stretches of the scores that has rows: their mean score, and the class's share of them.
pub fn calibration(
    scores: &[f64],
    is_own: impl Fn(usize) -> bool,
    weights: &RowWeights,
    bins: usize,
) -> Vec<(f64, f64)> {
    let mut sums = vec![(0.0, 0.0, 0.0); bins];
    for (row, &score) in scores.iter().enumerate() {
        let (rows, believed, own) = &mut sums[((score * bins as f64) as usize).min(bins - 1)];
        let weight = weights.at(row);
        *rows += weight;
        *believed += weight * score;
        *own += weight * f64::from(is_own(row));
    }
    sums.retain(|&(rows, ..)| rows > 0.0);
    let point = |(rows, believed, observed): (f64, f64, f64)| (believed / rows, observed / rows);
    sums.into_iter().map(point).collect()
}
