//! The quick, repeated ReliefF of the automatic searches. It sees features that help only together.
//!
//! Noise blurs what is near, so the worst features are dropped and the rest weighed again, round by round.

use rayon::prelude::*;

use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::{Simd, vectorised};
use crate::table::{Dataset, Feature, MISSING, RowWeights};

/// The most rows that are compared with one another, shared equally among the classes.
const MAX_ROWS: usize = 2000;
const NEIGHBOURS: usize = 10;
/// No feature is dropped from this many or fewer.
const KEPT: usize = 8;
/// With more features than this a round drops a half; otherwise a quarter.
const MANY: usize = 512;
/// Stands in for a missing number.
const MIDDLE_RANK: usize = 128;

/// What a neighbour adds to the integer sums, where all rows weigh the same.
const SHARE: f64 = 1024.0;

/// A feature over the sampled rows: a number's rank spread over 0 to 255, or a level's code.
struct Bytes {
    feature: Feature,
    is_level: bool,
    values: Vec<u8>,
}

impl Bytes {
    fn new(feature: Feature, data: &Dataset, rows: &[u32]) -> Self {
        let column = feature.source(data);
        let codes = rows.iter().map(|&row| column.code(row as usize));
        let values = match feature.level {
            Some(level) => codes.map(|code| u8::from(code == level)).collect(),
            None if column.is_numeric() => spread_by_rank(&codes.collect::<Vec<_>>()),
            None => codes.map(|code| code as u8).collect(),
        };
        Self {
            feature,
            is_level: !column.is_numeric(),
            values,
        }
    }
}

fn spread_by_rank(codes: &[u32]) -> Vec<u8> {
    let mut sorted: Vec<u32> = codes
        .iter()
        .copied()
        .filter(|&code| code != MISSING)
        .collect();
    sorted.sort_unstable();
    let rank = |code: u32| {
        sorted.partition_point(|&other| other < code)
            + sorted.partition_point(|&other| other <= code)
    };
    let [low, high] =
        [sorted.first(), sorted.last()].map(|code| code.map_or(0, |&code| rank(code)));
    let byte = |&code: &u32| {
        if code == MISSING {
            MIDDLE_RANK
        } else {
            (rank(code) - low) * 255 / (high - low).max(1)
        }
    };
    codes.iter().map(|code| byte(code) as u8).collect()
}

/// All of `features`, best first, judged on a seeded sample of the labelled `rows`.
pub fn relief(
    data: &Dataset,
    rows: &[u32],
    features: &[Feature],
    seed: u64,
) -> Result<Vec<Feature>> {
    let label = data.label_as_classes(rows, super::CLASSES_OF_NUMBERS);
    let (mut rows, simd) = (rows.to_vec(), Simd::chosen()?);
    Random::new(seed, "relief", 0).shuffle(&mut rows);
    let mut room = vec![MAX_ROWS.div_ceil(label.distinct()); label.distinct() + 1];
    rows.retain(|&row| {
        let room = &mut room[label.code(row as usize) as usize];
        std::mem::replace(room, room.saturating_sub(1)) > 0
    });
    let classes = Vec::from_iter(rows.iter().map(|&row| label.code(row as usize)));
    let row_weights = RowWeights::of(data, &rows);
    let mut columns: Vec<Bytes> = features
        .par_iter()
        .map(|&feature| Bytes::new(feature, data, &rows))
        .collect();
    let mut active = columns.len();
    while active > 0 {
        let weights = weigh(&columns[..active], &classes, &row_weights, simd)?;
        let mut weighed: Vec<(i64, Bytes)> =
            weights.into_iter().zip(columns.drain(..active)).collect();
        weighed.sort_by_key(|(weight, bytes)| (-weight, bytes.feature));
        columns.splice(..0, weighed.into_iter().map(|(_, bytes)| bytes));
        active = if active <= KEPT {
            0
        } else {
            active - active / if active > MANY { 2 } else { 4 }
        };
    }
    Ok(columns.into_iter().map(|bytes| bytes.feature).collect())
}

#[inline(always)]
fn difference(is_level: bool, a: u8, b: u8) -> u8 {
    if is_level {
        u8::from(a != b) * u8::MAX
    } else {
        a.abs_diff(b)
    }
}

/// How much more each column differs to a row's nearest rows of other classes than to those of its own.
fn weigh(
    columns: &[Bytes],
    classes: &[u32],
    row_weights: &RowWeights,
    simd: Simd,
) -> Result<Vec<i64>> {
    let usual = row_weights.total(classes.len()) / classes.len() as f64;
    let add_row = |mut weights: Vec<i64>, row: usize| {
        interrupt::check()?;
        let (distances, mut sides) = (distances_from(simd, columns, row), [Vec::new(), Vec::new()]);
        // Ties in distance go to the rows that follow this one, so that the first rows are not everyone's neighbours.
        for (other, step) in (row + 1..classes.len()).chain(0..row).zip(1u64..) {
            sides[usize::from(classes[other] != classes[row])]
                .push(u64::from(distances[other]) << 32 | step);
        }
        let count = NEIGHBOURS.min(sides[0].len()).min(sides[1].len());
        for (side, sign) in sides.iter_mut().zip([-1, 1]).filter(|_| count > 0) {
            side.select_nth_unstable(count - 1);
            let others = side[..count]
                .iter()
                .map(|&key| (row + key as u32 as usize) % classes.len());
            let of_side = others
                .clone()
                .map(|other| row_weights.at(other))
                .sum::<f64>()
                / count as f64;
            for other in others {
                let share = sign
                    * (SHARE * row_weights.at(row) / usual * row_weights.at(other) / of_side)
                        .round() as i64;
                for (
                    weight,
                    Bytes {
                        is_level, values, ..
                    },
                ) in weights.iter_mut().zip(columns)
                {
                    *weight += share * i64::from(difference(*is_level, values[row], values[other]));
                }
            }
        }
        Ok(weights)
    };
    let zeros = || vec![0; columns.len()];
    let sums = (0..classes.len()).into_par_iter().try_fold(zeros, add_row);
    sums.try_reduce(zeros, |a, b| {
        Ok(a.iter().zip(b).map(|(a, b)| a + b).collect())
    })
}

vectorised! {
    fn distances_from(columns: &[Bytes], row: usize) -> Vec<u32> {
        let mut distances = vec![0; columns[0].values.len()];
        // A sum of 256 differences fits 16 bits, and a register adds twice as many such sums as 32-bit ones.
        for columns in columns.chunks(256) {
            let mut sums = vec![0u16; distances.len()];
            for Bytes { is_level, values, .. } in columns {
                let (is_level, of_probe) = (*is_level, values[row]);
                for (sum, &value) in sums.iter_mut().zip(values) {
                    *sum += u16::from(difference(is_level, of_probe, value));
                }
            }
            distances.iter_mut().zip(sums).for_each(|(distance, sum)| *distance += u32::from(sum));
        }
        distances
    }
}
