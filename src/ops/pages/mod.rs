//! The parts that the pages and figures of several kinds of run share.

mod baseline;
mod caveats;
mod confusion;
mod estimate;
pub mod figures;
pub mod heading;
pub mod labels;
pub mod legend;
mod predictions;
pub mod scores;
pub mod splits;

pub use splits::split_name;

use std::collections::BTreeMap;

use crate::engine::exposure::selected_on_test;
use crate::engine::{Lab, Scores, Spec};
use crate::error::Result;
use crate::ops::compare::seeds::seeded_runs_of_each;
use crate::render::charts::Figure;
use crate::render::format::Format;
use crate::render::{Block, Cell, Page, Table};
use crate::stats::Metric;
use crate::store::tables::{IntervalRow, ParamRow};
use crate::store::{RunRecord, ScoredSplit, Status};

/// A table of settings for people, who have no use for the bytes of a pickled estimator.
pub fn without_pickles(mut table: Table) -> Table {
    for cell in table.rows.iter_mut().flatten() {
        if let Cell::Text(text) = cell {
            *text = crate::learn::python::without_pickles(text);
        }
    }
    table
}

/// A run's page: its heading, what its kind shows, and how far its scores can be trusted.
pub fn page_of_run(lab: &Lab, run: &RunRecord) -> Result<Page> {
    filled(heading::heading(lab, run, false)?, lab, run)
}

/// The same in a terminal, where it is short. Any other format gets it whole.
pub fn page_in(format: Format, lab: &Lab, run: &RunRecord) -> Result<Page> {
    if format != Format::Table {
        return page_of_run(lab, run);
    }
    let mut page = filled(heading::heading(lab, run, true)?, lab, run)?;
    let whole = format!("show {} --all", run.id);
    page.next_steps
        .push((whole, "all its results, and its command"));
    Ok(page)
}

fn filled(mut page: Page, lab: &Lab, run: &RunRecord) -> Result<Page> {
    let spec = Spec::of(run)?;
    spec.page(&mut page, lab, run)?;
    let others = match spec.scores() {
        Scores::OfChildren(split) => Some((lab.store.children(run.id)?, split)),
        Scores::OfInputs(split) => {
            let has_begun = lab.store.row::<IntervalRow>(run.id)?.is_some();
            let inputs = seeded_runs_of_each(lab, &lab.store.inputs(run.id)?)?;
            has_begun.then_some((inputs.concat(), Some(split)))
        }
        Scores::None | Scores::Rows(_) | Scores::Chains { .. } => None,
    };
    match others {
        Some((scored, split)) => {
            baseline::add(&mut page, lab, run, &scored, split)?;
            let shown = split.map_or(ScoredSplit::ALL.to_vec(), |split| vec![split]);
            caveats::add(&mut page, lab, &scored, &shown)?;
            splits::name_cv(&mut page, lab, &scored)?;
        }
        None => {
            let mut shown = ScoredSplit::ALL.to_vec();
            if page.is_short {
                let reported = estimate::reported(lab, run)?;
                shown.retain(|&split| reported.iter().any(|scored| scored.split == split));
            }
            caveats::add(&mut page, lab, std::slice::from_ref(run), &shown)?;
            splits::name_cv(&mut page, lab, std::slice::from_ref(run))?;
        }
    }
    let (id, error) = (run.id, run.error.as_deref().unwrap_or_default());
    match run.status {
        Status::Done => {}
        Status::Running => page.paragraph("This run is still going; these are its results so far."),
        Status::Failed => page.paragraph(format!("This run failed: {error}")),
        Status::Interrupted => page.paragraph(format!(
            "This run is not finished. Merge any other shards of it, or finish it with `resume {id}`."
        )),
    }
    Ok(page)
}

/// The main figure comes first. The text with its chains is apart, since a report sets it as HTML.
pub fn figures_of_run(lab: &Lab, run: &RunRecord) -> Result<Vec<Figure>> {
    Spec::of(run)?.figures(lab, run, &caption_of_run(lab, run)?)
}

pub fn caption_of_run(lab: &Lab, run: &RunRecord) -> Result<String> {
    let mark = if_selected_on_test(lab, run, " (selected on test)")?;
    Ok(format!("{}{mark}", labels::caption(lab, run)?))
}

/// The name of the metric that the run was given, or nothing.
pub fn metric_of(lab: &Lab, run: &RunRecord) -> Result<String> {
    Ok(lab.store.param(run.id, "metric")?.unwrap_or_default())
}

/// Whether the run's own model predicts numbers.
pub fn is_regression(lab: &Lab, run: &RunRecord) -> Result<bool> {
    Ok(Metric::find(&metric_of(lab, run)?).is_some_and(Metric::is_for_regression))
}

/// `mark` if the run descends from a choice on test, and else nothing.
pub fn if_selected_on_test(lab: &Lab, run: &RunRecord, mark: &'static str) -> Result<&'static str> {
    Ok(if selected_on_test(lab, run)? {
        mark
    } else {
        ""
    })
}

pub fn params(lab: &Lab, run: &RunRecord) -> Result<Table> {
    Ok(Table::of_stored(
        "params",
        "",
        lab.store.rows::<ParamRow>(run.id)?,
    ))
}

/// One table of a run's rows, with a note if the run was selected on test.
pub fn marked_list(lab: &Lab, run: &RunRecord, table: Table) -> Result<Page> {
    let mut page = Page::list(table);
    if selected_on_test(lab, run)? {
        let id = run.id;
        page.warnings.push(format!(
            "run {id} was selected on test, so its test scores are too high"
        ));
    }
    Ok(page)
}

/// The title of chain scores that can be compared.
pub fn scored_by(rules: &str) -> String {
    format!("Scored by {rules}")
}

/// Divides a leaderboard, which ends in `basis` and `rules`, into a table for each set of rules.
pub fn apart_by_rules(mut page: Page) -> Page {
    let [Block::Table(whole)] = &page.blocks[..] else {
        return page;
    };
    if whole.rows.is_empty() || !whole.columns.ends_with(&["basis".into(), "rules".into()]) {
        return page;
    }
    let mut parts: BTreeMap<String, Vec<Vec<Cell>>> = BTreeMap::new();
    for row in &whole.rows {
        let title = match row.last() {
            Some(Cell::Text(rules)) => scored_by(rules),
            _ => String::new(),
        };
        parts.entry(title).or_default().push(row.clone());
    }
    let part = |(title, rows)| {
        let table = Table {
            title,
            rows,
            ..whole.clone()
        };
        Block::Table(table.without(&["rules"]))
    };
    page.blocks = parts.into_iter().map(part).collect();
    page
}
