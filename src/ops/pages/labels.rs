//! What runs are called in tables and figures: by their names, or else by only what tells them apart.

use std::collections::BTreeMap;

use crate::engine::{Lab, Spec};
use crate::error::{Result, first_of};
use crate::learn::python::{SELECTOR, short_name};
use crate::store::RunRecord;
use crate::store::tables::{ParamRow, TunedRow};

/// These come first, and speak for themselves. Any other flag follows, with its name, and the seed comes last.
const BARE_FLAGS: [&str; 8] = [
    "data",
    "command",
    "system",
    "learner",
    "estimator",
    "search",
    "by",
    RULES,
];
/// Stands for the three flags by which chains are scored.
const RULES: &str = "scoring rules";
const SEED: &str = "seed";
/// Of a longer list of features, only the length is told, and what another of that length lacks.
const LONGEST_LIST: usize = 3;

/// A run's flags with their values.
pub type Settings = BTreeMap<String, String>;

pub fn settings_of(lab: &Lab, run: &RunRecord) -> Result<Settings> {
    let params = lab.store.rows::<ParamRow>(run.id)?.into_iter();
    let mut settings = Settings::from_iter(params.map(|param| (param.name, param.value)));
    settings.insert("command".to_string(), run.kind.clone());
    settings
        .entry("estimator".to_string())
        .and_modify(|definition| *definition = short_name(definition).to_string());
    name_search_by_selector(&mut settings);
    Ok(settings)
}

/// Takes out the flags by which chains are scored, and puts these `rules` in their place.
pub fn name_rules(settings: &mut Settings, rules: &str) {
    settings.retain(|flag, _| !["match", "heads", "singletons"].contains(&flag.as_str()));
    settings.insert(RULES.to_string(), rules.to_string());
}

/// A user's own search is called as its selector is.
pub fn name_search_by_selector(settings: &mut Settings) {
    if let Some(definition) = settings.remove(SELECTOR) {
        settings.insert("search".to_string(), short_name(&definition).to_string());
    }
}

/// `others` are the values that it is to be told from.
fn phrase(flag: &str, value: &str, others: &[&String]) -> String {
    let length = |list: &str| list.split(',').count();
    let rivals = Vec::from_iter(
        others
            .iter()
            .filter(|other| **other != value && length(other) == length(value)),
    );
    match (value, value.split(',').count()) {
        _ if BARE_FLAGS.contains(&flag) => value.to_string(),
        ("true", _) => flag.to_string(),
        ("false", _) => format!("no {flag}"),
        (_, count) if count > LONGEST_LIST => {
            let is_own = |item: &&str| {
                let lacks = |rival: &&&String| rival.split(',').all(|other| other != *item);
                rivals.iter().any(lacks)
            };
            match Vec::from_iter(value.split(',').filter(is_own)) {
                own if own.is_empty() => format!("{flag} ({count})"),
                own => format!("{flag} ({count}, with {})", first_of(&own, LONGEST_LIST)),
            }
        }
        _ => format!("{flag} {value}"),
    }
}

/// A flag is named only where it parts runs that the flags before it left together. Equal settings get equal labels.
pub fn telling_labels(all: &[Settings]) -> Vec<String> {
    let mut flags = Vec::from_iter(all.iter().flat_map(Settings::keys));
    flags.sort_by_key(|flag| {
        (
            *flag == SEED,
            BARE_FLAGS
                .iter()
                .position(|bare| bare == flag)
                .unwrap_or(usize::MAX),
            *flag,
        )
    });
    flags.dedup();
    let (mut groups, mut phrases) = (
        vec![Vec::from_iter(0..all.len())],
        vec![Vec::new(); all.len()],
    );
    for flag in flags {
        let mut finer = Vec::new();
        for group in groups {
            let mut by_value: BTreeMap<Option<&String>, Vec<usize>> = BTreeMap::new();
            for &run in &group {
                by_value.entry(all[run].get(flag)).or_default().push(run);
            }
            let values = Vec::from_iter(by_value.keys().copied().flatten());
            for run in group.into_iter().filter(|_| by_value.len() > 1) {
                let value = all[run].get(flag);
                phrases[run].extend(value.map(|value| phrase(flag, value, &values)));
            }
            finer.extend(by_value.into_values());
        }
        groups = finer;
    }
    phrases.iter().map(|phrases| phrases.join(", ")).collect()
}

/// A distinct label for each run.
pub fn labels(lab: &Lab, runs: &[RunRecord]) -> Result<Vec<String>> {
    let settings: Vec<Settings> = runs
        .iter()
        .map(|run| settings_of(lab, run))
        .collect::<Result<_>>()?;
    let mut told = telling_labels(&settings);
    for (run, label) in runs.iter().zip(&mut told) {
        match lab.store.name_of(run.id)? {
            Some(name) => *label = name,
            None if label.is_empty() => *label = method(lab, run)?,
            None => {}
        }
    }
    let distinct = |(run, label): (&RunRecord, &String)| match told
        .iter()
        .filter(|&other| other == label)
        .count()
    {
        1 if !label.is_empty() => label.clone(),
        _ => format!("{label} (run {})", run.id).trim_start().to_string(),
    };
    Ok(runs.iter().zip(&told).map(distinct).collect())
}

/// What a run did, in a few words, such as `knn, greedy`. It is empty where its kind says all.
pub fn method(lab: &Lab, run: &RunRecord) -> Result<String> {
    let mut settings = settings_of(lab, run)?;
    if let Some(chosen) = lab
        .store
        .rows::<TunedRow>(run.id)?
        .into_iter()
        .find(|tuned| tuned.name == "learner")
    {
        settings.insert("learner".to_string(), format!("auto: {}", chosen.value));
        settings.retain(|flag, value| flag != "search" || value != "auto");
    }
    let get = |flag: &str| settings.get(flag).map(String::as_str);
    let is_ranked = get("search") == Some("ranked") || get("learner").is_none();
    let model = get("system").or(get("estimator")).or(get("learner"));
    let parts = [model, get("search"), get("by").filter(|_| is_ranked)];
    Ok(Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

/// What a run's figures are titled with: its name, or else its method and data.
pub fn caption(lab: &Lab, run: &RunRecord) -> Result<String> {
    if let Some(name) = lab.store.name_of(run.id)? {
        return Ok(name);
    }
    let mut subjects = lab.store.inputs(run.id)?;
    subjects.insert(0, run.clone());
    let data = subjects
        .iter()
        .find_map(|run| run.data.as_ref())
        .map(|data| data.name.clone());
    let data = Spec::of(run)?.subject().or(data);
    Ok(match (method(lab, run)?, data) {
        (method, Some(data))
            if !method.is_empty()
                && lab
                    .store
                    .children(run.id)?
                    .iter()
                    .all(|child| child.kind == run.kind) =>
        {
            format!("{data}, {method}")
        }
        (_, Some(data)) => data,
        (_, None) => format!("Run {}", run.id),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels_of(runs: &[&str]) -> Vec<String> {
        let pair = |text: &str| {
            text.split_once('=')
                .map(|(flag, value)| (flag.to_string(), value.to_string()))
        };
        telling_labels(&Vec::from_iter(
            runs.iter()
                .map(|run| Settings::from_iter(run.split(' ').filter_map(pair))),
        ))
    }

    #[test]
    fn what_follows_from_another_flag_is_not_named() {
        let runs = [
            "search=ranked by=mi start-top=1 tune=false seed=1",
            "search=ranked by=mrmr start-top=1 tune=false seed=1",
            "search=auto by=mi tune=true seed=1",
        ];
        assert_eq!(labels_of(&runs), ["ranked, mi", "ranked, mrmr", "auto"]);
    }

    #[test]
    fn long_lists_of_one_length_are_told_apart() {
        let labels = labels_of(&["use=a,b,c,d", "use=a,b,c,e", "use=a,b,c,d,e"]);
        assert_eq!(labels, ["use (4, with d)", "use (4, with e)", "use (5)"]);
    }

    #[test]
    fn a_setting_is_named_only_for_the_learner_that_varies_it() {
        let runs = ["learner=tree cp=0.01", "learner=knn k=3", "learner=knn k=9"];
        assert_eq!(labels_of(&runs), ["tree", "knn, k 3", "knn, k 9"]);
    }
}
