//! The page of a run that scores chains: its scores, and the rules and counts behind them.

use crate::coref::score::{Counts, Heads, Matching, Rules, Singletons};
use crate::engine::Lab;
use crate::engine::results::evidence::Evidence;
use crate::error::Result;
use crate::ops::pages::scores::{add_model, add_scores};
use crate::render::{Cell, Page, Table};
use crate::store::tables::{CorpusMetricRow, DocumentMetricRow};
use crate::store::{RunRecord, ScoredSplit, Status, row};

/// As in the view `by_corpus`.
const CORPUS_METRICS: [&str; 6] = ["muc_f", "bcub_f", "ceafe_f", "lea_f", "zero_f", "conll_f"];

pub fn add_chain_scores(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    add_scores(page, lab, run)?;
    if !run.withheld && lab.store.row::<DocumentMetricRow>(run.id)?.is_some() {
        let purpose = "its errors by type, and what each costs";
        page.suggest(format!("errors {}", run.id), purpose);
    }
    add_model(page, lab, run)?;
    add_corpora(page, &lab.store.rows(run.id)?);
    Ok(())
}

fn add_corpora(page: &mut Page, metrics: &[CorpusMetricRow]) {
    let has_test = metrics
        .iter()
        .any(|row| row.split == ScoredSplit::Test.name());
    for (split, key, title) in [
        (
            ScoredSplit::Dev,
            "dev_by_corpus",
            "Each corpus on dev. The dev scores above pool their documents",
        ),
        (
            ScoredSplit::Cv,
            "cv_by_corpus",
            "Each corpus in the folds. The cv scores above pool their documents",
        ),
        (
            ScoredSplit::Test,
            "by_corpus",
            "Each corpus on test. The test scores above are their mean",
        ),
    ] {
        let rows = Vec::from_iter(metrics.iter().filter(|row| row.split == split.name()));
        let line = |corpus: &[&CorpusMetricRow]| {
            let value = |name| {
                corpus
                    .iter()
                    .find(|row| row.name == name)
                    .map(|row| row.value)
            };
            let mut line = row![&corpus[0].corpus];
            line.extend(CORPUS_METRICS.map(|name| Cell::from(value(name))));
            line
        };
        let table = Table::new(key, title, &[&["corpus"], &CORPUS_METRICS[..]].concat());
        let corpora = rows.chunk_by(|a, b| a.corpus == b.corpus);
        let table = table.with_rows(corpora.map(line)).without_empty_columns();
        match split {
            ScoredSplit::Dev if has_test => page.detail(table),
            _ => page.table(table),
        }
    }
}

/// Says by which rules the run has scored, if it has.
pub fn add_rules(page: &mut Page, lab: &Lab, run: &RunRecord, rules: Rules) -> Result<()> {
    if lab.store.row::<DocumentMetricRow>(run.id)?.is_none() {
        return Ok(());
    }
    let matching = match (rules.matching, rules.heads) {
        (Matching::Exact, _) => "Exact matching",
        (Matching::Partial, Heads::File) => "Partial matching",
        (Matching::Partial, Heads::Tree) => "Partial matching, with heads from the tree",
        (Matching::Head, Heads::File) => "Head matching",
        (Matching::Head, Heads::Tree) => "Head matching, with heads from the tree",
    };
    let singletons = if rules.singletons == Singletons::Keep {
        "kept"
    } else {
        "dropped"
    };
    page.paragraph(format!(
        "{matching}; singletons {singletons} on both sides."
    ));
    Ok(())
}

pub fn add_counts(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    if run.status != Status::Done {
        return Ok(());
    }
    let Evidence::Documents(documents) = Evidence::of(lab, run, ScoredSplit::Test)? else {
        return Ok(());
    };
    let total: Counts = documents.iter().map(|document| &document.counts).sum();
    let is_of_score = |name: &str| name.ends_with("_r") || name.ends_with("_p");
    let counts: Vec<_> = total.rows().filter(|row| is_of_score(row.0)).collect();
    let amount = |count: f64| {
        if count.fract() == 0.0 {
            Cell::Integer(count as i64)
        } else {
            Cell::Amount(count)
        }
    };
    let rows = counts
        .as_chunks()
        .0
        .iter()
        .map(|&[(name, found, key), (_, right, response)]| {
            row![
                name.trim_end_matches("_r"),
                amount(right),
                amount(response),
                amount(found),
                amount(key)
            ]
        });
    let columns = ["count", "right", "of_response", "found", "of_key"];
    let title = "Counts behind precision and recall (BLANC's are links and nonlinks; 0/0 is 0)";
    page.detail(Table::new("counts", title, &columns).with_rows(rows));
    Ok(())
}
