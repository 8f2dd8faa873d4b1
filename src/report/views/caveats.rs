//! Says why a held-out score is too high, and how to get one that is not.

use crate::error::Result;
use crate::experiment::exposure::Caveat;
use crate::experiment::outcomes::CROSS_VALIDATED;
use crate::experiment::{Lab, Spec};
use crate::report::Page;
use crate::store::RunRecord;
use crate::store::tables::{IntervalRow, MetricRow};

fn sentence(split: &str, caveat: Caveat, has_estimate: bool) -> String {
    let reason = match caveat {
        Caveat::SelectedOnTest => "a choice behind them saw the test labels",
        Caveat::Searched => "the search chose its features by them",
        Caveat::Tuned => "a cutoff or the point to stop training was chosen on these rows",
        Caveat::SeenBefore => "the training, or a run that chose the features, has seen these rows",
    };
    let advice = match caveat {
        _ if has_estimate => "",
        Caveat::SelectedOnTest => " For an estimate, select --on dev or --on cv.",
        Caveat::SeenBefore if split == CROSS_VALIDATED => {
            " For an estimate, give --outer to the `select` itself, which then chooses afresh in each fold."
        }
        Caveat::SeenBefore => " For an estimate, score rows that nothing has seen.",
        Caveat::Searched | Caveat::Tuned => {
            " For an estimate, add --outer 5, or import a test split."
        }
    };
    format!("The {split} scores are too high, since {reason}.{advice}")
}

/// The caveats on the scores that the page shows: a run's own, a parent's children's, or a bootstrap's inputs'.
pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord, spec: &Spec) -> Result<()> {
    let (scored, only_split) = match spec {
        Spec::Sweep(_) => (lab.store.children(run.id)?, None),
        Spec::Benchmark(benchmark) => (
            lab.store.children(run.id)?,
            Some(benchmark.split().to_string()),
        ),
        Spec::Ablate(ablate) => (
            lab.store.children(run.id)?,
            Some(ablate.resampling.split.clone()),
        ),
        Spec::Bootstrap(_) | Spec::Compare(_)
            if lab.store.row::<IntervalRow>(run.id)?.is_some() =>
        {
            (lab.store.inputs(run.id)?, lab.store.param(run.id, "split")?)
        }
        _ => (vec![run.clone()], None),
    };
    let mut sentences = Vec::new();
    for run in &scored {
        let caveats = Caveat::all_of(lab, run)?;
        if caveats.is_empty() {
            continue;
        }
        let metrics = lab.store.rows::<MetricRow>(run.id)?;
        let has_estimate = !lab.store.estimates(run.id)?.is_empty();
        for (split, caveat) in caveats {
            let is_shown = metrics.iter().any(|metric| metric.split == split)
                && only_split.as_ref().is_none_or(|only| *only == split);
            let sentence = sentence(&split, caveat, has_estimate);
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
