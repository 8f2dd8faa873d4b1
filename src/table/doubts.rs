//! Signs that a table is not what its owner thinks.

use super::read::{Roles, Sorting, first_few};
use super::{
    Column, Dataset, Declarations, Identifier, NumberedLabel, Repeats, Role, Split, dates,
    leak_notes,
};
use crate::error::first_of;

const CLASSES_SHOWN: usize = 5;

/// The notes for a dataset that has just been imported, with the roles that were asked for.
pub(super) fn doubts(data: &Dataset, roles: &Roles, declared: &Declarations) -> Vec<String> {
    let mut notes: Vec<String> = Vec::new();
    let unit = data.unit().filter(|_| data.copies.is_none());
    notes.extend(match data.panel() {
        Some(unit) => Some(panel_note(unit)),
        None => unit.and_then(|unit| units_across_splits(unit, data)),
    });
    match data.with_role(Role::Time) {
        Some(_) => notes.extend(
            Split::ALL
                .into_iter()
                .filter_map(|split| absent_classes(data, split)),
        ),
        None if roles.time.is_none() => notes.extend(dates_note(data, declared)),
        None => {}
    }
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

/// For a table without a time, the column that might be one.
fn dates_note(data: &Dataset, declared: &Declarations) -> Option<String> {
    const IF_ORDERED: &str = "if later rows are to be predicted from earlier ones";
    if let Some(dates) = data.columns.iter().find(|column| column.is_date) {
        return Some(format!(
            "the dates in '{}' are read as numbers, of days since 1970; {IF_ORDERED}, add --time {}",
            dates.name,
            dates.as_typed()
        ));
    }
    let note = |at: usize| {
        let (column, name) = (&data.columns[at], &data.columns[at].name);
        if column.is_numeric() {
            let is_sorted = dates::may_be_periods(name, column.numbers())
                && Sorting::of(column, data.sizes).is_some();
            return is_sorted.then(|| {
                format!(
                    "the rows are in the order of '{name}'; {IF_ORDERED}, add --time {}",
                    column.as_typed()
                )
            });
        }
        let is_unread = dates::names_a_time(name)
            && Identifier::of(data, at).is_some()
            && dates::Reading::of(&column.text(1)).is_none();
        is_unread.then(|| format!(
            "'{}' in '{name}' cannot be read as a date; {IF_ORDERED}, spell the column as 2024-01-31 and add --time {}",
            column.text(1),
            column.as_typed()
        ))
    };
    let is_open =
        |&at: &usize| matches!(data.roles[at], Role::Feature | Role::Carried) && !declared.has(at);
    (0..data.columns.len()).filter(is_open).find_map(note)
}

/// Under a time, the splits have no equal shares of the classes.
fn absent_classes(data: &Dataset, split: Split) -> Option<String> {
    let rows = data.labelled_rows(split);
    let classes = data
        .classes()
        .iter()
        .zip(data.label().counts(&rows).into_iter().skip(1));
    let absent = classes.filter(|&(_, count)| count == 0);
    let absent = Vec::from_iter(absent.map(|(class, _)| format!("'{class}'")));
    (!rows.is_empty() && !absent.is_empty()).then(|| format!(
        "the {} rows have no {}, since the splits follow the time, so scores say nothing of such rows; \
         if the order does not matter, add --time none",
        split.name(),
        first_of(&absent, CLASSES_SHOWN)
    ))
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
