//! Values that are typed in one word, and stored as they are typed.

use std::fmt;
use std::str::FromStr;

pub use crate::text::split_list;
use serde::{Deserialize, Serialize};

/// A word as a shell or the prompt would need it.
pub fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-.,/:+@%=".contains(letter);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_string(),
        false if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) => {
            format!("\"{word}\"")
        }
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// A comma list is one line of CSV, so an item with a comma goes in double quotes.
pub fn join_list(items: &[String]) -> String {
    let item = |item: &String| match item.contains(',') || item.starts_with('"') {
        true => format!("\"{}\"", item.replace('"', "\"\"")),
        false => item.clone(),
    };
    items.iter().map(item).collect::<Vec<_>>().join(",")
}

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

/// A number of bins, or `none`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bins(pub Option<usize>);

impl FromStr for Bins {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(bins @ 2..=65_536) => Ok(Self(Some(bins))),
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
pub enum Cutoff {
    Fixed(f64),
    Tune,
}

impl FromStr for Cutoff {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(cutoff @ 0.0..=1.0) => Ok(Self::Fixed(cutoff)),
            _ if text.eq_ignore_ascii_case("tune") => Ok(Self::Tune),
            _ => Err("expected a number from 0 to 1, or tune"),
        }
    }
}

impl fmt::Display for Cutoff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(cutoff) => cutoff.fmt(out),
            Self::Tune => out.write_str("tune"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_names_survive_a_list_and_a_shell() {
        let names = ["a,b", "\"c\"", "it's", "$x y", "pos.,"].map(String::from);
        let typed = shlex::split(&quote(&join_list(&names))).unwrap();
        assert_eq!(split_list(&typed[0]), names);
    }
}
