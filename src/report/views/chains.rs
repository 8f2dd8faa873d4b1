//! What lies behind a chain score: its rules, its counts, and each mention's link.

use crate::coref::decisions::{Decision, decisions};
use crate::coref::score::{Counts, Heads, Matching, Rules, Singletons};
use crate::coref::{Document, Span};
use crate::error::Result;
use crate::experiment::chains::Chains;
use crate::experiment::evidence::Evidence;
use crate::experiment::{Lab, Spec};
use crate::report::{Cell, Page, Table};
use crate::store::{RunRecord, Status, row};
use crate::table::Column;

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

/// One row for each mention. `gold` and `predicted` are the closest earlier mention of its entity, if it has one.
pub fn links(chains: &Chains) -> Vec<Column> {
    let documents = chains.documents();
    let all = documents.iter().flat_map(|&(document, response)| {
        decisions(document, response)
            .into_iter()
            .map(move |own| (document, own))
    });
    let all: Vec<(&Document, Decision)> = all.collect();
    let column = |name: &str, value: &dyn Fn(&Document, &Decision) -> String| {
        Column::from_levels(
            name,
            all.iter()
                .map(|(document, decision)| value(document, decision)),
        )
    };
    let words = |document: &Document, span: Option<&Span>| {
        span.map_or("(new)".into(), |span| document.text.join(span.nodes()))
    };
    vec![
        Column::from_numbers("row", (1..=all.len()).map(|row| row as f64)),
        column("document", &|document, _| document.id.clone()),
        column("anaph_context", &|document, own| {
            document.text.context(own.span)
        }),
        column("gold", &|document, own| words(document, own.gold)),
        column("predicted", &|document, own| words(document, own.predicted)),
        column("outcome", &|_, own| own.outcome.to_string()),
        column("genre", &|document, _| document.genre_name().to_string()),
        column("anaph_mention", &|document, own| {
            document.mention_id(own.span)
        }),
        column("anaph_words", &|document, own| {
            words(document, Some(own.span))
        }),
    ]
}

/// How many of the columns of [`links`] are shown unasked.
pub const LINK_COLUMNS_SHOWN: usize = 6;
