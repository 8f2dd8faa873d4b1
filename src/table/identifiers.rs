//! Features that name a row instead of describing it. A learner can only memorise them.

use std::fmt;

use super::{Column, Dataset, MISSING, Split};

/// In fewer rows than this, an honest feature may well differ in each.
const FEWEST_ROWS: usize = 20;
/// A text with at least this many words in the mean is no keyword.
const WORDS_OF_FREE_TEXT: usize = 3;
/// Above this, levels that mostly occur once are suspect even if some recur, as tickets do.
const MANY_LEVELS: usize = 100;

/// Why a feature is taken for an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    CountsRows,
    Id,
    FreeText,
}

/// A feature that is an id or free text. It prints as a sentence that gives the reason and the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identifier {
    /// An index into the dataset's columns, as in [`super::Feature`].
    pub column: usize,
    pub name: String,
    pub sign: Sign,
}

impl fmt::Display for Identifier {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.sign {
            Sign::CountsRows => "only counts the rows",
            Sign::Id => "differs in most rows, as an id does",
            Sign::FreeText => "is free text that differs in most rows",
        };
        let name = &self.name;
        let word = shlex::try_quote(name).unwrap_or(name.into());
        write!(
            out,
            "'{name}' {reason}, so a model can only memorise it; import with --ignore {word}"
        )
    }
}

/// The features that are ids or free text, in column order.
pub fn identifiers(data: &Dataset) -> Vec<Identifier> {
    let features = data.features().into_iter();
    features
        .filter_map(|feature| Identifier::of(data, feature.column))
        .collect()
}

impl Identifier {
    /// `None` if the dataset's column at this index looks like an ordinary feature.
    pub fn of(data: &Dataset, column: usize) -> Option<Self> {
        let values = &data.columns[column];
        let sign = match values.is_numeric() {
            true => sign_in_numbers(values, data),
            false => sign_in_levels(values),
        };
        let (sign, name) = (sign?, values.name.clone());
        Some(Self { column, name, sign })
    }
}

fn filled_rows(column: &Column) -> usize {
    column.codes.iter().filter(|&code| code != MISSING).count()
}

fn almost_all_differ(column: &Column) -> bool {
    column.distinct() >= FEWEST_ROWS && 10 * column.distinct() > 9 * filled_rows(column)
}

fn sign_in_levels(column: &Column) -> Option<Sign> {
    let levels = column.levels();
    let most_differ = levels.len() > MANY_LEVELS && 3 * levels.len() > 2 * filled_rows(column);
    if !most_differ && !almost_all_differ(column) {
        return None;
    }
    let words = levels.iter().flat_map(|level| level.split_whitespace());
    Some(match words.count() >= WORDS_OF_FREE_TEXT * levels.len() {
        true => Sign::FreeText,
        false => Sign::Id,
    })
}

fn sign_in_numbers(column: &Column, data: &Dataset) -> Option<Sign> {
    let numbers = column.numbers();
    if numbers.iter().any(|number| number.fract() != 0.0) {
        return None;
    }
    // pandas gives this name to an index that was saved and read again.
    if column.name.starts_with("Unnamed: 0") {
        return Some(Sign::CountsRows);
    }
    if numbers.len() < FEWEST_ROWS {
        return None;
    }
    let has_no_gap = numbers[numbers.len() - 1] - numbers[0] == (numbers.len() - 1) as f64;
    // The count may start again in the file of each split.
    let rises = |split| {
        let codes = data.range(split).map(|row| column.code(row as usize));
        codes.is_sorted_by(|earlier, later| earlier < later)
    };
    if has_no_gap && (numbers.len() == data.len() || Split::ALL.into_iter().all(rises)) {
        return Some(Sign::CountsRows);
    }
    (is_named_as_id(&column.name) && almost_all_differ(column)).then_some(Sign::Id)
}

/// Such as `id`, `user_id`, `ID number` or `PassengerId`, but not `humid`.
fn is_named_as_id(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    words.any(|word| word.eq_ignore_ascii_case("id"))
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Role;

    #[test]
    fn counters_ids_and_free_text_are_told_from_measurements() {
        let numbers = |name, of: fn(u32) -> u32| {
            Column::from_numbers(name, (0..60).map(|row| f64::from(of(row))))
        };
        let levels = |name, of: fn(u32) -> String| Column::from_levels(name, (0..60).map(of));
        let features = [
            numbers("shuffled", |row| row * 7 % 60),
            numbers("restarted", |row| row % 30),
            numbers("userId", |row| row * row),
            levels("ticket", |row| format!("A{row}")),
            levels("name", |row| format!("Mill, number {row}")),
            numbers("humid", |row| row * row),
            numbers("age", |row| row * 7 % 25),
            levels("word", |row| format!("w{}", row % 30)),
        ];
        let mut columns = features.map(|column| (Role::Feature, column)).to_vec();
        columns.push((Role::Label, levels("class", |row| row.to_string())));
        let found = identifiers(&Dataset::new(columns, [30, 0, 30], None));
        let signs: Vec<_> = found.iter().map(|id| (id.column, id.sign)).collect();
        use Sign::*;
        let expected = [CountsRows, CountsRows, Id, Id, FreeText];
        assert_eq!(signs, (0..).zip(expected).collect::<Vec<_>>());
    }
}
