//! A run's score for each value of a column, or each genre or document.

use crate::coref::score::Counts;
use crate::engine::Lab;
use crate::engine::results::evidence::{Evidence, ScoredDocument};
use crate::engine::results::outcomes::LabelledOutcomes;
use crate::engine::results::slices::{Slice, in_ranges};
use crate::error::Result;
use crate::ops::compare::resampling::{SLICE_REPS, USUAL_LEVEL};
use crate::ops::pages::scores::score_cell;
use crate::ops::pages::{if_selected_on_test, split_name};
use crate::render::{Cell, Table, percent};
use crate::stats::bootstrap::replicates;
use crate::stats::welch::Measured;
use crate::stats::{Metric, Scored, ScoredClasses, named_metrics};
use crate::store::{RunRecord, ScoredSplit, row};

/// With more slices than this, the table is a listing, and has no intervals.
const MOST_RESAMPLED: usize = 200;
/// What a short table leaves out.
const DETAILS: [&str; 6] = ["tp", "fp", "fn", "tn", "specificity", "npv"];

/// A short table has ranges in place of many numbers, and the main metrics alone.
pub fn breakdown(
    lab: &Lab,
    run: &RunRecord,
    split: ScoredSplit,
    by: &str,
    is_short: bool,
) -> Result<Table> {
    let evidence = Evidence::of(lab, run, split)?;
    let (name, mut slices) = evidence.slices(lab, by)?;
    if is_short {
        slices = in_ranges(slices);
    }
    let (mut table, metric) = match &evidence {
        Evidence::Rows(labelled)
            if labelled.data.label().name == name && labelled.scored.classes().is_some() =>
        {
            (
                by_column(labelled, &name, &slices, true),
                Metric::Accuracy.name(),
            )
        }
        Evidence::Rows(labelled) => (
            by_column(labelled, &name, &slices, false),
            evidence.main_metric(),
        ),
        Evidence::Documents(documents) => (
            by_document(documents, &name, &slices),
            evidence.main_metric(),
        ),
    };
    let mark = if_selected_on_test(lab, run, ", selected on test")?;
    let split = split_name(lab, run, split)?;
    table.title = format!("Run {} on {split}, by {by}{mark}", run.id);
    let intervals = intervals(&evidence, &slices, metric, run.seed)?;
    if let Some(column) = table.columns.iter().rposition(|name| name == metric)
        && intervals.iter().any(Option::is_some)
    {
        table.title += &format!(", with {}% intervals of {metric}", percent(USUAL_LEVEL));
        let after = column + 1..column + 1;
        table
            .columns
            .splice(after.clone(), ["low", "high"].map(String::from));
        for (line, ends) in table.rows.iter_mut().zip(intervals) {
            let (low, high) = ends.unzip();
            line.splice(
                after.clone(),
                [low, high].map(|end| Cell::of_metric(metric, end)),
            );
        }
    }
    let is_detail =
        |table: &Table, at: usize| at > 0 && DETAILS.contains(&table.columns[at].as_str());
    Ok(table.keeping(|table, at| !(is_short && is_detail(table, at))))
}

/// A slice has none if it is one unit, or if all draws from it score alike.
fn intervals(
    evidence: &Evidence,
    slices: &[Slice],
    metric: &str,
    seed: u64,
) -> Result<Vec<Option<(f64, f64)>>> {
    if slices.len() > MOST_RESAMPLED {
        return Ok(Vec::new());
    }
    let units = evidence.units(evidence.largest_unit())?;
    let highest = if metric == Metric::Rmse.name() {
        f64::MAX
    } else {
        1.0
    };
    let interval = |slice: &Slice| {
        let units = slice.units(&units);
        let Ok(statistic) = evidence.statistic_over(metric, &units) else {
            return Ok(None);
        };
        let (value, drawn) = (
            statistic.estimate(),
            replicates(&[statistic], SLICE_REPS, units.len(), seed)?,
        );
        let (low, high) = Measured::resampled(value, &drawn[0], units.len()).interval(USUAL_LEVEL);
        Ok((high - low > 1e-12).then_some((low.max(0.0), high.min(highest))))
    };
    slices.iter().map(interval).collect()
}

fn by_column(labelled: &LabelledOutcomes, name: &str, slices: &[Slice], is_label: bool) -> Table {
    let whole = labelled
        .scored
        .classes()
        .filter(|_| is_label)
        .map(ScoredClasses::tally);
    let mut table = Table::new("breakdown", "", &[name, "rows"]);
    for Slice { value, positions } in slices {
        let values = match (labelled.scored.take(positions), &whole) {
            (Scored::Classes(slice), Some(whole)) => of_one_class(&slice, whole),
            (Scored::Classes(slice), None) => named_metrics(&slice.tally(), slice.positive),
            (numbers, _) => numbers.metrics(),
        };
        if table.rows.is_empty() {
            table
                .columns
                .extend(values.iter().map(|(name, _)| name.to_string()));
        }
        let mut row = row![value.clone(), positions.len()];
        row.extend(
            values
                .into_iter()
                .map(|(name, value)| score_cell(name, Some(value))),
        );
        table.rows.push(row);
    }
    table
}

/// A class's precision counts other classes' rows too. Only its accuracy is that of its own rows.
fn of_one_class(slice: &ScoredClasses, whole: &[f64]) -> Vec<(&'static str, f64)> {
    let mut values = named_metrics(whole, Some(slice.gold[0] as usize));
    for (_, value) in values
        .iter_mut()
        .filter(|(name, _)| *name == Metric::Accuracy.name())
    {
        *value = Metric::Accuracy.of(&slice.tally(), None);
    }
    values
}

fn by_document(documents: &[ScoredDocument], name: &str, slices: &[Slice]) -> Table {
    const METRICS: [&str; 5] = ["muc_f", "bcub_f", "ceafe_f", "lea_f", "conll_f"];
    let line = |Slice { value, positions }: &Slice| {
        let counts: Counts = positions
            .iter()
            .map(|&at| &documents[at as usize].counts)
            .sum();
        let mut row = row![value.clone(), positions.len()];
        row.extend(METRICS.map(|metric| Cell::from(counts.metric(metric))));
        row
    };
    let columns = [&[name, "documents"], &METRICS[..]].concat();
    Table::new("breakdown", "", &columns).with_rows(slices.iter().map(line))
}
