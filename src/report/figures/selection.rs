//! The figures of the searches that choose a size or test each feature, and of a linear model's path.

use std::collections::BTreeMap;

use super::Figure;
use super::curves::{Curves, Scale, Series, Strokes};
use super::rows::{ChartRow, Marks, chart};
use crate::error::Result;
use crate::experiment::Lab;
use crate::report::views::{self, best_of_each_size};
use crate::select::Decision;
use crate::stats::mean;
use crate::store::RunRecord;
use crate::store::tables::{
    CoefficientPathRow, LearnerTrialRow, ModelRow, ShadowTestRow, SizeScoreRow,
};

const FEATURES_SHOWN: usize = 25;
const FEATURES: &str = "number of features";

pub(super) fn searches(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
    let (store, metric) = (&lab.store, views::metric_of(lab, run)?);
    let y_title = views::heading_of(&metric);
    let compared = sizes(&store.rows(run.id)?).or(trials(&store.rows(run.id)?));
    let compared = compared.map(|curves| {
        let title =
            format!("{caption}: the sizes that were compared. The line marks the chosen one");
        Figure::new("sizes", Curves { y_title, ..curves }.titled(&title))
    });
    let rows = importances(&store.rows(run.id)?);
    let title = format!("{caption}: mean importance and its range over the rounds");
    let shadows = (!rows.is_empty()).then(|| {
        Figure::new(
            "shadows",
            chart(&title, "importance (Z)", Marks::Points, rows),
        )
    });
    Ok(compared.into_iter().chain(shadows).collect())
}

fn sizes(sizes: &[SizeScoreRow]) -> Option<Curves> {
    let chosen = sizes.iter().find(|size| size.chosen)?;
    let x = |size: &SizeScoreRow| size.lambda.unwrap_or(size.n_features as f64);
    let (x_title, x_scale) = match chosen.lambda {
        Some(_) => (
            format!("penalty λ; {} features at the line", chosen.n_features),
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

fn trials(trials: &[LearnerTrialRow]) -> Option<Curves> {
    let best = Some(best_of_each_size(trials)).filter(|best| best.len() > 1)?;
    let series = |alike: &[&LearnerTrialRow]| Series {
        name: if alike[0].trial == best[0].trial {
            "all features".to_string()
        } else {
            alike[0].search.clone()
        },
        points: alike
            .iter()
            .map(|trial| (trial.n_features as f64, trial.score))
            .collect(),
        errors: Vec::new(),
    };
    Some(Curves {
        x_title: FEATURES.to_string(),
        x_scale: Scale::Logarithmic,
        strokes: Strokes::Marked,
        chosen: Some(trials.iter().find(|trial| trial.chosen)?.n_features as f64),
        series: best
            .chunk_by(|a, b| a.search == b.search)
            .map(series)
            .collect(),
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

pub(super) fn coefficients(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Option<Figure>> {
    let path = lab.store.rows::<CoefficientPathRow>(run.id)?;
    let Some(model) = lab
        .store
        .row::<ModelRow>(run.id)?
        .filter(|_| !path.is_empty())
    else {
        return Ok(None);
    };
    let summary: serde_json::Value = serde_json::from_str(&model.summary).unwrap_or_default();
    let series = |points: &[CoefficientPathRow]| Series {
        name: match &points[0].class {
            Some(class) => format!("{class}: {}", points[0].feature),
            None => points[0].feature.clone(),
        },
        points: points
            .iter()
            .map(|point| (point.lambda, point.value))
            .collect(),
        errors: Vec::new(),
    };
    let curves = Curves {
        x_title: "penalty λ".to_string(),
        y_title: "standardised coefficient".to_string(),
        x_scale: Scale::Falling,
        strokes: Strokes::Named,
        chosen: summary["lambda"].as_f64(),
        series: path
            .chunk_by(|a, b| (&a.class, &a.feature) == (&b.class, &b.feature))
            .map(series)
            .collect(),
        ..Curves::default()
    };
    let title = format!(
        "{caption}: the paths of the largest coefficients. The line marks the model's penalty"
    );
    Ok(Some(Figure::new("coefficients", curves.titled(&title))))
}
