//! Each mention's link, beside the one that the key has.

use crate::coref::decisions::{Decision, Outcome, decisions, have_gold};
use crate::coref::{Document, Span};
use crate::experiment::chains::Chains;
use crate::table::{Column, ColumnBuilder};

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
