//! Markdown.

use super::Style;
use super::terminal::printable;
use crate::render::marked_text::lines;
use crate::render::page::{Block, Cell, Page};

fn markdown_text(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let in_word = at > 0
            && letters[at - 1].is_alphanumeric()
            && letters
                .get(at + 1)
                .is_some_and(|next| next.is_alphanumeric());
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\n' => escaped.push(' '),
            '_' if in_word => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

fn markdown_cell(cell: &Cell, style: &Style) -> String {
    match cell {
        Cell::Result(printed) => style.result(
            printed,
            |cell| markdown_cell(cell, style),
            |value| format!("**{value}**"),
            "†",
        ),
        _ => markdown_text(&style.text(cell)),
    }
}

pub fn render(page: &Page, style: &Style) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let block = |block: &Block| match block {
        Block::Paragraph(text) => markdown_text(text) + "\n",
        Block::Marked(sentences) => {
            markdown_text(&lines(sentences, |piece| piece.text.clone())) + "\n"
        }
        Block::Listing(text) => {
            let fence = "`".repeat(
                text.split(|letter| letter != '`')
                    .map(str::len)
                    .max()
                    .unwrap_or(0)
                    .max(2)
                    + 1,
            );
            format!("{fence}\n{}\n{fence}\n", printable(text.trim_end()))
        }
        Block::Table(table) => {
            let title = if table.title.is_empty() {
                String::new()
            } else {
                format!("**{}**\n\n", markdown_text(&table.title))
            };
            let rule = (0..table.columns.len())
                .map(|at| if table.is_numeric(at) { "---:" } else { "---" }.to_string());
            let rows = table
                .rows
                .iter()
                .map(|row| line(row.iter().map(|cell| markdown_cell(cell, style)).collect()));
            let head = [
                title,
                line(
                    table
                        .columns
                        .iter()
                        .map(|name| markdown_text(name))
                        .collect(),
                ),
                line(rule.collect()),
            ];
            head.into_iter().chain(rows).collect()
        }
    };
    let title = page.title.lines().map(|line| markdown_text(line) + "\n");
    title
        .chain(page.blocks.iter().map(block))
        .collect::<Vec<_>>()
        .join("\n")
}
