//! A run's score for each value of a column, or each genre or document.

use std::collections::BTreeMap;

use crate::coref::score::Counts;
use crate::engine::Lab;
use crate::engine::results::evidence::{Evidence, ScoredDocument};
use crate::engine::results::outcomes::LabelledOutcomes;
use crate::error::{Error, Result};
use crate::ops::pages::if_selected_on_test;
use crate::ops::pages::scores::score_cell;
use crate::render::Table;
use crate::stats::{Metric, Scored, ScoredClasses, named_metrics};
use crate::store::{RunRecord, ScoredSplit};
use crate::table::{Role, find_column};

pub fn breakdown(lab: &Lab, run: &RunRecord, split: ScoredSplit, by: &str) -> Result<Table> {
    let mut table = match Evidence::of(lab, run, split)? {
        Evidence::Rows(labelled) => by_column(lab, &labelled, by)?,
        Evidence::Documents(documents) => by_document(&documents, by)?,
    };
    let mark = if_selected_on_test(lab, run, ", selected on test")?;
    table.title = format!("Run {} on {split}, by {by}{mark}", run.id);
    Ok(table)
}

fn by_column(lab: &Lab, labelled: &LabelledOutcomes, by: &str) -> Result<Table> {
    let headings = lab.headings(&labelled.table)?;
    let names = Vec::from_iter(headings.iter().map(|heading| heading.name.as_str()));
    let found = find_column(&names, by);
    let data = lab.some_columns(&labelled.table, |at, _| found == Ok(at))?;
    let by_role = [("document", Role::Document), ("group", Role::Group)]
        .into_iter()
        .find(|(name, _)| *name == by);
    let column = match (found, by_role.and_then(|(_, role)| data.with_role(role))) {
        (Err(_), Some(column)) => column,
        (found, _) => data.column(names[found?])?,
    };
    let mut slices: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (at, &row) in (0..).zip(&labelled.rows) {
        slices
            .entry(column.code(row as usize))
            .or_default()
            .push(at);
    }
    let is_label = std::ptr::eq(column, data.label());
    let whole = labelled
        .scored
        .classes()
        .filter(|_| is_label)
        .map(ScoredClasses::tally);
    let mut table = Table::new("breakdown", "", &[&column.name, "rows"]);
    for (&code, positions) in &slices {
        let values = match (labelled.scored.take(positions), &whole) {
            (Scored::Classes(slice), Some(whole)) => of_one_class(&slice, whole),
            (Scored::Classes(slice), None) => named_metrics(&slice.tally(), slice.positive),
            (numbers, _) => numbers.metrics(),
        };
        if table.rows.is_empty() {
            table
                .columns
                .extend(values.iter().map(|(name, _)| name.to_string()));
        }
        let mut row = vec![
            crate::store::Value::of_code(column, code).into(),
            positions.len().into(),
        ];
        row.extend(
            values
                .into_iter()
                .map(|(name, value)| score_cell(name, Some(value))),
        );
        table.rows.push(row);
    }
    Ok(table)
}

/// A class's precision counts other classes' rows too. Only its accuracy is that of its own rows.
fn of_one_class(slice: &ScoredClasses, whole: &[f64]) -> Vec<(&'static str, f64)> {
    let mut values = named_metrics(whole, Some(slice.gold[0] as usize));
    for (_, value) in values
        .iter_mut()
        .filter(|(name, _)| *name == Metric::Accuracy.name())
    {
        *value = Metric::Accuracy.of(&slice.tally(), None);
    }
    values
}

fn by_document(documents: &[ScoredDocument], by: &str) -> Result<Table> {
    const METRICS: [&str; 5] = ["muc_f", "bcub_f", "ceafe_f", "lea_f", "conll_f"];
    let has_corpora = documents.iter().any(|document| document.corpus.is_some());
    let kinds = &["genre", "document", "corpus"][..if has_corpora { 3 } else { 2 }];
    let kind = find_column(kinds, by).map_err(|_| {
        Error::failed(format!(
            "chain scores break down --by {}",
            kinds.join(" or --by ")
        ))
    })?;
    let mut slices: BTreeMap<&str, (usize, Counts)> = BTreeMap::new();
    for document in documents {
        let (size, counts) = slices
            .entry(
                [
                    &document.genre,
                    &document.name,
                    document.corpus.as_deref().unwrap_or_default(),
                ][kind],
            )
            .or_default();
        *size += 1;
        *counts += &document.counts;
    }
    let rows = slices.into_iter().map(|(name, (size, counts))| {
        [name.into(), size.into()]
            .into_iter()
            .chain(METRICS.map(|metric| counts.metric(metric).into()))
            .collect()
    });
    Ok(Table::new(
        "breakdown",
        "",
        &[&[kinds[kind], "documents"], &METRICS[..]].concat(),
    )
    .with_rows(rows))
}
