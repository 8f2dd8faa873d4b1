//! The viewer of chains: each document's text beside a list of its entities, and beside its key if it has one.
//!
//! All is in the markup. The script only follows an entity or a type of error, by these attributes: `data-side` holds
//! `data-entity`, and `data-errors` names each error of a mention as `TYPE-NUMBER`.

mod pane;
#[cfg(test)]
mod tests;

use std::ops::Range;

use maud::{Markup, html};
use rayon::prelude::*;

use self::pane::{Pane, shown};
use crate::coref::format::plain::Places;
use crate::coref::score::decisions::have_gold;
use crate::coref::score::errors::{ErrorType, Located, locate};
use crate::coref::score::{Answer, KEY, Overlay, RESPONSE, Rules};
use crate::coref::{Surface, Text};
use crate::error::Result;
use crate::interrupt;

pub const STYLE: &str = include_str!("viewer.css");
pub const SCRIPT: &str = include_str!("viewer.js");

/// `places` are those of the answers' plain texts, or empty.
pub fn viewer(answers: &[Answer], places: &[Places], rules: Rules) -> Result<Markup> {
    let has_key = have_gold(&Vec::from_iter(answers.iter().map(|answer| answer.key)));
    let documents = answers.par_iter().enumerate().map(|(at, answer)| {
        interrupt::check()?;
        let overlay = Overlay::of(answer);
        let errors = has_key[at].then(|| locate(answer, &overlay, rules));
        let markup = document(at, &overlay, places.get(at), errors.as_deref(), rules);
        Ok((markup, errors.unwrap_or_default()))
    });
    let (documents, errors): (Vec<Markup>, Vec<Vec<Located>>) = documents.collect::<Result<_>>()?;
    let count = |error| {
        errors
            .iter()
            .flatten()
            .filter(|found| found.error == error)
            .count()
    };
    let is_scored = has_key.contains(&true);
    Ok(html! {
        div.viewer {
            p {
                "Mentions with one number are one entity."
                @if is_scored { " A red line marks each mention that an error concerns, and its tooltip tells the type." }
            }
            div.controls hidden {
                @if is_scored {
                    select aria-label="Type of error" {
                        option value="" { "The whole text" }
                        @for error in ErrorType::ALL {
                            option value=(error.name()) disabled[count(error) == 0] {
                                (error.name()) " (" (count(error)) "): " (error.meaning())
                            }
                        }
                    }
                }
                button.previous type="button" { "Previous " kbd { "p" } }
                button.next type="button" { "Next " kbd { "n" } }
                button.clear type="button" { "Clear " kbd { "Esc" } }
                output {}
            }
            @for document in documents { (document) }
        }
    })
}

/// It has `errors` if it has a key.
fn document(
    at: usize,
    overlay: &Overlay,
    places: Option<&Places>,
    errors: Option<&[Located]>,
    rules: Rules,
) -> Markup {
    let document = &*overlay.document;
    let surface = places.map_or_else(
        || Surface::of(document),
        |places| Surface::of_plain(places, &document.text),
    );
    let least = rules.singletons.least_mentions();
    let mut panes = vec![Pane::new(at, RESPONSE, document, &overlay.response, least)];
    if let Some(errors) = errors {
        let mut key = Pane::new(at, KEY, document, &document.mentions, least);
        key.take_colours_of(&panes[0]);
        panes.insert(0, key);
        panes.iter_mut().for_each(|pane| pane.mark(errors));
    }
    let rows = rows(&surface, &document.text);
    let passages = Vec::from_iter(panes.iter().map(|pane| pane.passages(&surface, &rows)));
    html! {
        details.document open[at == 0] {
            summary { bdi { (shown(&document.id)) } @if let Some(errors) = errors { " (errors: " (errors.len()) ")" } }
            div.panes {
                nav aria-label="Entities" {
                    @for pane in panes.iter().rev() {
                        @if errors.is_some() { h4 { (pane.title()) } }
                        (pane.list())
                    }
                }
                div.text {
                    @if errors.is_some() { div.heads { @for pane in &panes { h4 { (pane.title()) } } } }
                    @for row in 0..rows.len() { div.row { @for of_pane in &passages { (of_pane[row]) } } }
                }
            }
        }
    }
}

/// A stretch of the text that the two sides show on one level, and that a browser lays out only when it is in view.
struct Row {
    nodes: Range<usize>,
    bytes: Range<usize>,
}

/// A row ends where a sentence ends its line. Together they are the whole text.
fn rows(surface: &Surface, text: &Text) -> Vec<Row> {
    let starts = text.sentences().iter().skip(1).filter_map(|sentence| {
        let node = sentence.nodes.start;
        let gap = surface.nodes[node - 1].end..surface.nodes[node].start;
        Some((node, gap.start + surface.text[gap].rfind(['\n', '\r'])? + 1))
    });
    let (mut rows, mut start) = (Vec::new(), (0, 0));
    for end in starts.chain([(surface.nodes.len(), surface.text.len())]) {
        rows.push(Row {
            nodes: start.0..end.0,
            bytes: start.1..end.1,
        });
        start = end;
    }
    rows
}
