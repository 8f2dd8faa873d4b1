//! One value, one meaning: the spellings of a level that differ only by the program that saved them.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Column, ColumnBuilder, MISSING};

/// `text` in Unicode's composed form, NFC.
pub fn composed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || is_nfc(text) {
        true => text.into(),
        false => text.nfc().collect(),
    }
}

/// What is common to `1`, `+1`, `1.0` and `1.00e+00`, and to the composed and decomposed forms of a word.
///
/// `01` and `1.10` keep their digits, since they may be codes.
pub fn meaning(level: &str) -> Cow<'_, str> {
    whole_number(level).map_or_else(|| composed(level), Cow::from)
}

/// The digits of a whole number that was written as a float, or with a plus sign.
fn whole_number(level: &str) -> Option<String> {
    let unsigned = level.strip_prefix(['+', '-']).unwrap_or(level);
    let (digits, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_padded = digits.len() > 1 && digits.starts_with('0');
    if digits.is_empty() || is_padded || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    if fraction.to_lowercase().contains("e+") {
        let number: f64 = level.parse().ok()?;
        let is_exact = number.fract() == 0.0 && number.abs() < 1e15;
        return is_exact.then(|| (number as i64).to_string());
    }
    let is_whole = !fraction.is_empty() && fraction.bytes().all(|byte| byte == b'0');
    let is_negative = level.starts_with('-') && digits != "0";
    is_whole.then(|| format!("{}{digits}", if is_negative { "-" } else { "" }))
}

/// Each of `levels`, spelt as the one of `known` that means the same if there is one. `TRUE` here means `True`.
fn spelt_as<'a>(levels: &'a [String], known: &'a [String]) -> impl Iterator<Item = &'a String> {
    let key = |level: &'a String| {
        let truth = ["true", "false"]
            .into_iter()
            .find(|word| level.eq_ignore_ascii_case(word));
        truth.map_or_else(|| meaning(level), Cow::from)
    };
    let exact: HashSet<&String> = known.iter().collect();
    // The list is taken backwards, so that the first of two spellings wins.
    let by_meaning: HashMap<_, _> = known
        .iter()
        .rev()
        .map(|level| (key(level), level))
        .collect();
    levels.iter().map(move |level| {
        let twin = exact.get(level).or_else(|| by_meaning.get(&key(level)));
        twin.copied().unwrap_or(level)
    })
}

/// A model's classes as another table spells them. Two classes never become one.
pub fn respelt_classes(classes: &[String], known: &[String]) -> Vec<String> {
    let respelt = Vec::from_iter(spelt_as(classes, known).cloned());
    match HashSet::from_iter(&respelt).len() == classes.len() {
        true => respelt,
        false => classes.to_vec(),
    }
}

/// `column` with each level spelt as the one of `known` that means the same, if there is one.
pub fn respelt(column: Column, known: &[String]) -> Column {
    let spellings = Vec::from_iter(spelt_as(column.levels(), known));
    if spellings.iter().copied().eq(column.levels()) {
        return column;
    }
    let mut levels = ColumnBuilder::categorical(&column.name);
    spellings
        .into_iter()
        .for_each(|level| levels.push_level(level));
    let levels = levels.finish();
    let map: Vec<u32> = [MISSING].into_iter().chain(levels.codes.iter()).collect();
    Column {
        codes: column.codes.mapped(&map),
        ..levels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_means_the_same_as_a_float_but_a_code_keeps_its_digits() {
        for one in ["1", "+1", "1.0", "1.000000", "1.000000000000000000e+00"] {
            assert_eq!(meaning(one), "1");
        }
        assert_eq!([meaning("-0.0"), meaning("-20.0")], ["0", "-20"]);
        for code in ["01", "01.0", "1.10", "1.", "12E3", "1.5e+00", "a.0", "-"] {
            assert_eq!(meaning(code), code);
        }
    }

    #[test]
    fn levels_take_the_known_spelling() {
        let column = Column::from_levels("c", ["1.0", "1", "2.0", "caf\u{e9}"]);
        let known = ["1", "cafe\u{301}"].map(String::from);
        let expected = Column::from_levels("c", ["1", "1", "2.0", "cafe\u{301}"]);
        assert_eq!(respelt(column, &known), expected);
    }
}
