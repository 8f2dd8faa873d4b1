//! A page as text. Each format escapes users' text in its own way, so that it stays text.

mod data;
mod latex;
mod markdown;
mod terminal;

use super::page::{Audience, Cell, Page, Printed, Table};
use crate::table;

pub use terminal::{cut, printable, wrap};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
    Markdown,
    Latex,
}

impl Format {
    pub fn audience(self) -> Audience {
        match self {
            Self::Csv | Self::Json => Audience::Programs,
            Self::Table | Self::Markdown | Self::Latex => Audience::People,
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub format: Format,
    pub digits: Option<usize>,
    pub percent: bool,
    /// Of the terminal.
    pub width: usize,
    /// Whether the output is a terminal that takes colours.
    pub colour: bool,
}

impl Style {
    pub fn render(&self, page: &Page) -> String {
        match self.format {
            Format::Table => terminal::render(page, self),
            Format::Csv => data::csv(page, self),
            Format::Json => data::json(page, self),
            Format::Markdown => markdown::render(page, self),
            Format::Latex => latex::render(page, self),
        }
    }

    /// What a reader should know of a text that it has rendered.
    pub fn note_on(&self, text: &str) -> Option<String> {
        (self.format == Format::Latex && text.contains(r"\Umathchar")).then(|| {
            "pdfLaTeX shows some of these letters as code points; use XeLaTeX or LuaLaTeX, with a font that has them".to_string()
        })
    }

    pub fn is_for_programs(&self) -> bool {
        self.audience() == Audience::Programs
    }

    pub fn audience(&self) -> Audience {
        self.format.audience()
    }

    /// Spells a result in a format that has its own `number`, and its own ways to mark one as `best` and with a `dagger`.
    pub fn result(
        &self,
        printed: &Printed,
        number: impl Fn(&Cell) -> String,
        best: impl Fn(&str) -> String,
        dagger: &str,
    ) -> String {
        let value = number(&printed.value);
        let mut text = if printed.is_best { best(&value) } else { value };
        if !printed.unit.is_empty() {
            text = format!("{} {text}", number(&printed.unit.as_str().into()));
        }
        if printed.is_significant {
            text += dagger;
        }
        if printed.deviation != Cell::Empty {
            text += &format!(" ± {}", number(&printed.deviation));
        }
        if let Some([low, high]) = &printed.interval {
            text.extend((!text.is_empty()).then_some(' '));
            text += &format!("[{}, {}]", number(low), number(high));
        }
        text
    }

    /// Whether a table goes to a terminal that has room for only a few columns of text.
    pub fn is_narrow(&self) -> bool {
        self.format == Format::Table && self.width < 120
    }

    /// How wide a terminal's table can make this column without breaking any other. `None` in other formats.
    pub fn room_for(&self, table: &Table, column: usize) -> Option<usize> {
        let others = (0..table.columns.len()).filter(|&at| at != column);
        let used = others.map(|at| terminal::width_with_gap(table, at, self));
        (self.format == Format::Table).then(|| self.width.saturating_sub(used.sum()))
    }

    /// Programs get every digit, unless they ask for fewer.
    pub fn text(&self, cell: &Cell) -> String {
        let exact = |number: f64| table::Cell::Number(number).to_string();
        match (cell, self.digits) {
            (Cell::Empty, _) => String::new(),
            (Cell::Text(text), _) => text.clone(),
            (Cell::List(items), _) => items.join(", "),
            (&Cell::Interval(low, high), _) => {
                format!("[{}, {}]", self.text(&low.into()), self.text(&high.into()))
            }
            (Cell::Result(printed), _) => self.result(
                printed,
                |cell| self.text(cell),
                |value| format!("*{value}"),
                "†",
            ),
            (Cell::Integer(number), _) => number.to_string(),
            (Cell::Score(score), digits) if self.percent => {
                fixed(100.0 * score, digits.unwrap_or(1))
            }
            (Cell::Score(number) | Cell::Amount(number), Some(digits)) => fixed(*number, digits),
            (Cell::Score(number) | Cell::Amount(number), None) if self.is_for_programs() => {
                exact(*number)
            }
            (Cell::Score(score), None) => fixed(*score, 3),
            (Cell::Amount(number), None) => amount(*number),
        }
    }
}

/// With three decimals or, below 1, four significant digits.
pub fn amount(number: f64) -> String {
    let rounded = if number.abs() >= 1.0 {
        fixed(number, 3)
    } else {
        format!("{number:.3e}")
    };
    match rounded.parse().unwrap_or(number) {
        small if small != 0.0 && small.abs() < 1e-4 => format!("{small:e}"),
        number => table::Cell::Number(number).to_string(),
    }
}

/// A number that rounds to zero has no sign.
pub fn fixed(number: f64, digits: usize) -> String {
    let text = format!("{number:.digits$}");
    if text.parse() == Ok(0.0) {
        text.replace('-', "")
    } else {
        text
    }
}

/// A leaf's mean, without the digits that nobody reads.
pub fn rounded(mean: &str) -> String {
    mean.parse().map_or(mean.to_string(), amount)
}
