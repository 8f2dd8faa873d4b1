//! Tells a matrix that has a sample in each column, and has been read as if each row were one.

use super::identifiers::words_of;
use super::{Column, Dataset, Role};
use crate::error::{Error, Result};

/// What heads the names of a matrix's features.
const FEATURE_WORDS: [&str; 16] = [
    "asv",
    "ensembl",
    "entrez",
    "feature",
    "gene",
    "geneid",
    "genes",
    "metabolite",
    "mirna",
    "otu",
    "probe",
    "probeset",
    "protein",
    "ref",
    "symbol",
    "transcript",
];
const FEWEST_SAMPLES: usize = 3;
/// Two samples agree on which genes are high. Their ranks correlate by at least this, over so many rows.
const CORRELATION_OF_SAMPLES: f64 = 0.7;
const FEWEST_ROWS: usize = 50;
/// Numbers are ids, and no index of the rows, if the highest is so many times their count.
const SPREAD_OF_IDS: f64 = 4.0;

/// Whether a heading is such as `gene` or `probe id`.
pub(super) fn names_features(heading: &str) -> bool {
    words_of(heading)
        .iter()
        .any(|word| FEATURE_WORDS.contains(&word.as_str()))
}

/// Whether the table is names and then only numbers, of which the last column has become the label for lack of another.
fn has_only_numbers(data: &Dataset) -> bool {
    let (label, last) = (data.label(), data.columns.len() - 1);
    let numeric = data.columns[..last]
        .iter()
        .rev()
        .take_while(|column| column.is_numeric())
        .count();
    let is_number = |level: &String| level.parse::<f64>().is_ok();
    std::ptr::eq(label, &data.columns[last])
        && data.with_role(Role::Time).is_none()
        && !label.name.eq_ignore_ascii_case("class")
        && numeric + 1 >= FEWEST_SAMPLES.max(last / 2)
        && (label.is_numeric() || label.levels().len() > 2 && label.levels().iter().all(is_number))
        && 10 * data.columns[0].distinct() > 8 * data.len()
}

/// Whether the label's name is another of a series, such as `GSM104` after `GSM103`.
fn is_named_alike(label: &Column, before: &Column) -> bool {
    let stem = |column: &Column| {
        column
            .name
            .split_once(|letter: char| letter.is_ascii_digit())
            .map(|(stem, _)| stem.to_string())
    };
    stem(label).is_some_and(|own| Some(own) == stem(before))
}

/// The correlation of the two columns' codes, which are their ranks.
fn correlation(one: &Column, other: &Column) -> f64 {
    let centred = |column: &Column| {
        let mean = column.codes.iter().map(f64::from).sum::<f64>() / column.len() as f64;
        Vec::from_iter(column.codes.iter().map(|code| f64::from(code) - mean))
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (one, other) = (centred(one), centred(other));
    dot(&one, &other) / (dot(&one, &one) * dot(&other, &other)).sqrt()
}

/// For a table whose label was not named. Two signs that it is the wrong way round refuse it, and one gives a note.
pub(super) fn check(data: &Dataset) -> Result<Option<String>> {
    if !has_only_numbers(data) {
        return Ok(None);
    }
    let (first, second, label) = (&data.columns[0], &data.columns[1], data.label());
    let is_numbered = first.is_numeric() && !names_features(&first.name);
    if is_numbered && (first.has_fractions() || data.roles[0] != Role::Carried) {
        return Ok(None);
    }
    // R and pandas save an index before the names.
    let has_names_next = names_features(&second.name)
        || !second.is_numeric() && 10 * second.distinct() > 8 * data.len();
    let names = if is_numbered && has_names_next {
        second
    } else {
        first
    };
    let is_bare_index = is_numbered
        && !has_names_next
        && first.numbers().last() < Some(&(SPREAD_OF_IDS * data.len() as f64));
    let (before, earlier) = (
        &data.columns[data.columns.len() - 2],
        &data.columns[data.columns.len() - 3],
    );
    let agrees = |other| correlation(label, other) > CORRELATION_OF_SAMPLES;
    let signs = [
        names_features(&names.name),
        is_named_alike(label, before),
        label.is_numeric() && data.len() >= FEWEST_ROWS && agrees(before) && agrees(earlier),
    ];
    let advice = format!(
        "if each column is a sample, add --transpose and --labels FILE; if '{}' is the label, add --label {}",
        label.name,
        label.as_typed()
    );
    let count = signs.into_iter().filter(|&sign| sign).count();
    match count.saturating_sub(usize::from(is_bare_index)) {
        0 => Ok(None),
        1 => Ok(Some(format!(
            "the table may be a matrix with a feature in each row: {advice}"
        ))),
        _ => Err(Error::failed(format!(
            "the table looks like a matrix with a feature in each row: {advice}"
        ))),
    }
}
