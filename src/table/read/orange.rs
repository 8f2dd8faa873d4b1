//! Orange's header of three rows: the names, then each column's type, then its role.

use super::header::Heading;
use super::is_default_missing_word;
use super::numbers::is_number;
use super::raw_column::Declared;
use super::raw_table::Header;
use super::records::Record;

const NUMERIC: [&str; 3] = ["c", "continuous", "numeric"];
const CATEGORICAL: [&str; 8] = [
    "d",
    "discrete",
    "categorical",
    "s",
    "string",
    "text",
    "t",
    "time",
];
const LABEL: [&str; 2] = ["c", "class"];
const SKIPPED: [&str; 6] = ["m", "meta", "i", "ignore", "w", "weight"];

/// The heading, if such a header starts at `start` in the sample.
pub(super) fn heading(sample: &[Record], start: usize) -> Option<Heading> {
    let [names, types, third, rows @ ..] = &sample[start..] else {
        return None;
    };
    let found = |header, header_rows| Heading {
        header,
        line: names.line,
        first_row: start + header_rows,
    };
    if let Some(header) = header(names, types, third, rows) {
        return Some(found(header, 3));
    }
    // Where no column has a role, the third row is blank and is not in the sample.
    let without_roles = header(names, types, &Record::default(), &sample[start + 2..]);
    Some(found(without_roles.filter(|_| third.after_gap)?, 2))
}

fn header(names: &Record, types: &Record, roles: &Record, rows: &[Record]) -> Option<Header> {
    let is_keyword =
        |text: &str| NUMERIC.contains(&text.trim()) || CATEGORICAL.contains(&text.trim());
    let has_keyword = types.texts().any(is_keyword);
    let has_long_role = roles.texts().any(|role| role.trim() == "class");
    // Rows of letters such as c and d may be data, so some type must be a word or stand above numbers.
    let is_telling = |at: usize| match types.text(at).trim() {
        "c" => rows.iter().any(|row| is_number(row.text(at))),
        word => word.len() > 1 && is_keyword(word) && !["text", "time"].contains(&word),
    };
    let has_few_roles = roles.filled() < names.width();
    let is_orange =
        has_long_role && has_few_roles || has_keyword && (0..names.width()).any(is_telling);
    if !is_orange || types.filled() > names.width() {
        return None;
    }
    let mut header = Vec::new();
    let mut has_label = false;
    for (at, name) in names.texts().enumerate() {
        let kind = declared_type(types.text(at).trim(), at, rows)?;
        let declared = match declared_role(roles.text(at))? {
            // Only one column can be the label, and a second class must not be learnt from.
            Declared::Label if std::mem::replace(&mut has_label, true) => Declared::Skipped,
            Declared::Nothing => kind,
            role => role,
        };
        header.push((name.trim().to_string(), declared));
    }
    Some(header)
}

/// A type is a keyword, nothing, or a list of levels that the rows keep to.
fn declared_type(word: &str, at: usize, rows: &[Record]) -> Option<Declared> {
    let is_listed = |row: &Record| {
        let value = row.text(at).trim();
        is_default_missing_word(value) || word.replace("\\ ", " ").contains(value)
    };
    match word {
        "" => Some(Declared::Nothing),
        _ if NUMERIC.contains(&word) => Some(Declared::Numeric),
        _ if CATEGORICAL.contains(&word) => Some(Declared::Categorical),
        _ => rows.iter().all(is_listed).then_some(Declared::Categorical),
    }
}

/// A role may be followed by annotations such as `unit=cm`.
fn declared_role(flags: &str) -> Option<Declared> {
    let first = flags.split_whitespace().next().unwrap_or_default();
    let has = |words: &[&str]| flags.split_whitespace().any(|flag| words.contains(&flag));
    if has(&LABEL) && (flags.contains('=') || first == flags.trim()) {
        Some(Declared::Label)
    } else if has(&SKIPPED) {
        Some(Declared::Skipped)
    } else {
        (first.is_empty() || first.contains('=')).then_some(Declared::Nothing)
    }
}
