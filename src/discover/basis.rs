//! Turns a feature into orthonormal columns: its main effect, and the bends that any other shape needs.

use std::f64::consts::PI;

use super::vector::orthonormal;
use crate::stats::distributions::normal_quantile;
use crate::table::{Column, Dataset, Feature, MISSING, Role};

/// A level with fewer rows gets no column.
const FEWEST_ROWS_OF_LEVEL: u32 = 5;
/// Rarer levels than so many are bends.
const MOST_MAIN_LEVELS: usize = 30;
/// The length of a step and how many make a cycle: for days, the weekday, the hour and the month.
const CYCLES_OF_DATES: [(f64, u32); 3] = [(1.0, 7), (1.0 / 24.0, 24), (365.2425 / 12.0, 12)];
const CYCLES_OF_NUMBERS: [(f64, u32); 3] = [(1.0, 7), (1.0, 12), (1.0, 24)];

/// The columns of one feature, each with mean 0. A constant has none.
pub struct Expansion {
    /// The main effect, and then the bends from the smoothest on.
    pub columns: Vec<Vec<f32>>,
    /// How many are the main effect: one for a number, and one for each level but the last.
    pub mains: usize,
    /// Whether the main effect rises with the feature. Two levels are taken in byte order.
    pub is_ordered: bool,
}

impl Expansion {
    fn ordered(self) -> Self {
        Self {
            is_ordered: true,
            ..self
        }
    }
}

/// Expands the features of some rows.
pub struct Basis<'a> {
    data: &'a Dataset,
    rows: &'a [u32],
    /// Functions of a number's rank, tabled at every half rank: the normal score, its square, and cosines.
    of_rank: Vec<Vec<f32>>,
    constant: Vec<f32>,
}

impl<'a> Basis<'a> {
    /// With 0 for `bends`, it gives only main effects.
    pub fn new(data: &'a Dataset, rows: &'a [u32], bends: usize) -> Self {
        let steps = 2 * (rows.len() + 1);
        let shares = (0..steps).map(|step| step.max(1) as f64 / steps as f64);
        let scores = Vec::from_iter(shares.clone().map(|share| normal_quantile(share) as f32));
        let squares = Vec::from_iter(scores.iter().map(|score| score * score));
        let cosine = |waves: usize| {
            let at = |share| libm::cos(PI * waves as f64 * share) as f32;
            Vec::from_iter(shares.clone().map(at))
        };
        // The first two cosines are close to the score and its square.
        let of_rank = [scores, squares].into_iter().chain((3..).map(cosine));
        Self {
            data,
            rows,
            of_rank: of_rank.take(1 + bends).collect(),
            constant: vec![(rows.len() as f32).sqrt().recip(); rows.len()],
        }
    }

    pub fn of_feature(&self, feature: Feature) -> Expansion {
        self.of_column(feature.source(self.data), feature.level)
    }

    /// Of a whole column, or of the indicator of one of its codes.
    pub fn of_column(&self, column: &Column, level: Option<u32>) -> Expansion {
        let codes = Vec::from_iter(column.codes.select(self.rows).iter());
        let (counts, has_bends) = (column.counts(self.rows), self.of_rank.len() > 1);
        let indicator = |level: u32| indicator(&codes, level);
        if level.is_some() {
            return self.expansion(level.map(indicator), []).ordered();
        }
        if !column.is_numeric() {
            return self.of_levels(&codes, &counts);
        }
        let steps = self.half_ranks(&counts);
        let steps = Vec::from_iter(codes.iter().map(|&code| steps[code as usize]));
        let values = counts[1..].iter().filter(|&&count| count > 0).count();
        let mut of_rank = (self.of_rank.iter().take(values.saturating_sub(1)))
            .map(|table| Vec::from_iter(steps.iter().map(|&step| table[step as usize])));
        let missing = (counts[MISSING as usize] > 0).then(|| indicator(MISSING));
        match of_rank.next() {
            None => self.expansion(missing, []),
            Some(scores) if !has_bends => self.expansion([scores], []).ordered(),
            Some(scores) => {
                let unranked = (values > 2).then(|| unranked(column.numbers(), &counts, &codes));
                self.expansion([scores], missing.into_iter().chain(of_rank).chain(unranked))
                    .ordered()
            }
        }
    }

    fn of_levels(&self, codes: &[u32], counts: &[u32]) -> Expansion {
        let mut levels =
            Vec::from_iter((0..counts.len() as u32).filter(|&code| counts[code as usize] > 0));
        if let [first, second] = levels[..]
            && first != MISSING
        {
            return self.expansion([indicator(codes, second)], []).ordered();
        }
        levels.retain(|&code| counts[code as usize] >= FEWEST_ROWS_OF_LEVEL);
        levels.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
        let with_bends = if self.of_rank.len() > 1 {
            self.rows.len().isqrt()
        } else {
            0
        };
        levels.truncate(with_bends.max(MOST_MAIN_LEVELS));
        let (common, rare) = levels.split_at(levels.len().min(MOST_MAIN_LEVELS));
        let [common, rare] =
            [common, rare].map(|levels| levels.iter().map(|&level| indicator(codes, level)));
        self.expansion(common, rare)
    }

    /// The columns of the time's trend and of its usual cycles, if the rows have a time.
    pub fn of_time(&self) -> Vec<Vec<f32>> {
        let Some(time) = self.data.with_role(Role::Time) else {
            return Vec::new();
        };
        let mut columns = self.of_column(time, None).columns;
        for &(step, steps) in if time.is_date {
            &CYCLES_OF_DATES
        } else {
            &CYCLES_OF_NUMBERS
        } {
            // A month's first day must not fall into the month before.
            let phase = |&row: &u32| {
                (time.numbers()[time.code(row as usize) as usize - 1] / step + 0.1)
                    .floor()
                    .rem_euclid(f64::from(steps))
            };
            let codes = Vec::from_iter(self.rows.iter().map(|row| 1 + phase(row) as u32));
            let mut counts = vec![0; steps as usize + 2];
            codes.iter().for_each(|&code| counts[code as usize] += 1);
            columns.extend(self.of_levels(&codes, &counts).columns);
        }
        columns
    }

    /// Each code's mean rank, as a place in the tables. A missing number has the middle one.
    fn half_ranks(&self, counts: &[u32]) -> Vec<u32> {
        let rows = self.rows.len() as f64;
        let stretch = (rows + 1.0) / (rows + 1.0 - f64::from(counts[0]));
        let mut below = 0;
        let ranks = counts[1..].iter().map(|count| {
            below += count;
            (f64::from(2 * below + 1 - count) * stretch + 0.5) as u32
        });
        [self.rows.len() as u32 + 1]
            .into_iter()
            .chain(ranks)
            .collect()
    }

    fn expansion(
        &self,
        mains: impl IntoIterator<Item = Vec<f32>>,
        bends: impl IntoIterator<Item = Vec<f32>>,
    ) -> Expansion {
        let mut columns = Vec::new();
        let mut add = |column| {
            let earlier = [&self.constant].into_iter().chain(&columns);
            let column = orthonormal(column, earlier);
            columns.extend(column);
            columns.len()
        };
        let mains = mains.into_iter().map(&mut add).last().unwrap_or(0);
        for bend in bends {
            add(bend);
        }
        Expansion {
            columns,
            mains,
            is_ordered: false,
        }
    }
}

fn indicator(codes: &[u32], level: u32) -> Vec<f32> {
    codes.iter().map(|&code| f32::from(code == level)).collect()
}

/// The numbers themselves, from 0 to 1, so that a sum of skewed columns is known for one.
fn unranked(numbers: &[f64], counts: &[u32], codes: &[u32]) -> Vec<f32> {
    let mut present = (numbers.iter().zip(&counts[1..])).filter(|(_, count)| **count > 0);
    let [low, high] =
        [present.next(), present.next_back()].map(|end| end.map_or(0.0, |end| end.0 / 2.0));
    let scaled = |&code: &u32| match code {
        MISSING => 0.0,
        _ => ((numbers[code as usize - 1] / 2.0 - low) / (high - low)) as f32,
    };
    codes.iter().map(scaled).collect()
}
