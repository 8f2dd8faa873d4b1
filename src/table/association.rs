//! How far one column alone tells the label, measured by how often rows with equal or adjacent values disagree on it.

use super::{Column, Dataset, MISSING};
use crate::random::Random;

/// Rows are compared until so many disagreements would be expected by chance. The standard error is then under 0.07.
const ENOUGH_DISAGREEMENTS: f64 = 250.0;
const NO_ROW: u32 = u32::MAX;

/// The label of some rows, ready to be set against any column.
pub struct Association<'a> {
    label: &'a Column,
    /// Whether labels are compared by their ranks, and not merely as equal or not.
    is_ranked: bool,
    unit: Option<&'a Column>,
    /// Shuffled, since neighbours in a sorted file agree whatever their values are.
    rows: Vec<u32>,
    /// The mean distance of two labels that are drawn at random.
    by_chance: f64,
    /// How often two such labels differ.
    gini: f64,
}

/// How well some pairs of rows agree on the label.
#[derive(Debug, Clone, Copy, Default)]
pub struct Agreement {
    /// The distances that chance would give them, and those that they have, in units of a random pair's.
    expected: f64,
    found: f64,
    /// How many of them would disagree by chance.
    evidence: f64,
}

impl Agreement {
    /// 1 if every pair agrees, and near 0 for random pairs. Within values, it is the intraclass correlation.
    pub fn strength(self) -> f64 {
        1.0 - self.found / self.expected
    }

    /// Whether the strength is at least `least`, and so many standard errors above 0.
    pub fn reaches(self, least: f64, standard_errors: f64) -> bool {
        self.strength() >= least.max(standard_errors / self.evidence.sqrt())
    }
}

impl std::ops::Add for Agreement {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            expected: self.expected + other.expected,
            found: self.found + other.found,
            evidence: self.evidence + other.evidence,
        }
    }
}

/// The agreement of rows that have one value, and of rows whose values are adjacent.
#[derive(Debug, Clone, Copy, Default)]
pub struct Agreements {
    pub within: Agreement,
    pub adjacent: Agreement,
}

impl<'a> Association<'a> {
    /// Those of `rows` that have a label are used.
    pub fn new(data: &'a Dataset, rows: impl IntoIterator<Item = u32>) -> Self {
        Self::comparing(data.label(), rows, data.is_regression())
    }

    /// The same, where numbers agree only if they are equal.
    pub fn exact(data: &'a Dataset, rows: impl IntoIterator<Item = u32>) -> Self {
        Self::comparing(data.label(), rows, false)
    }

    fn comparing(label: &'a Column, rows: impl IntoIterator<Item = u32>, is_ranked: bool) -> Self {
        let mut rows = Vec::from_iter(rows);
        rows.retain(|&row| label.code(row as usize) != MISSING);
        Random::new(0, "association", 0).shuffle(&mut rows);
        let shares = label.counts(&rows).into_iter();
        let shares = Vec::from_iter(shares.map(|count| f64::from(count) / rows.len() as f64));
        let moment = |power| -> f64 {
            let terms = (0..).zip(&shares);
            terms
                .map(|(code, share)| share * f64::from(code).powi(power))
                .sum()
        };
        let gini = 1.0 - shares.iter().map(|share| share * share).sum::<f64>();
        let (by_chance, gini) = match is_ranked {
            true => (2.0 * (moment(2) - moment(1).powi(2)), gini.min(0.5)),
            false => (gini, gini),
        };
        Self {
            label,
            is_ranked,
            unit: None,
            rows,
            by_chance,
            gini,
        }
    }

    /// Leaves out the pairs that lie within one value of `unit`, since any column tells a subject's own label.
    pub fn across(self, unit: Option<&'a Column>) -> Self {
        Self { unit, ..self }
    }

    /// Numbers are compared by their ranks, so that no outlier decides.
    fn pair(&self, a: u32, b: u32) -> Agreement {
        let unit_of = |row: u32| self.unit.map_or(MISSING, |unit| unit.code(row as usize));
        if unit_of(a) != MISSING && unit_of(a) == unit_of(b) {
            return Agreement::default();
        }
        let [a, b] = [a, b].map(|row| f64::from(self.label.code(row as usize)));
        let distance = match self.is_ranked {
            true => (a - b) * (a - b),
            false => f64::from(a != b),
        };
        Agreement {
            expected: 1.0,
            found: distance / self.by_chance,
            evidence: self.gini,
        }
    }

    /// `value` gives a row's value, up to `highest`, or leaves the row out. Rows are read until `counted` is enough.
    fn agreements(
        &self,
        highest: usize,
        value: impl Fn(usize) -> Option<u32>,
        counted: impl Fn(usize, Agreement) -> f64,
    ) -> Agreements {
        let (mut latest, mut all) = (vec![NO_ROW; highest + 1], Agreements::default());
        for (read, &row) in self.rows.iter().enumerate() {
            if counted(read, all.within) >= ENOUGH_DISAGREEMENTS {
                break;
            }
            let Some(value) = value(row as usize) else {
                continue;
            };
            let earlier = std::mem::replace(&mut latest[value as usize], row);
            if earlier != NO_ROW {
                all.within = all.within + self.pair(earlier, row);
            }
        }
        latest.retain(|&row| row != NO_ROW);
        for pair in latest.windows(2) {
            all.adjacent = all.adjacent + self.pair(pair[0], pair[1]);
        }
        all
    }

    /// For a column whose values may name subjects. A missing value names none.
    pub fn of_repeats(&self, column: &Column) -> Agreements {
        let value = |row| Some(column.code(row)).filter(|&code| code != MISSING);
        self.agreements(column.distinct(), value, |_, within| within.evidence)
    }

    /// How well a row's nearest neighbour in this column predicts its label. Being missing is a value.
    pub fn of_values(&self, column: &Column) -> Agreement {
        self.of_neighbours(column.distinct(), |row| column.code(row))
    }

    /// The same for whether the column is empty.
    pub fn of_emptiness(&self, column: &Column) -> Agreement {
        self.of_neighbours(1, |row| u32::from(column.code(row) == MISSING))
    }

    fn of_neighbours(&self, highest: usize, value: impl Fn(usize) -> u32) -> Agreement {
        let counted = |read, _| read as f64 * self.gini;
        let all = self.agreements(highest, |row| Some(value(row)), counted);
        all.within + all.adjacent
    }
}
