//! What lies behind a chain score: its rules, its counts, and each mention's link.

use crate::coref::decisions::{Decision, Outcome, decisions, have_gold};
use crate::coref::score::{Counts, Heads, Matching, Rules, Singletons};
use crate::coref::{Document, Span};
use crate::error::Result;
use crate::experiment::chains::Chains;
use crate::experiment::evidence::Evidence;
use crate::experiment::{Lab, Spec};
use crate::report::{Cell, Page, Table};
use crate::store::{RunRecord, Status, row};
use crate::table::{Column, ColumnBuilder};

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    super::results::add(page, lab, run)?;
    match Spec::of(run)? {
        Spec::Resolve(resolve) => add_rules(page, resolve.rules),
        Spec::ApplyDocuments(apply) => add_rules(page, apply.rules),
        Spec::Score(score) => {
            add_counts(page, lab, run)?;
            add_rules(page, score.rules);
        }
        _ => {}
    }
    Ok(())
}

fn add_rules(page: &mut Page, rules: Rules) {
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
    if page.tables().any(|table| table.key == "chain_metrics") {
        page.paragraph(format!(
            "{matching}; singletons {singletons} on both sides."
        ));
    }
}

fn add_counts(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    if run.status != Status::Done {
        return Ok(());
    }
    let Evidence::Documents(documents) = Evidence::of(lab, run, "test")? else {
        return Ok(());
    };
    let total: Counts = documents.iter().map(|document| &document.counts).sum();
    let counts: Vec<_> = total.rows().collect();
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
    page.table(Table::new("counts", title, &columns).with_rows(rows));
    Ok(())
}

/// One row for each mention.
pub struct Links {
    /// `gold` and `predicted` are the closest earlier mention of the row's entity.
    /// `gold` and `outcome` are missing in a document that has no gold chains.
    pub columns: Vec<Column>,
    pub is_mistake: Vec<bool>,
    /// Says why rows have no outcome.
    pub note: Option<String>,
}

pub fn links(chains: &Chains) -> Links {
    let documents = chains.documents();
    let has_gold = have_gold(
        &documents
            .iter()
            .map(|(document, _)| *document)
            .collect::<Vec<_>>(),
    );
    let mut all: Vec<(&Document, Decision)> = Vec::new();
    for (&(document, response), &has_gold) in documents.iter().zip(&has_gold) {
        all.extend(
            decisions(document, response, has_gold)
                .into_iter()
                .map(|own| (document, own)),
        );
    }
    let column = |name: &str, value: &dyn Fn(&Document, &Decision) -> Option<String>| {
        let mut column = ColumnBuilder::categorical(name);
        for (document, decision) in &all {
            match value(document, decision) {
                Some(level) => column.push_level(&level),
                None => column.push_missing(),
            }
        }
        column.finish()
    };
    let words = |document: &Document, span: Option<&Span>| {
        span.map_or("(new)".into(), |span| document.text.join(span.nodes()))
    };
    let columns = vec![
        Column::from_numbers("row", (1..=all.len()).map(|row| row as f64)),
        column("document", &|document, _| Some(document.id.clone())),
        column("anaph_context", &|document, own| {
            Some(document.text.context(own.span))
        }),
        column("gold", &|document, own| {
            (own.outcome != Outcome::Unjudged).then(|| words(document, own.gold))
        }),
        column("predicted", &|document, own| {
            Some(words(document, own.predicted))
        }),
        column("outcome", &|_, own| own.outcome.name().map(String::from)),
        column("genre", &|document, _| {
            Some(document.genre_name().to_string())
        }),
        column("anaph_mention", &|document, own| {
            Some(document.mention_id(own.span))
        }),
        column("anaph_words", &|document, own| {
            Some(words(document, Some(own.span)))
        }),
    ];
    let unjudged = has_gold.iter().filter(|has_gold| !**has_gold).count();
    Links {
        columns,
        is_mistake: all
            .iter()
            .map(|(_, own)| own.outcome.is_mistake())
            .collect(),
        note: (unjudged > 0).then(|| {
            format!(
                "{unjudged} of {} documents mark no coreference, so their links have no outcome",
                has_gold.len()
            )
        }),
    }
}

/// How many of the columns of [`links`] are shown unasked.
pub const LINK_COLUMNS_SHOWN: usize = 6;
