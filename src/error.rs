//! The one error type. A message gives the cause and, where there is one, what to try.

use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The command line itself is wrong: exit code 2.
    #[error("{0}")]
    Usage(String),
    /// The command was understood and could not be done: exit code 1.
    #[error("{0}")]
    Failed(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!("{}: {cause}", path.display()))
    }

    /// Lines count from 1.
    pub fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::Failed(format!("{}, line {line}: {cause}", path.display()))
    }

    /// "No such `what`", with the nearest known name, or else the first few.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        given: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        const LISTED: usize = 12;
        let known: Vec<S> = known.into_iter().collect();
        let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        let advice = match nearest(given, &names) {
            Some(name) => format!("did you mean '{name}'?"),
            None if names.is_empty() => "there is none yet".to_string(),
            None if names.len() <= LISTED => format!("choose from {}", names.join(", ")),
            None => format!(
                "choose from {} and {} more",
                names[..LISTED].join(", "),
                names.len() - LISTED
            ),
        };
        Self::Failed(format!("no {what} named '{given}'; {advice}"))
    }
}

fn nearest<'a>(given: &str, names: &[&'a str]) -> Option<&'a str> {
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
