//! Cuts a text into words: by Unicode's rules, and then as a corpus would.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::conventions::{Conventions, MOST_PIECES, folded};
use super::{abbreviations, addresses};
use crate::error::Result;
use crate::interrupt;

/// In bytes. A longer word has no clitic, and is not looked up.
const LONGEST_KNOWN: usize = 80;

/// What is no part of any word.
pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || letter == '\u{200b}'
}

/// The bytes of each word.
pub fn split(text: &str, conventions: &Conventions) -> Result<Vec<Range<usize>>> {
    let (mut words, mut start) = (Vec::new(), 0);
    for piece in text.split_inclusive(is_blank) {
        interrupt::check()?;
        let unbroken = piece.trim_end_matches(is_blank);
        for word in joined(unbroken, &text[start..], conventions)
            .into_iter()
            .flat_map(|word| cut(word, conventions))
        {
            words.push(start..start + word.len());
            start += word.len();
        }
        start += piece.len() - unbroken.len();
    }
    Ok(words)
}

/// Unicode's pieces of a string with no blank, joined where they are one word. The text goes on as `rest`, which starts with it.
fn joined<'a>(unbroken: &'a str, mut rest: &'a str, conventions: &Conventions) -> Vec<&'a str> {
    let pieces = Vec::from_iter(unbroken.split_word_bounds().flat_map(without_italics));
    let (mut words, mut left) = (Vec::new(), pieces.as_slice());
    while !left.is_empty() {
        let count =
            addresses::length(left).unwrap_or_else(|| pieces_of_word(left, rest, conventions));
        let (word, after) = rest.split_at(left[..count].iter().map(|piece| piece.len()).sum());
        words.push(word);
        (left, rest) = (&left[count..], after);
    }
    words
}

/// Unicode joins underscores to a word. That is right for `snake_case`, and wrong for `_italics_`.
fn without_italics(mut piece: &str) -> impl Iterator<Item = &str> {
    let is_marked = piece.starts_with('_') || piece.ends_with('_');
    std::iter::from_fn(move || {
        let is_mark = piece.chars().next()? == '_';
        let change = piece.find(|letter| is_marked && (letter == '_') != is_mark);
        let (first, rest) = piece.split_at(change.unwrap_or(piece.len()));
        piece = rest;
        Some(first)
    })
}

pub fn is_wordlike(piece: &str) -> bool {
    piece.starts_with(char::is_alphanumeric)
}

/// How many of these pieces the first word has. `text` starts with them.
fn pieces_of_word(pieces: &[&str], text: &str, conventions: &Conventions) -> usize {
    let is_whole = |&count: &usize| {
        conventions
            .wholes
            .contains(&folded(&pieces[..count].concat()))
    };
    let known = (2..=MOST_PIECES.min(pieces.len()))
        .rfind(is_whole)
        .unwrap_or(1);
    let by_rule = match pieces {
        [first, ".", ..] if is_initials(first) => 2,
        [first, ".", rest @ ..]
            if rest.first() != Some(&".")
                && abbreviations::takes_stop(first, &text[first.len() + 1..]) =>
        {
            2
        }
        [mark @ ("." | "-" | "!" | "?" | "*" | "=" | "~"), ..] => {
            pieces.iter().take_while(|piece| *piece == mark).count()
        }
        [first, rest @ ..] if conventions.joins_hyphens && is_wordlike(first) => {
            let links = rest.as_chunks().0.iter();
            1 + 2 * links
                .take_while(|[mark, next]| *mark == "-" && is_wordlike(next))
                .count()
        }
        _ => 1,
    };
    known.max(by_rule)
}

/// Single letters with stops between them, or one capital. The English pronoun ends more sentences than names.
fn is_initials(piece: &str) -> bool {
    let are_letters = piece
        .split('.')
        .all(|part| part.chars().count() == 1 && part.starts_with(char::is_alphabetic));
    are_letters && (piece.contains('.') || piece.starts_with(char::is_uppercase) && piece != "I")
}

/// A word's clitics, and what is left between them.
fn cut<'a>(word: &'a str, conventions: &Conventions) -> Vec<&'a str> {
    if word.len() > LONGEST_KNOWN || !word.contains(['\'', '’']) {
        return vec![word];
    }
    let is_clitic = |at: &usize| {
        conventions.beginnings.contains(&folded(&word[..*at]))
            || conventions.endings.contains(&folded(&word[*at..]))
    };
    let mut inner_places = word.char_indices().skip(1).map(|(at, _)| at);
    match inner_places.find(is_clitic) {
        Some(at) if !conventions.endings.contains(&folded(word)) => {
            [cut(&word[..at], conventions), cut(&word[at..], conventions)].concat()
        }
        _ => vec![word],
    }
}
