//! Finds where the sentences and paragraphs of a text start.

use std::ops::{Range, RangeInclusive};

use unicode_segmentation::UnicodeSegmentation;

use super::Conventions;
use super::words::is_blank;

/// The lengths of a line that a program may have wrapped. Any other ends where its writer chose.
const WRAPPED: RangeInclusive<usize> = 40..=120;
/// How many words on either side of a place are shown to Unicode's rules, which would look ahead without end.
const WORDS_AROUND: usize = 4;

/// The most that a word starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Word,
    Sentence,
    Paragraph,
}

/// `words` are ranges of bytes.
pub fn starts(text: &str, words: &[Range<usize>], conventions: &Conventions) -> Vec<Start> {
    let mut line_start = 0;
    let start = |at: usize| {
        let Some(before) = at.checked_sub(1).map(|before| &words[before]) else {
            return Start::Paragraph;
        };
        let (word, gap) = (&text[words[at].clone()], &text[before.end..words[at].start]);
        let line_ends = gap
            .replace("\r\n", "\n")
            .matches(['\n', '\r', '\u{2028}', '\u{2029}'])
            .count();
        let is_chosen_end = line_ends > 0 && {
            let line = &text[std::mem::replace(&mut line_start, words[at].start)..before.end];
            !WRAPPED.contains(&line.chars().count())
        };
        let goes_on = word.starts_with(char::is_lowercase);
        let is_unsure =
            is_abbreviation(&text[before.clone()]) && !conventions.openers.contains(word);
        if line_ends > 1 || is_chosen_end && !goes_on {
            Start::Paragraph
        } else if !goes_on && !is_unsure && is_unicode_break(text, words, at) {
            Start::Sentence
        } else {
            Start::Word
        }
    };
    (0..words.len()).map(start).collect()
}

fn is_abbreviation(word: &str) -> bool {
    word.ends_with('.') && word.starts_with(char::is_alphanumeric)
}

fn is_unicode_break(text: &str, words: &[Range<usize>], at: usize) -> bool {
    if text[words[at - 1].clone()].ends_with(char::is_alphanumeric) {
        return false;
    }
    let (first, last) = (
        at.saturating_sub(WORDS_AROUND),
        (at + WORDS_AROUND).min(words.len() - 1),
    );
    let [before, after] = [
        words[first].start..words[at].start,
        words[at].start..words[last].end,
    ];
    let [before, after] = [before, after].map(|bytes| text[bytes].replace(is_blank, " "));
    let around = format!("{before}{after}");
    around
        .split_sentence_bound_indices()
        .any(|(start, _)| start == before.len())
}
