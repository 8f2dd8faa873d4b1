//! One self-contained page for a run. It has no script and loads nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figures::Layout;
use super::format::{Style, printable};
use super::marked_text::{Word, legend, mark};
use super::{Block, Cell, Table, figures, views};
use crate::error::Result;
use crate::experiment::chains::Chains;
use crate::experiment::{Job, Lab};
use crate::store::RunRecord;
use crate::store::tables::{ModelRow, StepRow};
use crate::workspace::Workspace;

const MOST_ROWS: usize = 2000;
const MOST_DOCUMENTS: usize = 50;

pub fn report(workspace: &Workspace, run: &RunRecord, style: &Style) -> Result<String> {
    let lab = workspace.lab();
    let page = views::of_run(lab, run)?.seen_by(style.audience());
    let mut title = page.title.lines();
    let heading = title.next().unwrap_or_default();
    let figures = figures::of_run(lab, run)?;
    // A bundle without data has no text to show.
    let chains = Chains::find_scored(lab, run)
        .or_else(|cause| if run.withheld { Ok(None) } else { Err(cause) })?;
    let errors = chains
        .as_ref()
        .map_or(Ok(Vec::new()), views::errors::tables)?;
    let has_model = lab.store.row::<ModelRow>(run.id)?.is_some();
    let model = if has_model {
        views::model(lab, run, style)?.blocks
    } else {
        Vec::new()
    };
    let steps = Table::of_stored("steps", "", lab.store.rows::<StepRow>(run.id)?)
        .with_values_of(&views::metric_of(lab, run)?, &["score", "gain"]);
    let params = views::params(lab, run)?;
    let lineages = Job::of(run)?
        .command_line()
        .data
        .iter()
        .map(|data| views::dataset::lineage(lab, data))
        .collect::<Result<Vec<_>>>()?;
    let body = html! {
        @for line in title { p { (line) } }
        @for warning in &page.warnings { p.remark { "Note: " (warning) } }
        h2 { "Results" }
        @for part in &page.blocks { (block(part, style)) }
        @if !figures.is_empty() { h2 { "Figures" } }
        @for figure in &figures { figure { (PreEscaped(figure.picture.svg(Layout::default()))) } }
        @if let Some(chains) = &chains {
            @if !errors.is_empty() { h2 { "Errors in the " (chains.split.name()) " split" } }
            @for rows in &errors { (table(rows, style)) }
            h2 { "Chains in the " (chains.split.name()) " split" }
            (documents(chains, MOST_DOCUMENTS)?)
        }
        @if has_model {
            h2 { "Model" }
            @for part in &model { (block(part, style)) }
        }
        @if !steps.rows.is_empty() {
            details { summary { "All " (steps.rows.len()) " steps" } (table(&steps, style)) }
        }
        h2 { "Provenance" }
        p { "Started " (run.started_at) ". To verify it, in a store that holds it:" }
        pre { "coreflab reproduce " (run.uuid) }
        pre { (views::proof::citation(&workspace.cite(run.clone())?)) }
        @for lineage in lineages.iter().filter(|lineage| !lineage.rows.is_empty()) { (table(lineage, style)) }
        h2 { "Spec" }
        (table(&params, style))
    };
    Ok(web_page(heading, body))
}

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

fn web_page(heading: &str, body: Markup) -> String {
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (heading) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { h1 { (heading) } (body) }
        }
    };
    markup.0
}

fn documents(chains: &Chains, most: usize) -> Result<Markup> {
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

fn sentences(sentences: &[Vec<Word>]) -> Markup {
    html! {
        @for sentence in sentences {
            p.sentence { @for word in sentence {
                @for piece in word {
                    @match piece.colour {
                        None => (piece.text),
                        Some(colour) => span.mistake[piece.is_mistake] style={ "color:" (colour) } { (piece.text) },
                    }
                }
                " "
            } }
        }
    }
}

fn block(block: &Block, style: &Style) -> Markup {
    match block {
        Block::Table(rows) => table(rows, style),
        Block::Paragraph(text) => html! { p { (printable(text)) } },
        Block::Listing(text) => html! { pre { (printable(text)) } },
        Block::Marked(marked) => sentences(marked),
    }
}

/// The best of several results is set in bold, where plain text gives it a star.
fn content(cell: &Cell, style: &Style) -> Markup {
    match cell {
        Cell::Result(printed) if printed.is_best => {
            let text = style.result(printed, |cell| style.text(cell), str::to_owned, "†");
            html! { b { (printable(&text)) } }
        }
        _ => html! { (printable(&style.text(cell))) },
    }
}

fn table(table: &Table, style: &Style) -> Markup {
    let numeric: Vec<bool> = (0..table.columns.len())
        .map(|at| table.is_numeric(at))
        .collect();
    html! {
        @if !table.title.is_empty() { h3 { (table.title) } }
        div.wide { table {
            thead { tr { @for (name, &numeric) in table.columns.iter().zip(&numeric) { th.number[numeric] { (name) } } } }
            tbody {
                @for row in table.rows.iter().take(MOST_ROWS) {
                    tr { @for (cell, &numeric) in row.iter().zip(&numeric) { td.number[numeric] { (content(cell, style)) } } }
                }
            }
        } }
        @if table.rows.len() > MOST_ROWS { p.remark { (table.rows.len() - MOST_ROWS) " more rows are left out here." } }
    }
}
