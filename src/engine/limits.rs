//! The range of each numeric setting. The command line, the library and stored specs are all held to them.

use std::fmt::Display;

use crate::coref::features::MAX_WINDOW;
use crate::error::{Error, Result};

/// Both ends are allowed.
#[derive(Debug, Clone, Copy)]
pub struct Limit<T> {
    pub low: T,
    pub high: T,
}

const fn limit<T>(low: T, high: T) -> Limit<T> {
    Limit { low, high }
}

pub const FOLDS: Limit<usize> = limit(2, 1000);
pub const SHUFFLES: Limit<usize> = limit(1, 1000);
pub const RESAMPLES: Limit<u64> = limit(2, 1000);
pub const TOP: Limit<usize> = limit(1, u32::MAX as usize);
pub const BINS: Limit<usize> = limit(2, 65_536);
pub const SCORE: Limit<f64> = limit(0.0, 1.0);
/// For a metric in the label's own unit.
pub const GAIN: Limit<f64> = limit(0.0, 1e15);
pub const TRAIN_FRACTION: Limit<f64> = limit(0.000001, 1.0);
pub const REPS: Limit<usize> = limit(1, 1_000_000);
pub const FDR: Limit<f64> = limit(0.0001, 0.5);
pub const LEVEL: Limit<f64> = limit(0.01, 0.9999);
pub const SAMPLE_SIZE: Limit<usize> = limit(1, 50_000_000);
pub const COMPARED_RUNS: Limit<usize> = limit(2, 30);
pub const REDUCTS: Limit<usize> = limit(1, 1_000_000);
pub const INTERVALS: Limit<usize> = limit(2, 10_000);
pub const WINDOW: Limit<usize> = limit(1, MAX_WINDOW);
pub const REPEATS: Limit<usize> = limit(1, 100);
pub const BACKGROUND: Limit<usize> = limit(1, 2000);
pub const EXPLAINED_FEATURES: Limit<usize> = limit(1, 5000);
/// Each is trained twice, and Holm's correction leaves little power beyond this.
pub const MOST_ABLATED_GROUPS: usize = 250;
pub const MOST_CHILDREN: usize = 10_000;

impl<T: PartialOrd + Display + Copy> Limit<T> {
    pub fn allows(self, value: T) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Refuses the value of `--flag`, if it has one, unless it is within the limit.
    pub fn check(self, flag: &str, value: impl Into<Option<T>>) -> Result<()> {
        let Self { low, high } = self;
        match value.into() {
            Some(value) if !self.allows(value) => Err(Error::usage(format!(
                "--{flag} takes a number from {low} to {high}, not {value}"
            ))),
            _ => Ok(()),
        }
    }
}

/// Refuses a grid with sides of these lengths if it is too large, before it is built.
pub fn allow_sweep(sides: &[usize]) -> Result<()> {
    let runs = sides
        .iter()
        .fold(1usize, |runs, &side| runs.saturating_mul(side.max(1)));
    if runs > MOST_CHILDREN {
        return Err(Error::usage(format!(
            "this sweep has {runs} runs, over the limit of {MOST_CHILDREN}; shorten its lists"
        )));
    }
    Ok(())
}
