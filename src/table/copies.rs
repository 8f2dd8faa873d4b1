//! Tells copies of a row, as oversampling makes them, from rows that are alike by chance.
//!
//! Where rows are equal by chance, their values are common ones, other rows differ from them in just one column or in
//! the label, or they are one default such as all zeros. Copies have no such excuse.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{Column, Dataset, MISSING, with_codes};

/// With fewer distinct rows, a table is a count of a few cases.
const FEWEST_DISTINCT: usize = 20;
/// A class of fewer rows is not judged by itself.
const FEWEST_IN_A_CLASS: f64 = 10.0;
/// There are copies if the share of rows that have an equal is this far above a multiple of what chance gives.
const MARGIN: f64 = 0.1;
const TIMES_CHANCE: f64 = 2.0;
/// More columns than this are not searched for near rows.
const MOST_COLUMNS: usize = 64;
/// One or two sets that are this many times the size of the next are default rows.
const TIMES_THE_NEXT: u32 = 5;
const MOST_DEFAULTS: usize = 2;
const NAME: &str = "copies";

/// One cell's term in its row's fingerprint. A sum lets a column be taken out again.
fn term(column: usize, code: u32) -> u64 {
    let mixed = ((column as u64) << 32 | u64::from(code)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    mixed ^ mixed >> 32
}

/// Only differences between rows matter, so a sparse column's common code adds nothing to any of them.
fn add_terms(prints: &mut [u64], data: &Dataset, at: usize) {
    let codes = &data.columns[at].codes;
    if let Some(sparse) = codes.as_sparse() {
        let common = term(at, sparse.common());
        for (row, code) in sparse.listed() {
            let print = &mut prints[row as usize];
            *print = print.wrapping_add(term(at, code).wrapping_sub(common));
        }
        return;
    }
    with_codes!(codes, codes => {
        for (print, &code) in prints.iter_mut().zip(codes) {
            *print = print.wrapping_add(term(at, u32::from(code)));
        }
    });
}

/// The features, less a lone one that differs in every row while others nearly do, as a weight or a time stamp would.
fn compared_columns(data: &Dataset) -> Vec<usize> {
    let mut columns = Vec::from_iter(data.features().into_iter().map(|feature| feature.column));
    let share = |at: &usize| data.columns[*at].distinct() as f64 / data.len() as f64;
    let count = |shares: std::ops::Range<f64>| {
        columns
            .iter()
            .filter(|at| shares.contains(&share(at)))
            .count()
    };
    if count(0.9..2.0) == 1 && count(0.1..0.9) > 1 {
        columns.retain(|at| share(at) < 0.9);
    }
    // Equal rows at different times are no copies.
    columns.extend(data.roles.first_with(super::Role::Time));
    columns
}

/// Once all rows differ, further columns are left out.
fn feature_prints(data: &Dataset) -> Vec<u64> {
    let mut prints = vec![0; data.len()];
    // It is worth a look once the columns could spell far more rows than there are pairs of them.
    let mut patterns_to_go = Some((data.len() as f64).powi(3));
    for at in compared_columns(data) {
        add_terms(&mut prints, data, at);
        patterns_to_go =
            patterns_to_go.map(|left| left / data.columns[at].distinct().max(1) as f64);
        if patterns_to_go.take_if(|left| *left < 1.0).is_some()
            && HashSet::from_iter(&prints).len() == prints.len()
        {
            break;
        }
    }
    prints
}

fn with_label(data: &Dataset, mut prints: Vec<u64>) -> Vec<u64> {
    let label = data.roles.first_with(super::Role::Label);
    add_terms(&mut prints, data, label.expect("a dataset has a label"));
    prints
}

/// For each row, a number that it shares with the rows that have its features and its label.
pub fn fingerprints(data: &Dataset) -> Vec<u64> {
    with_label(data, feature_prints(data))
}

/// Numbers each key from 0 by its first appearance. Also gives the first place of each.
fn numbered(keys: &[u64]) -> (Vec<u32>, Vec<u32>) {
    let (mut known, mut firsts) = (HashMap::with_capacity(keys.len()), Vec::new());
    let number = |(at, key): (u32, &u64)| {
        *known.entry(*key).or_insert_with(|| {
            firsts.push(at);
            firsts.len() as u32 - 1
        })
    };
    ((0..).zip(keys).map(number).collect(), firsts)
}

/// The places of all the keys that repeat, and of a few others. A Bloom filter tells this faster than a hash table.
fn maybe_repeated(keys: &[u64]) -> Vec<usize> {
    let words = keys.len().div_ceil(4).next_power_of_two();
    let place = |key: u64| ((key >> 6) as usize & (words - 1), 1 << (key & 63));
    let mut filter = vec![(0_u64, 0_u64); words];
    for (word, bit) in keys.iter().copied().map(place) {
        let (once, twice) = &mut filter[word];
        *twice |= *once & bit;
        *once |= bit;
    }
    let is_met_twice = |&at: &usize| {
        let (word, bit) = place(keys[at]);
        filter[word].1 & bit != 0
    };
    (0..keys.len()).filter(is_met_twice).collect()
}

/// A column with one value for each set of several rows that `is_set` accepts a row of, and none for other rows.
fn column_of(sets: &[u32], sizes: &[u32], is_set: impl Fn(usize) -> bool) -> Column {
    let value = |(row, &set): (usize, &u32)| match sizes[set as usize] > 1 && is_set(row) {
        true => f64::from(set),
        false => f64::NAN,
    };
    Column::from_numbers(NAME, sets.iter().enumerate().map(value))
}

fn sets_and_sizes(keys: &[u64]) -> (Vec<u32>, Vec<u32>) {
    let (sets, firsts) = numbered(keys);
    let mut sizes = vec![0; firsts.len()];
    sets.iter().for_each(|&set| sizes[set as usize] += 1);
    (sets, sizes)
}

/// The sets of copies among some `rows`, numbered as they would be if those were the table.
pub(super) fn take(copies: &Column, rows: &[u32]) -> Column {
    let code = |at: usize| copies.code(rows[at] as usize);
    let key = |at| match code(at) {
        MISSING => u64::MAX - at as u64,
        code => code.into(),
    };
    let (sets, sizes) = sets_and_sizes(&Vec::from_iter((0..rows.len()).map(key)));
    column_of(&sets, &sizes, |_| true)
}

/// The rows that are no later copies of another.
pub(super) fn originals(copies: &Column, rows: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut is_met = vec![false; copies.distinct() + 1];
    let is_first = |row: &u32| {
        let code = copies.code(*row as usize);
        code == MISSING || !std::mem::replace(&mut is_met[code as usize], true)
    };
    rows.filter(is_first).collect()
}

/// One feature, or adjacent 0/1 columns that spell one category, in each distinct row.
struct Variable {
    values: Vec<u32>,
    /// The share of the distinct rows that have each value.
    shares: Vec<f64>,
    columns: Vec<usize>,
}

fn variables<'a>(data: &'a Dataset, rows: &'a [u32]) -> impl Iterator<Item = Variable> + 'a {
    const ONE: u32 = 2;
    let is_dummy = |at: usize| data.columns[at].distinct() == ONE as usize;
    let codes = move |at: usize| {
        let codes = data.columns[at].codes.select(rows).into_dense();
        (0..rows.len()).map(move |row| codes.get(row))
    };
    let mut features = compared_columns(data).into_iter().peekable();
    std::iter::from_fn(move || {
        let first = features.next()?;
        let (mut values, mut columns) = (Vec::from_iter(codes(first)), vec![first]);
        while let Some(next) = features.next_if(|&next| {
            let is_exclusive = |(code, &value): (u32, &u32)| code != ONE || value < ONE;
            is_dummy(first) && is_dummy(next) && codes(next).zip(&values).all(is_exclusive)
        }) {
            for (code, value) in codes(next).zip(&mut values) {
                if code == ONE {
                    *value = ONE + columns.len() as u32;
                }
            }
            columns.push(next);
        }
        let mut shares = vec![0.0; data.columns[first].distinct() + columns.len()];
        values
            .iter()
            .for_each(|&value| shares[value as usize] += 1.0 / rows.len() as f64);
        Some(Variable {
            values,
            shares,
            columns,
        })
    })
}

impl Variable {
    /// For each distinct row, the chance that it equals some row once this variable is drawn anew, to another value.
    fn near_chances(&self, data: &Dataset, rows: &[u32], prints: &[u64]) -> Vec<f64> {
        let without = |&row: &u32| {
            let terms = self
                .columns
                .iter()
                .map(|&at| term(at, data.columns[at].code(row as usize)));
            terms.fold(prints[row as usize], u64::wrapping_sub)
        };
        let keys = Vec::from_iter(rows.iter().map(without));
        let near = maybe_repeated(&keys);
        let (buckets, firsts) = numbered(&Vec::from_iter(near.iter().map(|&at| keys[at])));
        let shares = || near.iter().map(|&at| self.shares[self.values[at] as usize]);
        let mut totals = vec![0.0; firsts.len()];
        buckets
            .iter()
            .zip(shares())
            .for_each(|(&bucket, share)| totals[bucket as usize] += share);
        let chance = |(&bucket, share): (&u32, f64)| match totals[bucket as usize] - share {
            others if others > 0.0 => others / (1.0 - share),
            _ => 0.0,
        };
        let mut chances = vec![0.0; rows.len()];
        for (&at, chance) in near.iter().zip(buckets.iter().zip(shares()).map(chance)) {
            chances[at] = chance;
        }
        chances
    }
}

/// The mean of some value over all rows, and then over those of each class. Oversampling copies one class.
fn means_by_class(data: &Dataset, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let (label, mut sums) = (data.label(), vec![(0.0, 0.0); data.classes().len() + 1]);
    for row in 0..data.len() {
        let class = Some(label.code(row)).filter(|&code| code != MISSING && !label.is_numeric());
        for at in class.into_iter().chain([0]) {
            let (sum, rows) = &mut sums[at as usize];
            (*sum, *rows) = (*sum + value(row), *rows + 1.0);
        }
    }
    let mean = |(sum, rows): (f64, f64)| {
        if rows < FEWEST_IN_A_CLASS {
            0.0
        } else {
            sum / rows
        }
    };
    sums.into_iter().map(mean).collect()
}

/// A column with a value for each set of copies, unless chance explains the table's equal rows.
pub fn find(data: &Dataset) -> Option<Column> {
    let prints = feature_prints(data);
    let whole = with_label(data, prints.clone());
    let (sets, sizes) = sets_and_sizes(&whole);
    if sizes.len() == data.len() {
        return None;
    }
    let (patterns, rows) = numbered(&prints);
    let mut has_one_label = vec![true; rows.len()];
    for (&pattern, &set) in patterns.iter().zip(&sets) {
        has_one_label[pattern as usize] &= set == sets[rows[pattern as usize] as usize];
    }
    let mut largest = sizes.clone();
    let next = MOST_DEFAULTS.min(largest.len() - 1);
    let next = *largest.select_nth_unstable_by(next, |a, b| b.cmp(a)).1;
    let is_suspect = |row: usize| {
        (2..=TIMES_THE_NEXT * next).contains(&sizes[sets[row] as usize])
            && has_one_label[patterns[row] as usize]
    };
    let has_equal = means_by_class(data, |row| f64::from(is_suspect(row)));
    let mut excesses = Vec::from_iter(has_equal.into_iter().map(|share| share - MARGIN));
    if rows.len() < FEWEST_DISTINCT || excesses.iter().all(|&excess| excess <= 0.0) {
        return None;
    }
    let mut is_explained = |chances: &[f64]| {
        let by_chance = means_by_class(data, |row| chances[patterns[row] as usize]);
        for (excess, by_chance) in excesses.iter_mut().zip(by_chance) {
            if *excess <= TIMES_CHANCE * by_chance {
                *excess = 0.0;
            }
        }
        excesses.iter().all(|&excess| excess == 0.0)
    };
    // How many rows would have each pattern, if the variables were independent.
    let mut expected = vec![data.len() as f64; rows.len()];
    for (searched, variable) in variables(data, &rows).enumerate() {
        if searched < MOST_COLUMNS && is_explained(&variable.near_chances(data, &rows, &prints)) {
            return None;
        }
        for (expected, &value) in expected.iter_mut().zip(&variable.values) {
            *expected *= variable.shares[value as usize];
        }
    }
    let chances = Vec::from_iter(expected.iter().map(|expected| 1.0 - libm::exp(-expected)));
    (!is_explained(&chances)).then(|| {
        column_of(&sets, &sizes, |row| {
            is_suspect(row) && expected[patterns[row] as usize] < 1.0
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::table::Role;

    /// Rows of noise with a rare class, each as often as `times` says for its class.
    fn table(rows: usize, draw: impl Fn(&mut Random) -> Vec<usize>, times: [usize; 2]) -> Dataset {
        let mut random = Random::new(1, "test", 0);
        let mut cells = Vec::new();
        for row in 0..rows {
            let class = usize::from(row % 10 == 0);
            cells.extend(vec![(draw(&mut random), class); times[class]]);
        }
        let feature = |at: usize| {
            let values = cells.iter().map(|(values, _)| values[at] as f64);
            (
                Role::Feature,
                Column::from_numbers(&format!("f{at}"), values),
            )
        };
        let mut columns = Vec::from_iter((0..cells[0].0.len()).map(feature));
        let classes = cells.iter().map(|(_, class)| class.to_string());
        columns.push((Role::Label, Column::from_levels("class", classes)));
        Dataset::new(columns, [cells.len(), 0, 0], None)
    }

    fn uniform(columns: usize, values: usize) -> impl Fn(&mut Random) -> Vec<usize> {
        move |random| Vec::from_iter((0..columns).map(|_| random.below(values)))
    }

    #[test]
    fn the_filter_keeps_every_repeated_key_and_few_others() {
        let keys = Vec::from_iter((0..5000).map(|at| term(0, at % 4900)));
        let kept = maybe_repeated(&keys);
        assert!((0..100).chain(4900..5000).all(|at| kept.contains(&at)));
        assert!(kept.len() < 600, "{}", kept.len());
    }

    #[test]
    fn repeated_and_oversampled_rows_are_copies() {
        let sets = |data: Dataset| find(&data).map(|copies| copies.distinct());
        assert_eq!(sets(table(100, uniform(6, 100), [3, 3])), Some(100));
        assert_eq!(sets(table(300, uniform(2, 9999), [1, 9])), Some(30));
        assert_eq!(sets(table(300, uniform(20, 2), [1, 2])), Some(30));
    }

    #[test]
    fn rows_that_are_alike_by_chance_are_none() {
        let correlated = |random: &mut Random| {
            let party = random.below(2);
            let vote = |issue: usize| party ^ usize::from(random.below(2 + 2 * issue) == 0);
            Vec::from_iter((0..16).map(vote))
        };
        let one_hot = |random: &mut Random| {
            let levels = uniform(5, 4)(random).into_iter();
            Vec::from_iter(levels.flat_map(|level| (0..4).map(move |at| usize::from(at == level))))
        };
        let sparse = |random: &mut Random| {
            Vec::from_iter((0..40).map(|_| usize::from(random.below(30) == 0)))
        };
        let inactive = |random: &mut Random| match random.below(3) {
            0 => vec![0; 4],
            _ => uniform(4, 9999)(random),
        };
        let tables = [
            table(900, inactive, [1, 1]),
            table(1000, uniform(1, 100), [1, 1]),
            table(1000, uniform(3, 10), [1, 1]),
            table(400, correlated, [1, 1]),
            table(1000, one_hot, [1, 1]),
            table(1000, sparse, [1, 1]),
        ];
        assert_eq!(tables.map(|data| find(&data).is_some()), [false; 6]);
    }
}
