//! Signs that a table is not what its owner thinks.

use super::read::{Roles, first_few};
use super::{
    Column, Dataset, Declarations, Identifier, NumberedLabel, Repeats, Role, Split, leak_notes,
};

/// The notes for a dataset that has just been imported, with the roles that were asked for.
pub(super) fn doubts(data: &Dataset, roles: &Roles, declared: &Declarations) -> Vec<String> {
    let mut notes: Vec<String> = Vec::new();
    let unit = data.unit().filter(|_| data.copies.is_none());
    notes.extend(match data.panel() {
        Some(unit) => Some(panel_note(unit)),
        None => unit.and_then(|unit| units_across_splits(unit, data)),
    });
    notes.extend(dates_note(data).filter(|_| roles.time.is_none()));
    notes.extend(guessed_task(data.label()).filter(|_| roles.task.is_none()));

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
        notes.extend(data.overlap_in_time(split));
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

fn panel_note(unit: &Column) -> String {
    format!(
        "the values of '{}' recur through the whole period, so time alone divides the rows, and scores are of the future \
         of those that are known; for new ones, add --time none",
        unit.name
    )
}

fn dates_note(data: &Dataset) -> Option<String> {
    let dates = data.columns.iter().find(|column| column.is_date)?;
    data.with_role(Role::Time).is_none().then(|| {
        format!(
            "the dates in '{}' are read as numbers, of days since 1970; if later rows are to be predicted from earlier ones, add --time {}",
            dates.name,
            dates.as_typed()
        )
    })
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
