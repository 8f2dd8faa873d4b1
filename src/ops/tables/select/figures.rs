//! The figures of a search.

use std::collections::BTreeMap;

use super::spec::Select;
use crate::error::Result;
use crate::ops::pages::figures::{Figures, bars};
use crate::ops::pages::splits::INNER_CV;
use crate::ops::tables::training::trials::{FEATURES, trial_curves};
use crate::render::charts::Figure;
use crate::render::charts::curves::{Curves, Scale, Series};
use crate::render::charts::rows::{ChartRow, Marks};
use crate::select::{Action, Decision, Strategy};
use crate::stats::mean;
use crate::store::tables::{FrequencyRow, ShadowTestRow, SizeScoreRow, StepRow};

const FEATURES_SHOWN: usize = 25;

pub fn figures(mut figures: Figures, select: &Select) -> Result<Vec<Figure>> {
    figures.add_discoveries(select.fdr.unwrap_or_default())?;
    figures.add_sizes(sizes(&figures.rows()?).or(trial_curves(&figures.rows()?)))?;
    let title = "mean importance and its range over the rounds";
    figures.add_chart(
        "shadows",
        title,
        "importance (Z)",
        Marks::Points,
        importances(&figures.rows()?),
    );
    let title =
        "the search, round by round. Dots are accepted steps; ticks are rejected candidates";
    let on = select.on.name().replace("cv", INNER_CV);
    let mut measure = format!("{} on {on}", figures.metric()?);
    if select.search == Strategy::Lasso {
        measure += ", at the penalty where the feature enters";
    }
    // A user's selector takes its steps unseen.
    if select.selector.is_none() {
        let rounds = rounds(&figures.rows()?);
        figures.add_chart("path", title, &measure, Marks::Path, rounds);
    }
    figures.add_ranking(select.by)?;
    let share =
        |row: &FrequencyRow| ChartRow::new(&row.feature, row.chosen as f64 / row.samples as f64);
    let (title, shares) = (
        "how often each feature was chosen",
        bars(&figures.rows()?, share),
    );
    figures.add_chart(
        "frequencies",
        title,
        "share of samples",
        Marks::Bars,
        shares,
    );
    figures.add_scores()?;
    figures.add_ranking_curve(select.by)?;
    // The main figure is of the search, and the model comes next.
    if let Some(model) = figures.model()? {
        figures.list.insert(figures.list.len().min(1), model);
    }
    figures.with_predictions()
}

fn sizes(sizes: &[SizeScoreRow]) -> Option<Curves> {
    let chosen = sizes.iter().find(|size| size.chosen)?;
    let x = |size: &SizeScoreRow| size.lambda.unwrap_or(size.n_features as f64);
    let (x_title, x_scale) = match chosen.lambda {
        Some(_) => (
            format!("penalty λ; features at the line: {}", chosen.n_features),
            Scale::Falling,
        ),
        None => (FEATURES.to_string(), Scale::Logarithmic),
    };
    Some(Curves {
        x_title,
        x_scale,
        chosen: Some(x(chosen)),
        series: vec![Series {
            name: String::new(),
            points: sizes.iter().map(|size| (x(size), size.score)).collect(),
            errors: sizes.iter().map(|size| size.standard_error).collect(),
        }],
        ..Curves::default()
    })
}

/// The most important features, with the best shadow in its place among them.
fn importances(tests: &[ShadowTestRow]) -> Vec<ChartRow> {
    let row = |label: String, values: Vec<f64>| {
        let [low, high] =
            [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
        ChartRow::new(label, mean(&values)).between(low, high)
    };
    let mut by_feature: BTreeMap<&str, Vec<&ShadowTestRow>> = BTreeMap::new();
    for test in tests {
        by_feature.entry(&test.feature).or_default().push(test);
    }
    let of_feature = |(name, tests): (&str, Vec<&ShadowTestRow>)| {
        let label = match &tests[tests.len() - 1].decision {
            decision if decision == Decision::Confirmed.name() => name.to_string(),
            decision => format!("{name} ({decision})"),
        };
        row(label, tests.iter().map(|test| test.importance).collect())
    };
    let by_importance =
        |a: &ChartRow, b: &ChartRow| b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0));
    let mut rows = Vec::from_iter(by_feature.into_iter().map(of_feature));
    rows.sort_by(by_importance);
    rows.truncate(FEATURES_SHOWN);
    if !tests.is_empty() {
        let rounds = tests.chunk_by(|a, b| a.round == b.round);
        rows.push(row(
            "(the best shadow)".to_string(),
            rounds.map(|round| round[0].best_shadow).collect(),
        ));
    }
    rows.sort_by(by_importance);
    rows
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
            others: rejected.map(|step| step.score).collect(),
            ..ChartRow::default()
        }
    };
    steps
        .chunk_by(|a, b| a.round == b.round)
        .map(round)
        .collect()
}
