//! The middle and the spread of a few numbers.

use crate::table::RowWeights;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard deviation, with divisor n − 1. It is NaN for fewer than two values.
pub fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares = values.iter().map(|value| (value - mean) * (value - mean));
    (squares.sum::<f64>() / values.len().saturating_sub(1) as f64).sqrt()
}

/// The standard error of the mean, or 0 for fewer than two values.
pub fn standard_error(values: &[f64]) -> f64 {
    match values.len() {
        0 | 1 => 0.0,
        count => deviation(values) / (count as f64).sqrt(),
    }
}

/// That of a weighted mean, in which each row is one draw. It is the same in any unit of the weights.
pub fn weighted_standard_error(values: &[f64], weights: &RowWeights) -> f64 {
    if weights.is_empty() {
        return standard_error(values);
    }
    let (centre, usual) = (
        weights.mean(values),
        weights.total(values.len()) / values.len() as f64,
    );
    let influence = |(row, value): (usize, &f64)| weights.at(row) / usual * (value - centre);
    standard_error(&Vec::from_iter(values.iter().enumerate().map(influence)))
}

/// Of at least one value, in order. It lies on the line between its neighbours, as by default in R and NumPy.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (
        sorted[place.floor() as usize],
        sorted[place.ceil() as usize],
    );
    below + place.fract() * (above - below)
}
