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

/// In points: a paper's text of 16 cm.
const PAGE_WIDTH: f64 = 455.0;
/// A column of text is broken into lines no shorter than this.
const NARROWEST_PARAGRAPH: f64 = 90.0;

/// How tightly a table is set.
#[derive(Clone, Copy)]
struct Setting {
    commands: &'static str,
    /// Of its letters, beside those of the text.
    scale: f64,
    /// The points around a column.
    padding: f64,
}

const ROOMY: Setting = Setting {
    commands: "",
    scale: 1.0,
    padding: 12.0,
};
const TIGHT: Setting = Setting {
    commands: r"\small\setlength{\tabcolsep}{4pt}",
    scale: 0.925,
    padding: 8.0,
};

impl Setting {
    /// The points that are left over if each column is as narrow as it can be.
    fn spare<'a>(self, columns: impl IntoIterator<Item = &'a Column>) -> f64 {
        let widths = columns
            .into_iter()
            .map(|column| self.scale * narrowest(column) + self.padding);
        PAGE_WIDTH - widths.sum::<f64>()
    }
}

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

/// One that is too wide for a page is set tightly. If that is not enough it has parts, one below the other, and
/// each repeats the columns that name the rows.
fn table(table: &Table, style: &Style) -> String {
    let columns = columns::of(table, style);
    let names = columns
        .iter()
        .take(2)
        .take_while(|column| !column.is_numeric);
    let (names, others) = columns.split_at(names.count().max(1).min(columns.len()));
    let setting = if ROOMY.spare(&columns) >= 0.0 {
        ROOMY
    } else {
        TIGHT
    };
    let fits = |part: &[Column]| part.len() == 1 || setting.spare(names.iter().chain(part)) >= 0.0;
    let mut sizes = (1..=others.len()).map(|parts| others.len().div_ceil(parts));
    let size = sizes.find(|&size| others.chunks(size).all(fits));
    let body = match size.filter(|&size| size < others.len()) {
        None => tabular(&Vec::from_iter(&columns), setting),
        Some(size) => {
            let part = |part| tabular(&Vec::from_iter(names.iter().chain(part)), setting);
            let parts = Vec::from_iter(others.chunks(size).map(part)).join("\\\\\\addlinespace\n");
            format!("\\begin{{tabular}}{{@{{}}l@{{}}}}\n{parts}\n\\end{{tabular}}")
        }
    };
    match setting.commands {
        "" => format!("\\noindent\n{body}\n"),
        commands => format!("\\noindent{{{commands}%\n{body}}}\n"),
    }
}

/// Where the columns are too wide together, those of text give way and are set as paragraphs.
fn tabular(columns: &[&Column], setting: Setting) -> String {
    let range =
        |column: &&Column| [narrowest(column), column.width()].map(|width| setting.scale * width);
    let ranges = Vec::from_iter(columns.iter().map(range));
    let wanted: f64 = ranges.iter().map(|[least, most]| most - least).sum();
    let granted = (setting.spare(columns.iter().copied()) / wanted).max(0.0);
    let shares = Vec::from_iter(ranges.iter().map(|[least, most]| {
        (granted < 1.0 && most > least).then(|| (least + granted * (most - least)) / PAGE_WIDTH)
    }));
    // `\raggedright` takes over `\\`.
    let end = if shares.iter().any(Option::is_some) {
        r"\tabularnewline"
    } else {
        r"\\"
    };
    let alignment = |(column, share): (&&Column, &Option<f64>)| match share {
        Some(share) => format!("p{{{:.2}\\linewidth}}", (100.0 * share).floor() / 100.0),
        None => if column.is_numeric { "r" } else { "l" }.to_string(),
    };
    let line = |text: &dyn Fn(&Column) -> &String| {
        let cell = |(column, share): (&&Column, &Option<f64>)| match share {
            Some(_) => format!("\\raggedright {}", breakable(text(column))),
            None => text(column).clone(),
        };
        let line = Vec::from_iter(columns.iter().zip(&shares).map(cell)).join(" & ");
        // After `\\` or a rule, these would start an option.
        let guard = if line.starts_with(['(', '[']) {
            "{}"
        } else {
            ""
        };
        format!("{guard}{line} {end}\n")
    };
    let rows = 0..columns.first().map_or(0, |column| column.cells.len());
    format!(
        "\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}",
        String::from_iter(columns.iter().zip(&shares).map(alignment)),
        line(&|column| &column.heading),
        String::from_iter(rows.map(|row| line(&|column| &column.cells[row])))
    )
}
