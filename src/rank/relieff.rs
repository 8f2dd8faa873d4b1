//! Kononenko's ReliefF: how much more a feature differs to a row's neighbours of other classes than of its own.
//!
//! Its means and shares are weighted. A row is one neighbour whatever it weighs, and never its own.

use rayon::prelude::*;

use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::widely;
use crate::table::inputs::Bound;
use crate::table::{Dataset, Feature, MISSING, Multiplicities};

/// The most rows whose neighbours are looked for.
const MAX_PROBES: usize = 2000;
const NEIGHBOURS: usize = 10;
/// So many probes meet so many rows at a time, which then stay in cache while the features go by.
const PROBES_AT_ONCE: usize = 16;
const ROWS_AT_ONCE: usize = 256;

/// How two rows differ in one feature.
struct Ruler<'a> {
    input: Bound<'a>,
    /// By code: a number as a share of the training range, or else the code itself. Differences are capped at 1.
    places: Vec<f64>,
    /// For a categorical column that has missing values: by class and code, the level's share of the class's rows.
    level_shares: Vec<Vec<f64>>,
}

/// A row of the table, with its class and its multiplicity.
#[derive(Clone, Copy)]
struct Row {
    index: usize,
    class: u32,
    weight: u32,
}

impl<'a> Ruler<'a> {
    fn new(feature: Feature, data: &'a Dataset, rows: &[Row], classes: usize) -> Self {
        let (column, mut input) = (feature.source(data), Bound::native(feature, data));
        input.codes = input.codes.dense();
        let codes = 0..=column.distinct() as u32;
        let (places, level_shares) = match column.is_numeric() || feature.level.is_some() {
            true => (scaled_numbers(&input, rows), Vec::new()),
            false => (
                codes.map(f64::from).collect(),
                level_shares(&input, rows, classes),
            ),
        };
        Self {
            input,
            places,
            level_shares,
        }
    }

    #[inline(always)]
    fn place(&self, row: Row) -> f64 {
        self.places[self.input.codes.get(row.index) as usize]
    }

    fn difference(&self, a: Row, b: Row) -> f64 {
        let shares = |row: Row| &self.level_shares[row.class as usize];
        match [a, b].map(|row| self.input.codes.get(row.index)) {
            _ if self.level_shares.is_empty() => apart(self.place(a), self.place(b)),
            [MISSING, MISSING] => {
                1.0 - shares(a)
                    .iter()
                    .zip(shares(b))
                    .map(|(a, b)| a * b)
                    .sum::<f64>()
            }
            [MISSING, level] => 1.0 - shares(a)[level as usize],
            [level, MISSING] => 1.0 - shares(b)[level as usize],
            [a, b] => f64::from(a != b),
        }
    }

    /// Adds this feature's part to each probe's distances from `others`.
    #[inline(always)]
    fn measure(&self, probes: &[Row], others: &[Row], distances: &mut [[f64; ROWS_AT_ONCE]]) {
        let mut places = [0.0; ROWS_AT_ONCE];
        for (place, &other) in places.iter_mut().zip(others) {
            *place = self.place(other);
        }
        for (&probe, distances) in probes.iter().zip(distances) {
            if self.level_shares.is_empty() {
                let of_probe = self.place(probe);
                for (distance, &place) in distances.iter_mut().zip(&places) {
                    *distance += apart(of_probe, place);
                }
            } else {
                for (distance, &other) in distances.iter_mut().zip(others) {
                    *distance += self.difference(probe, other);
                }
            }
        }
    }
}

#[inline(always)]
fn apart(a: f64, b: f64) -> f64 {
    let distance = (a - b).abs();
    if distance < 1.0 { distance } else { 1.0 }
}

/// A missing number is the training mean.
fn scaled_numbers(input: &Bound, rows: &[Row]) -> Vec<f64> {
    // Halves cannot overflow when they are subtracted.
    let halves = rows
        .iter()
        .map(|row| (input.number(row.index) / 2.0, f64::from(row.weight)));
    let (known, weights): (Vec<f64>, Vec<f64>) = halves.filter(|(half, _)| !half.is_nan()).unzip();
    let low = known.iter().copied().fold(f64::INFINITY, f64::min);
    let range = known.iter().copied().fold(f64::NEG_INFINITY, f64::max) - low;
    let places = known.iter().map(|half| (half - low) / range);
    let mean = places
        .zip(&weights)
        .map(|(place, weight)| place * weight)
        .sum::<f64>()
        / weights.iter().sum::<f64>();
    let place = |code: u32| match input.number_of(code) / 2.0 {
        _ if range <= 0.0 => 0.0,
        half if half.is_nan() => mean,
        half => (half - low) / range,
    };
    (0..=input.distinct as u32).map(place).collect()
}

fn level_shares(input: &Bound, rows: &[Row], classes: usize) -> Vec<Vec<f64>> {
    if rows.iter().all(|row| input.level(row.index) != MISSING) {
        return Vec::new();
    }
    let mut shares = vec![vec![0.0; input.distinct + 1]; classes];
    for row in rows {
        shares[row.class as usize][input.level(row.index) as usize] += f64::from(row.weight);
    }
    for of_class in &mut shares {
        of_class[MISSING as usize] = 0.0;
        let known = of_class.iter().sum::<f64>().max(1.0);
        of_class.iter_mut().for_each(|count| *count /= known);
    }
    shares
}

/// The nearest rows so far of one class, the nearest first.
#[derive(Clone, Default)]
struct Nearest(Vec<(f64, Row)>);

impl Nearest {
    /// Of equally near rows, the one that is offered first stays.
    #[inline]
    fn offer(&mut self, distance: f64, row: Row) {
        if self.0.len() < NEIGHBOURS || distance < self.0[NEIGHBOURS - 1].0 {
            let place = self.0.partition_point(|&(known, _)| known <= distance);
            self.0.insert(place, (distance, row));
            self.0.truncate(NEIGHBOURS);
        }
    }
}

/// For each probe and class, the nearest other rows.
fn neighbours(
    rulers: &[Ruler],
    probes: &[Row],
    rows: &[Row],
    classes: usize,
) -> Result<Vec<Vec<Nearest>>> {
    let mut nearest = vec![vec![Nearest::default(); classes]; probes.len()];
    for others in rows.chunks(ROWS_AT_ONCE) {
        interrupt::check()?;
        let mut distances = [[0.0; ROWS_AT_ONCE]; PROBES_AT_ONCE];
        widely(
            #[inline(always)]
            || {
                for ruler in rulers {
                    ruler.measure(probes, others, &mut distances);
                }
            },
        );
        for ((probe, nearest), distances) in probes.iter().zip(&mut nearest).zip(&distances) {
            for (&other, &distance) in others.iter().zip(distances) {
                if other.index != probe.index {
                    nearest[other.class as usize].offer(distance, other);
                }
            }
        }
    }
    Ok(nearest)
}

pub fn scores(data: &Dataset, rows: &[u32], features: &[Feature], seed: u64) -> Result<Vec<f64>> {
    let label = data.label_as_classes(rows, super::CLASSES_OF_NUMBERS);
    let weights = Multiplicities::new(data, rows);
    let (counts, total) = (weights.counts(&label, rows), weights.total(rows));
    let classes = counts.len();
    let rows = Vec::from_iter(rows.iter().map(|&row| Row {
        index: row as usize,
        class: label.code(row as usize),
        weight: weights.of(row),
    }));
    let ruler = |&feature: &Feature| Ruler::new(feature, data, &rows, classes);
    let rulers: Vec<Ruler> = features.par_iter().map(ruler).collect();
    let mut probes = rows.clone();
    if probes.len() > MAX_PROBES {
        Random::new(seed, "relieff", 0).shuffle(&mut probes);
        probes.truncate(MAX_PROBES);
    }

    let weight = |probe: Row, class: u32| match class == probe.class {
        true => -1.0,
        false => {
            f64::from(counts[class as usize]) / f64::from(total - counts[probe.class as usize])
        }
    };
    let weigh = |probes: &[Row]| {
        let mut pairs = Vec::new();
        for (&probe, of_probe) in probes
            .iter()
            .zip(neighbours(&rulers, probes, &rows, classes)?)
        {
            for Nearest(found) in of_probe {
                let of_found: u32 = found.iter().map(|(_, other)| other.weight).sum();
                for &(_, other) in &found {
                    let of_pair = f64::from(probe.weight) * f64::from(other.weight);
                    let share = weight(probe, other.class) * of_pair / f64::from(of_found);
                    pairs.push((probe, other, share));
                }
            }
        }
        // One feature at a time, whose values then stay in cache.
        let sum = |ruler: &Ruler| {
            let add = |sum, &(probe, other, share): &(Row, Row, f64)| {
                sum + share * ruler.difference(probe, other)
            };
            pairs.iter().fold(0.0, add)
        };
        Ok(rulers.iter().map(sum).collect())
    };
    let parts: Vec<Vec<f64>> = probes
        .par_chunks(PROBES_AT_ONCE)
        .map(weigh)
        .collect::<Result<_>>()?;
    let of_probes = f64::from(probes.iter().map(|probe| probe.weight).sum::<u32>());
    let score = |at: usize| parts.iter().map(|sums| sums[at]).sum::<f64>() / of_probes;
    Ok((0..features.len()).map(score).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Column, Role};

    fn scores_of(columns: Vec<Column>, classes: &[&str]) -> Vec<f64> {
        let features = columns.into_iter().map(|column| (Role::Feature, column));
        let label = (Role::Label, Column::from_levels("class", classes));
        let data = Dataset::new(
            features.chain([label]).collect(),
            [classes.len(), 0, 0],
            None,
        );
        let rows = Vec::from_iter(0..classes.len() as u32);
        scores(&data, &rows, &data.features(), 1).unwrap()
    }

    #[test]
    fn a_score_is_the_mean_difference_to_other_classes_less_that_to_the_own() {
        let columns = vec![
            Column::from_numbers("x", [0.0, 2.0, 6.0, 8.0]),
            Column::from_levels("word", ["p", "q", "p", "q"]),
            Column::from_numbers("constant", [3.0, f64::NAN, 3.0, 3.0]),
        ];
        assert_eq!(
            scores_of(columns, &["a", "a", "b", "b"]),
            [0.75 - 0.25, 0.5 - 1.0, 0.0]
        );
    }

    #[test]
    fn a_missing_level_differs_by_what_its_class_usually_has() {
        let mut word = crate::table::ColumnBuilder::categorical("word");
        word.push_level("p");
        word.push_missing();
        word.push_level("q");
        word.push_level("q");
        assert_eq!(scores_of(vec![word.finish()], &["a", "a", "b", "b"]), [1.0]);
    }
}
