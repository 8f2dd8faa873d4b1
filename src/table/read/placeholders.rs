//! What programs write in place of a number: `nan`, `n/a`, an infinity, a spreadsheet's error.
//!
//! Among numbers these are missing values. Among words they are words: `Inf` is also a verb form, and `Na` is sodium.

use super::Treatment;
use super::numbers::is_number;
use super::raw_column::{Declared, Form, Spelling};
use super::text_table::{Presence, TextColumn};

/// In lower case and without a sign, besides those that parse as a float which is not finite.
const WORDS: [&str; 19] = [
    "na",
    "n/a",
    "n.a.",
    "n.a",
    "<na>",
    "null",
    "\\n",
    "∞",
    "nan(ind)",
    "1.#inf",
    "1.#ind",
    "1.#qnan",
    "#n/a",
    "#n/a n/a",
    "#na",
    "#nv",
    "#n/d",
    "#n/b",
    "#getting_data",
];

pub(super) fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    if text.ends_with(|last: char| last.is_ascii_digit()) {
        return text.strip_prefix("Err:").is_some_and(is_number);
    }
    let unsigned = text.trim_start_matches(['+', '-', '\u{2212}']);
    let is_word = |word: &&str| unsigned.eq_ignore_ascii_case(word);
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    is_spreadsheet_error
        || WORDS.iter().any(is_word)
        || unsigned
            .parse()
            .is_ok_and(|number: f64| !number.is_finite())
}

fn is_nan(cell: &Spelling) -> bool {
    cell.text.trim().parse().is_ok_and(f64::is_nan)
}

impl TextColumn {
    /// Marks the placeholders that are missing values. `only_typed` spares those that the file stores as text.
    pub fn mark_placeholders(&mut self, treatment: Treatment, only_typed: bool) {
        if !self.values().any(|cell| is_placeholder(&cell.text)) {
            return;
        }
        let is_numeric = self.holds_numbers(treatment);
        for (cell, presence) in &mut self.spellings {
            let is_missing = match cell.form {
                // Of the typed ones, only an infinity can be a level.
                Form::Number => is_numeric || !cell.text.parse().is_ok_and(f64::is_infinite),
                _ => is_numeric && !only_typed,
            };
            if is_missing && presence.is_value() && is_placeholder(&cell.text) {
                *presence = Presence::Placeholder;
            }
        }
    }

    fn holds_numbers(&self, treatment: Treatment) -> bool {
        if treatment == Treatment::Level {
            return false;
        }
        if treatment.is_always_numeric() || self.declared == Declared::Numeric {
            return true;
        }
        let is_surely_numeric =
            |cell: &Spelling| cell.form == Form::Number || is_number(&cell.text) || is_nan(cell);
        let fits = |cell: &Spelling| is_number(&cell.text) || is_placeholder(&cell.text);
        self.declared != Declared::Categorical
            && self.values().all(fits)
            && self.values().any(is_surely_numeric)
    }
}
