//! Tells whether some rows are those of another split or table, though none has an id.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Cell, Column, Dataset, Split, copies};

/// More features than this add time, and hardly tell more rows apart.
const MOST_FEATURES: usize = 64;
/// How far the share of rows found must exceed what chance gives, in standard errors and then on top.
const STANDARD_ERRORS: f64 = 3.0;
const MARGIN: f64 = 0.05;
/// Held-out rows are largely training ones if chance falls short by this share. Real tables have some repeats.
const LARGE_EXCESS: f64 = 0.1;
/// Or if the training rows have copies too, and so large a share of all held-out rows, or of a class's, are among them.
const LARGE_SHARE: f64 = 0.25;
const LARGE_SHARE_OF_A_CLASS: f64 = 0.5;
const FEWEST_IN_A_CLASS: u32 = 5;

pub struct Overlap {
    /// The share of the later rows that equal an earlier one.
    found: f64,
    /// The share of the earlier rows that equal another of them. New rows would be found about as often.
    by_chance: f64,
    later_rows: usize,
}

fn count_prints(prints: impl IntoIterator<Item = u64>) -> HashMap<u64, usize> {
    let mut times_seen = HashMap::default();
    for print in prints {
        *times_seen.entry(print).or_default() += 1;
    }
    times_seen
}

impl Overlap {
    /// `times_seen` counts the earlier rows by their fingerprints.
    fn of(times_seen: &HashMap<u64, usize>, later: &[u64]) -> Self {
        let found = later.iter().filter(|print| times_seen.contains_key(print));
        let repeated: usize = times_seen.values().filter(|&&times| times > 1).sum();
        Self {
            found: found.count() as f64 / later.len() as f64,
            by_chance: repeated as f64 / times_seen.values().sum::<usize>() as f64,
            later_rows: later.len(),
        }
    }

    fn is_large(&self) -> bool {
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

/// Whether the `held_out` rows of a table are largely its `train` rows again.
///
/// Unless it `may_have_copies`, the equal rows among the training ones are taken to be alike by chance.
pub fn are_largely_copies(
    data: &Dataset,
    train: &[u32],
    held_out: &[u32],
    may_have_copies: bool,
) -> bool {
    if train.is_empty() || held_out.is_empty() {
        return false;
    }
    let prints = copies::fingerprints(data);
    let print = |row: &u32| prints[*row as usize];
    let times_seen = count_prints(train.iter().map(print));
    let overlap = Overlap::of(&times_seen, &Vec::from_iter(held_out.iter().map(print)));
    if overlap.is_large() || overlap.found == 0.0 || !may_have_copies {
        return overlap.is_large();
    }
    let are_many = |is_copy: &dyn Fn(&u32) -> bool| {
        let (found, label) = (
            Vec::from_iter(held_out.iter().copied().filter(is_copy)),
            data.label(),
        );
        let is_large = |(found, all): (u32, u32)| {
            all >= FEWEST_IN_A_CLASS && f64::from(found) > LARGE_SHARE_OF_A_CLASS * f64::from(all)
        };
        let mut classes = label.counts(&found).into_iter().zip(label.counts(held_out));
        found.len() as f64 > LARGE_SHARE * held_out.len() as f64
            || (!label.is_numeric() && classes.any(is_large))
    };
    let cross = |copies: &Column| {
        let trained = copies.counts(train);
        are_many(&|&row| {
            copies.code(row as usize) != 0 && trained[copies.code(row as usize) as usize] > 0
        })
    };
    match &data.copies {
        Some(copies) => cross(copies),
        None => {
            are_many(&|row| times_seen.contains_key(&print(row)))
                && copies::find(data).as_ref().is_some_and(cross)
        }
    }
}

/// The features of `earlier` that `later` has too, in each.
fn shared_columns<'a>(
    earlier: &'a Dataset,
    later: &'a Dataset,
) -> (Vec<&'a Column>, Vec<&'a Column>) {
    let by_name: HashMap<&String, &Column> = later
        .columns
        .iter()
        .map(|column| (&column.name, column))
        .collect();
    let features = earlier
        .features()
        .into_iter()
        .map(|feature| feature.source(earlier));
    let shared = features.filter_map(|column| Some((column, *by_name.get(&column.name)?)));
    shared.take(MOST_FEATURES).unzip()
}

/// Compares rows by the features that both tables have.
pub fn between(earlier: (&Dataset, &[u32]), later: (&Dataset, &[u32])) -> Overlap {
    let (earlier_columns, later_columns) = shared_columns(earlier.0, later.0);
    let times_seen = count_prints(fingerprints(&earlier_columns, earlier.1));
    Overlap::of(&times_seen, &fingerprints(&later_columns, later.1))
}

/// The splits of `earlier` that the `rows` of `later` stem from, if `later` is that table or a split of it again.
///
/// This holds where few columns were kept, and every row has its equal by chance: two samples never have each
/// pattern of values equally often.
pub fn sources(earlier: &Dataset, later: &Dataset, rows: &[u32]) -> Vec<Split> {
    let (mut earlier_columns, mut later_columns) = shared_columns(earlier, later);
    earlier_columns.push(earlier.label());
    later_columns.push(later.label());
    let sorted = |columns: &[&Column], rows: &[u32]| {
        let mut prints = fingerprints(columns, rows);
        prints.sort_unstable();
        prints
    };
    let source_of = |rows: &[u32]| {
        use Split::{Dev, Test, Train};
        let candidates: [&[Split]; 5] = [&[Train], &[Dev], &[Test], &[Train, Dev], &Split::ALL];
        candidates.into_iter().find(|splits| {
            let theirs = Vec::from_iter(splits.iter().flat_map(|&split| earlier.range(split)));
            theirs.len() == rows.len()
                && sorted(&earlier_columns, &theirs) == sorted(&later_columns, rows)
        })
    };
    let whole = source_of(&Vec::from_iter(0..later.len() as u32));
    let split = Split::ALL
        .into_iter()
        .find(|&split| rows.iter().all(|row| later.range(split).contains(row)));
    let own = split.and_then(|split| source_of(&Vec::from_iter(later.range(split))));
    whole.map_or(Vec::new(), |whole| own.unwrap_or(whole).to_vec())
}

/// Whether two tables have rows in common.
pub fn share_rows(earlier: &Dataset, later: &Dataset) -> bool {
    let [theirs, own] = [earlier, later].map(|data| Vec::from_iter(0..data.len() as u32));
    between((earlier, &theirs), (later, &own)).exceeds_chance()
        || !sources(earlier, later, &own).is_empty()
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
