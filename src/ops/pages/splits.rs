//! What people call the split `cv`, which holds either a search's own score or that of outer folds.

use crate::engine::Lab;
use crate::error::Result;
use crate::render::{Audience, Block, Cell, Page, Table};
use crate::store::{RunRecord, ScoredSplit};

/// The folds by which a run chose its features or settings.
pub const INNER_CV: &str = "inner cv";
/// The folds in each of which it chose them afresh.
pub const OUTER_CV: &str = "outer cv";

pub fn split_name(lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<&'static str> {
    let has = |flag| lab.store.param(run.id, flag).map(|value| value.is_some());
    Ok(match split {
        ScoredSplit::Cv if has("outer")? || has("hold-out")? || run.kind == "score" => OUTER_CV,
        ScoredSplit::Cv => INNER_CV,
        other => other.name(),
    })
}

/// Names `cv` in the page's tables, if all the `scored` runs mean one thing by it. Programs keep the stored name.
pub fn name_cv(page: &mut Page, lab: &Lab, scored: &[RunRecord]) -> Result<()> {
    if page.tables().all(|table| renamed(table, "").is_none()) {
        return Ok(());
    }
    let mut names = Vec::new();
    for run in scored.iter().filter(|run| run.data.is_some()) {
        names.push(split_name(lab, run, ScoredSplit::Cv)?);
    }
    names.dedup();
    let [name] = names[..] else { return Ok(()) };
    for block in std::mem::take(&mut page.blocks) {
        if let Block::Table(table) = &block
            && let Some(for_people) = renamed(table, name)
        {
            page.table(for_people.only_for(Audience::People));
            if table.audience == Audience::All {
                page.table(table.clone().only_for(Audience::Programs));
            }
        } else {
            page.blocks.push(block);
        }
    }
    Ok(())
}

/// `None` if the table does not show `cv` to people.
fn renamed(table: &Table, name: &str) -> Option<Table> {
    let (stored, phrase) = (Cell::from(ScoredSplit::Cv), " on cv");
    // Columns are shuffled in folds of their own, which are neither.
    let column = table.columns.iter().position(|column| column == "split");
    let column = column.filter(|_| table.key != "importances");
    let column = column.filter(|&at| table.rows.iter().any(|row| row[at] == stored));
    if table.audience == Audience::Programs || (column.is_none() && !table.title.contains(phrase)) {
        return None;
    }
    let mut table = table.clone();
    table.title = table.title.replace(phrase, &format!(" on {name}"));
    for cell in table.rows.iter_mut().filter_map(|row| row.get_mut(column?)) {
        if *cell == stored {
            *cell = name.into();
        }
    }
    Some(table)
}
