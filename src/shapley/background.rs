//! The few training rows that stand for all.
//!
//! An error in their means moves a feature's contribution in every explained row alike, so no number of rows makes up for
//! it. They are therefore not a plain sample: each is added where it brings the distributions of the features and of the
//! predictions closest to those of the training rows, by the energy distance. This is kernel herding.

use crate::random::Random;
use crate::table::{Column, MISSING};

/// Numbers are told apart in so many steps.
const STEPS: f64 = 128.0;
/// The predictions count as this share of the features.
const SHARE_OF_PREDICTIONS: f32 = 0.25;

/// Rows, of which one may come several times, and their shares of all weight.
pub struct Sample {
    pub rows: Vec<u32>,
    pub shares: Vec<f64>,
}

/// Where each candidate lies in one feature or output. No two are further apart than 1.
struct Coordinates {
    places: Vec<f32>,
    weight: f32,
}

fn distance(a: f32, b: f32) -> f32 {
    (a - b).abs().min(1.0)
}

fn in_steps(share: f64) -> f32 {
    ((share * STEPS).round() / STEPS) as f32
}

impl Sample {
    fn even(rows: Vec<u32>) -> Self {
        let shares = vec![1.0 / rows.len() as f64; rows.len()];
        Self { rows, shares }
    }

    /// All rows that have weight or, of more than `count`, a systematic draw by weight.
    pub fn drawn(
        rows: &[u32],
        weights: Option<Vec<f64>>,
        count: usize,
        random: &mut Random,
    ) -> Self {
        let weights = weights.filter(|weights| weights.iter().any(|&weight| weight > 0.0));
        let weights = weights.unwrap_or_else(|| vec![1.0; rows.len()]);
        let total: f64 = weights.iter().sum();
        let shares = rows
            .iter()
            .zip(weights)
            .map(|(&row, weight)| (row, weight / total));
        let mut shares = Vec::from_iter(shares.filter(|&(_, share)| share > 0.0));
        if shares.len() <= count {
            let (rows, shares) = shares.into_iter().unzip();
            return Self { rows, shares };
        }
        random.shuffle(&mut shares);
        let (mut drawn, mut reached) = (Vec::new(), random.unit());
        for (row, share) in shares {
            reached += share * count as f64;
            drawn.resize(reached as usize, row);
        }
        drawn.sort_unstable();
        Self::even(drawn)
    }

    /// At most `size` of these candidates. `predictions` has the model's outputs for each.
    pub fn thinned(self, columns: &[&Column], predictions: &[f64], size: usize) -> Self {
        if self.rows.len() <= size {
            return self;
        }
        let outputs = predictions.len() / self.rows.len();
        let weight = (SHARE_OF_PREDICTIONS * columns.len() as f32).max(1.0) / outputs as f32;
        let of_output = |output: usize| {
            let values = || predictions[output..].iter().step_by(outputs).copied();
            let (low, high) = (
                values().fold(f64::MAX, f64::min),
                values().fold(f64::MIN, f64::max),
            );
            let place = |value| in_steps((value - low) / (high - low).max(f64::MIN_POSITIVE));
            let places = values().map(place).collect();
            Coordinates { places, weight }
        };
        let of_columns = columns.iter().map(|column| self.coordinates(column));
        let all = Vec::from_iter(of_columns.chain((0..outputs).map(of_output)));

        let mut to_all = vec![0.0; self.rows.len()];
        all.iter()
            .for_each(|coordinates| self.add_mean_distances(coordinates, &mut to_all));
        let (mut to_chosen, mut chosen) = (vec![0.0; self.rows.len()], Vec::new());
        for count in 1..=size {
            let cost = |at: &usize| count as f64 * to_all[*at] - to_chosen[*at];
            let best = (0..self.rows.len()).min_by(|a, b| cost(a).total_cmp(&cost(b)));
            let best = best.expect("there are candidates");
            chosen.push(self.rows[best]);
            for Coordinates { places, weight } in &all {
                let origin = places[best];
                for (sum, &place) in to_chosen.iter_mut().zip(places) {
                    *sum += f64::from(weight * distance(place, origin));
                }
            }
        }
        Self::even(chosen)
    }

    /// Numbers lie at their quantiles. Levels and missing values are far from all else.
    fn coordinates(&self, column: &Column) -> Coordinates {
        let codes = Vec::from_iter(column.codes.select(&self.rows).iter());
        let mut sorted = codes.clone();
        sorted.sort_unstable();
        let place = |&code: &u32| {
            let below = sorted.partition_point(|&other| other < code);
            let up_to = sorted.partition_point(|&other| other <= code);
            match code {
                MISSING => -1.0,
                _ if column.is_numeric() => {
                    in_steps((below + up_to) as f64 / (2 * codes.len()) as f64)
                }
                _ => below as f32,
            }
        };
        Coordinates {
            places: codes.iter().map(place).collect(),
            weight: 1.0,
        }
    }

    fn add_mean_distances(&self, Coordinates { places, weight }: &Coordinates, sums: &mut [f64]) {
        let mut order = Vec::from_iter(0..places.len());
        order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
        let ties = || order.chunk_by(|&a, &b| places[a] == places[b]);
        let mass = |tie: &[usize]| (places[tie[0]], tie.iter().map(|&at| self.shares[at]).sum());
        let masses: Vec<(f32, f64)> = ties().map(mass).collect();
        for (tie, &(place, _)) in ties().zip(&masses) {
            let part =
                |&(other, share): &(f32, f64)| share * f64::from(weight * distance(place, other));
            let mean: f64 = masses.iter().map(part).sum();
            tie.iter().for_each(|&at| sums[at] += mean);
        }
    }
}
