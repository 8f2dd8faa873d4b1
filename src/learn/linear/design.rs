//! The table as columns of numbers. All folds share it, and each leaves out its own rows by giving them no weight.

use std::sync::Arc;

use rayon::prelude::*;

use super::kernels::{self, LANES};
use super::response::Response;
use crate::error::Result;
use crate::learn::Task;
use crate::simd::Simd;
use crate::table::inputs::present_codes;
use crate::table::{Column, Feature, MISSING, with_codes};

/// A held-out value is kept within so many deviations of the mean, so that single precision holds its square.
const FARTHEST: f64 = 1e9;

pub enum Values {
    /// A number less its mean, in deviations. A missing one is 0.
    Numbers(Vec<f32>),
    /// The places of the rows in which an indicator is 1.
    Ones(Vec<u32>),
}

/// A numeric feature, or one level of a categorical one.
pub struct Regressor {
    pub feature: Feature,
    /// The code of the level, for an indicator.
    pub level: Option<u32>,
    /// The column's value is `origin + unit` times the regressor's.
    pub origin: f64,
    pub unit: f64,
    /// Whether the penalty spares it.
    pub is_kept: bool,
    pub values: Values,
}

pub struct Design {
    /// Of the dataset, ascending. A row's place is its position here.
    pub rows: Vec<u32>,
    /// The rows, and then places of no weight that fill the last register.
    pub places: usize,
    /// In the order of their features.
    pub regressors: Vec<Regressor>,
    pub response: Response,
}

impl Design {
    /// Means and levels come from the task's training rows, which are among `rows`.
    pub fn new(task: Task, features: &[Feature], rows: Vec<u32>) -> Result<Arc<Self>> {
        task.check_size(super::KIND.name)?;
        let places = rows.len().next_multiple_of(LANES);
        let of_run = |run: &[Feature]| match run[0].source(task.data).is_numeric() {
            true => Vec::from_iter(number(task, run[0], &rows, places)),
            false => indicators(task, run, &rows),
        };
        let runs = features.par_chunk_by(|a, b| a.column == b.column);
        Ok(Arc::new(Self {
            regressors: runs.flat_map_iter(of_run).collect(),
            response: Response::new(task, &rows, places),
            places,
            rows,
        }))
    }

    /// `rows` are ascending, and among its own.
    pub fn places_of(&self, rows: &[u32]) -> Vec<u32> {
        let mut places = (0..).zip(&self.rows);
        let place = |row: &u32| Some(places.find(|&(_, listed)| listed == row)?.0);
        rows.iter().filter_map(place).collect()
    }
}

/// NaN where a value is missing.
fn numbers_of(column: &Column, rows: &[u32]) -> Vec<f64> {
    let number = |code: u32| match code {
        MISSING => f64::NAN,
        code => column.numbers()[code as usize - 1],
    };
    with_codes!(&column.codes, codes => rows.iter().map(|&row| number(codes[row as usize].into())).collect())
}

/// `None` for a column that is constant in training.
fn number(task: Task, feature: Feature, rows: &[u32], places: usize) -> Option<Regressor> {
    let column = feature.source(task.data);
    let mut numbers = numbers_of(column, task.train);
    let known = || numbers.iter().filter(|number| !number.is_nan());
    // Measured from the first value in shares of the largest, no sum overflows or cancels.
    let largest = known().map(|number| number.abs()).fold(0.0, f64::max);
    let (first, inverse) = (*known().next()?, 1.0 / largest);
    let offset = |number: &f64| number * inverse - first * inverse;
    let mean = known().map(offset).sum::<f64>() / known().count() as f64;
    let squares: f64 = known()
        .map(|number| (offset(number) - mean) * (offset(number) - mean))
        .sum();
    let deviation =
        Some((squares / numbers.len() as f64).sqrt()).filter(|&deviation| deviation > 0.0)?;

    if rows != task.train {
        numbers = numbers_of(column, rows);
    }
    let standardised = |number: &f64| match number.is_nan() {
        true => 0.0,
        false => ((offset(number) - mean) / deviation).clamp(-FARTHEST, FARTHEST) as f32,
    };
    let mut values = Vec::with_capacity(places);
    values.extend(numbers.iter().map(standardised));
    values.resize(places, 0.0);
    Some(Regressor {
        feature,
        level: None,
        origin: (first * inverse + mean) * largest,
        unit: deviation * largest,
        is_kept: task.kept.contains(&feature),
        values: Values::Numbers(values),
    })
}

/// `run` holds a whole categorical column, or some of its indicators.
fn indicators(task: Task, run: &[Feature], rows: &[u32]) -> Vec<Regressor> {
    let column = run[0].source(task.data);
    let mut by_code = Vec::from_iter(
        column
            .counts(rows)
            .into_iter()
            .map(|rows| Vec::with_capacity(rows as usize)),
    );
    with_codes!(&column.codes, codes => for (place, &row) in (0..).zip(rows) {
        by_code[codes[row as usize] as usize].push(place);
    });
    let counts = column.counts(task.train);
    let levels: Vec<(Feature, u32)> = match run[0].level {
        Some(_) => run
            .iter()
            .filter_map(|&feature| Some((feature, feature.level?)))
            .collect(),
        None => present_codes(&counts).map(|code| (run[0], code)).collect(),
    };
    let indicator = |(feature, code): (Feature, u32)| Regressor {
        feature,
        level: Some(code),
        origin: 0.0,
        unit: 1.0,
        is_kept: task.kept.contains(&feature),
        values: Values::Ones(std::mem::take(&mut by_code[code as usize])),
    };
    levels.into_iter().map(indicator).collect()
}

impl Values {
    pub fn dot(&self, simd: Simd, other: &[f32]) -> f64 {
        match self {
            Self::Numbers(values) => kernels::dot(simd, values, other),
            Self::Ones(places) => {
                // Four sums need not wait for one another.
                let ((fours, rest), mut sums) = (places.as_chunks::<4>(), [0.0; 4]);
                let at = |&place: &u32| f64::from(other[place as usize]);
                for four in fours {
                    sums.iter_mut()
                        .zip(four)
                        .for_each(|(sum, place)| *sum += at(place));
                }
                sums.into_iter().chain(rest.iter().map(at)).sum()
            }
        }
    }

    /// The weighted sums of the values and of their squares.
    pub fn moments(&self, simd: Simd, weights: &[f32]) -> (f64, f64) {
        match self {
            Self::Numbers(values) => kernels::moments(simd, values, weights),
            Self::Ones(_) => [self.dot(simd, weights); 2].into(),
        }
    }

    pub fn add_to(&self, simd: Simd, sums: &mut [f32], times: f64) {
        match self {
            Self::Numbers(values) => kernels::add_multiple(simd, sums, times as f32, values),
            Self::Ones(places) => places
                .iter()
                .for_each(|&place| sums[place as usize] += times as f32),
        }
    }

    /// Follows a change of the coefficient: adds it to `changes`, and takes it from the weighted residuals.
    pub fn shift(
        &self,
        simd: Simd,
        changes: &mut [f32],
        residuals: &mut [f32],
        times: f64,
        weights: &[f32],
    ) {
        let times = times as f32;
        match self {
            Self::Numbers(values) => {
                kernels::shift(simd, changes, residuals, times, values, weights)
            }
            Self::Ones(places) => {
                for place in places.iter().map(|&place| place as usize) {
                    changes[place] += times;
                    residuals[place] -= times * weights[place];
                }
            }
        }
    }
}
