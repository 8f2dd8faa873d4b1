//! Signs that a table is not what its owner thinks.

use super::read::first_few;
use super::{Column, Dataset, Split, identifiers};

/// More numbers than this are unlikely to be the names of classes.
const MOST_NUMBERED_CLASSES: usize = 30;
/// The same, where the numbers have fractions or most of them are rare.
const MOST_DOUBTFUL_CLASSES: usize = 10;
const ROWS_OF_A_RARE_CLASS: usize = 3;

/// The notes for a dataset that has just been imported.
pub(super) fn doubts(data: &Dataset) -> Vec<String> {
    let mut notes: Vec<String> = Vec::new();
    notes.extend(data.unit().and_then(|unit| units_across_splits(unit, data)));
    notes.extend(measurements_as_classes(data.label()));
    let identifiers = identifiers(data);
    notes.extend(first_few(identifiers.iter().map(ToString::to_string)));
    notes
}

fn units_across_splits(unit: &Column, data: &Dataset) -> Option<String> {
    let counts = Split::ALL.map(|split| unit.counts(&data.range(split).collect::<Vec<_>>()));
    let is_shared = |&code: &usize| counts.iter().filter(|counts| counts[code] > 0).count() > 1;
    let shared = (1..=unit.distinct()).filter(is_shared).count();
    let name = &unit.name;
    (shared > 0).then(|| format!("{shared} values of '{name}' occur in more than one split"))
}

fn measurements_as_classes(label: &Column) -> Option<String> {
    let number = |class: &String| class.replace(',', ".").parse::<f64>().ok();
    let numbers: Vec<f64> = label.levels().iter().map(number).collect::<Option<_>>()?;
    let classes = numbers.len();
    let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
    let most = match has_fractions || label.len() < ROWS_OF_A_RARE_CLASS * classes {
        true => MOST_DOUBTFUL_CLASSES,
        false => MOST_NUMBERED_CLASSES,
    };
    (classes > most).then(|| {
        format!(
            "the label '{}' holds {classes} different numbers, and each is taken as a class; \
             if they are measurements, cut them into a few classes first, or name another --label",
            label.name
        )
    })
}
