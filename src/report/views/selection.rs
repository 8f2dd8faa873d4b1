//! How a search came to its features, and `--learner auto` to its learner.

use crate::error::Result;
use crate::experiment::Lab;
use crate::experiment::select::Select;
use crate::report::{Cell, Page, Table};
use crate::select::{Action, Decision, Strategy};
use crate::stats::Metric;
use crate::store::tables::{LearnerTrialRow, ShadowTestRow, SizeScoreRow, StepRow};
use crate::store::{RunRecord, row};

const LARGEST_START_SHOWN: usize = 12;
const SIZES_SHOWN: usize = 12;

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord, select: &Select) -> Result<()> {
    let steps = lab.store.rows::<StepRow>(run.id)?;
    let line = |step: &StepRow| {
        let names = step.feature.clone().unwrap_or_default();
        let feature = match names.split(',').count() {
            _ if step.action != Action::Start.name() => names,
            size if size > LARGEST_START_SHOWN => format!("({size} features)"),
            _ => names.replace(',', ", "),
        };
        row![step.step, &step.action, feature, step.score, step.gain]
    };
    let title = format!(
        "Accepted steps, of {} tried, scored on {}",
        steps.len(),
        select.on.name()
    );
    let path = Table::new(
        "path",
        title,
        &["step", "action", "feature", "score", "gain"],
    );
    let metric = super::metric_of(lab, run)?;
    let path = path.with_rows(steps.iter().filter(|step| step.accepted).map(line));
    match select.search {
        Strategy::Lasso | Strategy::Rfe => page.table(sizes(&lab.store.rows(run.id)?, &metric)),
        Strategy::Boruta => page.table(shadow_tests(lab.store.rows(run.id)?)),
        Strategy::Auto if select.training.learner.is_auto() => {}
        _ => page.table(path.with_values_of(&metric, &["score", "gain"])),
    }
    if run.digest.is_some() && !run.withheld {
        let selected = lab.features_of(run)?;
        page.paragraph(match selected.len() {
            0 => "Selected (0): none".to_string(),
            count => format!("Selected ({count}): {}", selected.join(", ")),
        });
        page.fields.push(("selected".to_string(), selected.into()));
    }
    Ok(())
}

fn mark(is_chosen: bool) -> Option<&'static str> {
    is_chosen.then_some("yes")
}

/// A spread of the sizes, with the best and the chosen one.
fn sizes(sizes: &[SizeScoreRow], metric: &str) -> Table {
    let merit = |size: &SizeScoreRow| {
        Metric::find(metric).map_or(size.score, |metric| metric.merit(size.score))
    };
    let best = sizes.iter().map(merit).fold(f64::NEG_INFINITY, f64::max);
    let first_best = sizes.iter().position(|size| merit(size) == best);
    let step = sizes.len().div_ceil(SIZES_SHOWN);
    let is_shown = |&(at, size): &(usize, &SizeScoreRow)| {
        at % step == 0 || size.chosen || Some(at) == first_best
    };
    let line = |(_, size): (usize, &SizeScoreRow)| {
        row![
            size.n_features,
            size.lambda.map(Cell::Amount),
            size.score,
            size.standard_error,
            mark(size.chosen)
        ]
    };
    let title = format!(
        "Some of the {} sizes that were scored by {metric}. The smallest within one standard error of the best is chosen",
        sizes.len()
    );
    let table = Table::new(
        "sizes",
        title,
        &["n_features", "lambda", "score", "standard_error", "chosen"],
    );
    let table = table.with_rows(sizes.iter().enumerate().filter(is_shown).map(line));
    table
        .with_values_of(metric, &["score", "standard_error"])
        .without_empty_columns()
}

fn shadow_tests(mut tests: Vec<ShadowTestRow>) -> Table {
    let rounds = tests.last().map_or(0, |test| test.round);
    let is = |test: &ShadowTestRow, decision: Decision| test.decision == decision.name();
    let rejected = tests
        .iter()
        .filter(|test| is(test, Decision::Rejected))
        .count();
    tests.retain(|test| {
        is(test, Decision::Confirmed) || (test.round == rounds && is(test, Decision::Undecided))
    });
    tests.sort_by(|a, b| {
        a.round
            .cmp(&b.round)
            .then(b.importance.total_cmp(&a.importance))
    });
    let line = |test: ShadowTestRow| {
        let [importance, shadow] = [test.importance, test.best_shadow].map(Cell::Amount);
        row![
            test.feature,
            test.decision,
            test.round,
            test.hits,
            importance,
            shadow
        ]
    };
    let title = format!(
        "After {rounds} forests, {rejected} features are rejected. These are the others, as last tested"
    );
    let columns = [
        "feature",
        "decision",
        "round",
        "hits",
        "importance",
        "best_shadow",
    ];
    Table::new("shadow_tests", title, &columns).with_rows(tests.into_iter().map(line))
}

/// For each search and number of features, the chosen trial or else that of the lowest loss.
pub fn best_of_each_size(trials: &[LearnerTrialRow]) -> Vec<&LearnerTrialRow> {
    let alike = trials.chunk_by(|a, b| (&a.search, a.n_features) == (&b.search, b.n_features));
    let order = |a: &&LearnerTrialRow, b: &&LearnerTrialRow| {
        b.chosen.cmp(&a.chosen).then(a.loss.total_cmp(&b.loss))
    };
    alike
        .filter_map(|alike| alike.iter().min_by(order))
        .collect()
}

pub(super) fn add_learner_trials(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let (trials, metric) = (
        lab.store.rows::<LearnerTrialRow>(run.id)?,
        super::metric_of(lab, run)?,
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
            by_loss.iter().copied().take(SIZES_SHOWN / 2).collect(),
        ),
    };
    let line = |trial: &LearnerTrialRow| {
        row![
            &trial.search,
            trial.n_features,
            &trial.learner,
            trial.score,
            Cell::Amount(trial.loss),
            mark(trial.chosen)
        ]
    };
    let title = format!(
        "{which} among {} trials, with {metric} in the folds",
        trials.len()
    );
    let table = Table::new(
        "learner_trials",
        title,
        &["search", "n_features", "learner", "score", "loss", "chosen"],
    );
    page.table(
        table
            .with_rows(shown.into_iter().map(line))
            .with_values_of(&metric, &["score"]),
    );
    page.paragraph(reason(chosen, by_loss[0], &metric));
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
