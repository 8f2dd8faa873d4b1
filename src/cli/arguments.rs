//! The kinds of value that several flags take.

use std::fmt::Display;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::experiment::limits::Limit;
use crate::text::split_list;
use crate::workspace::Features;

/// The parser's own complaint, as our error.
pub fn misuse(fault: &clap::Error) -> Error {
    Error::usage(fault.to_string().trim_start_matches("error: ").trim_end())
}

/// A parser of numbers within a limit.
pub fn within<T>(
    limit: Limit<T>,
) -> impl Fn(&str) -> Result<T, String> + Clone + Send + Sync + 'static
where
    T: FromStr + PartialOrd + Display + Copy + Send + Sync + 'static,
{
    move |text| {
        let number = text
            .trim()
            .parse()
            .ok()
            .filter(|&number| limit.allows(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", limit.low, limit.high))
    }
}

/// A comma list of names.
#[derive(Debug, Clone, Default)]
pub struct Names(pub Vec<String>);

impl FromStr for Names {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        Some(split_list(list))
            .filter(|names| !names.is_empty())
            .map(Self)
            .ok_or("expected names, as in a,b,c")
    }
}

pub fn names(list: &Option<Names>) -> Vec<String> {
    list.clone().unwrap_or_default().0
}

/// The names of a flag that may be repeated.
pub fn all_names(lists: &[Names]) -> Vec<String> {
    lists.iter().flat_map(|list| list.0.clone()).collect()
}

/// The shares of train, dev and test. Two numbers are train and test.
#[derive(Debug, Clone, Copy)]
pub struct Shares(pub [f64; 3]);

impl FromStr for Shares {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let share = |text: &str| {
            text.trim()
                .trim_end_matches('%')
                .parse()
                .ok()
                .filter(|n: &f64| (0.0..=100.0).contains(n))
        };
        let shares = match list
            .split([',', '/', ':'])
            .map(share)
            .collect::<Option<Vec<f64>>>()
            .as_deref()
        {
            Some(&[train, test]) => [train, 0.0, test],
            Some(&[train, dev, test]) => [train, dev, test],
            _ => [0.0; 3],
        };
        let total: f64 = shares.iter().sum();
        let is_whole = (total - 100.0).abs() < 1.5 || (total - 1.0).abs() < 0.015;
        (is_whole && shares[0] > 0.0)
            .then_some(Self(shares))
            .ok_or("expected the shares of train, dev and test, adding up to 100, as in 70,15,15")
    }
}

/// Names of features, or one word that names a run.
pub fn features(list: &Option<Names>) -> Features {
    list.clone()
        .map_or(Features::Unspecified, |Names(names)| Features::Named(names))
}
