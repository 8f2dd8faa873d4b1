//! Splits for more than two classes.
//!
//! rpart gives such classes weights that are 1 only up to rounding, and that rounding settles ties.
//! Masses are therefore summed row by row, in its order.

use super::gain_bound::{GainBound, is_worth_bounding};
use super::grow::{BestSplit, MIN_BUCKET, Split, Splitter, gini_term};
use super::model::Test;
use crate::table::{Column, Dataset, Feature, MISSING, Multiplicities, with_codes};

/// With more levels than this at a node, only the prefixes of one order are tried, in place of all subsets.
const MAX_SUBSET_LEVELS: usize = 16;
/// The indicators of a column with more levels than this at a node get no pass of their own over its rows.
const MAX_ROW_WISE_INDICATORS: usize = 256;
/// Counts that add up to more than this are multiplied, which is quicker and rounds otherwise.
const MAX_WRITTEN_OUT: u32 = 10_000;

pub struct Multiclass<'a> {
    data: &'a Dataset,
    features: &'a [Feature],
    multiplicities: &'a Multiplicities,
    /// By label code, the index among the training classes.
    class_of: Vec<u32>,
    weights: Vec<f64>,
    /// By feature, the largest code among the training rows.
    last_codes: Vec<u32>,
}

/// Writes out rows that have small counts, so that the rounding settles ties as it does among their copies.
pub fn written_out(rows: Vec<u32>, multiplicities: &Multiplicities) -> (Vec<u32>, Multiplicities) {
    if multiplicities.unit > 1 || multiplicities.total(&rows) > MAX_WRITTEN_OUT {
        return (rows, multiplicities.clone());
    }
    let copies = |row: u32| std::iter::repeat_n(row, multiplicities.of(row) as usize);
    (
        rows.into_iter().flat_map(copies).collect(),
        Multiplicities::default(),
    )
}

#[derive(Clone, Copy)]
struct Entry {
    code: u32,
    class: u32,
    /// The row's multiplicity.
    size: u32,
}

impl Entry {
    fn mass(self, weights: &[f64]) -> f64 {
        weights[self.class as usize] * f64::from(self.size)
    }
}

impl<'a> Multiclass<'a> {
    pub fn new(
        data: &'a Dataset,
        features: &'a [Feature],
        rows: &[u32],
        multiplicities: &'a Multiplicities,
        classes: &[u32],
    ) -> Self {
        let counts = multiplicities.counts(data.label(), rows);
        let size = f64::from(multiplicities.total(rows));
        let mut class_of = vec![0; counts.len()];
        classes
            .iter()
            .zip(0..)
            .for_each(|(&class, index)| class_of[class as usize + 1] = index);
        let shares: Vec<f64> = classes
            .iter()
            .map(|&class| f64::from(counts[class as usize + 1]) / size)
            .collect();
        let add_for_each_other =
            |sum: f64, share: &f64| (1..classes.len()).fold(sum, |sum, _| sum + share);
        let total = shares.iter().fold(0.0, add_for_each_other);
        let weights = shares
            .iter()
            .map(|share| add_for_each_other(0.0, share) / (total * share))
            .collect();
        let last_code = |feature: &Feature| match feature.source(data) {
            column if column.is_numeric() || feature.level.is_some() => MISSING,
            column => rows
                .iter()
                .map(|&row| column.code(row as usize))
                .max()
                .unwrap_or(MISSING),
        };
        Self {
            data,
            features,
            multiplicities,
            class_of,
            weights,
            last_codes: features.iter().map(last_code).collect(),
        }
    }

    fn class(&self, label: &Column, row: u32) -> u32 {
        self.class_of[label.code(row as usize) as usize]
    }
}

impl Splitter for Multiclass<'_> {
    type Item = u32;
    type Tally = ();

    fn row(row: u32) -> u32 {
        row
    }

    fn class_counts(&self, rows: &[u32]) -> Vec<u32> {
        let (mut counts, label) = (vec![0; self.weights.len()], self.data.label());
        rows.iter().for_each(|&row| {
            counts[self.class(label, row) as usize] += self.multiplicities.of(row)
        });
        counts
    }

    fn tally(&self, _: &[u32]) {}

    fn subtract((): &mut (), (): &()) {}

    fn offer_splits(&mut self, rows: &[u32], (): &(), best_split: &mut BestSplit) {
        let label = self.data.label();
        let classes = rows
            .iter()
            .map(|&row| (self.class(label, row), self.multiplicities.of(row)));
        let (classes, least) = (
            Vec::from_iter(classes),
            self.multiplicities.of_rows(MIN_BUCKET),
        );
        let counts = self.class_counts(rows);
        let majority = (0..counts.len())
            .rev()
            .max_by_key(|&class| counts[class])
            .unwrap_or(0) as u32;
        let offer_run = |run: &[Feature], first: usize, best_split: &mut BestSplit| {
            let column = run[0].source(self.data);
            let entries: Vec<Entry> = with_codes!(&column.codes, codes => {
                let entry = |(&row, &(class, size)): (&u32, _)| Entry { code: u32::from(codes[row as usize]), class, size };
                rows.iter().zip(&classes).map(entry).collect()
            });
            let sorted = sorted_by_code(&entries, column.distinct() + 1);
            let known = &sorted[sorted.partition_point(|entry| entry.code == MISSING)..];
            let levels: Vec<&[Entry]> = known.chunk_by(|a, b| a.code == b.code).collect();
            let all = Sides::new(&self.weights, least, &entries);
            for (feature, index) in run.iter().zip(first..) {
                let found = match feature.level {
                    Some(level) => indicator(&all, &entries, &levels, level),
                    None if column.is_numeric() => {
                        cut(Sides::new(&self.weights, least, known), column, &levels)
                    }
                    None => {
                        let sides = Sides::new(
                            &self.weights,
                            least,
                            entries.iter().filter(|entry| entry.code != MISSING),
                        );
                        if levels.len() > MAX_SUBSET_LEVELS {
                            prefix(sides, levels.clone(), majority)
                        } else {
                            subset(sides, &levels, self.last_codes[index])
                        }
                    }
                };
                if let Some((sides, test)) = found {
                    let split = || Split {
                        feature: index,
                        test,
                        a_is_left: sides.a_is_left,
                    };
                    best_split.offer(sides.whole - sides.lowest, split);
                }
            }
        };
        let (mut first, mut bounds, mut gain_bound) = (0, Vec::new(), GainBound::default());
        for run in self.features.chunk_by(|a, b| a.column == b.column) {
            match run {
                &[feature] if is_worth_bounding(feature, self.data) => {
                    let column = feature.source(self.data);
                    bounds.push((
                        first,
                        gain_bound.of_classes(column, rows, &classes, counts.len()),
                    ));
                }
                _ => offer_run(run, first, best_split),
            }
            first += run.len();
        }
        best_split.offer_bounded(bounds, |at, best_split| {
            offer_run(&self.features[at..=at], at, best_split)
        });
    }
}

/// A stable sort.
fn sorted_by_code(entries: &[Entry], width: usize) -> Vec<Entry> {
    let mut sorted = entries.to_vec();
    if width > 8 * entries.len() {
        sorted.sort_by_key(|entry| entry.code);
        return sorted;
    }
    let mut next = vec![0; width + 1];
    entries
        .iter()
        .for_each(|entry| next[entry.code as usize + 1] += 1);
    (1..width).for_each(|code| next[code] += next[code - 1]);
    for entry in entries {
        sorted[next[entry.code as usize]] = *entry;
        next[entry.code as usize] += 1;
    }
    sorted
}

/// The judged rows, moving from side B to side A, and the lowest cost met so far.
#[derive(Clone)]
struct Sides<'a> {
    weights: &'a [f64],
    /// The least size of either side.
    least: u32,
    counts: [Vec<u32>; 2],
    rows: [u32; 2],
    mass: [f64; 2],
    whole: f64,
    lowest: f64,
    a_is_left: bool,
}

const A: usize = 0;
const B: usize = 1;

impl<'a> Sides<'a> {
    fn new<'e>(
        weights: &'a [f64],
        least: u32,
        entries: impl IntoIterator<Item = &'e Entry>,
    ) -> Self {
        let (mut counts, mut mass) = (vec![0; weights.len()], 0.0);
        for entry in entries {
            counts[entry.class as usize] += entry.size;
            mass += entry.mass(weights);
        }
        let terms = weights
            .iter()
            .zip(&counts)
            .map(|(weight, &count)| gini_term(mass, weight * f64::from(count)));
        let whole = terms.fold(0.0, |sum, term| sum + term);
        let (rows, counts) = ([0, counts.iter().sum()], [vec![0; weights.len()], counts]);
        Self {
            weights,
            least,
            counts,
            rows,
            mass: [0.0, mass],
            whole,
            lowest: whole,
            a_is_left: false,
        }
    }

    /// Some rows as one amount.
    fn amount(&self, entries: &[Entry]) -> f64 {
        entries
            .iter()
            .fold(0.0, |mass, entry| mass + entry.mass(self.weights))
    }

    fn shift(
        &mut self,
        to: usize,
        class_counts: impl IntoIterator<Item = (usize, u32)>,
        mass: f64,
    ) {
        for (class, count) in class_counts {
            self.counts[to][class] += count;
            self.counts[1 - to][class] -= count;
            self.rows[to] += count;
            self.rows[1 - to] -= count;
        }
        self.mass[to] += mass;
        self.mass[1 - to] -= mass;
    }

    fn move_row(&mut self, entry: &Entry) {
        self.shift(
            A,
            [(entry.class as usize, entry.size)],
            entry.mass(self.weights),
        );
    }

    fn move_level(&mut self, level: &[Entry]) {
        self.shift(
            A,
            level.iter().map(|entry| (entry.class as usize, entry.size)),
            self.amount(level),
        );
    }

    fn class_mass(&self, side: usize, class: usize) -> f64 {
        self.weights[class] * f64::from(self.counts[side][class])
    }

    fn mean_class(&self, side: usize) -> f64 {
        let share = |class: usize| self.class_mass(side, class) / self.mass[side];
        (0..self.weights.len()).fold(0.0, |sum, class| sum + share(class) * class as f64)
    }

    /// Tells whether the present division is allowed and the best so far.
    fn improves(&mut self) -> bool {
        if self.rows[A].min(self.rows[B]) < self.least {
            return false;
        }
        let term =
            |side: usize, class: usize| gini_term(self.mass[side], self.class_mass(side, class));
        let present = (0..self.weights.len())
            .filter(|&class| self.counts[A][class] + self.counts[B][class] > 0);
        let cost = present.fold(0.0, |sum, class| sum + term(A, class) + term(B, class));
        let better = cost < self.lowest;
        if better {
            (self.lowest, self.a_is_left) = (cost, self.mean_class(A) < self.mean_class(B));
        }
        better
    }
}

fn cut<'a>(
    mut sides: Sides<'a>,
    column: &Column,
    values: &[&[Entry]],
) -> Option<(Sides<'a>, Test)> {
    let mut best = None;
    for pair in values.windows(2) {
        pair[0].iter().for_each(|entry| sides.move_row(entry));
        if sides.improves() {
            best = Some(pair);
        }
    }
    best.map(|pair| {
        (
            sides,
            Test::between(column, pair[0][0].code, pair[1][0].code),
        )
    })
}

fn indicator<'a>(
    all: &Sides<'a>,
    entries: &[Entry],
    levels: &[&[Entry]],
    code: u32,
) -> Option<(Sides<'a>, Test)> {
    let ones = levels[levels
        .binary_search_by_key(&code, |level| level[0].code)
        .ok()?];
    let mut sides;
    if levels.len() <= MAX_ROW_WISE_INDICATORS {
        let zeros = entries.iter().filter(|entry| entry.code != code);
        sides = Sides::new(all.weights, all.least, zeros.clone().chain(ones));
        zeros.for_each(|entry| sides.move_row(entry));
    } else {
        sides = all.clone();
        sides.move_level(ones);
        sides.counts.reverse();
        sides.rows.reverse();
        sides.mass.reverse();
    }
    sides.improves().then_some((sides, Test::Below(0.5)))
}

fn prefix<'a>(
    mut sides: Sides<'a>,
    mut levels: Vec<&[Entry]>,
    majority: u32,
) -> Option<(Sides<'a>, Test)> {
    let share = |level: &[Entry]| {
        let of_majority = level.iter().filter(|entry| entry.class == majority);
        let size = |entry: &Entry| f64::from(entry.size);
        of_majority.map(size).fold(0.0, |sum, size| sum + size)
            / level.iter().map(size).sum::<f64>()
    };
    levels.sort_by_cached_key(|level| share(level).to_bits());
    let mut best = None;
    for (at, level) in levels.iter().enumerate() {
        sides.move_level(level);
        if sides.improves() {
            best = Some(at);
        }
    }
    let last = best?;
    Some((
        sides,
        Test::levels(
            levels
                .iter()
                .enumerate()
                .map(|(at, level)| (level[0].code, at <= last)),
        ),
    ))
}

/// Tries every subset in Gray-code order. The column's last level stays on side B.
fn subset<'a>(
    mut sides: Sides<'a>,
    levels: &[&[Entry]],
    last_code: u32,
) -> Option<(Sides<'a>, Test)> {
    let movable: Vec<(Vec<u32>, f64)> = (levels.iter().filter(|level| level[0].code != last_code))
        .map(|&level| {
            let [_, counts] = Sides::new(sides.weights, sides.least, level).counts;
            (counts, sides.amount(level))
        })
        .collect();
    let (mut in_a, mut best) = (0u32, None);
    for step in 1..1u32 << movable.len() {
        let level = step.trailing_zeros();
        in_a ^= 1 << level;
        let (counts, mass) = &movable[level as usize];
        sides.shift(
            if in_a >> level & 1 == 1 { A } else { B },
            counts.iter().copied().enumerate(),
            *mass,
        );
        if sides.improves() {
            best = Some(in_a);
        }
    }
    let in_a = best?;
    Some((
        sides,
        Test::levels(
            levels
                .iter()
                .enumerate()
                .map(|(at, level)| (level[0].code, in_a >> at & 1 == 1)),
        ),
    ))
}
