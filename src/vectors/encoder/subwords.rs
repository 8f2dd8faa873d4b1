//! From words to the overlapping windows of subwords that an encoder reads.

use std::ops::Range;

use tokenizers::Tokenizer;

use super::files::TokenizerFiles;
use super::{Config, wordpiece};
use crate::error::{Error, Result};

/// The rest of a longer word, such as an address, is not read.
const LONGEST_WORD: usize = 48;
/// About so many words go to the tokenizer at once.
const WORDS_AT_ONCE: usize = 512;

pub struct Window {
    /// With the two that mark its ends.
    pub ids: Vec<u32>,
    /// For each word that takes its vector from this window, its places in `ids`.
    pub words: Vec<Range<usize>>,
}

pub struct Subwords {
    tokenizer: Tokenizer,
    ends: [u32; 2],
    /// The subwords of a window, without its ends.
    body: usize,
}

impl Subwords {
    pub fn load(files: &TokenizerFiles, config: &Config) -> Result<Self> {
        let (path, json) = match files {
            TokenizerFiles::Json(path) => (path, crate::text::read_bytes(path)?),
            TokenizerFiles::WordPiece { vocabulary, config } => {
                let json = wordpiece::tokenizer_json(vocabulary, config.as_deref())?;
                (vocabulary, json.to_string().into_bytes())
            }
        };
        let fault = |cause: &dyn std::fmt::Display| {
            Error::in_file(path, format!("is not a usable tokenizer: {cause}"))
        };
        let mut tokenizer = Tokenizer::from_bytes(json).map_err(|cause| fault(&cause))?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|cause| fault(&cause))?;
        // A user's "<s>" or "[SEP]" is text like any other.
        tokenizer.set_encode_special_tokens(true);
        let empty = tokenizer.encode("", true).map_err(|cause| fault(&cause))?;
        let ends = empty
            .get_ids()
            .try_into()
            .map_err(|_| fault(&"it does not mark the two ends of a text"))?;
        Ok(Self {
            tokenizer,
            ends,
            body: config.window() - 2,
        })
    }

    /// Each word belongs to one window. That has a quarter of its length as context, mostly before its own words.
    pub fn windows(&self, words: &[&str]) -> Result<Vec<Window>> {
        let (ids, places) = self.cut(words)?;
        let (before, after) = (self.body * 7 / 32, self.body / 32);
        let (mut windows, mut left) = (Vec::new(), places.as_slice());
        while let Some(first) = left.first() {
            let start = first.start.saturating_sub(before);
            let end = ids.len().min(start + self.body);
            let owned_end = if end == ids.len() { end } else { end - after };
            let count = left
                .iter()
                .take_while(|word| word.start < owned_end)
                .count();
            let (inner, rest) = left.split_at(count);
            let inside =
                |word: &Range<usize>| 1 + word.start - start..1 + word.end.min(end) - start;
            windows.push(Window {
                ids: [&self.ends[..1], &ids[start..end], &self.ends[1..]].concat(),
                words: inner.iter().map(inside).collect(),
            });
            left = rest;
        }
        Ok(windows)
    }

    /// All the subwords, and for each word those that overlap it. No word has none, and their starts never fall.
    fn cut(&self, words: &[&str]) -> Result<(Vec<u32>, Vec<Range<usize>>)> {
        let spaces = spaces_before(words);
        let (mut ids, mut places) = (Vec::new(), Vec::new());
        while places.len() < words.len() {
            crate::interrupt::check()?;
            let (mut text, mut extents) = (String::new(), Vec::new());
            for at in places.len()..words.len() {
                if extents.len() >= WORDS_AT_ONCE && spaces[at] {
                    break;
                }
                text.extend(spaces[at].then_some(' '));
                let start = text.len();
                text.extend(words[at].chars().take(LONGEST_WORD));
                extents.push(start..text.len());
            }
            let cut = self.tokenizer.encode(text, false).map_err(Error::failed)?;
            let (first, offsets) = (ids.len(), cut.get_offsets());
            ids.extend(cut.get_ids());
            if offsets.is_empty() {
                ids.push(self.ends[1]);
            }
            let mut start = 0;
            for extent in extents {
                while start + 1 < offsets.len() && offsets[start].1 <= extent.start {
                    start += 1;
                }
                let later = offsets
                    .iter()
                    .skip(start + 1)
                    .take_while(|offsets| offsets.0 < extent.end);
                places.push(first + start..first + start + 1 + later.count());
            }
        }
        Ok((ids, places))
    }
}

/// Whether print would have a space before each word. It is guessed from the words alone, so that a corpus and plain
/// text give the same vectors.
fn spaces_before(words: &[&str]) -> Vec<bool> {
    const JOINING: [&str; 2] = ["-", "/"];
    const OPENING: [&str; 9] = ["(", "[", "{", "“", "‘", "„", "$", "¿", "¡"];
    const CLITICS: [&str; 8] = ["n't", "'s", "'m", "'re", "'ve", "'d", "'ll", "'"];
    let (mut is_quoting, mut is_open) = (false, true);
    let has_space = |word: &&str| {
        let is_quote = *word == "\"";
        is_quoting ^= is_quote;
        let closes = word.chars().all(|letter| ".,;:!?)]}%”…".contains(letter))
            || CLITICS.contains(&word.to_lowercase().replace('’', "'").as_str())
            || JOINING.contains(word)
            || (is_quote && !is_quoting);
        let opens = OPENING.contains(word) || JOINING.contains(word) || (is_quote && is_quoting);
        !std::mem::replace(&mut is_open, opens) && !closes
    };
    words.iter().map(has_space).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_spaced_as_in_print() {
        let words = Vec::from_iter(
            "He said , \" I do n’t know Ann 's well - known ( old ) dog . \" So ?".split(' '),
        );
        let spaced = words.iter().zip(spaces_before(&words));
        let text: String = spaced
            .map(|(word, space)| " ".repeat(space.into()) + word)
            .collect();
        assert_eq!(
            text,
            "He said, \"I don’t know Ann's well-known (old) dog.\" So?"
        );
    }
}
