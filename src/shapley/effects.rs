//! What the contributions of many rows say of a feature: how far it moves the prediction, and which way.

use rayon::prelude::*;

use crate::random::Random;
use crate::stats::bootstrap::percentile_interval;
use crate::table::binning::{equal_frequency, interval};
use crate::table::{Column, MISSING};

pub const LEVEL: f64 = 0.95;
const REPLICATES: u64 = 1000;
const MOST_BINS: usize = 10;
/// A trend may turn back by this share of its rise or fall.
const TOLERATED_TURN: f64 = 0.25;
/// A feature whose own value explains less of the variance of its contributions works through other features.
const LEAST_EXPLAINED: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    Down,
    Mixed,
}

impl Direction {
    pub fn name(self) -> &'static str {
        ["up", "down", "mixed"][self as usize]
    }

    /// How the contributions go as the feature rises. Two levels are taken in their order, and more have none.
    ///
    /// `column` has just the explained rows.
    pub fn of(column: &Column, contributions: &[f64], weights: &[f64]) -> Self {
        let all = Vec::from_iter(0..column.len() as u32);
        let bins = column.len().isqrt().clamp(2, MOST_BINS);
        let cuts = equal_frequency(column, &column.counts(&all), bins);
        let bin = |row: usize| match column.code(row) {
            MISSING => None,
            code if column.is_numeric() => {
                Some(interval(&cuts, column.numbers()[code as usize - 1]))
            }
            code => (column.distinct() == 2).then_some(code as usize - 1),
        };
        let means = group_means(bins, bin, contributions, weights);
        let overall = group_means(1, |row| bin(row).map(|_| 0), contributions, weights)[0];
        let (mut explained, mut total) = (0.0, 0.0);
        for (row, (value, weight)) in contributions.iter().zip(weights).enumerate() {
            if let Some((mean, overall)) = bin(row).and_then(|bin| means[bin]).zip(overall) {
                explained += weight * (mean - overall) * (mean - overall);
                total += weight * (value - overall) * (value - overall);
            }
        }
        let (mut lowest, mut highest, mut rise, mut fall) = (f64::MAX, f64::MIN, 0.0f64, 0.0f64);
        for mean in means.into_iter().flatten() {
            (lowest, highest) = (lowest.min(mean), highest.max(mean));
            (rise, fall) = (rise.max(mean - lowest), fall.max(highest - mean));
        }
        match explained > LEAST_EXPLAINED * total {
            true if fall < TOLERATED_TURN * rise => Self::Up,
            true if rise < TOLERATED_TURN * fall => Self::Down,
            _ => Self::Mixed,
        }
    }
}

/// The weighted mean of the values in each of so many groups, if it has any weight.
pub fn group_means(
    groups: usize,
    group_of: impl Fn(usize) -> Option<usize>,
    values: &[f64],
    weights: &[f64],
) -> Vec<Option<f64>> {
    let mut sums = vec![(0.0, 0.0); groups];
    for (row, (value, weight)) in values.iter().zip(weights).enumerate() {
        if let Some(group) = group_of(row) {
            sums[group].0 += weight * value;
            sums[group].1 += weight;
        }
    }
    let mean = |(sum, weight): (f64, f64)| (weight > 0.0).then(|| sum / weight);
    sums.into_iter().map(mean).collect()
}

pub struct Importance {
    pub mean: f64,
    /// There is none of a single unit.
    pub interval: Option<(f64, f64)>,
}

/// The weighted mean of each feature's `sizes`, one for each row, with an interval that draws whole `units` of rows.
pub fn importances(
    sizes: &[Vec<f64>],
    weights: &[f64],
    units: &[Vec<u32>],
    seed: u64,
) -> Vec<Importance> {
    let means = |weights: &[f64]| {
        let mean =
            |sizes: &Vec<f64>| group_means(1, |_| Some(0), sizes, weights)[0].unwrap_or(f64::NAN);
        Vec::from_iter(sizes.iter().map(mean))
    };
    let replicate = |replicate: u64| {
        let mut drawn = vec![0.0; weights.len()];
        Random::new(seed, "effects", replicate).each_below(units.len(), units.len(), |unit| {
            units[unit]
                .iter()
                .for_each(|&row| drawn[row as usize] += weights[row as usize]);
        });
        means(&drawn)
    };
    let replicates: Vec<Vec<f64>> = (0..REPLICATES).into_par_iter().map(replicate).collect();
    let importance = |(feature, mean)| {
        let drawn = Vec::from_iter(replicates.iter().map(|means| means[feature]));
        let ends = percentile_interval(&drawn, LEVEL);
        let interval = (units.len() > 1).then_some((ends.low, ends.high));
        Importance { mean, interval }
    };
    means(weights)
        .into_iter()
        .enumerate()
        .map(importance)
        .collect()
}
