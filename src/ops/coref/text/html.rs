//! A run's documents in the viewer.

use maud::{Markup, html};

use crate::coref::format::plain::Places;
use crate::engine::results::chains::Chains;
use crate::error::Result;
use crate::render::html::web_page;
use crate::render::viewer::viewer;

/// A page with all of them. `places` are those of plain text, or empty.
pub fn page(chains: &Chains, places: &[Places]) -> Result<String> {
    let heading = match chains.keys()[..] {
        [only] => format!("Entities in {}", only.id),
        ref all => format!("Entities in {} documents", all.len()),
    };
    let body = viewer(&chains.answers()?, places, chains.rules)?;
    Ok(web_page(&heading, body, true))
}

/// The first of them, for a report.
pub fn documents(chains: &Chains, most: usize) -> Result<Markup> {
    let answers = chains.answers()?;
    let (shown, rest) = answers.split_at(most.min(answers.len()));
    Ok(html! {
        (viewer(shown, &[], chains.rules)?)
        @if !rest.is_empty() {
            p.remark { (rest.len()) " more documents are left out; see `plot --document`." }
        }
    })
}
