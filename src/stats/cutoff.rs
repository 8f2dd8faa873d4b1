//! The decision threshold that scores best.

use super::Metric;

/// The cutoff, midway between two scores, above which calling rows positive gives the best metric.
///
/// `scored` holds each row's score and whether it is positive. Of equally good cutoffs, the highest wins.
pub fn best_cutoff(mut scored: Vec<(f64, bool)>, metric: Metric) -> f64 {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let rows = scored.len() as f64;
    let positives = scored.iter().filter(|row| row.1).count() as f64;
    let (mut best, mut right) = ((f64::NEG_INFINITY, 0.5), 0.0);
    for (at, pair) in scored.windows(2).enumerate() {
        right += f64::from(pair[0].1);
        let called = at as f64 + 1.0;
        let negative = [
            rows - positives - (called - right),
            rows - positives,
            rows - called,
        ];
        let value = metric.of(
            [negative, [right, positives, called]].as_flattened(),
            Some(1),
        );
        if pair[0].0 > pair[1].0 && value > best.0 {
            best = (value, (pair[0].0 + pair[1].0) / 2.0);
        }
    }
    best.1
}

/// The cutoff that should give the best F: half of the best F that any cutoff gives. `None` with no positive row.
///
/// For calibrated scores that is where F peaks, and it varies less between samples than the best cutoff itself.
pub fn cutoff_for_f(mut scored: Vec<(f64, bool)>) -> Option<f64> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let gold = scored.iter().filter(|row| row.1).count();
    let (mut right, mut predicted, mut half_peak) = (0, 0, 0.0f64);
    for alike in scored.chunk_by(|a, b| a.0 == b.0) {
        right += alike.iter().filter(|row| row.1).count();
        predicted += alike.len();
        half_peak = half_peak.max(right as f64 / (gold + predicted) as f64);
    }
    (gold > 0).then_some(half_peak)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cutoff_falls_between_the_classes_and_never_inside_a_tie() {
        let scored = vec![
            (0.125, false),
            (0.375, true),
            (0.25, true),
            (0.25, false),
            (0.25, true),
            (0.0, false),
        ];
        assert_eq!(best_cutoff(scored, Metric::F1), 0.1875);
        assert_eq!(
            best_cutoff(vec![(0.25, true), (0.25, false)], Metric::F1),
            0.5
        );
    }
}
