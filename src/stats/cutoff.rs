//! The choice of a decision threshold, from the scores of a positive class.

use super::{Metric, ScoredClasses, TALLY_WIDTH};

/// A sum of weights may miss a bound that it meets by this much.
const ROUNDING: f64 = 1e-12;

/// What comes of calling the rows above a cutoff positive.
struct OperatingPoint {
    cutoff: f64,
    /// The negative class, and then the positive one.
    tally: [[f64; TALLY_WIDTH]; 2],
}

impl OperatingPoint {
    fn value(&self, metric: Metric) -> f64 {
        metric.of(self.tally.as_flattened(), Some(1))
    }
}

/// From the highest cutoff down. The first calls no row positive, the last all, and the rest lie midway between two scores.
fn operating_points(scored: &ScoredClasses) -> Vec<OperatingPoint> {
    let mut rows = Vec::from_iter(scored.scores.iter().copied().zip(0..));
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Each cutoff, with the weight of the negative and of the positive rows above it.
    let (mut cutoffs, mut above) = (vec![(1.0, [0.0; 2])], [0.0; 2]);
    for (at, &(score, row)) in rows.iter().enumerate() {
        let is_positive = Some(scored.gold[row] as usize) == scored.positive;
        above[usize::from(is_positive)] += scored.weights.at(row);
        match rows.get(at + 1) {
            Some(&(next, _)) if next < score => cutoffs.push(((score + next) / 2.0, above)),
            Some(_) => (),
            None => cutoffs.push((-1.0, above)),
        }
    }
    let [negatives, positives] = above;
    let point = |(cutoff, [wrong, right]): (f64, [f64; 2])| {
        let rejected = negatives - wrong;
        OperatingPoint {
            cutoff,
            tally: [
                [rejected, negatives, rejected + (positives - right)],
                [right, positives, right + wrong],
            ],
        }
    };
    cutoffs.into_iter().map(point).collect()
}

/// The cutoff, midway between two scores, that gives the best metric. Of equally good ones, the highest wins.
pub fn best_cutoff(scored: &ScoredClasses, metric: Metric) -> f64 {
    let mut points = operating_points(scored);
    points.pop();
    let mut best = (f64::NEG_INFINITY, 0.5);
    for point in points.iter().skip(1) {
        if point.value(metric) > best.0 {
            best = (point.value(metric), point.cutoff);
        }
    }
    best.1
}

/// The cutoff that should give the best F: half of the best F that any cutoff gives. `None` with no positive row.
///
/// For calibrated scores that is where F peaks, and it varies less between samples than the best cutoff itself.
pub fn cutoff_for_f(scored: &ScoredClasses) -> Option<f64> {
    let points = operating_points(scored).into_iter();
    let peak = points
        .map(|point| point.value(Metric::F1))
        .fold(0.0, f64::max);
    (peak > 0.0).then_some(peak / 2.0)
}

/// Of the cutoffs at which `metric` reaches `bound`, the one that gives up least for it. Else the most that any reaches.
///
/// That is the highest specificity under a bound on recall or NPV, and the highest recall under any other. The other of
/// the two settles a tie. The cutoff is negative if every row has to be called positive.
pub fn constrained_cutoff(scored: &ScoredClasses, metric: Metric, bound: f64) -> Result<f64, f64> {
    let goals = match metric {
        Metric::Recall | Metric::Npv => [Metric::Specificity, Metric::Recall],
        _ => [Metric::Recall, Metric::Specificity],
    };
    let points = operating_points(scored);
    let merits =
        |point: &OperatingPoint| goals.map(|goal| (point.value(goal) / ROUNDING).round() as i64);
    let allowed = points
        .iter()
        .filter(|point| point.value(metric) >= bound - ROUNDING);
    let most = || {
        points
            .iter()
            .map(|point| point.value(metric))
            .fold(f64::MIN, f64::max)
    };
    allowed
        .max_by_key(|point| merits(point))
        .map(|point| point.cutoff)
        .ok_or_else(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scored(rows: &[(f64, u32)]) -> ScoredClasses {
        let (scores, gold) = rows.iter().copied().unzip();
        ScoredClasses {
            classes: 2,
            positive: Some(1),
            gold,
            scores,
            ..ScoredClasses::default()
        }
    }

    #[test]
    fn the_cutoff_falls_between_the_classes_and_never_inside_a_tie() {
        let rows = [
            (0.125, 0),
            (0.375, 1),
            (0.25, 1),
            (0.25, 0),
            (0.25, 1),
            (0.0, 0),
        ];
        assert_eq!(best_cutoff(&scored(&rows), Metric::F1), 0.1875);
        assert_eq!(
            best_cutoff(&scored(&[(0.25, 1), (0.25, 0)]), Metric::F1),
            0.5
        );
    }

    #[test]
    fn a_bound_is_met_at_the_least_cost() {
        let gold = [1, 0, 1, 1, 0, 0, 1, 0];
        let rows = Vec::from_iter((0..8).map(|row| (f64::from(8 - row) / 8.0, gold[row as usize])));
        let cutoff = |metric, bound| constrained_cutoff(&scored(&rows), metric, bound);
        // The fourth row costs no more false positives than the third.
        assert_eq!(cutoff(Metric::Recall, 0.5), Ok(0.5625));
        assert_eq!(cutoff(Metric::Recall, 0.9), Ok(0.1875));
        assert_eq!(cutoff(Metric::Specificity, 0.5), Ok(0.5625));
        assert_eq!(cutoff(Metric::Precision, 0.8), Ok(0.9375));
        assert_eq!(cutoff(Metric::Npv, 1.0), Ok(0.1875));
        assert_eq!(cutoff(Metric::Accuracy, 0.9), Err(0.75));
        let reversed = scored(&[(0.5, 0), (0.0, 1)]);
        assert_eq!(constrained_cutoff(&reversed, Metric::Recall, 0.9), Ok(-1.0));
    }
}
