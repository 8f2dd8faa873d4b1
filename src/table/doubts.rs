//! Signs that a table is not what its owner thinks.

use super::read::first_few;
use super::{
    Column, Dataset, Declarations, Identifier, NumberedLabel, Repeats, Split, TaskKind, leak_notes,
};

/// The notes for a dataset that has just been imported, with the task that was asked for.
pub(super) fn doubts(
    data: &Dataset,
    task: Option<TaskKind>,
    declared: &Declarations,
) -> Vec<String> {
    let mut notes: Vec<String> = Vec::new();
    let unit = data.unit().filter(|_| data.copies.is_none());
    notes.extend(unit.and_then(|unit| units_across_splits(unit, data)));
    notes.extend(guessed_task(data.label()).filter(|_| task.is_none()));

    let train = data.labelled_rows(Split::Train);
    let repeats = Repeats::new(data, declared);
    let mut recalled = repeats
        .subjects
        .iter()
        .find(|subjects| subjects.is_in_doubt(data));
    for split in [Split::Dev, Split::Test] {
        let held_out = data.labelled_rows(split);
        if repeats.are_largely_copies(data, &train, &held_out) {
            let name = split.name();
            notes.push(format!(
                "the {name} rows are largely copies of training rows, so they give no estimate"
            ));
        }
        recalled = recalled.or_else(|| repeats.recalled(data, &train, &held_out));
    }
    notes.extend(recalled.map(|subjects| subjects.advice(data)));

    let mut columns = Vec::from_iter(data.features().into_iter().map(|feature| feature.column));
    columns
        .retain(|&at| !declared.has(at) && recalled.is_none_or(|subjects| subjects.column != at));
    let identifiers = columns.iter().filter_map(|&at| Identifier::of(data, at));
    notes.extend(first_few(
        identifiers.map(|identifier| identifier.advice(data)),
    ));
    notes.extend(leak_notes(
        data,
        columns.iter().map(|&at| &data.columns[at]),
    ));
    notes
}

fn units_across_splits(unit: &Column, data: &Dataset) -> Option<String> {
    let counts = Split::ALL.map(|split| unit.counts(&data.range(split).collect::<Vec<_>>()));
    let is_shared = |&code: &usize| counts.iter().filter(|counts| counts[code] > 0).count() > 1;
    let shared = (1..=unit.distinct()).filter(is_shared).count();
    let name = &unit.name;
    (shared > 0).then(|| format!("{shared} values of '{name}' occur in more than one split"))
}

pub(super) fn guessed_task(label: &Column) -> Option<String> {
    let (name, values) = (&label.name, label.distinct());
    if label.is_numeric() {
        return Some(format!(
            "the label '{name}' holds {values} different numbers, so the task is regression; \
             if each is a class, add --task classification"
        ));
    }
    NumberedLabel::of_classes(label)?.may_be_measured().then(|| {
        format!(
            "the label '{name}' holds {values} different numbers, and each is taken as a class; \
             if they are measurements, add --task regression"
        )
    })
}
