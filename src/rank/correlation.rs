//! Pearson's correlation with the label, from sums by code.

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::table::{Column, Dataset, Feature, Multiplicities, RowWeights};

/// |r| of each feature. A whole categorical column gets the score of its best indicator.
pub fn scores(data: &Dataset, rows: &[u32], features: &[Feature]) -> Result<Vec<f64>> {
    let label = data.label();
    let classes = label
        .counts(rows)
        .iter()
        .filter(|&&count| count > 0)
        .count();
    let positive = match data.positive_class() {
        _ if classes <= 2 => label.code(rows[0] as usize),
        Some(class) => class as u32 + 1,
        None => {
            return Err(Error::failed(format!(
                "cor needs two classes, and '{}' has {classes}; rank by mi, or import with --positive",
                label.name
            )));
        }
    };
    let positives: Vec<u32> = rows
        .iter()
        .copied()
        .filter(|&row| label.code(row as usize) == positive)
        .collect();
    let weights = Multiplicities::new(data, rows);
    let totals = [rows, &positives].map(|rows| weights.total(rows));
    let scores = features
        .par_chunk_by(|a, b| a.column == b.column)
        .flat_map_iter(|run| {
            let column = run[0].source(data);
            let (all, hits) = (
                weights.counts(column, rows),
                weights.counts(column, &positives),
            );
            let indicator = |code: usize| {
                let rest = (0.0, totals[0] - all[code], totals[1] - hits[code]);
                correlation(&[rest, (1.0, all[code], hits[code])])
            };
            let score = |feature: &Feature| match feature.level {
                Some(code) => indicator(code as usize),
                None if column.is_numeric() => correlation(&values(column, &all, &hits)),
                None => (1..all.len()).map(indicator).fold(0.0, f64::max),
            };
            run.iter().map(score).collect::<Vec<_>>()
        });
    Ok(scores.collect())
}

/// The same for a numeric label.
pub fn with_numbers(data: &Dataset, rows: &[u32], features: &[Feature]) -> Vec<f64> {
    let (labels, weights) = (scaled(&data.numbers_of(rows)), RowWeights::of(data, rows));
    let score_run = |run: &[Feature]| {
        let column = run[0].source(data);
        let mut by_code = vec![Moments::default(); column.distinct() + 1];
        let codes = column.codes.to_dense();
        for (at, (&row, &label)) in rows.iter().zip(&labels).enumerate() {
            by_code[codes.get(row as usize) as usize].add(Moments::of(label), weights.at(at));
        }
        let all = Moments::total(by_code.iter());
        let indicator = |code: usize| {
            let mut rest = all;
            rest.add(by_code[code], -1.0);
            correlation_of_moments(&[0.0, 1.0], &[rest, by_code[code]])
        };
        let score = |feature: &Feature| match feature.level {
            Some(code) => indicator(code as usize),
            None if column.is_numeric() => {
                correlation_of_moments(&scaled(column.numbers()), &by_code[1..])
            }
            None => (1..by_code.len()).map(indicator).fold(0.0, f64::max),
        };
        run.iter().map(score).collect::<Vec<_>>()
    };
    let runs = features.par_chunk_by(|a, b| a.column == b.column);
    runs.flat_map_iter(score_run).collect()
}

/// The numbers moved to start from the first of them, and scaled to about 1.
fn scaled(numbers: &[f64]) -> Vec<f64> {
    let largest = numbers
        .iter()
        .map(|number| number.abs())
        .fold(0.0, f64::max);
    let scale = |number: f64| libm::ldexp(number, -libm::frexp(largest).1);
    numbers
        .iter()
        .map(|&number| scale(number) - scale(numbers[0]))
        .collect()
}

/// Of the labels of some rows.
#[derive(Clone, Copy, Default)]
struct Moments {
    rows: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn of(label: f64) -> Self {
        Self {
            rows: 1.0,
            sum: label,
            squares: label * label,
        }
    }

    fn add(&mut self, other: Self, times: f64) {
        self.rows += times * other.rows;
        self.sum += times * other.sum;
        self.squares += times * other.squares;
    }

    fn total<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut total = Self::default();
        parts.for_each(|&part| total.add(part, 1.0));
        total
    }
}

/// Takes each value with the labels of its rows. A constant on either side scores 0.
fn correlation_of_moments(values: &[f64], labels: &[Moments]) -> f64 {
    let all = Moments::total(labels.iter());
    let label_spread = all.squares - all.sum * all.sum / all.rows;
    if labels.iter().filter(|moments| moments.rows > 0.0).count() < 2
        || label_spread <= 1e-12 * all.squares
    {
        return 0.0;
    }
    let sum = |term: &dyn Fn(f64, &Moments) -> f64| -> f64 {
        values
            .iter()
            .zip(labels)
            .map(|(&value, moments)| term(value, moments))
            .sum()
    };
    let mean = sum(&|value, moments| value * moments.rows) / all.rows;
    let covariance = sum(&|value, moments| (value - mean) * moments.sum);
    let spread = sum(&|value, moments| (value - mean) * (value - mean) * moments.rows);
    (covariance.abs() / (spread * label_spread).sqrt()).min(1.0)
}

/// Values are scaled by a power of two to about 1, so that their squares neither overflow nor vanish.
fn values(column: &Column, all: &[u32], hits: &[u32]) -> Vec<(f64, u32, u32)> {
    let present = (1..all.len()).filter(|&code| all[code] > 0);
    let largest = present
        .clone()
        .map(|code| column.numbers()[code - 1].abs())
        .fold(0.0, f64::max);
    let exponent = libm::frexp(largest).1;
    present
        .map(|code| {
            (
                libm::ldexp(column.numbers()[code - 1], -exponent),
                all[code],
                hits[code],
            )
        })
        .collect()
}

/// Takes each value with its rows and its positive rows. A constant scores 0.
fn correlation(values: &[(f64, u32, u32)]) -> f64 {
    let sum = |term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
        values
            .iter()
            .map(|&(value, rows, hits)| term(value, rows.into(), hits.into()))
            .sum()
    };
    let (total, positives) = (sum(&|_, rows, _| rows), sum(&|_, _, hits| hits));
    if values.iter().filter(|value| value.1 > 0).count() < 2
        || positives == 0.0
        || positives == total
    {
        return 0.0;
    }
    let (mean, share) = (
        sum(&|value, rows, _| value * rows) / total,
        positives / total,
    );
    let covariance = sum(&|value, rows, hits| (value - mean) * (hits - share * rows));
    let spread = sum(&|value, rows, _| (value - mean) * (value - mean) * rows);
    (covariance.abs() / (spread * positives * (1.0 - share)).sqrt()).min(1.0)
}
