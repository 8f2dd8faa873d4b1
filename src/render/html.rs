//! Pages as self-contained HTML, which loads nothing. The only script is the viewer's.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::format::{Style, printable};
use super::marked_text::lines;
use super::page::{Block, Cell, Table};
use super::viewer;

const MOST_ROWS: usize = 2000;

const POLICY: &str =
    "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'";

pub fn web_page(heading: &str, body: Markup, has_viewer: bool) -> String {
    let body = html! { h1 { (printable(heading)) } (body) };
    // The body cannot hold its own hash, so no text in it can pass for the script.
    let nonce = has_viewer.then(|| blake3::hash(body.0.as_bytes()).to_string());
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content={ (POLICY) @if let Some(nonce) = &nonce { "; script-src 'nonce-" (nonce) "'" } };
                title { (printable(heading)) }
                style { (PreEscaped(include_str!("report.css"))) @if has_viewer { (PreEscaped(viewer::STYLE)) } }
            }
            body {
                (body)
                @if let Some(nonce) = &nonce { script nonce=(nonce) { (PreEscaped(viewer::SCRIPT)) } }
            }
        }
    };
    markup.0
}

pub fn block(block: &Block, style: &Style) -> Markup {
    match block {
        Block::Table(rows) => table(rows, style),
        Block::Paragraph(text) => html! { p { (printable(text)) } },
        Block::Listing(text) => html! { pre { (printable(text)) } },
        Block::Marked(marked) => html! { pre { (lines(marked, |piece| piece.text.clone())) } },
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
