//! The page of each kind of run, made from the store alone, so that it is the same a year later.

mod breakdown;
pub mod chains;
mod comparison;
pub mod dataset;
pub mod dusek;
mod jia;
mod model;
pub mod predictions;
mod results;
mod sweep;

pub use breakdown::breakdown;
pub use model::model;
pub use sweep::{Grid, Point};

use super::{Cell, Page};
use crate::error::Result;
use crate::experiment::{Job, Lab, Spec};
use crate::store::tables::{PARAMS, REMARKS};
use crate::store::{RunRecord, Status};

/// More than this many different remarks from a parent's children are only counted.
const CHILD_REMARKS: usize = 3;

pub fn of_run(lab: &Lab, run: &RunRecord) -> Result<Page> {
    let mut page = heading(lab, run)?;
    match Spec::of(run)? {
        Spec::Sweep(_) => sweep::add(&mut page, lab, run)?,
        Spec::Dusek(study) => dusek::add(&mut page, lab, run, &study)?,
        Spec::Jia(study) => jia::add(&mut page, lab, run, &study)?,
        Spec::Resolve(_) | Spec::ApplyDocuments(_) | Spec::Score(_) => {
            chains::add(&mut page, lab, run)?
        }
        Spec::Compare(_) => comparison::add(&mut page, lab, run)?,
        _ => results::add(&mut page, lab, run)?,
    }
    match (run.status, run.id) {
        (Status::Done, _) => {}
        (Status::Running, _) => {
            page.paragraph("This run is still going; these are its results so far.")
        }
        (Status::Failed, _) => page.paragraph(format!(
            "This run failed: {}",
            run.error.as_deref().unwrap_or_default()
        )),
        (Status::Interrupted, id) => {
            page.paragraph(format!(
                "This run is not finished. Merge any other shards of it, or finish it with `resume {id}`."
            ));
        }
    }
    Ok(page)
}

/// Whether a metric is one of those that runs are compared by.
pub fn is_headline(metric: &str) -> bool {
    metric.ends_with("_f")
        || metric.ends_with("accuracy")
        || ["f1", "precision", "recall"].contains(&metric)
}

/// Whether a search, or any search of a sweep, saw the test labels.
pub fn selected_on_test(lab: &Lab, run: &RunRecord) -> Result<bool> {
    Ok(run.kind != "resolve"
        && lab
            .store
            .named(run.id, PARAMS, "on")?
            .is_some_and(|on| on == "test"))
}

/// A page with a run's identity and remarks, and no results yet.
pub fn heading(lab: &Lab, run: &RunRecord) -> Result<Page> {
    let words = Spec::of(run)?.words();
    let data = run
        .data
        .as_ref()
        .map_or(String::new(), |data| format!(" on {}", data.name));
    let state = match (run.status, run.seconds) {
        (Status::Done, Some(seconds)) => format!("done in {seconds:.2} s"),
        (status, _) => status.name().to_string(),
    };
    let on_test = selected_on_test(lab, run)?;
    let mark = if on_test { ", SELECTED ON TEST" } else { "" };
    let note = run
        .note
        .as_ref()
        .map_or(String::new(), |note| format!("\nNote: {note}"));
    let mut page = Page::titled(format!(
        "Run {}: {words}{data}, seed {}, {state}{mark}{note}",
        run.id, run.seed
    ))
    .field("run", run.id)
    .field("uuid", &run.uuid)
    .field("kind", &run.kind)
    .field("status", run.status.name())
    .field("dataset", run.data.as_ref().map(|data| &data.name))
    .field("dataset_hash", run.data.as_ref().map(|data| &data.hash))
    .field("command", &run.command)
    .field("seed", run.seed.to_string())
    .field("started_at", &run.started_at)
    .field("seconds", run.seconds.map(Cell::Amount))
    .field("version", &run.version)
    .field("digest", run.digest.as_ref())
    .field("note", run.note.as_ref())
    .field("selected_on_test", usize::from(on_test));
    page.warnings = remarks(lab, run)?;
    Ok(page)
}

/// What identifies a result, one fact a line.
pub fn citation(lab: &Lab, run: &RunRecord) -> Result<String> {
    let mut lines = vec![
        format!("UUID     {}", run.uuid),
        format!("digest   {}", run.digest.as_deref().unwrap_or("none yet")),
    ];
    let mut data = Job::of(run)?.data();
    for input in lab.store.inputs(run.id)? {
        lines.push(format!("of run   {}", input.uuid));
        data.extend(
            Job::of(&input)?
                .data()
                .into_iter()
                .filter(|more| !data.contains(more))
                .collect::<Vec<_>>(),
        );
    }
    lines.extend(
        data.iter()
            .map(|data| format!("data     {} {}", data.hash, data.name)),
    );
    lines.push(format!(
        "version  coreflab {} ({})",
        run.version, run.revision
    ));
    lines.push(format!("command  coreflab {}", run.command));
    Ok(lines.join("\n"))
}

fn remarks(lab: &Lab, run: &RunRecord) -> Result<Vec<String>> {
    let mut remarks = lab.store.rows(run.id, REMARKS)?.texts("text");
    let mut of_children: Vec<(String, Vec<i64>)> = Vec::new();
    for child in lab.store.children(run.id)? {
        for text in lab
            .store
            .rows(child.id, REMARKS)?
            .texts("text")
            .into_iter()
            .filter(|text| !remarks.contains(text))
        {
            match of_children.iter_mut().find(|(known, _)| *known == text) {
                Some((_, ids)) => ids.push(child.id),
                None => of_children.push((text, vec![child.id])),
            }
        }
    }
    of_children.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
    remarks.extend(
        of_children
            .iter()
            .take(CHILD_REMARKS)
            .map(|(text, ids)| match ids.len() {
                1 => format!("run {}: {text}", ids[0]),
                runs => format!("run {} and {} more: {text}", ids[0], runs - 1),
            }),
    );
    if of_children.len() > CHILD_REMARKS {
        remarks.push(format!(
            "{} more remarks on single runs are in the table `remarks`",
            of_children.len() - CHILD_REMARKS
        ));
    }
    Ok(remarks)
}
