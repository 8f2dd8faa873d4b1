//! A run's score for each value of a column, or each genre or document.

use std::collections::BTreeMap;

use crate::coref::score::Counts;
use crate::error::{Error, Result};
use crate::experiment::Lab;
use crate::experiment::evidence::{Evidence, ScoredDocument};
use crate::experiment::outcomes::Judged;
use crate::report::{Cell, Table};
use crate::stats::{named_metrics, tally};
use crate::store::RunRecord;
use crate::table::Role;
use crate::table::find_column;

pub fn breakdown(lab: &Lab, run: &RunRecord, split: &str, by: &str) -> Result<Table> {
    let mut table = match Evidence::of(lab, run, split)? {
        Evidence::Rows(judged) => by_column(&judged, by)?,
        Evidence::Documents(documents) => by_document(&documents, by)?,
    };
    let mark = if super::selected_on_test(lab, run)? {
        ", selected on test"
    } else {
        ""
    };
    table.title = format!("Run {} on {split}, by {by}{mark}", run.id);
    Ok(table)
}

fn by_column(judged: &Judged, by: &str) -> Result<Table> {
    let data = &judged.data;
    let names: Vec<&str> = data
        .columns
        .iter()
        .map(|column| column.name.as_str())
        .collect();
    let by_role = [("document", Role::Document), ("group", Role::Group)]
        .into_iter()
        .find(|(name, _)| *name == by);
    let column = match (
        find_column(&names, by),
        by_role.and_then(|(_, role)| data.with_role(role)),
    ) {
        (Err(_), Some(column)) => column,
        (found, _) => &data.columns[found?],
    };
    let mut slices: BTreeMap<u32, Vec<(u32, u32)>> = BTreeMap::new();
    for (at, &row) in judged.rows.iter().enumerate() {
        slices
            .entry(column.code(row as usize))
            .or_default()
            .push((judged.gold[at], judged.predicted[at]));
    }
    let metrics = |pairs: &[(u32, u32)]| {
        named_metrics(
            &tally(judged.classes.len(), pairs.iter().copied()),
            judged.positive,
        )
    };
    let columns: Vec<&str> = [&column.name, "rows"]
        .into_iter()
        .chain(metrics(&[]).iter().map(|metric| metric.0))
        .collect();
    let rows = slices.iter().map(|(&code, pairs)| {
        let cell = |(name, value): (&str, f64)| {
            if ["tp", "fp", "fn", "tn"].contains(&name) {
                Cell::Integer(value as i64)
            } else {
                value.into()
            }
        };
        [column.value(code).into(), pairs.len().into()]
            .into_iter()
            .chain(metrics(pairs).into_iter().map(cell))
            .collect()
    });
    Ok(Table::new("breakdown", "", &columns).with_rows(rows))
}

fn by_document(documents: &[ScoredDocument], by: &str) -> Result<Table> {
    const METRICS: [&str; 5] = ["muc_f", "bcub_f", "ceafe_f", "lea_f", "conll_f"];
    let kinds = ["genre", "document"];
    let kind = find_column(&kinds, by)
        .map_err(|_| Error::failed("chain scores break down --by genre or --by document"))?;
    let mut slices: BTreeMap<&str, (usize, Counts)> = BTreeMap::new();
    for document in documents {
        let (size, counts) = slices
            .entry([&document.genre, &document.name][kind])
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
