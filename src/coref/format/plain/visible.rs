//! A text without the marks that a reader does not see: soft hyphens, joiners, and marks of direction.

use std::ops::Range;

use super::words::is_blank;

const SOFT_HYPHEN: char = '\u{ad}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';

pub struct Visible {
    pub text: String,
    /// For each character that was left out, the byte of `text` before which it stood.
    left_out: Vec<usize>,
}

/// Unicode's default ignorable code points, and the anchors of annotations and objects.
fn is_invisible(letter: char) -> bool {
    matches!(
        letter,
        SOFT_HYPHEN | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff0}'..='\u{fffc}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}'
    )
}

fn is_cased(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

/// Whether an invisible mark means something between these two characters.
fn is_kept(before: char, mark: char, after: char) -> bool {
    // Persian, the scripts of India, and emoji are spelt with joiners and selectors.
    let is_spelt_so = |letter: char| {
        let is_punctuation = matches!(letter, '\0'..='\u{ff}' | '\u{2010}'..='\u{205e}');
        !is_punctuation && !is_blank(letter) && !is_cased(letter)
    };
    match mark {
        // It parts words, as in Thai, but inside a Latin word it only lets a line break.
        ZERO_WIDTH_SPACE => {
            before.is_alphanumeric() && after.is_uppercase() && !before.is_uppercase()
                || is_spelt_so(before)
        }
        '\u{200c}' | '\u{200d}' => is_spelt_so(before) && is_spelt_so(after),
        '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0020}'..='\u{e01ef}' => {
            is_spelt_so(before)
        }
        _ => false,
    }
}

impl Visible {
    pub fn of(original: &str) -> Self {
        let (mut text, mut left_out, mut skip_to) = (String::new(), Vec::new(), 0);
        for (at, letter) in original.char_indices() {
            let rest = &original[at + letter.len_utf8()..];
            let before = text.chars().next_back().unwrap_or(' ');
            let after = rest.chars().next().unwrap_or(' ');
            // A word that is hyphenated at the end of a line goes on in the next.
            if letter == SOFT_HYPHEN
                && before.is_alphabetic()
                && let Some(line) = rest
                    .strip_prefix("\r\n")
                    .or(rest.strip_prefix(['\n', '\r']))
                && line.starts_with(char::is_alphabetic)
            {
                skip_to = original.len() - line.len();
            }
            match at < skip_to || is_invisible(letter) && !is_kept(before, letter, after) {
                true => left_out.push(text.len()),
                false => text.push(letter),
            }
        }
        Self { text, left_out }
    }

    /// From ascending ranges of bytes to code points of the original. No range starts or ends with what was left out.
    pub fn places(&self, words: &[Range<usize>]) -> Vec<Range<usize>> {
        let (mut bytes, mut points) = (0, 0);
        let mut point_at = |byte: usize, is_start: bool| {
            points += self.text[bytes..byte].chars().count();
            bytes = byte;
            let is_earlier = |&mark: &usize| mark < byte + usize::from(is_start);
            points + self.left_out.partition_point(is_earlier)
        };
        words
            .iter()
            .map(|word| point_at(word.start, true)..point_at(word.end, false))
            .collect()
    }
}
