//! The page of a search: how it came to its features, and what they score.

use super::spec::Select;
use crate::engine::Experiment;
use crate::engine::Lab;
use crate::error::{Result, first_of};
use crate::ops::pages::metric_of;
use crate::ops::pages::scores::{add_model, add_scores, add_tuned};
use crate::ops::pages::splits::INNER_CV;
use crate::ops::tables::discover::page::discoveries;
use crate::ops::tables::training::trials::{add_learner_trials, yes_if};
use crate::render::{Cell, Page, Table};
use crate::select::{Action, Decision, Strategy};
use crate::stats::Metric;
use crate::store::tables::{FrequencyRow, ModelRow, ShadowTestRow, SizeScoreRow, StepRow};
use crate::store::{RunRecord, ScoredSplit, row};

const LARGEST_START_SHOWN: usize = 12;
const SIZES_SHOWN: usize = 12;
/// On a short page.
const SELECTED_SHOWN: usize = 30;
const FREQUENCIES_SHOWN: usize = 10;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, select: &Select) -> Result<()> {
    add_search(page, lab, run, select)?;
    add_learner_trials(page, lab, run)?;
    if let Some(resolver) = select.delegate() {
        return resolver.page(page, lab, run);
    }
    add_tuned(page, lab, run)?;
    add_scores(page, lab, run)?;
    let frequencies = lab.store.rows::<FrequencyRow>(run.id)?;
    if page.is_short && !frequencies.is_empty() {
        page.paragraph(times_chosen(&frequencies));
    }
    page.detail(Table::of_stored(
        "frequencies",
        "How often each feature was chosen",
        frequencies,
    ));
    let model = lab.store.row::<ModelRow>(run.id)?;
    if model.is_some_and(|model| model.n_features > 0) {
        page.suggest(
            format!("explain {}", run.id),
            "how each feature moves the predictions",
        );
    }
    add_model(page, lab, run)
}

fn times_chosen(frequencies: &[FrequencyRow]) -> String {
    let counts = frequencies
        .iter()
        .map(|row| format!("{} {}", row.feature, row.chosen));
    format!(
        "Times chosen in {} samples: {}",
        frequencies[0].samples,
        first_of(&Vec::from_iter(counts), FREQUENCIES_SHOWN)
    )
}

fn add_search(page: &mut Page, lab: &Lab, run: &RunRecord, select: &Select) -> Result<()> {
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
        match select.on.into() {
            ScoredSplit::Cv => INNER_CV,
            _ => select.on.name(),
        }
    );
    let path = Table::new(
        "path",
        title,
        &["step", "action", "feature", "score", "gain"],
    );
    let metric = metric_of(lab, run)?;
    let path = path.with_rows(steps.iter().filter(|step| step.accepted).map(line));
    match select.search {
        _ if page.is_short => {}
        Strategy::Lasso | Strategy::Rfe => page.table(sizes(&lab.store.rows(run.id)?, &metric)),
        Strategy::Boruta => page.table(shadow_tests(lab.store.rows(run.id)?)),
        Strategy::Discover => {
            let (data, fdr) = (&select.training.data, select.fdr.unwrap_or_default());
            page.table(discoveries(lab, data, &lab.store.rows(run.id)?, fdr)?);
        }
        Strategy::Python => {}
        Strategy::Auto if select.training.learner.is_placeholder() => {}
        _ => page.table(path.with_values_of(&metric, &["score", "gain"])),
    }
    if run.digest.is_some() && !run.withheld {
        add_selected(page, lab.features_of(run)?);
    }
    Ok(())
}

pub fn add_selected(page: &mut Page, selected: Vec<String>) {
    let most = match page.is_short {
        true => SELECTED_SHOWN,
        false => usize::MAX,
    };
    page.paragraph(match selected.len() {
        0 => "Selected (0): none".to_string(),
        count => format!("Selected ({count}): {}", first_of(&selected, most)),
    });
    page.fields.push(("selected".to_string(), selected.into()));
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
            yes_if(size.chosen)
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
