//! The figures of a single run: one for each kind of result that it stored.

use super::panels::Panels;
use super::rows::{ChartRow, Marks, chart};
use super::{Figure, predictions, ranking_panel, selection, tree};
use crate::error::Result;
use crate::experiment::{Lab, Spec};
use crate::report::labels::labels;
use crate::report::legend::Legend;
use crate::report::views::{self, SPLITS_IN_ORDER};
use crate::select::Action;
use crate::stats::Metric;
use crate::store::RunRecord;
use crate::store::tables::{
    FrequencyRow, ImportanceRow, IntervalRow, MetricRow, RankingRow, RuleRow, StepRow,
};
use crate::workspace::Difference;

const BARS: usize = 25;

fn bars<R>(rows: &[R], bar: impl Fn(&R) -> ChartRow) -> Vec<ChartRow> {
    rows.iter().take(BARS).map(bar).collect()
}

pub(super) fn figures(
    lab: &Lab,
    run: &RunRecord,
    spec: &Spec,
    caption: &str,
) -> Result<Vec<Figure>> {
    let (store, id) = (&lab.store, run.id);
    let param = |flag| store.param(id, flag).map(Option::unwrap_or_default);
    let (metric, by) = (param("metric")?, param("by")?);
    let metric = views::heading_of(&metric);
    let mut figures = selection::searches(lab, run, caption)?;
    let mut add = |name: &str, title: &str, measure: &str, marks: Marks, rows: Vec<ChartRow>| {
        if !rows.is_empty() {
            figures.push(Figure::new(
                name,
                chart(&format!("{caption}: {title}"), measure, marks, rows),
            ));
        }
    };

    let title =
        "the search, round by round. Dots are accepted steps; ticks are rejected candidates";
    add(
        "path",
        title,
        &format!("{metric} on {}", param("on")?),
        Marks::Path,
        rounds(&store.rows(id)?),
    );

    let ranking = store.rows::<RankingRow>(id)?;
    let top = bars(&ranking, |row| ChartRow::new(&row.feature, row.score));
    add("ranking", "the top of the ranking", &by, Marks::Bars, top);

    let intervals = store.rows::<IntervalRow>(id)?;
    let inputs = store.inputs(id)?;
    let labels = labels(lab, &inputs)?;
    let label_of = |run: i64| {
        inputs
            .iter()
            .position(|input| input.id == run)
            .map_or("", |at| &labels[at])
    };
    let percent = intervals
        .first()
        .map_or(0.0, |first| (1e4 * first.level).round() / 100.0);
    let title = format!("{percent}% bootstrap intervals");
    add(
        "intervals",
        &title,
        &metric,
        Marks::Points,
        intervals
            .iter()
            .zip(&labels)
            .map(|(interval, label)| {
                ChartRow::new(label, interval.estimate).between(interval.low, interval.high)
            })
            .collect(),
    );

    let differences = Difference::all_of(lab, run)?.into_iter().map(|pair| {
        let label = format!("{} − {}", label_of(pair.runs.1), label_of(pair.runs.0));
        ChartRow::new(label, pair.difference).between(pair.low, pair.high)
    });
    let title = format!("paired differences, with {percent}% intervals");
    add(
        "differences",
        &title,
        &metric,
        Marks::Differences,
        differences.collect(),
    );

    let share =
        |row: &FrequencyRow| ChartRow::new(&row.feature, row.chosen as f64 / row.samples as f64);
    let shares = bars(&store.rows(id)?, share);
    add(
        "frequencies",
        "how often each feature was chosen",
        "share of samples",
        Marks::Bars,
        shares,
    );

    let losses = bars(&store.rows(id)?, |row: &ImportanceRow| {
        ChartRow::new(&row.feature, row.loss)
    });
    add(
        "importances",
        "permutation importance",
        &format!("{metric} lost"),
        Marks::Bars,
        losses,
    );

    add(
        "scores",
        "scores",
        "score",
        Marks::Bars,
        scores(&store.rows(id)?),
    );

    let rules = bars(&Legend::rules(lab, run)?, |row: &RuleRow| {
        ChartRow::new(&row.conditions, row.confidence)
    });
    add("rules", "the first rules", "confidence", Marks::Bars, rules);

    if ranking.len() > BARS {
        let curve = Panels {
            title: format!("{caption}: scores in rank order"),
            legend: Vec::new(),
            rows: vec![vec![ranking_panel(&by, &ranking)]],
            shared_scale: false,
        };
        figures.push(Figure::new("curve", curve.draw()));
    }
    let (title, nodes) = (format!("{caption}: the tree"), Legend::tree(lab, run)?);
    let tree = tree::draw(&title, &nodes, views::is_regression(lab, run)?)
        .map(|tree| Figure::new("tree", tree));
    if let Some(model) = tree.or(selection::coefficients(lab, run, caption)?) {
        // A search's main figure is of the search.
        let place = usize::from(matches!(spec, Spec::Select(_)));
        figures.insert(place.min(figures.len()), model);
    }
    figures.extend(predictions::figures(lab, run, caption)?);
    Ok(figures)
}

fn scores(metrics: &[MetricRow]) -> Vec<ChartRow> {
    // A loss has another scale than the other scores, and the opposite direction.
    let is_shown = |row: &&MetricRow| {
        views::is_headline(&row.name) && !Metric::find(&row.name).is_some_and(Metric::is_loss)
    };
    let of_split = |split| {
        metrics
            .iter()
            .filter(move |row| row.split == split)
            .filter(is_shown)
    };
    let bar = |row: &MetricRow| {
        ChartRow::new(
            format!("{} {}", row.split, views::heading_of(&row.name)),
            row.value,
        )
    };
    SPLITS_IN_ORDER
        .into_iter()
        .flat_map(of_split)
        .map(bar)
        .collect()
}

fn step_label(step: &StepRow) -> String {
    let action = &step.action;
    match step.feature.as_deref() {
        None => action.clone(),
        Some(feature) if action == Action::Add.name() => format!("+ {feature}"),
        Some(feature) if action == Action::Remove.name() => format!("− {feature}"),
        Some(features) if features.contains(',') => {
            format!("{action}: {} features", features.split(',').count())
        }
        Some(feature) => format!("{action}: {feature}"),
    }
}

fn rounds(steps: &[StepRow]) -> Vec<ChartRow> {
    let round = |steps: &[StepRow]| {
        let accepted = steps.iter().rfind(|step| step.accepted);
        let rejected = steps.iter().filter(|step| !step.accepted);
        let more = match steps.len() - rejected.clone().count() {
            0 | 1 => String::new(),
            taken => format!(" and {} more", taken - 1),
        };
        ChartRow {
            label: accepted.map_or("(none accepted)".to_string(), |step| {
                step_label(step) + &more
            }),
            value: accepted.map(|step| step.score),
            interval: None,
            others: rejected.map(|step| step.score).collect(),
        }
    };
    steps
        .chunk_by(|a, b| a.round == b.round)
        .map(round)
        .collect()
}
