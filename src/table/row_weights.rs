//! The weights of rows: as they are, for scores, and as integers, for the methods that count.

use super::{Column, Dataset, Patterns, with_codes};

/// Multiplicities add up to little more than this, so any sum of them fits 32 bits.
const LARGEST_TOTAL: f64 = (1u32 << 30) as f64;

/// The weights of some rows, by position. Without any, each row weighs 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RowWeights(Vec<f64>);

impl RowWeights {
    pub fn of(data: &Dataset, rows: &[u32]) -> Self {
        Self(data.weights_of(rows).unwrap_or_default())
    }

    /// Whether the table has no weights.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn at(&self, position: usize) -> f64 {
        self.0.get(position).copied().unwrap_or(1.0)
    }

    pub fn take(&self, positions: &[u32]) -> Self {
        let weight = |&at: &u32| self.0.get(at as usize).copied();
        positions.iter().filter_map(weight).collect()
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend(&more.0);
    }

    /// The weighted sum of a term for each row.
    pub fn sum(&self, terms: impl IntoIterator<Item = f64>) -> f64 {
        let terms = terms.into_iter().enumerate();
        terms.map(|(at, term)| self.at(at) * term).sum()
    }

    /// Of so many rows.
    pub fn total(&self, rows: usize) -> f64 {
        match self.is_empty() {
            true => rows as f64,
            false => self.0.iter().sum(),
        }
    }

    pub fn mean(&self, values: &[f64]) -> f64 {
        self.sum(values.iter().copied()) / self.total(values.len())
    }

    /// Kish's effective size: so many rows of equal weight would tell as much as those at these positions.
    pub fn effective_size(&self, positions: impl Iterator<Item = usize>) -> f64 {
        let (sum, squares) = positions
            .map(|at| self.at(at))
            .fold((0.0, 0.0), |(sum, squares), weight| {
                (sum + weight, squares + weight * weight)
            });
        if sum > 0.0 { sum / squares * sum } else { 0.0 }
    }
}

impl FromIterator<f64> for RowWeights {
    fn from_iter<I: IntoIterator<Item = f64>>(weights: I) -> Self {
        Self(weights.into_iter().collect())
    }
}

/// The weights of a method's rows in fixed point, in which sums are exact and have no order.
///
/// Whole weights are counts, and stay as they are. Any others, and counts too large to add up, say only how the rows
/// compare. They are scaled to a mean of one row, so that a limit such as "7 rows in a leaf" holds in any unit.
#[derive(Debug, Clone)]
pub struct Multiplicities {
    /// By row of the table. It is empty if the table has no weights.
    by_row: Vec<u32>,
    /// The multiplicity that stands for one row.
    pub unit: u32,
}

impl Default for Multiplicities {
    fn default() -> Self {
        Self {
            by_row: Vec::new(),
            unit: 1,
        }
    }
}

impl Multiplicities {
    /// Each of `rows` gets at least 1. They are the only rows that may be asked for.
    pub fn new(data: &Dataset, rows: &[u32]) -> Self {
        let Some(weights) = data.weights_of(rows) else {
            return Self::default();
        };
        let (total, size) = (weights.iter().sum::<f64>(), rows.len() as f64);
        let are_counts =
            total <= LARGEST_TOTAL && weights.iter().all(|weight| weight.fract() == 0.0);
        let unit = match are_counts {
            true => 1,
            false => 1u32 << ((LARGEST_TOTAL / size) as u32).max(1).ilog2(),
        };
        let mut by_row = vec![0; data.len()];
        for (&row, weight) in rows.iter().zip(weights) {
            let rows = if are_counts {
                weight
            } else {
                weight / total * size
            };
            by_row[row as usize] = ((rows * f64::from(unit)).round() as u32).max(1);
        }
        Self { by_row, unit }
    }

    /// Whether the table has no weights.
    pub fn is_empty(&self) -> bool {
        self.by_row.is_empty()
    }

    #[inline]
    pub fn of(&self, row: u32) -> u32 {
        self.by_row.get(row as usize).copied().unwrap_or(1)
    }

    /// That of each of `rows`, or nothing if the table has no weights.
    pub fn by_position(&self, rows: &[u32]) -> Vec<u32> {
        let of = |&row: &u32| self.by_row.get(row as usize).copied();
        rows.iter().map_while(of).collect()
    }

    pub fn total(&self, rows: &[u32]) -> u32 {
        match self.is_empty() {
            true => rows.len() as u32,
            false => rows.iter().map(|&row| self.of(row)).sum(),
        }
    }

    /// How many rows a sum of multiplicities stands for.
    pub fn in_rows(&self, sum: u32) -> f64 {
        f64::from(sum) / f64::from(self.unit)
    }

    /// The sum of multiplicities that stands for so many rows.
    pub fn of_rows(&self, rows: u32) -> u32 {
        rows.saturating_mul(self.unit)
    }

    /// [`Column::counts`], weighted.
    pub fn counts(&self, column: &Column, rows: &[u32]) -> Vec<u32> {
        if self.is_empty() {
            return column.counts(rows);
        }
        let mut counts = vec![0; column.distinct() + 1];
        if let Some(sparse) = column.codes.as_sparse() {
            let mut unlisted = self.total(rows);
            for (at, code) in sparse.select(rows).listed() {
                counts[code as usize] += self.of(rows[at as usize]);
                unlisted -= self.of(rows[at as usize]);
            }
            counts[sparse.common() as usize] += unlisted;
        } else {
            with_codes!(&column.codes, codes => for &row in rows {
                counts[codes[row as usize] as usize] += self.of(row);
            });
        }
        counts
    }

    /// [`Patterns::sizes`], weighted. The patterns are those of `rows`.
    pub fn sizes(&self, patterns: &Patterns, rows: &[u32]) -> Vec<u32> {
        if self.is_empty() {
            return patterns.sizes();
        }
        let mut sizes = vec![0; patterns.len()];
        for (&id, &row) in patterns.ids().iter().zip(rows) {
            sizes[id as usize] += self.of(row);
        }
        sizes
    }
}

/// The nearest number of whole rows to a sum of multiplicities.
pub fn whole_rows(sum: impl Into<u64>, unit: u32) -> u64 {
    (sum.into() + u64::from(unit / 2)) / u64::from(unit)
}
