//! Values that are typed in one word, and stored as they are typed.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::limits;
use crate::error::Result;
use crate::stats::{Basis, Metric};

macro_rules! stored_as_typed {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}
stored_as_typed!(Bins, Part, Cutoff);

/// How many bins of equal frequency a numeric column is cut into. With `None`, each value is a category.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bins(pub Option<usize>);

impl FromStr for Bins {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(bins) if limits::BINS.allows(bins) => Ok(Self(Some(bins))),
            _ if text.eq_ignore_ascii_case("none") => Ok(Self(None)),
            _ => Err("expected a number of bins from 2 to 65536, or none"),
        }
    }
}

impl fmt::Display for Bins {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.map_or("none".to_string(), |bins| bins.to_string()))
    }
}

/// `I/N`: one of N shards or folds, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Part {
    pub index: usize,
    pub of: usize,
}

impl FromStr for Part {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text
            .split_once('/')
            .map(|(index, of)| (index.trim().parse(), of.trim().parse()))
        {
            Some((Ok(index), Ok(of @ ..=10_000))) if (1..=of).contains(&index) => {
                Ok(Self { index, of })
            }
            _ => Err("expected I/N, such as 2/5, with I from 1 to N and N at most 10000"),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.of)
    }
}

/// The score above which a row is called positive.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Cutoff {
    /// From 0 to 1.
    Fixed(f64),
    /// Chosen on dev or, without one, by cross-validation.
    Tune,
    /// Chosen on the same rows, so that a metric of counts reaches a bound there at the least cost.
    AtLeast(Metric, f64),
}

impl FromStr for Cutoff {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((name, bound)) = text.split_once(">=") {
            let metric = Metric::find(name.trim()).filter(|metric| metric.basis() == Basis::Counts);
            return match (metric, bound.trim().parse()) {
                (Some(metric), Ok(bound @ 0.0..=1.0)) => Ok(Self::AtLeast(metric, bound)),
                (Some(_), _) => Err("expected a bound from 0 to 1, as in 'recall>=0.9'"),
                (None, _) => Err(
                    "expected a metric that a cutoff changes: recall, specificity, precision, npv, accuracy, balanced_accuracy, f1 or mcc",
                ),
            };
        }
        match text.parse() {
            Ok(cutoff @ 0.0..=1.0) => Ok(Self::Fixed(cutoff)),
            _ if text.eq_ignore_ascii_case("tune") => Ok(Self::Tune),
            _ => Err(
                "expected a number from 0 to 1, tune, or a bound in quotes, such as 'recall>=0.9'",
            ),
        }
    }
}

impl fmt::Display for Cutoff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(cutoff) => cutoff.fmt(out),
            Self::Tune => out.write_str("tune"),
            Self::AtLeast(metric, bound) => write!(out, "{}>={bound}", metric.name()),
        }
    }
}
