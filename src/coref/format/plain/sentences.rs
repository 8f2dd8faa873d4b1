//! Finds where the sentences and paragraphs of a text start.

use std::ops::{Range, RangeInclusive};

use unicode_segmentation::UnicodeSegmentation;

use super::words::{is_blank, is_wordlike};
use super::{Conventions, abbreviations};

/// The lengths of a line that a program may have wrapped. Any other ends where its writer chose.
const WRAPPED: RangeInclusive<usize> = 40..=120;
/// How many words on either side of a place are shown to Unicode's rules, which would look ahead without end.
const WORDS_AROUND: usize = 4;
/// What marks italics and bold type.
const EMPHASIS: [char; 2] = ['_', '*'];

/// The most that a word starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Word,
    Sentence,
    Paragraph,
}

/// `words` are ranges of bytes.
pub fn starts(text: &str, words: &[Range<usize>], conventions: &Conventions) -> Vec<Start> {
    let words = Words { text, words };
    let mostly_lacks_capitals = words.mostly_lack_capitals();
    // Whether the first word of the open sentence is in lower case, once it has a word.
    let (mut line_start, mut opened_in_lower_case) = (0, None);
    let start = |at: usize| {
        let start = match at {
            0 => Start::Paragraph,
            _ => {
                let lacks_capitals = mostly_lacks_capitals || opened_in_lower_case == Some(true);
                words.start(at, &mut line_start, lacks_capitals, conventions)
            }
        };
        if start != Start::Word {
            opened_in_lower_case = None;
        }
        if is_wordlike(words.get(at)) {
            opened_in_lower_case.get_or_insert(words.get(at).starts_with(char::is_lowercase));
        }
        start
    };
    (0..words.words.len()).map(start).collect()
}

struct Words<'a> {
    text: &'a str,
    words: &'a [Range<usize>],
}

impl Words<'_> {
    fn get(&self, at: usize) -> &str {
        self.words
            .get(at)
            .map_or("", |word| &self.text[word.clone()])
    }

    /// The first of these words that is no mark of emphasis.
    fn unmarked(&self, places: impl Iterator<Item = usize>) -> &str {
        let mut words = places.take(WORDS_AROUND).map(|at| self.get(at));
        words.find(|word| !word.starts_with(EMPHASIS)).unwrap_or("")
    }

    /// Whether more full stops are followed by lower case than by a capital. One alone may be an abbreviation's.
    fn mostly_lack_capitals(&self) -> bool {
        let count = |has_case: fn(char) -> bool| {
            let places = 1..self.words.len();
            places
                .filter(|&at| self.get(at - 1) == "." && self.get(at).starts_with(has_case))
                .count()
        };
        count(char::is_lowercase) > count(char::is_uppercase).max(1)
    }

    /// What a word other than the first starts. `line_start` follows the lines.
    fn start(
        &self,
        at: usize,
        line_start: &mut usize,
        lacks_capitals: bool,
        conventions: &Conventions,
    ) -> Start {
        let (end, start) = (self.words[at - 1].end, self.words[at].start);
        let line_ends = self.text[end..start]
            .replace("\r\n", "\n")
            .matches(['\n', '\r', '\u{2028}', '\u{2029}'])
            .count();
        let is_chosen_end = line_ends > 0 && {
            let line = &self.text[std::mem::replace(line_start, start)..end];
            !WRAPPED.contains(&line.chars().count())
        };
        if line_ends > 1 {
            return Start::Paragraph;
        } else if !is_chosen_end && self.get(at - 1).ends_with(char::is_alphanumeric) {
            return Start::Word;
        }

        let (before, word) = (self.unmarked((0..at).rev()), self.unmarked(at..));
        let is_lower_case = word.starts_with(char::is_lowercase);
        if abbreviations::is_never_last(before) || is_lower_case && !lacks_capitals {
            return Start::Word;
        } else if is_chosen_end {
            return Start::Paragraph;
        }
        let word = capitalised(word);
        let opens = conventions.openers.contains(&word) || abbreviations::is_opener(&word);
        let is_unsure = is_abbreviation(before) && !opens
            || is_lower_case && (start == end || self.goes_on_in_lower_case(at, opens));
        match !is_unsure && self.is_unicode_break(at, lacks_capitals) {
            true => Start::Sentence,
            false => Start::Word,
        }
    }

    /// Where no capital would tell: after a pause, a quoted question or an initial.
    fn goes_on_in_lower_case(&self, at: usize, opens: bool) -> bool {
        let earlier = at.checked_sub(2).map_or("", |at| self.get(at));
        match self.get(at - 1) {
            "." => {
                let is_letter =
                    earlier.chars().count() == 1 && earlier.starts_with(char::is_lowercase);
                is_letter && earlier != "i" && !opens
            }
            before if before.starts_with("..") => true,
            before => !before.starts_with(['?', '!']) && earlier.starts_with(['?', '!']),
        }
    }

    fn is_unicode_break(&self, at: usize, lacks_capitals: bool) -> bool {
        let (words, first) = (self.words, at.saturating_sub(WORDS_AROUND));
        let last = (at + WORDS_AROUND).min(words.len() - 1);
        let sides = [
            words[first].start..words[at].start,
            words[at].start..words[last].end,
        ];
        // A mark of emphasis opens and closes as a quotation mark does.
        let [before, after] = sides.map(|bytes| {
            self.text[bytes]
                .replace(is_blank, " ")
                .replace(EMPHASIS, "\"")
        });
        let after = if lacks_capitals {
            after.to_uppercase()
        } else {
            after
        };
        let around = format!("{before}{after}");
        around
            .split_sentence_bound_indices()
            .any(|(start, _)| start == before.len())
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

fn is_abbreviation(word: &str) -> bool {
    word.ends_with('.') && is_wordlike(word)
}
