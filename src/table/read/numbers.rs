//! Numbers as people write them: with a decimal point or comma, and perhaps with grouped thousands.

use super::Decimal;
use super::levels::narrow;
use super::raw_column::Form;

impl Decimal {
    pub(super) fn mark(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// The number in a cell. One that the file stores as a number owes nothing to the decimal mark.
    pub(super) fn read(self, text: &str, form: Form) -> Option<f64> {
        match form {
            Form::Number => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => self.parse(text),
        }
    }

    /// The finite number that `text` spells, if any.
    fn parse(self, text: &str) -> Option<f64> {
        let text = text.trim();
        let plain = (self == Self::Point || !text.contains('.'))
            .then(|| text.parse::<f64>().ok())
            .flatten();
        plain
            .or_else(|| self.parse_dressed(text))
            .filter(|number| number.is_finite())
    }

    fn parse_dressed(self, text: &str) -> Option<f64> {
        if text.chars().any(|letter| narrow(letter) != letter) {
            return self.parse(&text.chars().map(narrow).collect::<String>());
        }
        let (mark, grouper) = if self == Self::Point {
            ('.', ',')
        } else {
            (',', '.')
        };
        let (sign, digits) = match text.strip_prefix(['-', '\u{2212}']) {
            Some(digits) => ("-", digits),
            None => ("", text.strip_prefix('+').unwrap_or(text)),
        };
        if !digits.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
            return None;
        }
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<&str> = whole
            .split([grouper, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'])
            .collect();
        let grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..]
                .iter()
                .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        if groups.len() > 1 && !grouped {
            return None;
        }
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{sign}{}{point}{fraction}", groups.concat())
            .parse()
            .ok()
    }
}

pub fn is_number(text: &str) -> bool {
    Decimal::Point
        .parse(text)
        .or_else(|| Decimal::Comma.parse(text))
        .is_some()
}

/// How a column's spellings read as numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NumberStyle {
    Text,
    /// The same numbers under either convention.
    Either,
    Only(Decimal),
    /// Other numbers under each, as with `1,234`.
    Ambiguous,
}

impl NumberStyle {
    pub fn of<'a>(spellings: impl Iterator<Item = &'a str>) -> Self {
        let (mut point, mut comma, mut differ) = (true, true, false);
        for text in spellings {
            let by_point = point.then(|| Decimal::Point.parse(text)).flatten();
            let by_comma = comma.then(|| Decimal::Comma.parse(text)).flatten();
            (point, comma) = (by_point.is_some(), by_comma.is_some());
            differ |= by_point != by_comma;
            if !point && !comma {
                return Self::Text;
            }
        }
        match (point, comma) {
            (true, true) if differ => Self::Ambiguous,
            (true, true) => Self::Either,
            (true, false) => Self::Only(Decimal::Point),
            _ => Self::Only(Decimal::Comma),
        }
    }
}
