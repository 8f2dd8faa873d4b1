//! Features that name a row instead of describing it. A learner can only memorise them.

use super::association::Association;
use super::{Column, Dataset, MISSING, Role, Split};

/// In fewer rows than this, an honest feature may well differ in each.
const FEWEST_ROWS: usize = 20;
/// A text with at least this many words in the mean is no keyword.
const WORDS_OF_FREE_TEXT: usize = 3;
/// Above this, levels that mostly occur once are suspect even if some recur, as tickets do.
const MANY_LEVELS: usize = 100;
/// Up to this many consecutive numbers may be a designed series, such as distances or days.
const LONGEST_SERIES: usize = 50;
/// An index that has lost rows to a filter still has this share of its numbers.
const DENSITY_OF_AN_INDEX: f64 = 0.25;
/// How far above chance neighbouring rows must agree for their order to tell of the label.
const STANDARD_ERRORS: f64 = 2.5;

const SUBJECT_WORDS: [&str; 19] = [
    "animal",
    "athlete",
    "author",
    "client",
    "customer",
    "donor",
    "mouse",
    "mrn",
    "participant",
    "patient",
    "person",
    "pid",
    "player",
    "respondent",
    "speaker",
    "student",
    "subj",
    "subject",
    "user",
];
/// Alone, or after a subject or one of [`ROW_WORDS`], these make the name of an id.
const NUMBER_WORDS: [&str; 10] = [
    "code", "id", "idx", "index", "key", "name", "no", "nr", "num", "number",
];
const ROW_WORDS: [&str; 14] = [
    "account",
    "case",
    "entry",
    "instance",
    "invoice",
    "line",
    "obs",
    "observation",
    "phone",
    "record",
    "row",
    "sample",
    "serial",
    "ticket",
];
const SERIES_WORDS: [&str; 9] = [
    "age", "day", "dose", "hour", "minute", "month", "time", "week", "year",
];

/// What a column's name says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// Such as `patient`, `Subject No.` or `userId`, but not `patient_age`.
    Subject,
    /// Just `id`.
    BareId,
    /// Such as `store_id`, `PassengerId` or `record no`, but not `humid`.
    Id,
    /// One word that may head a row counter, and may mean something else: `index`, `NO`, `sample`.
    Numbering,
    /// Such as `year`, whose consecutive values are a measurement.
    Series,
    Other,
}

impl Naming {
    /// Whether its numbers are names, as those of tickets are, and no measurements.
    pub fn is_of_codes(self) -> bool {
        !matches!(self, Self::Series | Self::Other)
    }

    pub fn of(name: &str) -> Self {
        let words = words_of(name);
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let is_subject = |word: &str| {
            let stems = [Some(word), word.strip_suffix("id")];
            stems
                .iter()
                .flatten()
                .any(|stem| SUBJECT_WORDS.contains(stem))
        };
        let is_number = |word: &&str| NUMBER_WORDS.contains(word);
        match words[..] {
            ["id"] => Self::BareId,
            ["id", subject] if is_subject(subject) => Self::Subject,
            [subject, ref rest @ ..] if is_subject(subject) && rest.iter().all(is_number) => {
                Self::Subject
            }
            _ if words
                .iter()
                .any(|word| ["id", "uid", "uuid", "rowid"].contains(word)) =>
            {
                Self::Id
            }
            [word] if is_number(&word) || ROW_WORDS.contains(&word) => Self::Numbering,
            [word] if SERIES_WORDS.contains(&word) => Self::Series,
            [first, ref rest @ ..]
                if (is_number(&first) || ROW_WORDS.contains(&first))
                    && rest.iter().all(is_number) =>
            {
                Self::Id
            }
            _ => Self::Other,
        }
    }
}

/// In lower case. A capital after a small letter starts a word.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
        previous = letter;
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Why a feature is taken for an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    CountsRows,
    Id,
    FreeText,
    Dates,
    /// Measurements that could not be read as numbers.
    Numbers,
}

impl Sign {
    pub fn reason(self) -> &'static str {
        match self {
            Self::CountsRows => "a row counter",
            Self::Id => "an id",
            Self::FreeText => "free text",
            Self::Dates => "dates that mostly differ",
            Self::Numbers => "numbers read as text, for a word or a unit among them",
        }
    }
}

/// A feature that is an id or free text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identifier {
    /// An index into the dataset's columns, as in [`super::Feature`].
    pub column: usize,
    pub sign: Sign,
}

/// The features that are ids or free text, in column order.
pub fn identifiers(data: &Dataset) -> Vec<Identifier> {
    let features = data.features().into_iter();
    features
        .filter_map(|feature| Identifier::of(data, feature.column))
        .collect()
}

/// The categorical features that are second ids of the dataset's units: one value for each, and mostly another.
pub(super) fn ids_of_units(data: &Dataset) -> Vec<usize> {
    let Some(unit) = data.unit().filter(|_| data.copies.is_none()) else {
        return Vec::new();
    };
    let names_units = |column: &Column| {
        let (levels, units) = (column.levels().len(), unit.distinct());
        let is_constant_within = || {
            let mut of_unit = vec![None; units + 1];
            let mut cells = unit.codes.iter().zip(column.codes.iter());
            cells.all(|(unit, code)| {
                unit == MISSING || *of_unit[unit as usize].get_or_insert(code) == code
            })
        };
        levels >= FEWEST_ROWS && 10 * levels > 9 * units && is_constant_within()
    };
    let features = data.features().into_iter().map(|feature| feature.column);
    features
        .filter(|&at| names_units(&data.columns[at]))
        .collect()
}

impl Identifier {
    /// `None` if the dataset's column at this index looks like an ordinary feature.
    pub fn of(data: &Dataset, column: usize) -> Option<Self> {
        let sign = match data.columns[column].is_numeric() {
            true => sign_in_numbers(data, column),
            false => sign_in_levels(&data.columns[column]),
        };
        Some(Self {
            column,
            sign: sign?,
        })
    }

    /// Whether it counts the rows of a table whose order tells of the label, as that of a sorted file does.
    pub fn tells_row_order(&self, data: &Dataset) -> bool {
        let agreement =
            || Association::new(data, 0..data.len() as u32).of_values(&data.columns[self.column]);
        // Under a time it is a trend, which a model must carry beyond the rows that it has seen.
        self.sign == Sign::CountsRows
            && data.with_role(Role::Time).is_none()
            && agreement().reaches(0.0, STANDARD_ERRORS)
    }

    /// For one that is a feature all the same.
    pub fn advice(&self, data: &Dataset) -> String {
        let (column, reason) = (&data.columns[self.column], self.sign.reason());
        let (name, typed) = (&column.name, column.as_typed());
        format!(
            "'{name}' looks like {reason}, which a model can only memorise; \
             import with --ignore {typed}, or with --feature {typed} if it describes its row"
        )
    }
}

fn filled_rows(column: &Column) -> usize {
    column.len() - column.codes.missing()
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
    let is_date =
        |level: &String| chrono::NaiveDate::parse_and_remainder(level, "%Y-%m-%d").is_ok();
    let words = levels.iter().flat_map(|level| level.split_whitespace());
    Some(match words.count() >= WORDS_OF_FREE_TEXT * levels.len() {
        _ if levels.iter().all(is_date) => Sign::Dates,
        _ if are_measurements(levels) => Sign::Numbers,
        true => Sign::FreeText,
        false => Sign::Id,
    })
}

/// Such as `$1,234.50`, `12%` or `<0.5`. Levels that are all bare digits were declared to be codes.
fn are_measurements(levels: &[String]) -> bool {
    let is_number = |level: &&String| {
        let bare = level.trim_matches(|sign: char| !sign.is_alphanumeric() && sign != '#');
        bare.replace(',', "").parse::<f64>().is_ok()
    };
    let is_code = |level: &String| level.bytes().all(|byte| byte.is_ascii_digit());
    2 * levels.iter().filter(is_number).count() > levels.len() && !levels.iter().all(is_code)
}

pub(super) fn has_no_gap(numbers: &[f64]) -> bool {
    numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
}

fn sign_in_numbers(data: &Dataset, at: usize) -> Option<Sign> {
    let column = &data.columns[at];
    let numbers = column.numbers();
    if column.is_date || column.has_fractions() {
        return None;
    }
    // pandas gives this name to an index that was saved and read again.
    if column.name.starts_with("Unnamed: 0") {
        return Some(Sign::CountsRows);
    }
    if numbers.len() < FEWEST_ROWS {
        return None;
    }
    // The count may start again in the file of each split.
    let codes = |split| data.range(split).map(|row| column.code(row as usize));
    let runs = |in_order: fn(&u32, &u32) -> bool| {
        Split::ALL
            .into_iter()
            .all(|split| codes(split).is_sorted_by(in_order))
    };
    let is_in_order = runs(u32::lt) || runs(u32::gt);
    let is_ranks =
        |column: &Column| column.numbers().len() == data.len() && has_no_gap(column.numbers());
    let naming = Naming::of(&column.name);
    let is_named = naming != Naming::Other;
    let counts_rows = match is_in_order {
        _ if naming == Naming::Series => return None,
        true if is_named && has_equal_steps(numbers) => true,
        true if is_named || at == 0 => {
            is_dense(numbers) && (has_no_gap(numbers) || !has_equal_steps(numbers))
        }
        true => numbers.len() > LONGEST_SERIES && has_no_gap(numbers),
        // A measurement may be given as ranks, and then it is seldom the only one.
        false => {
            is_ranks(column)
                && (is_named
                    || (at == 0
                        && !data.columns[1..]
                            .iter()
                            .any(|other| is_ranks(other) && other.numbers()[0] <= 1.0)))
        }
    };
    match counts_rows {
        true => Some(Sign::CountsRows),
        false => (is_named && naming != Naming::Numbering && almost_all_differ(column))
            .then_some(Sign::Id),
    }
}

fn has_equal_steps(numbers: &[f64]) -> bool {
    numbers
        .windows(2)
        .all(|pair| pair[1] - pair[0] == numbers[1] - numbers[0])
}

/// Whether whole numbers may be what a filter has left of a count.
fn is_dense(numbers: &[f64]) -> bool {
    numbers.len() as f64 >= DENSITY_OF_AN_INDEX * (numbers[numbers.len() - 1] - numbers[0])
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
            numbers("row", |row| row % 30),
            numbers("userId", |row| row * row),
            levels("ticket", |row| format!("A{row}")),
            levels("name", |row| format!("Mill, number {row}")),
            levels("seen", |row| format!("20{row:02}-03-01")),
            numbers("falling", |row| 100 - row),
            numbers("Record No.", |row| 10 * row),
            levels("price", |row| format!("${row},000.50")),
            numbers("year", |row| 1950 + row),
            numbers("NO", |row| row * row * 7 % 1009),
            numbers("humid", |row| row * row),
            numbers("age", |row| row * 7 % 25),
            numbers("dose", |row| 10 * row),
            levels("word", |row| format!("w{}", row % 30)),
        ];
        let mut columns = features.map(|column| (Role::Feature, column)).to_vec();
        columns.push((Role::Label, levels("class", |row| row.to_string())));
        let found = identifiers(&Dataset::new(columns, [30, 0, 30], None));
        let signs: Vec<_> = found.iter().map(|id| (id.column, id.sign)).collect();
        use Sign::*;
        let expected = [
            CountsRows, CountsRows, Id, Id, FreeText, Dates, CountsRows, CountsRows, Numbers,
        ];
        assert_eq!(signs, (0..).zip(expected).collect::<Vec<_>>());
    }

    #[test]
    fn a_table_of_ranks_has_no_counter() {
        let ranks =
            |step| Column::from_numbers("rank", (0..60).map(|row| f64::from(row * step % 60)));
        let mut columns = [7, 11].map(|step| (Role::Feature, ranks(step))).to_vec();
        columns.push((Role::Label, Column::from_levels("class", ["a"; 60])));
        assert_eq!(identifiers(&Dataset::new(columns, [60, 0, 0], None)), []);
    }

    #[test]
    fn names_are_read_word_by_word() {
        let names = [
            "subject#",
            "PatientID",
            "userid",
            "ID",
            "store_id",
            "case no",
            "patient_age",
            "humid",
        ];
        use Naming::*;
        assert_eq!(
            names.map(Naming::of),
            [Subject, Subject, Subject, BareId, Id, Id, Other, Other]
        );
    }
}
