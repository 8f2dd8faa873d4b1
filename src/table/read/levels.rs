//! Levels that people spell in several ways: dates, and words in another letter case.

use chrono::{Datelike, NaiveDate};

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

/// Every different way to read all of `levels` as dates, each as `YYYY-MM-DD`.
pub(super) fn date_readings(levels: &[String]) -> Vec<Vec<String>> {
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
pub(super) fn commonest_twins(levels: &[String], counts: &[u32]) -> Vec<usize> {
    let mut commonest: foldhash::HashMap<String, usize> = foldhash::HashMap::default();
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
