//! Lines of coloured characters, written from left to right. All text passes through here, and so stays text.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::render::charts::fonts::wrapped;
use crate::render::format::{cut, printable};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dimmed();
/// The terminal's own colours, which suit its background.
const COLOURS: [AnsiColor; 6] = [
    AnsiColor::BrightBlue,
    AnsiColor::Red,
    AnsiColor::Green,
    AnsiColor::Magenta,
    AnsiColor::Cyan,
    AnsiColor::Yellow,
];

/// One character of a plot.
pub type Glyph = (char, Style);
pub const BLANK: Glyph = (' ', PLAIN);

pub fn colour(series: usize) -> Style {
    COLOURS[series % COLOURS.len()].on_default()
}

/// The columns that a text takes once it is written.
pub fn width_of(text: &str) -> usize {
    printable(text).width()
}

/// A name in at most `width` columns. It loses its middle, as in a figure.
pub fn fitted(name: &str, width: usize) -> String {
    let line = wrapped(name, width as f64, 1, |text| text.width() as f64).concat();
    cut(&line, width)
}

pub struct Sheet {
    pub width: usize,
    pub has_colour: bool,
    text: String,
    /// The first free column of the line.
    column: usize,
    style: Style,
}

impl Sheet {
    pub fn new(width: usize, has_colour: bool) -> Self {
        Self {
            width,
            has_colour,
            text: String::new(),
            column: 0,
            style: PLAIN,
        }
    }

    fn restyle(&mut self, style: Style) {
        if self.has_colour && style != self.style {
            self.text += &format!("{:#}{style}", self.style);
            self.style = style;
        }
    }

    /// From `column` on, or else from the first free one. It is cut short at the sheet's edge.
    pub fn text(&mut self, column: usize, text: &str, style: Style) {
        let column = column.max(self.column);
        let text = cut(text, self.width.saturating_sub(column));
        if !text.is_empty() {
            self.text += &" ".repeat(column - self.column);
            self.restyle(style);
            self.text += &text;
            self.column = column + text.width();
        }
    }

    /// Just before `column`.
    pub fn text_before(&mut self, column: usize, text: &str, style: Style) {
        let text = fitted(text, column);
        self.text(column - text.width(), &text, style);
    }

    pub fn text_around(&mut self, column: usize, text: &str, style: Style) {
        self.text(self.start_around(column, text), text, style);
    }

    fn start_around(&self, column: usize, text: &str) -> usize {
        let width = width_of(text);
        column
            .saturating_sub(width / 2)
            .min(self.width.saturating_sub(width))
    }

    pub fn glyphs(&mut self, column: usize, glyphs: &[Glyph]) {
        for (at, &(letter, style)) in glyphs
            .iter()
            .enumerate()
            .filter(|(_, glyph)| glyph.0 != ' ')
        {
            self.text(column + at, &letter.to_string(), style);
        }
    }

    pub fn end_line(&mut self) {
        self.restyle(PLAIN);
        self.text.push('\n');
        self.column = 0;
    }

    /// A line of labels, from left to right. One that would touch the one before it is left out.
    pub fn labels(&mut self, left: usize, labels: &[(usize, String)], style: Style) {
        for (at, label) in labels {
            if self.column == 0 || self.start_around(left + at, label) > self.column {
                self.text_around(left + at, label, style);
            }
        }
        self.end_line();
    }

    /// The rule below a plot of these `columns`, with its ticks, their labels and its title.
    pub fn x_axis(
        &mut self,
        columns: std::ops::Range<usize>,
        ticks: &[(usize, String)],
        title: &str,
    ) {
        let is_tick = |column| ticks.iter().any(|tick| tick.0 == column);
        let rule = (0..columns.len()).map(|column| if is_tick(column) { '┬' } else { '─' });
        self.text(columns.start, &String::from_iter(rule), FAINT);
        self.end_line();
        self.labels(columns.start, ticks, PLAIN);
        if !title.is_empty() {
            self.text_around(columns.start + columns.len() / 2, title, PLAIN);
            self.end_line();
        }
    }

    /// Each name after its sign, in as many lines as they need.
    pub fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (Glyph, &'a str)>) {
        for (sign, name) in entries.into_iter().filter(|(_, name)| !name.is_empty()) {
            if self.column > 0 && self.column + 5 + width_of(name) > self.width {
                self.end_line();
            }
            self.glyphs(if self.column == 0 { 0 } else { self.column + 3 }, &[sign]);
            self.text(
                self.column + 1,
                &fitted(name, self.width.saturating_sub(2)),
                PLAIN,
            );
        }
        if self.column > 0 {
            self.end_line();
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_label_keeps_the_end_that_tells_it_apart() {
        assert_eq!(fitted("satisfaction in 2023", 12), "satisfa…2023");
        assert_eq!(fitted("name", 0), "");
    }
}
