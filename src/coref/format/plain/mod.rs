//! Plain text: from a string to a document of words and sentences, and from its mentions back to places in the string.

mod abbreviations;
mod addresses;
mod conventions;
mod sentences;
#[cfg(test)]
mod tests;
mod visible;
mod words;

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

pub use self::conventions::Conventions;

use self::sentences::Start;
use self::visible::Visible;
use super::Side;
use crate::coref::{Corpus, Document, Entity, Span, format};
use crate::error::{Error, Result};
use crate::interrupt;

/// The key of the chains in a line of JSON.
pub(super) const CHARACTER_CLUSTERS: &str = "char_clusters";

/// A file's text, as it was read.
pub struct TextFile {
    pub path: PathBuf,
    pub text: String,
}

/// Where the words of a document stand in its text.
pub struct Places {
    text: String,
    /// In code points.
    words: Vec<Range<usize>>,
}

/// The files as the test split of a corpus in CoNLL-U, each named by its file's stem.
pub fn corpus(files: Vec<TextFile>, conventions: &Conventions) -> Result<(Corpus, Vec<Places>)> {
    let parts = files
        .into_par_iter()
        .map(|file| document(file, conventions));
    let (documents, places) = parts.collect::<Result<_>>()?;
    Ok((Corpus::new([Vec::new(), Vec::new(), documents])?, places))
}

fn name_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(char::is_control, " ").trim().to_string()
}

fn document(
    TextFile {
        path,
        text: original,
    }: TextFile,
    conventions: &Conventions,
) -> Result<(Document, Places)> {
    let visible = Visible::of(&original);
    let text = &visible.text;
    let words = words::split(text, conventions)?;
    let starts = sentences::starts(text, &words, conventions);
    let places = visible.places(&words);
    let name = name_of(&path);
    let (mut lines, mut first, mut number) = (format!("# newdoc id = {name}\n"), 0, 0);
    for sentence in starts.chunk_by(|_, next| *next == Start::Word) {
        interrupt::check()?;
        let word_range = first..first + sentence.len();
        (first, number) = (word_range.end, number + 1);
        if sentence[0] == Start::Paragraph {
            lines.push_str("# newpar\n");
        }
        let is_joined = |at: usize| {
            words
                .get(at + 1)
                .is_some_and(|next| next.start == words[at].end)
        };
        let spaced = word_range.clone().flat_map(|at| {
            [
                &text[words[at].clone()],
                if is_joined(at) { "" } else { " " },
            ]
        });
        let id = name.replace(char::is_whitespace, "_");
        writeln!(
            lines,
            "# sent_id = {id}-{number}\n# text = {}",
            String::from_iter(spaced).trim_end()
        )
        .ok();
        for (at, word) in word_range.zip(1..) {
            let (form, Range { start, end }) = (&text[words[at].clone()], &places[at]);
            let space = if is_joined(at) { "SpaceAfter=No|" } else { "" };
            writeln!(
                lines,
                "{word}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{space}TokenRange={start}:{end}"
            )
            .ok();
        }
        lines.push('\n');
    }
    // A letter and its accent are one character to a model, however the file spells them.
    let lines: String = lines.nfc().collect();
    let read = format::parse(&path, &lines, Side::Key)?.documents.pop();
    let document = read.ok_or_else(|| Error::in_file(&path, "holds no words"))?;
    Ok((
        document,
        Places {
            text: original,
            words: places,
        },
    ))
}

impl Places {
    pub fn letters(&self) -> Vec<char> {
        self.text.chars().collect()
    }

    /// Among the [`Self::letters`].
    pub fn of(&self, span: &Span) -> Range<usize> {
        self.words[span.first()].start..self.words[span.last()].end
    }

    /// The text with its chains, and their entities in the same order, as one line of JSON.
    pub fn json_line(&self, document: &Document, entities: &[Entity]) -> String {
        let chain = |entity: &Entity| {
            let places = entity.mentions.iter().map(|mention| self.of(&mention.span));
            Vec::from_iter(places.map(|place| [place.start, place.end]))
        };
        let named = |entity: &Entity| json!({ "entity": entity.number, "name": entity.name, "aliases": entity.aliases, "count": entity.mentions.len() });
        let line = json!({
            "doc_key": document.id,
            "text": self.text,
            CHARACTER_CLUSTERS: Vec::from_iter(entities.iter().map(chain)),
            "entities": Vec::from_iter(entities.iter().map(named)),
        });
        format!("{line}\n")
    }
}
