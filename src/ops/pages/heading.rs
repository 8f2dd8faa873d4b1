//! The top of a run's page: what identifies it, and what it remarked.

use super::if_selected_on_test;
use crate::coref::features::abridge_constant_features;
use crate::engine::{Job, Lab};
use crate::error::Result;
use crate::render::{Cell, Page};
use crate::store::tables::RemarkRow;
use crate::store::{RunRecord, Status};

/// More than this many different remarks from a parent's children are only counted.
const CHILD_REMARKS: usize = 3;
/// Of a longer list of seeds, the title has the first.
const LONGEST_SEEDS: usize = 20;

/// A page with a run's identity and remarks, and no results yet.
pub fn heading(lab: &Lab, run: &RunRecord, is_short: bool) -> Result<Page> {
    let job = Job::of(run)?;
    let data = job
        .spec
        .subject()
        .or_else(|| Some(run.data.as_ref()?.name.clone()));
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
    // A sweep or an ablation may have several.
    let seed = lab
        .store
        .param(run.id, "seed")?
        .filter(|seeds| seeds.len() <= LONGEST_SEEDS);
    let (id, words, seed) = (
        run.id,
        job.spec.words(),
        seed.unwrap_or(run.seed.to_string()),
    );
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
    page.is_short = is_short;
    page.warnings = remarks(lab, run, is_short)?;
    let mut children = lab.store.children(run.id)?;
    children.truncate(job.spec.remarking_children());
    let of_children = remarks_of_children(lab, &children, &page)?;
    page.warnings.extend(of_children);
    Ok(page)
}

fn remarks(lab: &Lab, run: &RunRecord, is_short: bool) -> Result<Vec<String>> {
    let text = |remark: RemarkRow| match is_short {
        true => abridge_constant_features(remark.text),
        false => remark.text,
    };
    Ok(lab.store.rows(run.id)?.into_iter().map(text).collect())
}

/// What a remark says, without its details. Those follow a colon, unless only a split's name comes before it.
fn gist(text: &str) -> String {
    let opening = text.split_once(": ").map(|(opening, _)| opening);
    without_numbers(
        opening
            .filter(|opening| opening.contains(' '))
            .unwrap_or(text),
    )
}

fn without_numbers(text: &str) -> String {
    let is_number = |word: &&str| word.trim_end_matches([',', ';']).parse::<f64>().is_ok();
    text.split(' ').filter(|word| !is_number(word)).collect()
}

/// The commonest of those that the parent has not made itself, be it with other numbers. A short page has one of each gist.
fn remarks_of_children(lab: &Lab, children: &[RunRecord], parent: &Page) -> Result<Vec<String>> {
    let of_parent = Vec::from_iter(parent.warnings.iter().map(|text| without_numbers(text)));
    let are_alike =
        |one: &str, other: &str| one == other || parent.is_short && gist(one) == gist(other);
    let mut made_by: Vec<(String, Vec<i64>)> = Vec::new();
    for child in children {
        for text in remarks(lab, child, parent.is_short)?
            .into_iter()
            .filter(|text| !of_parent.contains(&without_numbers(text)))
        {
            match made_by
                .iter_mut()
                .find(|(known, _)| are_alike(known, &text))
            {
                Some((_, ids)) if ids.last() == Some(&child.id) => {}
                Some((_, ids)) => ids.push(child.id),
                None => made_by.push((text, vec![child.id])),
            }
        }
    }
    made_by.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
    let credit = |(text, ids): &(String, Vec<i64>)| match ids.len() {
        1 => format!("run {}: {text}", ids[0]),
        runs if parent.is_short => format!("run {}, like {} more: {text}", ids[0], runs - 1),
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
