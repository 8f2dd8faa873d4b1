//! Levels that people spell in several ways: dates, whole numbers, and words in another letter case.

use chrono::{Datelike, NaiveDate};
use foldhash::HashMap;

use super::Treatment;
use super::notes::{Note, Topic};
use super::raw_column::{Form, Spelling};
use super::text_table::TextColumn;
use crate::table::spelling::{composed, meaning};
use crate::table::{Column, ColumnBuilder};

/// A column of at most this many levels is taken to hold keywords.
const KEYWORDS: usize = 60;

/// Stored models know levels by their text, so this list never grows.
const DATE_FORMS: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d. %m. %Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
];

/// A column with a row for each spelling.
pub(super) fn categorical(
    column: &TextColumn,
    treatment: Treatment,
    merge_spellings: bool,
    notes: &mut Vec<Note>,
) -> Column {
    let tidy = |cell: &Spelling| composed(cell.form.value_of(&cell.text)).replace("\r\n", "\n");
    let mut levels: Vec<String> = column.values().map(tidy).collect();
    notes.extend(merge_whole_numbers(column, treatment, &mut levels));
    let mut readings = date_readings(&levels);
    match readings.len() {
        0 => notes.extend(settle_twins(column, merge_spellings, &mut levels)),
        1 => levels = readings.remove(0),
        _ if notes.iter().any(|(topic, _)| *topic == Topic::Dates) => {}
        _ => {
            let note = format!(
                "'{}' in '{}' may have its day or its month first, so the dates stay as typed",
                levels[0], column.name
            );
            notes.push((Topic::Dates, note));
        }
    }
    let (mut builder, mut levels) = (ColumnBuilder::categorical(&column.name), levels.iter());
    for (_, presence) in &column.spellings {
        match presence.is_value().then(|| levels.next()).flatten() {
            Some(level) => builder.push_level(level),
            None => builder.push_missing(),
        }
    }
    builder.finish()
}

/// Gives `1` and `1.0` the shorter spelling if they are classes, or come from different files.
///
/// pandas writes whole numbers as floats as soon as one is missing. Within one file, both may be codes.
/// Two strings of a typed file are never one.
fn merge_whole_numbers(
    column: &TextColumn,
    treatment: Treatment,
    levels: &mut [String],
) -> Option<Note> {
    let is_dressed = |level: &String| level.contains(['.', '+']) && meaning(level) != *level;
    if !levels.iter().any(is_dressed) {
        return None;
    }
    let cells = Vec::from_iter(column.values());
    let are_one = |spelling: &Spelling, twin: &Spelling| {
        (spelling.form, twin.form) != (Form::Exact, Form::Exact)
            && (treatment == Treatment::Class || spelling.place.file != twin.place.file)
    };
    let meanings: Vec<String> = levels.iter().map(|level| meaning(level).into()).collect();
    let mut shortest: HashMap<&str, usize> = HashMap::default();
    for (at, meaning) in meanings.iter().enumerate() {
        let best = shortest.entry(meaning).or_insert(at);
        if levels[at].len() < levels[*best].len() {
            *best = at;
        }
    }
    let mut note = None;
    for (at, meaning) in meanings.iter().enumerate() {
        let best = shortest[meaning.as_str()];
        if levels[at] != levels[best] && are_one(cells[at], cells[best]) {
            let (own, twin, name) = (&levels[at], levels[best].clone(), &column.name);
            note.get_or_insert_with(|| {
                format!("'{own}' and '{twin}' in '{name}' are read as one value")
            });
            levels[at] = twin;
        }
    }
    note.map(|note| (Topic::Spellings, note))
}

/// Merges the levels that are spelt almost alike, or else points them out.
fn settle_twins(column: &TextColumn, merge: bool, levels: &mut Vec<String>) -> Option<Note> {
    // In a column of words, `The` beside `the` is no slip.
    if !merge && levels.len() > KEYWORDS {
        return None;
    }
    let twins = commonest_twins(levels, &rows_of_levels(column, levels));
    let merged: Vec<String> = twins.into_iter().map(|at| levels[at].clone()).collect();
    if merge {
        *levels = merged;
        return None;
    }
    let (spelling, twin) = levels
        .iter()
        .zip(&merged)
        .find(|(level, twin)| level != twin)?;
    let note = format!(
        "'{spelling}' and '{twin}' are two levels of '{}'; if they are one, add --merge-spellings",
        column.name
    );
    Some((Topic::Spellings, note))
}

/// For each of `levels`, how many rows have that text, with or without quotes or spaces.
fn rows_of_levels(column: &TextColumn, levels: &[String]) -> Vec<u32> {
    let counts = column
        .counted()
        .filter(|((_, presence), _)| presence.is_value());
    let mut by_text: HashMap<&String, u32> = HashMap::default();
    for (level, (_, count)) in levels.iter().zip(counts) {
        *by_text.entry(level).or_default() += count;
    }
    levels.iter().map(|level| by_text[level]).collect()
}

/// Every different way to read all of `levels` as dates, each as `YYYY-MM-DD`.
fn date_readings(levels: &[String]) -> Vec<Vec<String>> {
    let read = |form: &str| -> Option<Vec<String>> {
        let date = |level: &String| {
            NaiveDate::parse_from_str(level, form)
                .ok()
                .filter(|date| date.year() >= 1000)
        };
        levels
            .iter()
            .map(|level| date(level).map(|date| date.to_string()))
            .collect()
    };
    let mut readings: Vec<Vec<String>> = DATE_FORMS.into_iter().filter_map(read).collect();
    readings.dedup();
    readings
}

/// A full-width letter, digit or sign as its ASCII twin.
pub(super) fn narrow(letter: char) -> char {
    if ('！'..='～').contains(&letter) {
        char::from((letter as u32 - 0xfee0) as u8)
    } else {
        letter
    }
}

/// What two spellings of one word have in common.
fn likeness(level: &str) -> String {
    let level = level.trim();
    let word = level
        .strip_suffix('.')
        .filter(|word| word.ends_with(char::is_alphabetic))
        .unwrap_or(level);
    word.chars()
        .map(narrow)
        .flat_map(char::to_lowercase)
        .collect()
}

/// For each level, the position of the commonest that is spelt almost alike; the earlier of equally common ones.
fn commonest_twins(levels: &[String], counts: &[u32]) -> Vec<usize> {
    let mut commonest: HashMap<String, usize> = HashMap::default();
    for (at, level) in levels.iter().enumerate() {
        let best = commonest.entry(likeness(level)).or_insert(at);
        if counts[at] > counts[*best] {
            *best = at;
        }
    }
    levels
        .iter()
        .map(|level| commonest[&likeness(level)])
        .collect()
}
