//! The page of each kind of run, made from the store alone, so that it is the same a year later.

pub mod ablation;
mod baseline;
pub mod benchmark;
mod breakdown;
mod caveats;
mod chains;
mod comparison;
mod confusion;
pub mod dataset;
pub mod dusek;
pub mod errors;
mod features;
mod grid;
pub mod jia;
mod model;
pub mod proof;
mod results;
pub mod runs;
mod selection;
mod sweep;
pub mod systems;
pub mod text;
mod typed_label;
pub mod vectors;

pub use breakdown::breakdown;
pub use features::features;
pub use grid::{Grid, GridPoint};
pub use model::{model, rounded};
pub use selection::best_of_each_size;

use super::{Cell, Page, Table};
use crate::error::Result;
use crate::experiment::exposure::selected_on_test;
use crate::experiment::resolve::Resolve;
use crate::experiment::{Job, Lab, Spec};
use crate::stats::Metric;
use crate::store::tables::{IntervalRow, ParamRow, RemarkRow};
use crate::store::{RunRecord, Status};
use crate::workspace::apply::Written;

/// More than this many different remarks from a parent's children are only counted.
const CHILD_REMARKS: usize = 3;
/// The splits that a run may have scored, the best estimate last.
pub const SPLITS_IN_ORDER: [&str; 4] = ["train", "dev", "cv", "test"];

pub fn of_run(lab: &Lab, run: &RunRecord) -> Result<Page> {
    let (mut page, spec) = (heading(lab, run)?, Spec::of(run)?);
    match &spec {
        Spec::Sweep(_) => sweep::add(&mut page, lab, run)?,
        Spec::Ablate(ablate) => ablation::add(&mut page, lab, run, ablate)?,
        Spec::Benchmark(benchmark) => benchmark::add(&mut page, lab, run, benchmark)?,
        Spec::Dusek(study) => dusek::add(&mut page, lab, run, study)?,
        Spec::Jia(study) => jia::add(&mut page, lab, run, study)?,
        Spec::Resolve(_) | Spec::ApplyDocuments(_) | Spec::Score(_) => {
            chains::add(&mut page, lab, run, &spec)?
        }
        Spec::Select(select) if select.chains.is_some() => chains::add(&mut page, lab, run, &spec)?,
        Spec::Compare(compare) => comparison::add(&mut page, lab, run, compare)?,
        _ => results::add(&mut page, lab, run, &spec)?,
    }
    match others_scored(lab, run, &spec)? {
        Some((scored, split)) => {
            baseline::add(&mut page, lab, run, &scored, split.as_deref())?;
            caveats::add(&mut page, lab, &scored, split.as_deref())?;
        }
        None => caveats::add(&mut page, lab, std::slice::from_ref(run), None)?,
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

/// The runs whose scores the page of a parent or a bootstrap shows, and the split if it shows only one.
fn others_scored(
    lab: &Lab,
    run: &RunRecord,
    spec: &Spec,
) -> Result<Option<(Vec<RunRecord>, Option<String>)>> {
    let (store, id) = (&lab.store, run.id);
    Ok(Some(match spec {
        Spec::Sweep(_) => (store.children(id)?, None),
        Spec::Benchmark(benchmark) => (store.children(id)?, Some(benchmark.split().to_string())),
        Spec::Ablate(ablate) => (store.children(id)?, Some(ablate.resampling.split.clone())),
        Spec::Bootstrap(_) | Spec::Compare(_) if store.row::<IntervalRow>(id)?.is_some() => {
            (store.inputs(id)?, store.param(id, "split")?)
        }
        _ => return Ok(None),
    }))
}

/// Whether a metric is one of those that runs are compared by.
pub fn is_headline(metric: &str) -> bool {
    metric.ends_with("_f")
        || metric.ends_with("accuracy")
        || Metric::ALL.map(Metric::name).contains(&metric)
}

/// A metric's name as a paper prints it.
pub fn heading_of(metric: &str) -> String {
    const HEADINGS: [(&str, &str); 21] = [
        ("accuracy", "Accuracy"),
        ("precision", "Precision"),
        ("recall", "Recall"),
        ("f1", "F1"),
        ("balanced_accuracy", "Balanced accuracy"),
        ("anaphor_accuracy", "Anaphor accuracy"),
        ("mcc", "MCC"),
        ("auc", "AUC"),
        ("pr_auc", "PR AUC"),
        ("log_loss", "Log loss"),
        ("brier", "Brier"),
        ("rmse", "RMSE"),
        ("mae", "MAE"),
        ("r2", "R²"),
        ("conll", "CoNLL"),
        ("muc", "MUC"),
        ("bcub", "B³"),
        ("ceafe", "CEAF-e"),
        ("ceafm", "CEAF-m"),
        ("lea", "LEA"),
        ("blanc", "BLANC"),
    ];
    let known = |name: &str| {
        HEADINGS
            .iter()
            .find(|(metric, _)| *metric == name)
            .map(|(_, heading)| heading.to_string())
    };
    let of_chains = || match metric.rsplit_once('_')? {
        (measure, "f") => known(measure),
        (measure, part) => Some(format!("{} {}", known(measure)?, part.to_uppercase())),
    };
    known(metric)
        .or_else(of_chains)
        .unwrap_or_else(|| metric.to_string())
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

/// A page with a run's identity and remarks, and no results yet.
pub fn heading(lab: &Lab, run: &RunRecord) -> Result<Page> {
    let job = Job::of(run)?;
    let corpora = job
        .spec
        .resolver()
        .filter(|resolve| !resolve.more_data.is_empty());
    let data = match &job.spec {
        Spec::Benchmark(benchmark) if benchmark.data.len() > 1 => {
            Some(format!("{} datasets", benchmark.data.len()))
        }
        _ => corpora.map(Resolve::corpus_names),
    };
    let data = data.or_else(|| Some(run.data.as_ref()?.name.clone()));
    let data = data.map_or(String::new(), |names| format!(" on {names}"));
    let state = match (run.status, run.seconds) {
        (Status::Done, Some(seconds)) => format!("done in {seconds:.2} s"),
        (status, _) => status.name().to_string(),
    };
    let mark = if_selected_on_test(lab, run, ", SELECTED ON TEST")?;
    let (name, tags) = (lab.store.name_of(run.id)?, lab.store.tags_of(run.id)?);
    let mut note = String::new();
    note.extend((!tags.is_empty()).then(|| format!("\nTags: {}", tags.join(", "))));
    note.extend(run.note.iter().map(|note| format!("\nNote: {note}")));
    note.extend(
        lab.store
            .earlier_notes(run.id)?
            .iter()
            .rev()
            .map(|note| format!("\nEarlier note: {note}")),
    );
    let called = name
        .as_ref()
        .map_or(String::new(), |name| format!(" (@{name})"));
    let (id, words, seed) = (run.id, job.spec.words(), run.seed);
    let mut page = Page::titled(format!(
        "Run {id}{called}: {words}{data}, seed {seed}, {state}{mark}{note}"
    ))
    .field("run", run.id)
    .field("uuid", &run.uuid)
    .field("kind", &run.kind)
    .field("status", run.status.name())
    .field("dataset", run.data.as_ref().map(|data| &data.name))
    .field("dataset_hash", run.data.as_ref().map(|data| &data.hash))
    .field("command", job.command_line().command())
    .field("seed", run.seed.to_string())
    .field("started_at", &run.started_at)
    .field("seconds", run.seconds.map(Cell::Amount))
    .field("version", &run.version)
    .field("digest", run.digest.as_ref())
    .field("note", run.note.as_ref())
    .field("name", name)
    .field("tags", tags)
    .field("selected_on_test", usize::from(!mark.is_empty()));
    page.warnings = remarks(lab, run)?;
    let mut children = lab.store.children(run.id)?;
    match job.spec {
        // The study says in its own text what its runs would remark on.
        Spec::Dusek(_) => children.clear(),
        // The variants would repeat the full model's remarks, each in slightly other words.
        Spec::Ablate(_) => children.truncate(1),
        _ => {}
    }
    let of_children = remarks_of_children(lab, &children, &page.warnings)?;
    page.warnings.extend(of_children);
    Ok(page)
}

pub fn params(lab: &Lab, run: &RunRecord) -> Result<Table> {
    Ok(Table::of_stored(
        "params",
        "",
        lab.store.rows::<ParamRow>(run.id)?,
    ))
}

/// Adds when, by what and with which command the run was made.
pub fn add_provenance(page: &mut Page, run: &RunRecord) -> Result<()> {
    let digest = run
        .digest
        .as_ref()
        .map_or(String::new(), |digest| format!(", digest {digest:.16}"));
    page.paragraph(format!(
        "UUID {}{digest}\nStarted {} by coreflab {}, as:",
        run.uuid, run.started_at, run.version
    ));
    page.listing(Job::of(run)?.command_line().command());
    Ok(())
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

pub fn written(written: &Written) -> String {
    match written {
        Written::Rows { count, path } => format!("Wrote {count} rows to {}.", path.display()),
        Written::Documents { count, split, path } => {
            format!(
                "Wrote {count} {} document(s) to {}.",
                split.name(),
                path.display()
            )
        }
    }
}

fn remarks(lab: &Lab, run: &RunRecord) -> Result<Vec<String>> {
    let rows = lab.store.rows::<RemarkRow>(run.id)?;
    Ok(rows.into_iter().map(|remark| remark.text).collect())
}

/// The commonest of those that the parent has not made itself.
fn remarks_of_children(lab: &Lab, children: &[RunRecord], own: &[String]) -> Result<Vec<String>> {
    let mut made_by: Vec<(String, Vec<i64>)> = Vec::new();
    for child in children {
        for text in remarks(lab, child)?
            .into_iter()
            .filter(|text| !own.contains(text))
        {
            match made_by.iter_mut().find(|(known, _)| *known == text) {
                Some((_, ids)) => ids.push(child.id),
                None => made_by.push((text, vec![child.id])),
            }
        }
    }
    made_by.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
    let credit = |(text, ids): &(String, Vec<i64>)| match ids.len() {
        1 => format!("run {}: {text}", ids[0]),
        runs => format!("run {} and {} more: {text}", ids[0], runs - 1),
    };
    let mut shown: Vec<String> = made_by.iter().take(CHILD_REMARKS).map(credit).collect();
    if made_by.len() > CHILD_REMARKS {
        let more = made_by.len() - CHILD_REMARKS;
        shown.push(format!(
            "{more} more remarks on single runs are in the table `remarks`"
        ));
    }
    Ok(shown)
}
