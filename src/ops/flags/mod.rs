//! What the flags of several requests share: defaults in their help, and the kinds of value that they take.

pub mod learners;
pub mod reading;

use std::fmt::Display;
use std::str::FromStr;

use clap::{Arg, ValueEnum};

use crate::engine::limits::Limit;
use crate::error::{Error, Result};
use crate::text::split_list;

/// What a flag that is not given is parsed from. No command line can hold it.
const ABSENT: &str = "\0";

/// Further attributes for a request's `#[arg(…)]`.
pub trait ArgExt {
    /// Ends the help with the default. Give it the constant that the run uses.
    fn usual(self, default: impl Display) -> Self;

    /// Lets a flag be left out though its field is no `Option`. Its parser must know [`ABSENT`].
    fn optional(self) -> Self;
}

impl ArgExt for Arg {
    fn usual(self, default: impl Display) -> Self {
        let help = self.get_help().map(ToString::to_string).unwrap_or_default();
        self.help(format!("{help} [default: {default}]"))
    }

    fn optional(self) -> Self {
        self.required(false)
            .default_value(ABSENT)
            .hide_default_value(true)
    }
}

/// A value as it is typed.
pub fn name_of(value: &impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map_or(String::new(), |value| value.get_name().to_string())
}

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

/// The same, where `all` stands for no bound.
pub fn within_or_all(
    limit: Limit<usize>,
) -> impl Fn(&str) -> Result<Bound, String> + Clone + Send + Sync + 'static {
    move |text| match text == ABSENT || text.eq_ignore_ascii_case("all") {
        true => Ok(None),
        false => within(limit)(text).map(Some),
    }
}

/// Under these names, clap takes the type for one value, and not for an optional or repeated flag.
pub type Bound = Option<usize>;
pub type Names = Vec<String>;

/// Reads a comma list, which is one record of CSV.
pub fn names(list: &str) -> Result<Names, &'static str> {
    match split_list(list) {
        _ if list == ABSENT => Ok(Vec::new()),
        names if names.is_empty() => Err("expected names, as in a,b,c"),
        names => Ok(names),
    }
}

/// Reads the shares of train, dev and test. Two numbers are train and test.
pub fn shares(list: &str) -> Result<[f64; 3], &'static str> {
    let share = |text: &str| {
        text.trim()
            .trim_end_matches('%')
            .parse()
            .ok()
            .filter(|n: &f64| (0.0..=100.0).contains(n))
    };
    let shares: Option<Vec<f64>> = list.split([',', '/', ':']).map(share).collect();
    let shares = match shares.as_deref() {
        Some(&[train, test]) => [train, 0.0, test],
        Some(&[train, dev, test]) => [train, dev, test],
        _ => [0.0; 3],
    };
    let total: f64 = shares.iter().sum();
    let is_whole = (total - 100.0).abs() < 1.5 || (total - 1.0).abs() < 0.015;
    (is_whole && shares[0] > 0.0)
        .then_some(shares)
        .ok_or("expected the shares of train, dev and test, adding up to 100, as in 70,15,15")
}

/// Refuses shares that a program gave, unless `--split` would take them.
pub fn check_shares(shares: Option<[f64; 3]>, has_other_files: bool) -> Result<()> {
    let are_shares = |shares: [f64; 3]| {
        shares[0] > 0.0 && shares.iter().all(|share| (0.0..=100.0).contains(share))
    };
    match shares.is_none_or(|shares| are_shares(shares) && !has_other_files) {
        true => Ok(()),
        false => Err(Error::usage(
            "--split divides one file, in shares such as 70,15,15",
        )),
    }
}

/// A stored run. It converts from an id, and from a reference as the command line takes it.
#[derive(Debug, Clone, PartialEq)]
pub enum RunName {
    /// Its id in this store.
    Id(i64),
    /// An id, the start of a UUID, `last`, `last~2`, `@name`, or `9/3` for a child.
    Reference(String),
}

impl Default for RunName {
    fn default() -> Self {
        "last".into()
    }
}

impl From<i64> for RunName {
    fn from(id: i64) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for RunName {
    fn from(reference: &str) -> Self {
        Self::Reference(reference.to_string())
    }
}

impl From<&RunName> for RunName {
    fn from(name: &RunName) -> Self {
        name.clone()
    }
}
