//! The table as columns of numbers. All folds share it, and each leaves out its own rows by giving them no weight.

use std::sync::Arc;

use rayon::prelude::*;

use super::kernels::LANES;
use super::response::Response;
use super::values::Values;
use crate::error::Result;
use crate::learn::Task;
use crate::table::inputs::present_codes;
use crate::table::{Cell, Column, Feature, MISSING, RowWeights, allow_dense, with_codes};

/// A held-out value is kept within so many deviations of the mean, so that single precision holds its square.
const FARTHEST: f64 = 1e9;
/// A design leaves its zeros out if it has so many numbers, and one in so many at most is no zero.
const FEWEST_SPARSE_CELLS: usize = if cfg!(test) { 1 << 14 } else { 1 << 24 };
const CELLS_FOR_A_NONZERO: usize = 8;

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
        let weights = RowWeights::of(task.data, task.train);
        let total = weights.total(task.train.len());
        let of_run = |run: &[Feature]| match run[0].source(task.data).is_numeric() {
            true if is_sparse(run[0].column) => {
                Vec::from_iter(sparse_number(task, run[0], &rows, &weights, total))
            }
            true => Vec::from_iter(number(task, run[0], &rows, &weights, places)),
            false => indicators(task, run, &rows, places),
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

/// `None` for a column that is constant in training. `weights` are those of the training rows.
fn number(
    task: Task,
    feature: Feature,
    rows: &[u32],
    weights: &RowWeights,
    places: usize,
) -> Option<Regressor> {
    let column = feature.source(task.data);
    let mut numbers = numbers_of(column, task.train);
    let known = || {
        numbers
            .iter()
            .zip((0..).map(|at| weights.at(at)))
            .filter(|(number, _)| !number.is_nan())
    };
    // Measured from the first value in shares of the largest, no sum overflows or cancels.
    let largest = known().map(|(number, _)| number.abs()).fold(0.0, f64::max);
    let (first, inverse) = (*known().next()?.0, 1.0 / largest);
    let offset = |number: &f64| number * inverse - first * inverse;
    let (sum, mass) = known().fold((0.0, 0.0), |(sum, mass), (number, weight)| {
        (sum + weight * offset(number), mass + weight)
    });
    let mean = sum / mass;
    let squares: f64 = known()
        .map(|(number, weight)| weight * (offset(number) - mean) * (offset(number) - mean))
        .sum();
    let deviation = Some((squares / mass).sqrt()).filter(|&deviation| deviation > 0.0)?;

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

/// Each position among `rows` whose code is not `zero`, with that code.
fn nonzero_codes(column: &Column, rows: &[u32], zero: u32) -> Vec<(u32, u32)> {
    let codes = column.codes.select(rows);
    match codes.as_sparse().filter(|sparse| sparse.common() == zero) {
        Some(sparse) => sparse.listed().collect(),
        None => (0..)
            .zip(codes.to_dense().iter())
            .filter(|&(_, code)| code != zero)
            .collect(),
    }
}

/// As [`number`], for a column that is mostly 0. It is not centred, which the descent does for any regressor.
fn sparse_number(
    task: Task,
    feature: Feature,
    rows: &[u32],
    weights: &RowWeights,
    total: f64,
) -> Option<Regressor> {
    let column = feature.source(task.data);
    let zero = code_of_zero(column)?;
    let mut masses = vec![0.0; column.distinct() + 1];
    for (place, code) in nonzero_codes(column, task.train, zero) {
        masses[code as usize] += weights.at(place as usize);
    }
    masses[zero as usize] = total - masses.iter().sum::<f64>();
    let known = || {
        let weighed = column
            .numbers()
            .iter()
            .copied()
            .zip(masses[1..].iter().copied());
        weighed.filter(|&(_, mass)| mass > 0.0)
    };
    // In shares of the largest, no sum overflows.
    let largest = known().map(|(number, _)| number.abs()).fold(0.0, f64::max);
    let sum = |term: &dyn Fn(f64) -> f64| {
        known()
            .map(|(number, mass)| mass * term(number / largest))
            .sum::<f64>()
    };
    let mean = sum(&|share| share) / sum(&|_| 1.0);
    let squares = sum(&|share| (share - mean) * (share - mean));
    let deviation = Some((squares / total).sqrt()).filter(|&deviation| deviation > 0.0)?;

    let entry = |(place, code): (u32, u32)| {
        let share = match column.value(code) {
            Cell::Number(number) => number / largest,
            _ => mean,
        };
        (place, (share / deviation).clamp(-FARTHEST, FARTHEST) as f32)
    };
    let entries = nonzero_codes(column, rows, zero)
        .into_iter()
        .map(entry)
        .collect();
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
fn indicators(task: Task, run: &[Feature], rows: &[u32], places: usize) -> Vec<Regressor> {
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
        values: Values::indicator(std::mem::take(&mut by_code[code as usize]), places),
    };
    levels.into_iter().map(indicator).collect()
}
