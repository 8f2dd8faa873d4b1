//! Documents with their chains, as HTML.

use maud::{Markup, html};

use crate::engine::Lab;
use crate::engine::results::chains::Chains;
use crate::error::Result;
use crate::render::html::{sentences, web_page};
use crate::render::marked_text::{legend, mark};
use crate::store::RunRecord;

/// The whole of each text that a run resolved, with its chains.
pub fn texts(lab: &Lab, run: &RunRecord) -> Result<String> {
    let chains = Chains::find(lab, run)?;
    let body = chains
        .map(|chains| documents(&chains, usize::MAX))
        .transpose()?;
    Ok(web_page(
        &format!("Chains of run {}", run.id),
        body.unwrap_or_default(),
    ))
}

pub fn documents(chains: &Chains, most: usize) -> Result<Markup> {
    let documents = chains.answers()?;
    Ok(html! {
        p { (legend(chains.keys().into_iter())) }
        @for (at, answer) in documents.iter().take(most).enumerate() {
            @let (document, marked) = (answer.key, mark(answer));
            details open[at == 0] {
                summary { (document.id) @if document.has_links() { " (mistakes: " (marked.mistakes) ")" } }
                (sentences(&marked.sentences))
            }
        }
        @if documents.len() > most {
            p.remark { (documents.len() - most) " more documents are left out; see `plot --document`." }
        }
    })
}
