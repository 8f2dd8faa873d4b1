//! The tables of what a run's chains get wrong.

use super::{Breakdown, ErrorAnalysis, Grouping, TypeCount, error_types};
use crate::engine::Lab;
use crate::engine::results::chains::Chains;
use crate::error::Result;
use crate::ops::coref::links::Links;
use crate::ops::pages::{marked_list, split_name};
use crate::render::format::{Format, Style};
use crate::render::{Cell, Page, Table};
use crate::store::row;

const MEANING: &str = "meaning";

pub fn page(lab: &Lab, found: ErrorAnalysis, style: &Style) -> Result<Page> {
    let is_wide = found.breakdown.is_some();
    let (mut table, note) = match found.breakdown {
        None => (of_types(&found.types), None),
        Some(breakdown) => (of_groups(&breakdown), breakdown.note),
    };
    table.title = format!(
        "Run {} on {}. {}",
        found.run.id,
        split_name(lab, &found.run, found.split)?,
        table.title
    );
    if style.is_for_programs() {
        table = table.keeping(|table, at| table.columns[at] != MEANING);
    } else if style.format == Format::Table && is_wide {
        // A terminal can break a heading only at a space.
        for name in &mut table.columns {
            *name = name.replace('_', " ");
        }
    }
    let mut page = marked_list(lab, &found.run, table)?;
    page.warnings.extend(note);
    Ok(page)
}

/// Those of a report. There are none without a key.
pub fn tables(chains: &Chains) -> Result<Vec<Table>> {
    if !chains.keys().iter().any(|key| key.has_links()) {
        return Ok(Vec::new());
    }
    let links = Links::of(chains)?;
    let of_mentions =
        [Grouping::Kind, Grouping::Distance, Grouping::Size].map(|by| by.breakdown(&links));
    let of_documents =
        [Grouping::Genre, Grouping::Corpus, Grouping::Document].map(|by| by.breakdown(&links));
    let varied = of_documents
        .iter()
        .filter(|breakdown| breakdown.groups.len() > 1);
    let mut tables = vec![of_types(&error_types(chains)?)];
    tables.extend(of_mentions.iter().chain(varied).map(of_groups));
    Ok(tables)
}

fn of_types(types: &[TypeCount]) -> Table {
    let title = "Errors, and the gain in CoNLL from fixing one type alone";
    let line = |count: &TypeCount| row![count.name, count.count, count.conll_gain, count.meaning];
    Table::new("errors", title, &["type", "count", "conll_gain", MEANING])
        .with_rows(types.iter().map(line))
}

fn of_groups(
    Breakdown {
        by,
        outcomes,
        groups,
        ..
    }: &Breakdown,
) -> Table {
    let what = match by {
        Grouping::Distance => "sentences to the key's antecedent",
        Grouping::Size => "the size of the key's entity",
        _ => by.name(),
    };
    let mut table = Table::new(
        "outcomes",
        format!("Links, by {what}"),
        &[by.name(), "mentions"],
    );
    table
        .columns
        .extend(outcomes.iter().map(|name| name.replace(' ', "_")));
    table.with_rows(groups.iter().map(|(value, counts)| {
        let mut line = row![value, counts.iter().sum::<usize>()];
        line.extend(counts.map(Cell::from));
        line
    }))
}
