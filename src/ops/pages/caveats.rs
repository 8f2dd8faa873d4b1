//! Says why a held-out score is too high, and how to get one that is not.

use super::split_name;
use crate::engine::exposure::Caveat;
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::render::Page;
use crate::store::tables::MetricRow;
use crate::store::{RunRecord, ScoredSplit};

fn sentence(split: ScoredSplit, name: &str, caveat: Caveat, has_estimate: bool) -> String {
    let reason = match caveat {
        Caveat::SelectedOnTest => "a choice behind them saw the test labels",
        Caveat::Searched => "the search chose its features by them",
        Caveat::Tuned => "a cutoff or the point to stop training was chosen on these rows",
        Caveat::SeenBefore => "the training, or a run that chose the features, has seen these rows",
        Caveat::Copies => "they are largely of copies of the training data",
        Caveat::Subjects => "their subjects are in the training rows too",
        Caveat::Future => "the model has learnt from the same or a later time",
        Caveat::RowOrder => {
            "the model reads a row counter, and the rows are in the order of their labels"
        }
    };
    let advice = match caveat {
        _ if has_estimate => "",
        Caveat::SelectedOnTest => " For an estimate, select --on dev or --on cv.",
        Caveat::SeenBefore if split == ScoredSplit::Cv => {
            " For an estimate, give --outer to the `select` itself, which then chooses afresh in each fold."
        }
        Caveat::SeenBefore => " For an estimate, score rows that nothing has seen.",
        Caveat::Copies if split == ScoredSplit::Cv => {
            " For an estimate, import the table again, which marks its copies."
        }
        Caveat::Copies => " For an estimate, hold out data before any is copied.",
        Caveat::Subjects => " For an estimate, hold out whole subjects.",
        Caveat::Future => " For an estimate, hold out the latest rows.",
        Caveat::RowOrder => " For an estimate, leave the counter out.",
        Caveat::Searched | Caveat::Tuned => {
            " For an estimate, add --outer 5, or import a test split."
        }
    };
    format!("The {name} scores are too high, since {reason}.{advice}")
}

/// Names the runs that a run's typed features were put down to.
fn recognition(lab: &Lab, run: &RunRecord) -> Result<Option<String>> {
    let spec = Spec::of(run)?;
    let choosers = spec.choosers().iter();
    let ids = choosers.map(|chooser| Ok(lab.record(chooser)?.id.to_string()));
    let ids = ids.collect::<Result<Vec<_>>>()?.join(", ");
    Ok((!ids.is_empty()).then(|| {
        format!(" The features are those that run {ids} chose; if you picked them without it, add --chosen-by none.")
    }))
}

/// The caveats on the scores that a page shows, which are those of the `scored` runs, on the `shown` splits.
pub fn add(page: &mut Page, lab: &Lab, scored: &[RunRecord], shown: &[ScoredSplit]) -> Result<()> {
    let mut sentences = Vec::new();
    for run in scored {
        let caveats = Caveat::all_of(lab, run)?;
        if caveats.is_empty() {
            continue;
        }
        let metrics = lab.store.rows::<MetricRow>(run.id)?;
        let has_estimate = !lab.store.estimates(run.id)?.is_empty();
        for (split, caveat) in caveats {
            let is_shown =
                metrics.iter().any(|metric| metric.split == split.name()) && shown.contains(&split);
            let mut sentence = sentence(split, split_name(lab, run, split)?, caveat, has_estimate);
            if matches!(caveat, Caveat::SeenBefore | Caveat::SelectedOnTest) {
                sentence.extend(recognition(lab, run)?);
            }
            if is_shown && !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
    }
    for sentence in &sentences {
        page.paragraph(sentence);
    }
    page.fields.push(("caveats".to_string(), sentences.into()));
    Ok(())
}
