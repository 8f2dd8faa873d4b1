//! The scores on a short page: one metric on each split that is fit to report, with its interval and its baseline.

use super::metric_of;
use crate::engine::Lab;
use crate::engine::exposure::Caveat;
use crate::engine::results::evidence::Evidence;
use crate::error::{Error, Result};
use crate::ops::compare::resampling::{FEW_UNITS, USUAL_LEVEL};
use crate::render::{Cell, Page, Printed, Table, percent};
use crate::stats::bootstrap::{percentile_interval, replicates};
use crate::store::tables::{BaselineRow, MetricRow};
use crate::store::{RunRecord, ScoredSplit, Status, row};

/// A run that was given no metric is shown by the first of these that it has.
const USUAL_METRICS: [&str; 4] = ["conll_f", "f1", "rmse", "auc"];
const CHAIN_METRICS: [&str; 5] = ["muc_f", "bcub_f", "ceafe_f", "mentions_f", "zero_f"];
/// With `bootstrap`'s usual number, the page of a small run would take longer than the run.
const REPS: usize = 1000;
/// A large split gets fewer still.
const MOST_DRAWS: usize = 10_000_000;
const FEWEST_REPS: usize = 200;

/// A split that the short page reports.
pub struct Reported {
    pub split: ScoredSplit,
    metric: String,
    /// Whether nothing behind the run has seen its labels.
    is_unbiased: bool,
}

/// The best of the scored splits, and then any other that the run did not itself train on or choose by.
pub fn reported(lab: &Lab, run: &RunRecord) -> Result<Vec<Reported>> {
    let (metrics, caveats) = (lab.store.rows(run.id)?, Caveat::all_of(lab, run)?);
    let asked = metric_of(lab, run)?;
    let scored = |split: ScoredSplit| {
        let mut names = [asked.as_str()].into_iter().chain(USUAL_METRICS);
        let metric = names.find(|name| MetricRow::find(&metrics, split, name).is_some())?;
        let has_caveat = caveats.iter().any(|(marked, _)| *marked == split);
        Some(Reported {
            split,
            metric: metric.to_string(),
            is_unbiased: split != ScoredSplit::Train && !has_caveat,
        })
    };
    let mut all = Vec::from_iter(ScoredSplit::BEST_FIRST.into_iter().filter_map(scored));
    let best = all.first().map(|best| best.split);
    let is_used = |split| {
        let choices = [Caveat::Searched, Caveat::Tuned].map(|caveat| (split, caveat));
        split == ScoredSplit::Train || choices.iter().any(|choice| caveats.contains(choice))
    };
    all.retain(|scored| !is_used(scored.split) || Some(scored.split) == best);
    Ok(all)
}

/// Gives whether the run has any score.
pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<bool> {
    let reported = reported(lab, run)?;
    let Some(best) = reported.first() else {
        return Ok(false);
    };
    let metrics = lab.store.rows::<MetricRow>(run.id)?;
    let baselines = lab.store.rows::<BaselineRow>(run.id)?;
    let (metric, level) = (&best.metric, format!("{}% interval", percent(USUAL_LEVEL)));
    let others = Vec::from_iter(CHAIN_METRICS.into_iter().filter(|name| name != metric));
    let columns = [&["split", metric, &level, "constant model"], &others[..]].concat();
    let mut table = Table::new("estimate", "", &columns);
    for scored in reported.iter().filter(|scored| scored.metric == *metric) {
        let split = scored.split;
        let value = |name: &str| Cell::of_metric(name, MetricRow::find(&metrics, split, name));
        let mut baselines = baselines.iter();
        let baseline = baselines.find(|row| row.split == split.name() && row.name == *metric);
        let mut line = row![
            split,
            value(metric),
            interval(lab, run, scored)?,
            Cell::of_metric(metric, baseline.map(|row| row.value))
        ];
        // English corpora have a few empty nodes, which no resolver looks for.
        let is_telling = |name: &str| name != "zero_f" || value(name) != Cell::Score(0.0);
        line.extend(
            others
                .iter()
                .map(|name| is_telling(name).then(|| value(name)).into()),
        );
        table.rows.push(line);
    }
    page.summary(table.without_empty_columns());
    if best.split == ScoredSplit::Train {
        page.paragraph(
            "The model has learnt from these rows. For an estimate, add --outer 5, or import a test split.",
        );
    }
    Ok(true)
}

/// As `bootstrap` gives it. There is none of too few units, or where the store lacks the labels.
fn interval(lab: &Lab, run: &RunRecord, scored: &Reported) -> Result<Option<Printed>> {
    if !scored.is_unbiased || run.status != Status::Done {
        return Ok(None);
    }
    let drawn = Evidence::of(lab, run, scored.split).and_then(|evidence| {
        let statistic = evidence.statistic(&scored.metric, evidence.largest_unit())?;
        let units = statistic.units.len();
        let cost = statistic.units.iter().map(Vec::len).sum::<usize>();
        let reps = (MOST_DRAWS / cost.max(1)).clamp(FEWEST_REPS, REPS);
        let drawn = (units >= FEW_UNITS).then(|| replicates(&[statistic], reps, units, run.seed));
        drawn.transpose()
    });
    let ends = match drawn {
        Ok(Some(values)) => percentile_interval(&values[0], USUAL_LEVEL),
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        Ok(None) | Err(_) => return Ok(None),
    };
    // One of no width would pass for certainty.
    Ok((ends.low < ends.high).then(|| Printed {
        interval: Some([ends.low, ends.high].map(|end| Cell::of_metric(&scored.metric, end))),
        ..Printed::of(Cell::Empty)
    }))
}
