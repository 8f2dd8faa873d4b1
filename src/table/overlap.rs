//! Tells whether the rows of one table are those of another, though neither has ids.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Cell, Column, Dataset};

/// More features than this add time, and hardly tell more rows apart.
const MOST_FEATURES: usize = 64;
/// How far the share of rows found must exceed what chance gives, in standard errors and then on top.
const STANDARD_ERRORS: f64 = 3.0;
const MARGIN: f64 = 0.05;

pub struct Overlap {
    /// The share of the later rows that equal an earlier one.
    found: f64,
    /// The share of the earlier rows that equal another of them. New rows would be found about as often.
    by_chance: f64,
    later_rows: usize,
}

impl Overlap {
    pub fn is_total(&self) -> bool {
        self.found == 1.0
    }

    pub fn exceeds_chance(&self) -> bool {
        let variance = self.by_chance * (1.0 - self.by_chance) / self.later_rows as f64;
        self.found > self.by_chance + STANDARD_ERRORS * variance.sqrt() + MARGIN
    }
}

/// Compares rows by the features that both tables have.
pub fn between(earlier: (&Dataset, &[u32]), later: (&Dataset, &[u32])) -> Overlap {
    let later_columns = later.0.columns.iter().map(|column| (&column.name, column));
    let by_name: HashMap<&String, &Column> = later_columns.collect();
    let features = earlier
        .0
        .features()
        .into_iter()
        .map(|feature| feature.source(earlier.0));
    let shared = features.filter_map(|own| Some((own, *by_name.get(&own.name)?)));
    let (earlier_columns, later_columns): (Vec<&Column>, Vec<&Column>) =
        shared.take(MOST_FEATURES).unzip();

    let mut times_seen: HashMap<u64, usize> = HashMap::default();
    for print in fingerprints(&earlier_columns, earlier.1) {
        *times_seen.entry(print).or_default() += 1;
    }
    let prints = fingerprints(&later_columns, later.1);
    let found = prints
        .iter()
        .filter(|print| times_seen.contains_key(print))
        .count();
    let repeated: usize = times_seen.values().filter(|&&times| times > 1).sum();
    Overlap {
        found: found as f64 / later.1.len() as f64,
        by_chance: repeated as f64 / earlier.1.len() as f64,
        later_rows: later.1.len(),
    }
}

fn fingerprints(columns: &[&Column], rows: &[u32]) -> Vec<u64> {
    let (hasher, mut prints) = (FixedState::default(), vec![0; rows.len()]);
    for column in columns {
        for (print, &row) in prints.iter_mut().zip(rows) {
            *print = match column.cell(row as usize) {
                Cell::Missing => hasher.hash_one(*print),
                Cell::Number(number) => hasher.hash_one((*print, number.to_bits())),
                Cell::Level(level) => hasher.hash_one((*print, level)),
            };
        }
    }
    prints
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Role;

    fn table(values: impl Iterator<Item = u32>) -> (Dataset, Vec<u32>) {
        let feature = Column::from_numbers("x", values.map(f64::from));
        let rows = feature.len();
        let label = Column::from_levels("class", vec!["a"; rows]);
        let columns = vec![(Role::Feature, feature), (Role::Label, label)];
        (
            Dataset::new(columns, [rows, 0, 0], None),
            (0..rows as u32).collect(),
        )
    }

    fn exceeds_chance(earlier: (Dataset, Vec<u32>), later: (Dataset, Vec<u32>)) -> bool {
        between((&earlier.0, &earlier.1), (&later.0, &later.1)).exceeds_chance()
    }

    #[test]
    fn shared_rows_are_found_and_common_values_are_not_taken_for_them() {
        assert!(exceeds_chance(table(0..100), table(70..170)));
        assert!(!exceeds_chance(table(0..100), table(100..200)));
        let few_values = || table((0..100).map(|row| row % 3));
        assert!(!exceeds_chance(few_values(), few_values()));
    }
}
