//! Tells whether some rows are those of another split or table, though none has an id.

use std::hash::BuildHasher;
use std::ops::{Deref, Range};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::{Cell, Column, Dataset, Split};
use crate::error::Result;

/// More features than this add time, and hardly tell more rows apart.
const MOST_FEATURES: usize = 64;
/// How far the share of rows found must exceed what chance gives, in standard errors and then on top.
const STANDARD_ERRORS: f64 = 3.0;
const MARGIN: f64 = 0.05;
/// Held-out rows are largely training ones if chance falls short by this share. Real tables have some repeats.
const LARGE_EXCESS: f64 = 0.1;
/// How many columns of a stored table are held at once.
const FEATURES_AT_ONCE: usize = 8;

pub struct Overlap {
    /// The share of the later rows that equal an earlier one.
    found: f64,
    /// The share of the earlier rows that equal another of them. New rows would be found about as often.
    by_chance: f64,
    later_rows: usize,
}

pub(super) fn count_prints(prints: impl IntoIterator<Item = u64>) -> HashMap<u64, usize> {
    let mut times_seen = HashMap::default();
    for print in prints {
        *times_seen.entry(print).or_default() += 1;
    }
    times_seen
}

impl Overlap {
    /// `times_seen` counts the earlier rows by their fingerprints.
    pub(super) fn of(times_seen: &HashMap<u64, usize>, later: &[u64]) -> Self {
        let found = later.iter().filter(|print| times_seen.contains_key(print));
        let repeated: usize = times_seen.values().filter(|&&times| times > 1).sum();
        Self {
            found: found.count() as f64 / later.len() as f64,
            by_chance: repeated as f64 / times_seen.values().sum::<usize>() as f64,
            later_rows: later.len(),
        }
    }

    pub(super) fn is_none(&self) -> bool {
        self.found == 0.0
    }

    pub(super) fn is_large(&self) -> bool {
        let share = f64::midpoint(self.found, self.by_chance);
        let variance = share * (1.0 - share) / self.later_rows as f64;
        self.found > self.by_chance + STANDARD_ERRORS * variance.sqrt() + LARGE_EXCESS
    }

    pub fn is_total(&self) -> bool {
        self.found == 1.0
    }

    pub fn exceeds_chance(&self) -> bool {
        let variance = self.by_chance * (1.0 - self.by_chance) / self.later_rows as f64;
        self.found > self.by_chance + STANDARD_ERRORS * variance.sqrt() + MARGIN
    }
}

/// The rows of one of two tables.
struct Side {
    /// Of the features that both tables have, and then of the label too.
    prints: Vec<u64>,
    with_label: Vec<u64>,
    ranges: [Range<u32>; 3],
}

impl Side {
    fn new(data: &Dataset, prints: Vec<u64>) -> Self {
        let mut with_label = prints.clone();
        add_to_prints(&mut with_label, data.label());
        Self {
            prints,
            with_label,
            ranges: Split::ALL.map(|split| data.range(split)),
        }
    }

    fn rows(&self, splits: &[Split]) -> Vec<u32> {
        let ranges = splits
            .iter()
            .map(|&split| self.ranges[split as usize].clone());
        ranges.flatten().collect()
    }

    fn prints_of(&self, rows: &[u32]) -> Vec<u64> {
        rows.iter().map(|&row| self.prints[row as usize]).collect()
    }

    fn sorted(&self, rows: &[u32]) -> Vec<u64> {
        let mut prints = Vec::from_iter(rows.iter().map(|&row| self.with_label[row as usize]));
        prints.sort_unstable();
        prints
    }
}

/// The rows of an earlier table and of a later one, compared by the features that both have.
pub struct RowComparison {
    earlier: Side,
    later: Side,
    /// The earlier rows of each split that have a label.
    labelled: [Vec<u32>; 3],
}

impl RowComparison {
    /// `read` gives the earlier table with at least those of its `features` that it is asked for.
    ///
    /// It is asked for a few at a time, and for no more once the tables have no row in common.
    pub fn new<D: Deref<Target = Dataset>>(
        features: &[String],
        later: &Dataset,
        read: impl Fn(&[&String]) -> Result<D>,
    ) -> Result<Self> {
        let by_name = HashMap::from_iter(later.columns.iter().map(|column| (&column.name, column)));
        let shared = features.iter().filter(|name| by_name.contains_key(name));
        let shared = Vec::from_iter(shared.take(MOST_FEATURES));
        let labels = read(&[])?;
        let (mut theirs, mut of_later) = (vec![0; labels.len()], vec![0; later.len()]);
        for names in shared.chunks(FEATURES_AT_ONCE) {
            let earlier = read(names)?;
            for name in names {
                add_to_prints(&mut theirs, earlier.column(name)?);
                add_to_prints(&mut of_later, by_name[name]);
            }
            let seen = HashSet::from_iter(theirs.iter().copied());
            if !of_later.iter().any(|print| seen.contains(print)) {
                break;
            }
        }
        Ok(Self {
            earlier: Side::new(&labels, theirs),
            later: Side::new(later, of_later),
            labelled: Split::ALL.map(|split| labels.labelled_rows(split)),
        })
    }

    fn between(&self, earlier: &[u32], later: &[u32]) -> Overlap {
        let times_seen = count_prints(self.earlier.prints_of(earlier));
        Overlap::of(&times_seen, &self.later.prints_of(later))
    }

    /// How far these later `rows` are the labelled ones of an earlier split.
    pub fn overlap(&self, earlier: Split, rows: &[u32]) -> Overlap {
        self.between(&self.labelled[earlier as usize], rows)
    }

    /// The earlier splits that these later `rows` stem from, if the later table is the earlier or a split of it again.
    ///
    /// This holds where few columns were kept, and every row has its equal by chance: two samples never have each
    /// pattern of values equally often.
    pub fn sources(&self, rows: &[u32]) -> Vec<Split> {
        let source_of = |splits: &[Split]| {
            use Split::{Dev, Test, Train};
            let candidates: [&[Split]; 5] = [&[Train], &[Dev], &[Test], &[Train, Dev], &Split::ALL];
            let of_later = self.later.sorted(&self.later.rows(splits));
            candidates.into_iter().find(|splits| {
                let theirs = self.earlier.rows(splits);
                theirs.len() == of_later.len() && self.earlier.sorted(&theirs) == of_later
            })
        };
        let Some(whole) = source_of(&Split::ALL) else {
            return Vec::new();
        };
        let holds_rows = |split: &Split| {
            rows.iter()
                .all(|row| self.later.ranges[*split as usize].contains(row))
        };
        let of_later = Split::ALL.into_iter().find(holds_rows);
        of_later
            .and_then(|split| source_of(&[split]))
            .unwrap_or(whole)
            .to_vec()
    }
}

/// Whether two tables have rows in common.
pub fn share_rows(earlier: &Dataset, later: &Dataset) -> bool {
    let features = Vec::from_iter(
        earlier
            .features()
            .iter()
            .map(|feature| feature.name(earlier)),
    );
    let [theirs, of_later] = [earlier, later].map(|data| Vec::from_iter(0..data.len() as u32));
    RowComparison::new(&features, later, |_| Ok(earlier)).is_ok_and(|rows| {
        rows.between(&theirs, &of_later).exceeds_chance() || !rows.sources(&of_later).is_empty()
    })
}

fn add_to_prints(prints: &mut [u64], column: &Column) {
    let hasher = FixedState::default();
    if column.is_numeric() {
        let mut numbers = vec![0.0; prints.len()];
        column.fetch_numbers(0, &mut numbers);
        for (print, number) in prints.iter_mut().zip(numbers) {
            *print = match number.is_nan() {
                true => hasher.hash_one(*print),
                false => hasher.hash_one((*print, number.to_bits())),
            };
        }
        return;
    }
    for (print, code) in prints.iter_mut().zip(column.codes.to_dense().iter()) {
        *print = match column.value(code) {
            Cell::Level(level) => hasher.hash_one((*print, level)),
            _ => hasher.hash_one(*print),
        };
    }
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
        let rows = RowComparison::new(&["x".into()], &later.0, |_| Ok(&earlier.0)).unwrap();
        rows.overlap(Split::Train, &later.1).exceeds_chance()
    }

    #[test]
    fn shared_rows_are_found_and_common_values_are_not_taken_for_them() {
        assert!(exceeds_chance(table(0..100), table(70..170)));
        assert!(!exceeds_chance(table(0..100), table(100..200)));
        let few_values = || table((0..100).map(|row| row % 3));
        assert!(!exceeds_chance(few_values(), few_values()));
    }
}
