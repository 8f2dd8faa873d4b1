//! Signs that a table is not what its owner thinks.

use super::read::first_few;
use super::{Column, Dataset, NumberedLabel, Split, TaskKind, identifiers};

/// The notes for a dataset that has just been imported, with the task that was asked for.
pub(super) fn doubts(data: &Dataset, task: Option<TaskKind>) -> Vec<String> {
    let mut notes: Vec<String> = Vec::new();
    notes.extend(data.unit().and_then(|unit| units_across_splits(unit, data)));
    notes.extend(guessed_task(data.label()).filter(|_| task.is_none()));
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
