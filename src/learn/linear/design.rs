//! The table as columns of numbers. All folds share it, and each leaves out its own rows by giving them no weight.

use std::sync::Arc;

use rayon::prelude::*;

use super::kernels::{self, LANES};
use super::response::Response;
use crate::error::Result;
use crate::learn::Task;
use crate::simd::Simd;
use crate::table::inputs::present_codes;
use crate::table::{Cell, Column, Feature, MISSING, allow_dense, with_codes};

/// A held-out value is kept within so many deviations of the mean, so that single precision holds its square.
const FARTHEST: f64 = 1e9;
/// A design leaves its zeros out if it has so many numbers, and one in so many at most is no zero.
const FEWEST_SPARSE_CELLS: usize = if cfg!(test) { 1 << 14 } else { 1 << 24 };
const CELLS_FOR_A_NONZERO: usize = 8;

pub enum Values {
    /// A number less its mean, in deviations. A missing one is 0.
    Numbers(Vec<f32>),
    /// The places of the rows in which an indicator is 1.
    Ones(Vec<u32>),
    /// The places in which a number is not 0, and that number in deviations. A missing one is the mean.
    Nonzero(Vec<(u32, f32)>),
}

/// A numeric feature, or one level of a categorical one.
pub struct Regressor {
    pub feature: Feature,
    /// The code of the level, for an indicator.
    pub level: Option<u32>,
    /// The column's value is `origin + unit` times the regressor's less its `centre`.
    pub origin: f64,
    pub unit: f64,
    pub centre: f64,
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
        let is_sparse = mostly_zeros(task, features);
        let dense = Vec::from_iter(
            features
                .iter()
                .copied()
                .filter(|feature| !is_sparse(feature.column)),
        );
        allow_dense(
            Feature::sources(&dense, task.data),
            size_of::<f32>(),
            "--learner linear",
            "choose fewer features",
        )?;
        let of_run = |run: &[Feature]| match run[0].source(task.data).is_numeric() {
            true if is_sparse(run[0].column) => Vec::from_iter(sparse_number(task, run[0], &rows)),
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
    with_codes!(&column.codes.to_dense(), codes => rows.iter().map(|&row| number(codes[row as usize].into())).collect())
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
        centre: 0.0,
        is_kept: task.kept.contains(&feature),
        values: Values::Numbers(values),
    })
}

fn code_of_zero(column: &Column) -> Option<u32> {
    let found = column
        .numbers()
        .binary_search_by(|number| number.total_cmp(&0.0));
    found.ok().map(|at| at as u32 + 1)
}

/// Tells which columns leave out their zeros. That follows from the training rows, and not from how they are held.
fn mostly_zeros(task: Task, features: &[Feature]) -> impl Fn(usize) -> bool + Sync + use<> {
    let (data, rows) = (task.data, task.train.len());
    let mut columns = Vec::from_iter(features.iter().map(|feature| feature.column));
    columns.retain(|&at| data.columns[at].is_numeric());
    if columns.len() * rows < FEWEST_SPARSE_CELLS {
        columns.clear();
    }
    let nonzero = |&at: &usize| {
        let column = &data.columns[at];
        rows - code_of_zero(column)
            .map_or(0, |zero| column.counts(task.train)[zero as usize] as usize)
    };
    let counts: Vec<usize> = columns.par_iter().map(nonzero).collect();
    let is_sparse = counts.iter().sum::<usize>() * CELLS_FOR_A_NONZERO <= columns.len() * rows;
    let counted = columns.into_iter().zip(counts);
    let sparse = counted.filter(|(_, count)| is_sparse && count * CELLS_FOR_A_NONZERO <= rows);
    let sparse = Vec::from_iter(sparse.map(|(at, _)| at));
    move |column| sparse.binary_search(&column).is_ok()
}

/// As [`number`], for a column that is mostly 0. It is not centred, which the descent does for any regressor.
fn sparse_number(task: Task, feature: Feature, rows: &[u32]) -> Option<Regressor> {
    let column = feature.source(task.data);
    let (counts, zero) = (column.counts(task.train), code_of_zero(column)?);
    let known = || {
        let counted = column.numbers().iter().zip(&counts[1..]);
        counted
            .filter(|(_, count)| **count > 0)
            .map(|(&number, &count)| (number, f64::from(count)))
    };
    // In shares of the largest, no sum overflows.
    let largest = known().map(|(number, _)| number.abs()).fold(0.0, f64::max);
    let sum = |term: &dyn Fn(f64) -> f64| {
        known()
            .map(|(number, count)| count * term(number / largest))
            .sum::<f64>()
    };
    let mean = sum(&|share| share) / sum(&|_| 1.0);
    let squares = sum(&|share| (share - mean) * (share - mean));
    let deviation =
        Some((squares / task.train.len() as f64).sqrt()).filter(|&deviation| deviation > 0.0)?;

    let entry = |(place, code): (u32, u32)| {
        let share = match column.value(code) {
            Cell::Number(number) => number / largest,
            _ => mean,
        };
        (code != zero).then(|| (place, (share / deviation).clamp(-FARTHEST, FARTHEST) as f32))
    };
    let codes = column.codes.select(rows);
    let entries = match codes.as_sparse().filter(|sparse| sparse.common() == zero) {
        Some(sparse) => sparse.listed().filter_map(entry).collect(),
        None => (0..)
            .zip(codes.to_dense().iter())
            .filter_map(entry)
            .collect(),
    };
    Some(Regressor {
        feature,
        level: None,
        origin: mean * largest,
        unit: deviation * largest,
        centre: mean / deviation,
        is_kept: task.kept.contains(&feature),
        values: Values::Nonzero(entries),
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
    with_codes!(&column.codes.to_dense(), codes => for (place, &row) in (0..).zip(rows) {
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
        centre: 0.0,
        is_kept: task.kept.contains(&feature),
        values: Values::Ones(std::mem::take(&mut by_code[code as usize])),
    };
    levels.into_iter().map(indicator).collect()
}

impl Values {
    pub fn dot(&self, simd: Simd, other: &[f32]) -> f64 {
        match self {
            Self::Numbers(values) => kernels::dot(simd, values, other),
            Self::Nonzero(entries) => {
                let product =
                    |&(place, value): &(u32, f32)| f64::from(value * other[place as usize]);
                entries.iter().map(product).sum()
            }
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
            Self::Nonzero(entries) => {
                let square = |&(place, value): &(u32, f32)| {
                    f64::from(value * value * weights[place as usize])
                };
                (self.dot(simd, weights), entries.iter().map(square).sum())
            }
            Self::Ones(_) => [self.dot(simd, weights); 2].into(),
        }
    }

    pub fn add_to(&self, simd: Simd, sums: &mut [f32], times: f64) {
        match self {
            Self::Numbers(values) => kernels::add_multiple(simd, sums, times as f32, values),
            Self::Nonzero(entries) => {
                for &(place, value) in entries {
                    sums[place as usize] += times as f32 * value;
                }
            }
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
            Self::Nonzero(entries) => {
                for &(place, value) in entries {
                    changes[place as usize] += times * value;
                    residuals[place as usize] -= times * value * weights[place as usize];
                }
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
