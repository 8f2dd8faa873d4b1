//! How `--learner auto` came to its learner.

use crate::engine::Lab;
use crate::error::Result;
use crate::ops::pages::figures::Figures;
use crate::ops::pages::metric_of;
use crate::render::charts::Figure;
use crate::render::charts::curves::{Curves, Scale, Series, Strokes};
use crate::render::limits_of;
use crate::render::{Cell, Page, Table};
use crate::stats::Metric;
use crate::store::tables::LearnerTrialRow;
use crate::store::{RunRecord, row};

const TRIALS_SHOWN: usize = 6;

pub fn yes_if(is_chosen: bool) -> Option<&'static str> {
    is_chosen.then_some("yes")
}

/// For each search and number of features, the chosen trial or else that of the lowest loss.
fn best_of_each_size(trials: &[LearnerTrialRow]) -> Vec<&LearnerTrialRow> {
    let mut best: Vec<&LearnerTrialRow> = Vec::new();
    for trial in trials {
        let is_alike = |known: &&mut &LearnerTrialRow| {
            (&known.search, known.n_features) == (&trial.search, trial.n_features)
        };
        match best.iter_mut().find(is_alike) {
            Some(known) if trial.chosen || (!known.chosen && trial.loss < known.loss) => {
                *known = trial
            }
            Some(_) => {}
            None => best.push(trial),
        }
    }
    best
}

pub fn add_learner_trials(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let (trials, metric) = (
        lab.store.rows::<LearnerTrialRow>(run.id)?,
        metric_of(lab, run)?,
    );
    let Some(chosen) = trials.iter().find(|trial| trial.chosen) else {
        return Ok(());
    };
    let mut by_loss = Vec::from_iter(&trials);
    by_loss.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    let (which, shown) = match best_of_each_size(&trials) {
        best if best.len() > 1 => ("The best of each size", best),
        _ => (
            "The best",
            by_loss.iter().copied().take(TRIALS_SHOWN).collect(),
        ),
    };
    let line = |trial: &LearnerTrialRow| {
        row![
            &trial.search,
            trial.n_features,
            &trial.learner,
            trial.score,
            Cell::Amount(trial.loss),
            yes_if(trial.chosen)
        ]
    };
    let title = format!(
        "{which} among {} trials, with {metric} in the inner folds",
        trials.len()
    );
    let table = Table::new(
        "learner_trials",
        title,
        &["search", "n_features", "learner", "score", "loss", "chosen"],
    );
    page.detail(
        table
            .with_rows(shown.into_iter().map(line))
            .with_values_of(&metric, &["score"]),
    );
    if !page.is_short || chosen.n_features == 0 {
        page.paragraph(reason(chosen, by_loss[0], &metric));
    }
    page.fields
        .push(("chosen_learner".to_string(), (&chosen.learner).into()));
    Ok(())
}

fn reason(chosen: &LearnerTrialRow, best: &LearnerTrialRow, metric: &str) -> String {
    let loss = match Metric::find(metric) {
        Some(Metric::Mae) => "absolute error",
        Some(Metric::LogLoss) => "log loss",
        Some(metric) if metric.is_for_regression() => "squared error",
        _ => "squared error of its probabilities",
    };
    if chosen.n_features == 0 {
        return format!(
            "It chose the constant model, since no trial has a measurably lower mean {loss}."
        );
    }
    let why = if chosen.loss <= best.loss {
        format!("Its loss, the mean {loss}, is the lowest of all.")
    } else {
        format!(
            "Its loss, the mean {loss}, is {:.1} standard errors above the lowest, which takes {} features.",
            (chosen.loss - best.loss) / chosen.standard_error,
            best.n_features
        )
    };
    format!(
        "It chose `--learner {}` on {} features. {why}",
        chosen.learner, chosen.n_features
    )
}

pub const FEATURES: &str = "number of features";

pub fn trial_curves(trials: &[LearnerTrialRow]) -> Option<Curves> {
    let mut best = Some(best_of_each_size(trials)).filter(|best| best.len() > 1)?;
    // The constant model has no place on a logarithmic axis.
    best.retain(|trial| trial.n_features > 0);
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

impl Figures<'_> {
    /// The sizes of feature sets that were compared.
    pub fn add_sizes(&mut self, curves: Option<Curves>) -> Result<()> {
        let title = format!(
            "{}: the sizes that were compared. The line marks the chosen one",
            self.caption
        );
        let y_title = format!("validation {}", self.metric()?);
        let y_limits = Some(limits_of(&metric_of(self.lab, self.run)?));
        self.list.extend(curves.map(|curves| {
            Figure::new(
                "sizes",
                Curves {
                    y_title,
                    y_limits,
                    ..curves
                }
                .titled(&title),
            )
        }));
        Ok(())
    }
}
