//! What each run of a list did, and what tells it from the others.

use std::collections::BTreeMap;

use super::RunSummary;
use crate::engine::{Lab, Spec};
use crate::error::{Result, first_of};
use crate::ops::pages::labels::{name_rules, settings_of, telling_labels};
use crate::store::RunRecord;
use crate::store::tables::AblationRow;

const INPUTS_SHOWN: usize = 3;

/// Runs on one dataset that would read alike get the settings in which they differ.
pub fn descriptions(lab: &Lab, runs: &[RunSummary]) -> Result<Vec<String>> {
    let texts = runs.iter().map(|run| description(lab, run));
    let mut texts: Vec<String> = texts.collect::<Result<_>>()?;
    let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (at, (summary, text)) in runs.iter().zip(&texts).enumerate() {
        let dataset = summary.listed.run.data.as_ref().map(|data| &data.name);
        alike.entry((text.clone(), dataset)).or_default().push(at);
    }
    for places in alike.into_values().filter(|places| places.len() > 1) {
        // An unfinished run has none yet, which would make the others' seem to tell them apart.
        let have_rules = places.iter().all(|&at| runs[at].listed.rules.is_some());
        let settings = |&at: &usize| {
            let run = &runs[at].listed.run;
            let mut settings = settings_of(lab, run)?;
            if let Some(rules) = runs[at].listed.rules.as_ref().filter(|_| have_rules) {
                name_rules(&mut settings, rules);
            }
            let hash = run.data.as_ref().map(|data| format!("{:.8}", data.hash));
            settings.extend(hash.map(|hash| ("version".to_string(), hash)));
            Ok(settings)
        };
        let settings: Vec<_> = places.iter().map(settings).collect::<Result<_>>()?;
        for (at, label) in places.into_iter().zip(telling_labels(&settings)) {
            texts[at].extend((!label.is_empty()).then(|| format!(", {label}")));
        }
    }
    Ok(texts)
}

/// Such as `select knn, greedy`, `compare of 3, 4` or `resolve soon, without gender`.
fn description(lab: &Lab, summary: &RunSummary) -> Result<String> {
    let run = &summary.listed.run;
    let mut text = Spec::of(run).map_or(run.kind.clone(), |spec| spec.words().to_string());
    text.extend((!summary.method.is_empty()).then(|| format!(" {}", summary.method)));
    let inputs = lab.store.inputs(run.id)?;
    if let Some(variant) = variant(lab, run)? {
        text += &format!(", {variant}");
    } else if !inputs.is_empty() {
        let ids = Vec::from_iter(inputs.iter().map(|input| input.id.to_string()));
        let link = if run.data.is_some() { "from" } else { "of" };
        text += &format!(" {link} {}", first_of(&ids, INPUTS_SHOWN));
    }
    Ok(text)
}

/// Which model of an ablation the run is.
fn variant(lab: &Lab, run: &RunRecord) -> Result<Option<String>> {
    let Some(parent) = run.parent else {
        return Ok(None);
    };
    let variants = lab.store.rows::<AblationRow>(parent)?;
    // The models are repeated for each seed.
    let position = run.position % (variants.len() + 1);
    let own = variants.iter().find(|row| row.position == position);
    Ok(match own {
        Some(AblationRow { mode, name, .. }) => Some(format!("{mode} {name}")),
        None if !variants.is_empty() => Some("full model".to_string()),
        None => None,
    })
}
