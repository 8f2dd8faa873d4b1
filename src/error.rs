//! The one error type. A message gives the cause and, where there is one, what to try.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The outcome of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was not done. Its text gives the cause and, where there is one, what to try.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request itself is wrong. The command line exits with 2 for this, and with 1 for the rest.
    #[error("{0}")]
    Usage(String),
    /// A file cannot be read or written, or its content is faulty.
    #[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
    File {
        /// The file, as the request named it.
        path: PathBuf,
        /// The faulty line, counted from 1.
        line: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// Nothing has the name that was given.
    #[error("no {what} named '{name}'; {advice}")]
    NotFound {
        /// What was looked for, such as `dataset` or `feature`.
        what: String,
        /// The name that was given.
        name: String,
        /// The nearest name, or a list of those that exist.
        advice: String,
    },
    /// SQLite could not read or write the store, as on a full disk.
    #[error("{0}")]
    Store(String),
    /// What the store holds has been edited, damaged or lost.
    #[error("{0}")]
    Damaged(String),
    /// The request was understood, and cannot be done with these data.
    #[error("{0}")]
    Failed(String),
    /// A Python worker was killed, ran out of memory or timed out. Another attempt may succeed.
    #[error("{0}")]
    Transient(String),
    /// The operation was cancelled.
    #[error("interrupted")]
    Interrupted,
    /// The operation was cancelled after it had begun a run, which can be resumed.
    #[error("run {run} was interrupted; its steps are kept, and `resume {run}` finishes it")]
    RunInterrupted {
        /// The run's id.
        run: i64,
    },
}

impl Error {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    pub(crate) fn damaged(message: impl Display) -> Self {
        Self::Damaged(message.to_string())
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::File {
            path: path.into(),
            line: None,
            cause: cause.to_string(),
        }
    }

    /// Lines count from 1.
    pub(crate) fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::File {
            path: path.into(),
            line: Some(line),
            cause: cause.to_string(),
        }
    }

    /// "No such `what`", with the nearest known name, or else the first few.
    pub(crate) fn unknown<S: AsRef<str>>(
        what: &str,
        given: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        Self::not_among(what, given, &names)
    }

    /// Apart from `unknown`, so that it is compiled once.
    fn not_among(what: &str, given: &str, names: &[&str]) -> Self {
        const LISTED: usize = 12;
        let advice = match nearest(given, names) {
            Some(name) => format!("did you mean '{name}'?"),
            None if names.is_empty() => "there is none yet".to_string(),
            None => format!("choose from {}", first_of(names, LISTED)),
        };
        Self::NotFound {
            what: what.into(),
            name: given.into(),
            advice,
        }
    }
}

/// A list of the first `most` items, which says how many more there are.
pub fn first_of<S: std::borrow::Borrow<str>>(items: &[S], most: usize) -> String {
    let (shown, rest) = items.split_at(most.min(items.len()));
    shown.join(", ") + &the_rest(rest.len(), "").map_or(String::new(), |rest| format!(" {rest}"))
}

/// The same as separate items, of which the last counts the rest. `noun` says what they are.
pub fn first_items(mut items: Vec<String>, most: usize, noun: &str) -> Vec<String> {
    let rest = the_rest(items.len().saturating_sub(most), noun);
    items.truncate(most);
    items.extend(rest);
    items
}

pub fn first_warnings(warnings: Vec<String>) -> Vec<String> {
    first_items(warnings, 10, " such warnings")
}

fn the_rest(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("and {count} more{noun}"))
}

pub(crate) fn nearest<'a>(given: &str, names: &[&'a str]) -> Option<&'a str> {
    let given = given.to_lowercase();
    let allowed = 1 + given.chars().count() / 4;
    names
        .iter()
        .filter(|name| name.len().abs_diff(given.len()) <= 4 * allowed)
        .map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), *name))
        .min()
        .filter(|(distance, _)| *distance <= allowed)
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_gets_the_nearest_name_and_a_stranger_gets_the_list() {
        let known = ["distance", "weight"];
        assert!(
            Error::unknown("feature", "Distanse", known)
                .to_string()
                .ends_with("did you mean 'distance'?")
        );
        assert!(
            Error::unknown("feature", "colour", known)
                .to_string()
                .ends_with("choose from distance, weight")
        );
    }
}
