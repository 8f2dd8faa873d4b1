//! Cuts that turn a numeric column into intervals.

use super::Column;

/// The cut between two neighbouring values: `low < cut <= high`, even where their mean rounds to `low`.
pub fn cut_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle > low { middle } else { high }
}

/// The interval, from 0, that holds `number`. Intervals include their lower end.
#[inline]
pub fn interval(cuts: &[f64], number: f64) -> usize {
    cuts.partition_point(|&cut| cut <= number)
}

/// Cuts for at most `bins` intervals of about equal size, given the rows that hold each code.
///
/// A column of at most `bins` values keeps them all apart.
pub fn equal_frequency(column: &Column, counts: &[u32], bins: usize) -> Vec<f64> {
    let mut total = 0;
    // Each value that occurs, with the number of rows below it.
    let values: Vec<(f64, u64)> = (column.numbers().iter().zip(&counts[1..]).filter(|(_, count)| **count > 0))
        .map(|(&number, &count)| {
            total += u64::from(count);
            (number, total - u64::from(count))
        })
        .collect();
    let mut starts: Vec<usize> = (1..values.len()).collect();
    if values.len() > bins {
        let scaled = |start: usize| values[start].1 * bins as u64;
        let nearest = |goal: u64| {
            let above = starts.partition_point(|&start| scaled(start) < goal).min(starts.len() - 1);
            let (low, high) = (starts[above.saturating_sub(1)], starts[above]);
            if scaled(low).abs_diff(goal) <= scaled(high).abs_diff(goal) { low } else { high }
        };
        starts = (1..bins as u64).map(|bin| nearest(bin * total)).collect();
        starts.dedup();
    }
    starts.into_iter().map(|start| cut_between(values[start - 1].0, values[start].0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(values: &[f64], bins: usize) -> Vec<f64> {
        let column = Column::from_numbers("x", values.iter().copied());
        equal_frequency(&column, &column.counts(&(0..values.len() as u32).collect::<Vec<_>>()), bins)
    }

    #[test]
    fn equal_frequency_never_cuts_a_run_of_equal_values() {
        assert_eq!(cuts(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3), [2.5, 4.5]);
        assert_eq!(cuts(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0], 3), [0.5]);
        assert_eq!(cuts(&[0.0, 0.0, 0.0, 0.0, 1.0, 2.0, f64::NAN], 3), [0.5, 1.5]);
        assert!(cuts(&[f64::NAN], 3).is_empty());
    }

    #[test]
    fn a_cut_separates_adjacent_and_huge_numbers() {
        assert_eq!(cut_between(1.0, 1.0f64.next_up()), 1.0f64.next_up());
        assert!(cut_between(f64::MAX / 1.5, f64::MAX).is_finite());
    }
}
