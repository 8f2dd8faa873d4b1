//! Features as a request gives them: by name, or as another run's choice.

use super::discover::spec::Discover;
use super::select::spec::Select;
use crate::coref::features::{Choice, is_glob};
use crate::engine::{RunRef, Spec};
use crate::error::{Error, Result};
use crate::ops::flags::names;
use crate::ops::workspace::Workspace;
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
    /// Those that a `select`, `discover`, `rank` or `reduct` run chose. What its choice saw is inherited.
    ChosenBy(i64),
}

impl Features {
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::Unspecified
    }
}

/// Reads the names of features, or one word that names a run.
pub fn feature_list(list: &str) -> Result<Features, &'static str> {
    let names = names(list)?;
    Ok(if names.is_empty() {
        Features::Unspecified
    } else {
        Features::Named(names)
    })
}

/// Names, and the run that chose them if one did.
pub type ResolvedFeatures = (Vec<String>, Option<RunRef>);

/// `data` is the table whose columns the names may be, where there is one yet.
pub fn resolve_features(
    workspace: &Workspace,
    features: &Features,
    data: Option<&Dataset>,
) -> Result<ResolvedFeatures> {
    match resolve_selection(workspace, features, data)? {
        (names, Some(search)) if names.is_empty() => Err(Error::failed(format!(
            "run {} selected no features; give names, or another run",
            workspace.lab.record(&search)?.id
        ))),
        resolved => Ok(resolved),
    }
}

/// The same, where a search may have selected none.
pub fn resolve_selection(
    workspace: &Workspace,
    features: &Features,
    data: Option<&Dataset>,
) -> Result<ResolvedFeatures> {
    let chooser = match features {
        Features::Unspecified => return Ok((Vec::new(), None)),
        Features::ChosenBy(run) => workspace.finished(*run)?,
        Features::Named(names) => match run_named_by(workspace, names, data)? {
            Some(run) => run,
            None => return Ok((names.clone(), None)),
        },
    };
    let names = workspace.lab.features_of(&chooser)?;
    if names.is_empty()
        && !Spec::of(&chooser)?.is::<Select>()
        && !Spec::of(&chooser)?.is::<Discover>()
    {
        return Err(Error::failed(format!(
            "run {} ({}) chose no features; give a select, discover, rank or reduct run, or names",
            chooser.id, chooser.kind
        )));
    }
    Ok((names, Some((&chooser).into())))
}

/// The same for a table's features, with groups and globs spelt out.
pub fn resolve_columns(
    workspace: &Workspace,
    features: &Features,
    data: &Dataset,
) -> Result<ResolvedFeatures> {
    Ok(match resolve_features(workspace, features, Some(data))? {
        (words, None) => (expanded(data, &words)?, None),
        chosen => chosen,
    })
}

fn run_named_by(
    workspace: &Workspace,
    names: &[String],
    data: Option<&Dataset>,
) -> Result<Option<RunRecord>> {
    let [word] = names else {
        return Ok(None);
    };
    let is_id = word.parse::<u32>().is_ok();
    let is_of_a_reference = |letter: char| letter.is_ascii_hexdigit() || "-/".contains(letter);
    let is_reference =
        word.chars().all(is_of_a_reference) && (word.len() >= SHORTEST_UUID || word.contains('/'));
    let may_be_run = is_id || is_reference || word.starts_with("last") || word.starts_with('@');
    if !may_be_run || data.is_some_and(|data| data.column_names().has(word)) {
        return Ok(None);
    }
    match workspace.store().find_run(word) {
        Err(_) if !is_id && !word.starts_with('@') => Ok(None),
        found => found?.finished().map(Some),
    }
}

/// The names, with each group or glob replaced by the features that it stands for.
pub fn expanded(data: &Dataset, words: &[String]) -> Result<Vec<String>> {
    if data.features_named(words).is_ok() {
        return Ok(words.to_vec());
    }
    let mut names = Vec::new();
    for word in words {
        let used = std::slice::from_ref(word);
        // A word that is none of these is left for the spec's check, which says best what is wrong with it.
        match (Choice {
            used,
            ..Choice::default()
        })
        .of_table(data)
        {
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
pub fn all_but(data: &Dataset, names: &[String], without: &[String]) -> Vec<String> {
    let mut features = match names.is_empty() {
        true => data.features(),
        false => data.features_named(names).unwrap_or_default(),
    };
    let left_out = foldhash::HashSet::from_iter(data.features_named(without).unwrap_or_default());
    features.retain(|feature| !left_out.contains(feature));
    features.iter().map(|feature| feature.name(data)).collect()
}
