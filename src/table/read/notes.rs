//! Keeps the notes on a wide table few enough to read.

use std::collections::BTreeMap;

/// How many notes of one kind are shown.
const SHOWN: usize = 8;

/// The kinds of notes on a column, in the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Unreadable,
    NotNumeric,
    Codes,
    Placeholders,
    Spellings,
    Dates,
    Digits,
    LostLabels,
    MissingWord,
    QuotedWord,
}

pub(super) type Note = (Topic, String);

/// The first few of some notes that are alike, and a count of the rest.
pub fn first_few(mut notes: impl Iterator<Item = String>) -> Vec<String> {
    let mut shown: Vec<String> = notes.by_ref().take(SHOWN).collect();
    let rest = notes.count();
    shown.extend((rest > 0).then(|| format!("and likewise in {rest} more columns")));
    shown
}

/// The first few notes on each topic. Missing words are so common that one note stands for all.
pub(super) fn summarised(notes: impl Iterator<Item = Note>) -> Vec<String> {
    let mut by_topic: BTreeMap<Topic, Vec<String>> = BTreeMap::new();
    notes.for_each(|(topic, note)| by_topic.entry(topic).or_default().push(note));
    let summary = |(topic, notes): (Topic, Vec<String>)| match (topic, notes.len() - 1) {
        (Topic::MissingWord | Topic::QuotedWord, others @ 1..) => {
            vec![format!("{} (likewise in {others} more columns)", notes[0])]
        }
        _ => first_few(notes.into_iter()),
    };
    by_topic.into_iter().flat_map(summary).collect()
}
