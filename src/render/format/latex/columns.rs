//! A table's columns as a paper has them: headed, rounded, and with each interval in one.

use super::headings::heading;
use super::numbers::Rounding;
use super::text::{BREAK, breakable, escaped};
use crate::render::charts::fonts::text_width;
use crate::render::format::Style;
use crate::render::page::{Cell, Table};
use crate::render::{heading_of, percent};

const PROBABILITIES: [&str; 4] = ["p", "q", "p_holm", "p (Holm)"];
/// These hold unlike things, or settings of any size.
const UNLIKE: [&str; 3] = ["value", "lambda", "cp"];
/// The tables whose texts are settings, which may hold a float's every digit.
const SETTINGS: [&str; 3] = ["tuned", "spec", "summary"];
/// TeX's points at a size of 10, for each unit by which a figure measures text.
const POINTS: f64 = 0.84;

pub struct Column {
    /// In LaTeX, as its cells are.
    pub heading: String,
    pub cells: Vec<String>,
    pub is_numeric: bool,
}

impl Column {
    /// About how many points it takes if no line is broken.
    pub fn width(&self) -> f64 {
        let texts = self.cells.iter().chain([&self.heading]);
        texts.map(|text| width(text)).fold(0.0, f64::max)
    }

    pub fn longest_word(&self) -> f64 {
        let texts = Vec::from_iter(
            self.cells
                .iter()
                .chain([&self.heading])
                .map(|text| breakable(text)),
        );
        let words = texts
            .iter()
            .flat_map(|text| text.split(BREAK))
            .flat_map(|part| part.split(' '));
        words.map(width).fold(0.0, f64::max)
    }
}

/// A command counts as one letter.
fn width(latex: &str) -> f64 {
    let mut is_in_command = false;
    let shown = |letter: char| {
        let was_in_command = is_in_command;
        is_in_command = letter == '\\' || was_in_command && letter.is_ascii_alphabetic();
        match letter {
            '\\' => Some('n'),
            '{' | '}' | '$' | '^' => None,
            _ => (!is_in_command).then_some(letter),
        }
    };
    POINTS * text_width(&String::from_iter(latex.chars().filter_map(shown)))
}

pub fn of(table: &Table, style: &Style) -> Vec<Column> {
    // Nothing is read into a name that a user gave.
    let name = |at: usize| {
        let name = table
            .columns
            .get(at)
            .filter(|name| !table.users_columns.contains(name));
        name.map_or("", String::as_str)
    };
    let cells = |at: usize| table.rows.iter().map(move |row| &row[at]);
    let starts_interval = |at: usize| {
        let ends = [("low", "high"), ("_lo", "_hi")];
        ends.iter().any(|(low, high)| {
            name(at)
                .strip_suffix(low)
                .is_some_and(|stem| name(at + 1).strip_suffix(high) == Some(stem))
        })
    };
    let level = (2..table.columns.len()).find_map(|at| {
        let first = cells(at)
            .next()
            .filter(|_| name(at) == "level" && starts_interval(at - 2))?;
        match *first {
            Cell::Amount(level) if cells(at).all(|cell| cell == first) => {
                Some((at, percent(level)))
            }
            _ => None,
        }
    });
    let rounding = |at: usize| match name(at) {
        name if PROBABILITIES.contains(&name) => Rounding::Probability,
        name if name.is_empty() || UNLIKE.contains(&name) => Rounding::Each,
        // An interval has the decimals of the estimate before it.
        _ if starts_interval(at + 1) => Rounding::shared_by((at..at + 3).flat_map(cells)),
        _ => Rounding::shared_by(cells(at)),
    };
    let column = |at: usize| {
        if starts_interval(at) {
            let rounding = rounding(at.saturating_sub(1));
            let interval = |(low, high): (&Cell, &Cell)| match low.is_number() && high.is_number() {
                true => format!(
                    "[{}, {}]",
                    rounding.spelt(low, style),
                    rounding.spelt(high, style)
                ),
                false => String::new(),
            };
            return Column {
                heading: level.map_or("Interval".to_string(), |(_, level)| {
                    format!(r"{level}\% interval")
                }),
                cells: cells(at).zip(cells(at + 1)).map(interval).collect(),
                is_numeric: true,
            };
        }
        let rounding = rounding(at);
        let spelt = |cell: &Cell| match cell {
            _ if cell.is_number() => rounding.spelt(cell, style),
            _ => spelt_text(&table.key, name(at), &style.text(cell)),
        };
        Column {
            heading: match name(at) {
                "" => escaped(&table.columns[at]),
                name => heading(name),
            },
            cells: cells(at).map(spelt).collect(),
            is_numeric: table.is_numeric(at),
        }
    };
    let is_merged =
        |at: usize| at > 0 && starts_interval(at - 1) || level.is_some_and(|level| level.0 == at);
    (0..table.columns.len())
        .filter(|&at| !is_merged(at))
        .map(column)
        .collect()
}

/// The program's own terms are spelt for a reader. Any other text stays as it is.
fn spelt_text(table: &str, column: &str, text: &str) -> String {
    let word = |word: &str| {
        let digits = word.trim_end_matches(',');
        match digits.parse::<f64>() {
            Ok(number) if digits.len() > 12 && digits.contains('.') => {
                Rounding::Each.amount(number) + &word[digits.len()..]
            }
            _ => escaped(word),
        }
    };
    match (table, column) {
        (_, "metric" | "count") => escaped(&heading_of(text)),
        (_, "figure") | ("errors", "type") | ("figures", "name") => heading(text),
        _ if SETTINGS.contains(&table) => Vec::from_iter(text.split(' ').map(word)).join(" "),
        _ => escaped(text),
    }
}
