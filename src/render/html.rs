//! Pages as self-contained HTML, which has no script and loads nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::format::{Style, printable};
use super::marked_text::Word;
use super::page::{Block, Cell, Table};

const MOST_ROWS: usize = 2000;

pub fn web_page(heading: &str, body: Markup) -> String {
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

pub fn sentences(sentences: &[Vec<Word>]) -> Markup {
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

pub fn block(block: &Block, style: &Style) -> Markup {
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

pub fn table(table: &Table, style: &Style) -> Markup {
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
