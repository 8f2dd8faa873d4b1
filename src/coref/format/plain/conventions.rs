//! How a corpus cuts its words and sentences, where that differs from Unicode's rules.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::coref::Text;

/// The most of Unicode's pieces that a word is joined from.
pub(super) const MOST_PIECES: usize = 6;
/// How often a corpus must have a word for its habit to count.
const LEAST_USES: usize = 2;
/// A word opens sentences if so many times more of its uses are at their start than elsewhere.
const OPENING_ODDS: usize = 4;

/// This is also its frozen form. All but the openers are [`folded`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    /// Words that Unicode's rules would cut, such as `mr.`.
    pub(super) wholes: BTreeSet<String>,
    /// Clitics that are cut from the end of a word, such as `n't`, and from its start, such as `l'`.
    pub(super) endings: BTreeSet<String>,
    pub(super) beginnings: BTreeSet<String>,
    /// Whether `well-known` is one word.
    pub(super) joins_hyphens: bool,
    /// Capitalised words that show a new sentence, even after an abbreviation.
    pub(super) openers: BTreeSet<String>,
}

/// In lower case, with a plain apostrophe.
pub(super) fn folded(word: &str) -> String {
    word.to_lowercase().replace('’', "'")
}

type Counts<'a> = HashMap<&'a str, usize>;

fn counted<'a>(words: impl Iterator<Item = &'a str>) -> Counts<'a> {
    let mut counts = Counts::default();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

impl Conventions {
    pub fn learn(texts: &[&Text]) -> Self {
        let forms = texts
            .iter()
            .flat_map(|text| text.words().map(|node| text.form(node)));
        let words = Vec::from_iter(forms.map(folded));
        let counts = counted(words.iter().map(String::as_str));
        let hyphenated = words.iter().filter(|word| is_hyphenated(word)).count();
        let is_ending = |word: &str| {
            word.chars().take(2).any(|letter| letter == '\'') && word.ends_with(char::is_alphabetic)
        };
        let is_beginning =
            |word: &str| word.ends_with('\'') && word.starts_with(char::is_alphabetic);
        Self {
            wholes: wholes(&words, &counts),
            endings: clitics(&counts, is_ending, |word, clitic| word.ends_with(clitic)),
            beginnings: clitics(&counts, is_beginning, |word, clitic| {
                word.starts_with(clitic)
            }),
            joins_hyphens: hyphenated > counts.get("-").copied().unwrap_or(0),
            openers: openers(texts),
        }
    }
}

fn is_hyphenated(word: &str) -> bool {
    let halves = word.split_once('-');
    halves.is_some_and(|(before, after)| {
        before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic)
    })
}

/// The words of several pieces that the corpus has more often whole than cut.
fn wholes(words: &[String], counts: &Counts) -> BTreeSet<String> {
    let has_pieces = |word: &str| {
        (2..=MOST_PIECES).contains(&word.split_word_bounds().take(MOST_PIECES + 1).count())
    };
    let mut lead = counts.clone();
    lead.retain(|word, uses| *uses >= LEAST_USES && has_pieces(word));
    for first in 0..words.len() {
        let mut joined = words[first].clone();
        for next in words[first + 1..].iter().take(MOST_PIECES - 1) {
            joined.push_str(next);
            if let Some(uses) = lead.get_mut(joined.as_str()) {
                *uses = uses.saturating_sub(1);
            }
        }
    }
    lead.into_iter()
        .filter(|&(_, lead)| lead > 0)
        .map(|(word, _)| word.to_string())
        .collect()
}

/// The words of a clitic's form that stand alone more often than they are part of a longer word.
fn clitics(
    counts: &Counts,
    has_form: impl Fn(&str) -> bool,
    is_part: impl Fn(&str, &str) -> bool,
) -> BTreeSet<String> {
    let marked = Vec::from_iter(counts.iter().filter(|(word, _)| word.contains('\'')));
    let stands_alone = |clitic: &str, uses: usize| {
        let longer = marked
            .iter()
            .filter(|(word, _)| word.len() > clitic.len() && is_part(word, clitic));
        uses > longer.map(|(_, uses)| **uses).sum()
    };
    let found = marked
        .iter()
        .filter(|&&(word, &uses)| uses >= LEAST_USES && has_form(word) && stands_alone(word, uses));
    found.map(|(word, _)| word.to_string()).collect()
}

fn openers(texts: &[&Text]) -> BTreeSet<String> {
    let sentences = || {
        texts.iter().flat_map(|text| {
            text.sentences()
                .iter()
                .map(move |sentence| (text, sentence.nodes.clone()))
        })
    };
    let first = counted(sentences().map(|(text, nodes)| text.form(nodes.start)));
    let follows_word =
        |text: &Text, node: usize| text.form(node - 1).starts_with(char::is_alphanumeric);
    let inner = sentences().flat_map(|(text, nodes)| {
        nodes
            .skip(1)
            .filter(|&node| follows_word(text, node))
            .map(|node| text.form(node))
    });
    let inner = counted(inner);
    let opens = |word: &str, uses: usize| {
        uses >= OPENING_ODDS * inner.get(word).map_or(1, |inner| inner + 1)
    };
    let found = first
        .into_iter()
        .filter(|&(word, uses)| word.starts_with(char::is_uppercase) && opens(word, uses));
    found.map(|(word, _)| word.to_string()).collect()
}
