//! Cuts that turn a numeric column into intervals.

use super::{Column, MISSING, Multiplicities};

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
    let values: Vec<(f64, u64)> = (column
        .numbers()
        .iter()
        .zip(&counts[1..])
        .filter(|(_, count)| **count > 0))
    .map(|(&number, &count)| {
        total += u64::from(count);
        (number, total - u64::from(count))
    })
    .collect();
    let mut starts: Vec<usize> = (1..values.len()).collect();
    if values.len() > bins {
        let scaled = |start: usize| values[start].1 * bins as u64;
        let nearest = |goal: u64| {
            let above = starts
                .partition_point(|&start| scaled(start) < goal)
                .min(starts.len() - 1);
            let (low, high) = (starts[above.saturating_sub(1)], starts[above]);
            if scaled(low).abs_diff(goal) <= scaled(high).abs_diff(goal) {
                low
            } else {
                high
            }
        };
        starts = (1..bins as u64).map(|bin| nearest(bin * total)).collect();
        starts.dedup();
    }
    starts
        .into_iter()
        .map(|start| cut_between(values[start - 1].0, values[start].0))
        .collect()
}

/// Fayyad and Irani's cuts: the one of highest information gain, again on each side, while it pays for its description.
pub fn minimum_description_length(
    column: &Column,
    label: &Column,
    rows: &[u32],
    multiplicities: &Multiplicities,
) -> Vec<f64> {
    let cells = rows.iter().map(|&row| {
        (
            column.code(row as usize),
            label.code(row as usize),
            multiplicities.of(row),
        )
    });
    let mut cells: Vec<Observation> = cells.filter(|cell| cell.0 != MISSING).collect();
    cells.sort_unstable();
    let number = |code: u32| column.numbers()[code as usize - 1];
    let (mut cuts, mut waiting) = (Vec::new(), vec![&cells[..]]);
    while let Some(cells) = waiting.pop() {
        if let Some(at) = paying_cut(cells, label.distinct() + 1, multiplicities.unit.into()) {
            cuts.push(cut_between(number(cells[at - 1].0), number(cells[at].0)));
            waiting.extend([&cells[..at], &cells[at..]]);
        }
    }
    cuts.sort_by(f64::total_cmp);
    cuts
}

/// A row's value, class and multiplicity.
type Observation = (u32, u32, u32);

/// The class counts of some rows, with the sum of n·log₂ n over them.
#[derive(Clone)]
struct Mixture {
    counts: Vec<i64>,
    rows: i64,
    sum: f64,
    classes: i64,
}

fn n_log_n(count: i64) -> f64 {
    if count == 0 {
        0.0
    } else {
        count as f64 * libm::log2(count as f64)
    }
}

impl Mixture {
    /// Adds or, with a `sign` of -1, removes rows that are sorted by value and class.
    fn change(&mut self, cells: &[Observation], sign: i64) {
        for alike in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (count, step) = (
                &mut self.counts[alike[0].1 as usize],
                sign * alike.iter().map(|cell| i64::from(cell.2)).sum::<i64>(),
            );
            self.sum += n_log_n(*count + step) - n_log_n(*count);
            self.classes += i64::from(*count + step > 0) - i64::from(*count > 0);
            *count += step;
            self.rows += step;
        }
    }

    /// The entropy in bits, times the rows.
    fn bits(&self) -> f64 {
        n_log_n(self.rows) - self.sum
    }

    fn classes_times_entropy(&self) -> f64 {
        self.classes as f64 * self.bits() / self.rows as f64
    }
}

/// The number of rows below the best cut, if that cut is accepted.
fn paying_cut(cells: &[Observation], classes: usize, unit: f64) -> Option<usize> {
    let mut below = Mixture {
        counts: vec![0; classes],
        rows: 0,
        sum: 0.0,
        classes: 0,
    };
    let mut all = below.clone();
    all.change(cells, 1);
    let (mut above, mut lowest, mut best) = (all.clone(), f64::INFINITY, None);
    let mut passed = 0;
    for value in cells.chunk_by(|a, b| a.0 == b.0) {
        passed += value.len();
        below.change(value, 1);
        above.change(value, -1);
        // The margin lets the lowest of equal cuts win, whatever the rounding.
        let bits = below.bits() + above.bits();
        if above.rows > 0 && bits < lowest - 1e-11 * all.rows as f64 {
            (lowest, best) = (
                bits,
                Some((
                    passed,
                    below.classes_times_entropy() + above.classes_times_entropy(),
                )),
            );
        }
    }
    let ((rows_below, sides), k) = (best.filter(|_| all.classes > 1)?, all.classes as f64);
    // log₂(3ᵏ − 2), in a form that cannot overflow.
    let codebook = k * libm::log2(3.0) + libm::log2(1.0 - 2.0 * libm::pow(3.0, -k));
    let cost = libm::log2((all.rows as f64 / unit - 1.0).max(1.0)) + codebook
        - all.classes_times_entropy()
        + sides;
    (all.bits() - lowest > cost * unit).then_some(rows_below)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(values: &[f64], bins: usize) -> Vec<f64> {
        let column = Column::from_numbers("x", values.iter().copied());
        equal_frequency(
            &column,
            &column.counts(&(0..values.len() as u32).collect::<Vec<_>>()),
            bins,
        )
    }

    #[test]
    fn equal_frequency_never_cuts_a_run_of_equal_values() {
        assert_eq!(cuts(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3), [2.5, 4.5]);
        assert_eq!(
            cuts(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0], 3),
            [0.5]
        );
        assert_eq!(
            cuts(&[0.0, 0.0, 0.0, 0.0, 1.0, 2.0, f64::NAN], 3),
            [0.5, 1.5]
        );
        assert!(cuts(&[f64::NAN], 3).is_empty());
    }

    #[test]
    fn mdl_accepts_only_cuts_that_pay() {
        let cuts = |classes: &str| {
            let label = Column::from_levels("class", classes.chars().map(String::from));
            let rows: Vec<u32> = (0..classes.len() as u32).collect();
            minimum_description_length(
                &Column::from_numbers("x", rows.iter().map(|&row| f64::from(row))),
                &label,
                &rows,
                &Multiplicities::default(),
            )
        };
        assert_eq!(cuts("aaaaaabbbbbbcccccc"), [5.5, 11.5]);
        assert!(cuts("abababababab").is_empty() && cuts("aaaa").is_empty());
        // Setting one odd row apart saves 3.90 bits and costs 3.83 among six rows, but 4.14 and 4.21 among seven.
        assert_eq!((cuts("aaaaab"), cuts("aaaaaab")), (vec![4.5], vec![]));
    }

    #[test]
    fn a_cut_separates_adjacent_and_huge_numbers() {
        assert_eq!(cut_between(1.0, 1.0f64.next_up()), 1.0f64.next_up());
        assert!(cut_between(f64::MAX / 1.5, f64::MAX).is_finite());
    }
}
