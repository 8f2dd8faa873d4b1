//! A page in LaTeX, which needs no package but booktabs.

mod columns;
mod headings;
mod numbers;
mod text;

use super::Style;
use super::terminal::printable;
use crate::render::marked_text::lines;
use crate::render::page::{Block, Page, Table};
use columns::Column;
use text::{breakable, escaped};

/// In points: a paper's text of 16 cm, and the room around a column.
const PAGE_WIDTH: f64 = 455.0;
const PADDING: f64 = 12.0;
/// A column of text is broken into lines no shorter than this.
const NARROWEST_PARAGRAPH: f64 = 90.0;

fn comment(text: &str) -> String {
    let line = |line| format!("% {}\n", printable(line));
    text.lines().map(line).collect()
}

pub fn render(page: &Page, style: &Style) -> String {
    let paragraph = |text: &str| format!("\\noindent {}\n", escaped(text));
    let block = |block: &Block| match block {
        Block::Paragraph(text) => paragraph(text),
        Block::Marked(sentences) => paragraph(&lines(sentences, |piece| piece.text.clone())),
        Block::Listing(text) => {
            let line = |line: &str| {
                let text = breakable(&escaped(line)).replace("  ", "~~");
                format!("\\mbox{{}}{text}\\par\n")
            };
            format!(
                "\\begin{{flushleft}}\\ttfamily\\small\n{}\\end{{flushleft}}\n",
                text.lines().map(line).collect::<String>()
            )
        }
        Block::Table(rows) => comment(&rows.title) + &table(rows, style),
    };
    let blocks = Vec::from_iter(page.blocks.iter().map(block));
    comment(&page.title) + &blocks.join("\n\\bigskip\n")
}

fn narrowest(column: &Column) -> f64 {
    match column.is_numeric {
        true => column.width(),
        false => column.width().min(
            column
                .longest_word()
                .clamp(NARROWEST_PARAGRAPH, PAGE_WIDTH / 2.0),
        ),
    }
}

/// One that is too wide for a page has parts one below the other, and each repeats the columns that name the rows.
fn table(table: &Table, style: &Style) -> String {
    let columns = columns::of(table, style);
    let names = columns
        .iter()
        .take(2)
        .take_while(|column| !column.is_numeric);
    let (names, others) = columns.split_at(names.count().max(1).min(columns.len()));
    let fits = |part: &[Column]| {
        let widths = names
            .iter()
            .chain(part)
            .map(|column| narrowest(column) + PADDING);
        part.len() == 1 || widths.sum::<f64>() <= PAGE_WIDTH
    };
    let sizes = (1..=others.len()).map(|parts| others.len().div_ceil(parts));
    let size = sizes
        .into_iter()
        .find(|&size| others.chunks(size).all(fits));
    let Some(size) = size.filter(|&size| size < others.len()) else {
        return format!("\\noindent\n{}\n", tabular(&Vec::from_iter(&columns)));
    };
    let parts = others
        .chunks(size)
        .map(|part| tabular(&Vec::from_iter(names.iter().chain(part))));
    format!(
        "\\noindent\n\\begin{{tabular}}{{@{{}}l@{{}}}}\n{}\n\\end{{tabular}}\n",
        Vec::from_iter(parts).join("\\\\\\addlinespace\n")
    )
}

/// Where the columns are too wide together, those of text give way and are set as paragraphs.
fn tabular(columns: &[&Column]) -> String {
    let ranges = Vec::from_iter(
        columns
            .iter()
            .map(|column| (narrowest(column), column.width())),
    );
    let least: f64 = ranges.iter().map(|(least, _)| least + PADDING).sum();
    let wanted: f64 = ranges.iter().map(|(least, most)| most - least).sum();
    let granted = ((PAGE_WIDTH - least) / wanted).max(0.0);
    let shares = Vec::from_iter(ranges.iter().map(|(least, most)| {
        (granted < 1.0 && most > least).then(|| (least + granted * (most - least)) / PAGE_WIDTH)
    }));
    let alignment = |(column, share): (&&Column, &Option<f64>)| match share {
        Some(share) => format!("p{{{:.2}\\linewidth}}", (100.0 * share).floor() / 100.0),
        None => if column.is_numeric { "r" } else { "l" }.to_string(),
    };
    let line = |text: &dyn Fn(&Column) -> &String| {
        let cell = |(column, share): (&&Column, &Option<f64>)| match share {
            Some(_) => format!("{{\\raggedright {}\\strut\\par}}", breakable(text(column))),
            None => text(column).clone(),
        };
        let line = Vec::from_iter(columns.iter().zip(&shares).map(cell)).join(" & ");
        // After `\\` or a rule, these would start an option.
        let guard = if line.starts_with(['(', '[']) {
            "{}"
        } else {
            ""
        };
        format!("{guard}{line} \\\\\n")
    };
    let rows = 0..columns.first().map_or(0, |column| column.cells.len());
    format!(
        "\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}",
        String::from_iter(columns.iter().zip(&shares).map(alignment)),
        line(&|column| &column.heading),
        String::from_iter(rows.map(|row| line(&|column| &column.cells[row])))
    )
}
