//! The constant model's scores beside a run's own, and the word that a search has found nothing.

use crate::engine::run::Run;
use crate::select::FOUND_NOTHING;
use crate::stats::{Metric, Scored, ScoredClasses};
use crate::store::ScoredSplit;
use crate::store::tables::BaselineRow;
use crate::table::{Dataset, RowWeights};

fn emit_rows(run: &Run, split: ScoredSplit, baselines: &[(Metric, f64)]) {
    for &(metric, value) in baselines {
        let (split, name) = (split.to_string(), metric.name().to_string());
        run.emit(BaselineRow { split, name, value });
    }
}

/// Whether the run is a search that has not yet said that it found nothing.
fn is_silent_search(run: &Run) -> bool {
    run.job.spec.is_whole_search() && !run.has_remarked(FOUND_NOTHING)
}

/// For predictions of the rows of `split`, of which there is at least one.
pub fn emit(run: &Run, split: ScoredSplit, scored: &Scored) {
    emit_rows(run, split, &scored.baselines());
    if is_silent_search(run) && !scored.beats_chance() {
        run.remark(format!(
            "{FOUND_NOTHING} that holds in the {} {split} rows: there its model is within chance of the constant model, so its features may be chance",
            scored.len()
        ));
    }
}

/// For a search that has only its own `merit` in folds of these `rows`.
pub fn emit_for_folds(run: &Run, data: &Dataset, rows: &[u32], metric: Metric, merit: f64) {
    let weights = RowWeights::of(data, rows);
    let gold = match data.is_regression() {
        true => Scored::Numbers(
            data.numbers_of(rows)
                .into_iter()
                .map(|gold| (gold, gold))
                .collect(),
            weights,
        ),
        false => Scored::Classes(ScoredClasses {
            classes: data.classes().len(),
            positive: data.positive_class(),
            gold: data.classes_of(rows),
            weights,
            ..ScoredClasses::default()
        }),
    };
    let baselines = gold.baselines();
    emit_rows(run, ScoredSplit::Cv, &baselines);
    // No model has a higher recall than one that always says yes, nor a higher specificity than one that never does.
    let is_unbeaten = |&(baseline, value): &(Metric, f64)| {
        baseline == metric
            && ![Metric::Recall, Metric::Specificity].contains(&metric)
            && baseline.merit(value) >= merit
    };
    if is_silent_search(run) && baselines.iter().any(is_unbeaten) {
        run.remark(format!(
            "{FOUND_NOTHING}: in its own folds, its {} is no better than the constant model's, so any features that it lists may be chance",
            metric.name()
        ));
    }
}
