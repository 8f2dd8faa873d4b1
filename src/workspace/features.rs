//! Features as a request gives them: by name, or as another run's choice.

use super::Workspace;
use crate::coref::features::{Choice, is_glob};
use crate::error::{Error, Result};
use crate::experiment::{RunRef, Spec};
use crate::store::RunRecord;
use crate::table::Dataset;

/// A shorter word that is not a number is never taken for the start of a UUID.
const SHORTEST_UUID: usize = 4;

/// A set of features.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Features {
    /// Nothing is given, which means all features or, for a start set, none.
    #[default]
    Unspecified,
    /// By name, group or glob. A lone name that no column has may name a run, as on the command line.
    Named(Vec<String>),
    /// Those that a `select`, `rank` or `reduct` run chose. What its choice saw is inherited.
    ChosenBy(i64),
}

impl Features {
    pub(super) fn is_given(&self) -> bool {
        *self != Self::Unspecified
    }
}

/// Names, and the run that chose them if one did.
pub(super) type Resolved = (Vec<String>, Option<RunRef>);

impl Workspace {
    /// `data` is the table whose columns the names may be, where there is one yet.
    pub(super) fn resolve_features(
        &self,
        features: &Features,
        data: Option<&Dataset>,
    ) -> Result<Resolved> {
        match self.resolve_selection(features, data)? {
            (names, Some(search)) if names.is_empty() => Err(Error::failed(format!(
                "run {} selected no features; give names, or another run",
                self.lab.record(&search)?.id
            ))),
            resolved => Ok(resolved),
        }
    }

    /// The same, where a search may have selected none.
    pub(super) fn resolve_selection(
        &self,
        features: &Features,
        data: Option<&Dataset>,
    ) -> Result<Resolved> {
        let chooser = match features {
            Features::Unspecified => return Ok((Vec::new(), None)),
            Features::ChosenBy(run) => self.finished(*run)?,
            Features::Named(names) => match self.run_named_by(names, data)? {
                Some(run) => run,
                None => return Ok((names.clone(), None)),
            },
        };
        let names = self.lab.features_of(&chooser)?;
        if names.is_empty() && !matches!(Spec::of(&chooser)?, Spec::Select(_)) {
            return Err(Error::failed(format!(
                "run {} ({}) chose no features; give a select, rank or reduct run, or names",
                chooser.id, chooser.kind
            )));
        }
        Ok((names, Some((&chooser).into())))
    }

    /// The same for a table's features, with groups and globs spelt out.
    pub(super) fn resolve_columns(&self, features: &Features, data: &Dataset) -> Result<Resolved> {
        Ok(match self.resolve_features(features, Some(data))? {
            (words, None) => (expanded(data, &words)?, None),
            chosen => chosen,
        })
    }

    fn run_named_by(&self, names: &[String], data: Option<&Dataset>) -> Result<Option<RunRecord>> {
        let [word] = names else {
            return Ok(None);
        };
        let is_id = word.parse::<u32>().is_ok();
        let is_of_a_reference = |letter: char| letter.is_ascii_hexdigit() || "-/".contains(letter);
        let is_reference = word.chars().all(is_of_a_reference)
            && (word.len() >= SHORTEST_UUID || word.contains('/'));
        let may_be_run = is_id || is_reference || word.starts_with("last") || word.starts_with('@');
        if !may_be_run || data.is_some_and(|data| data.column_names().has(word)) {
            return Ok(None);
        }
        match self.run(word) {
            Err(_) if !is_id && !word.starts_with('@') => Ok(None),
            found => found?.finished().map(Some),
        }
    }
}

/// The names, with each group or glob replaced by the features that it stands for.
pub(super) fn expanded(data: &Dataset, words: &[String]) -> Result<Vec<String>> {
    if data.features_named(words).is_ok() {
        return Ok(words.to_vec());
    }
    let mut names = Vec::new();
    for word in words {
        let used = std::slice::from_ref(word);
        // A word that is none of these is left for the spec's check, which says best what is wrong with it.
        match (Choice { used, without: &[] }).of_table(data) {
            Ok(features) => names.extend(features.iter().map(|feature| feature.name(data))),
            Err(unmatched) if is_glob(word) && data.features_named(used).is_err() => {
                return Err(unmatched);
            }
            Err(_) => names.push(word.clone()),
        }
    }
    Ok(names)
}

/// The named features, or with no names all, less those that `without` names. A wrong name counts for nothing.
pub(super) fn all_but(data: &Dataset, names: &[String], without: &[String]) -> Vec<String> {
    let mut features = match names.is_empty() {
        true => data.features(),
        false => data.features_named(names).unwrap_or_default(),
    };
    let left_out = foldhash::HashSet::from_iter(data.features_named(without).unwrap_or_default());
    features.retain(|feature| !left_out.contains(feature));
    features.iter().map(|feature| feature.name(data)).collect()
}
