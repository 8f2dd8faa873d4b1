//! Readers and writers for CorefUD CoNLL-U, CoNLL-2012 and the JSON of today's resolvers.
//!
//! The awkward cases: an entity may nest in itself, so each entity has its own stack of open brackets; mentions of
//! different entities may cross, but brackets cannot express two crossing mentions of one entity; CoNLL-U reads
//! a token's brackets left to right, where CoNLL-2012 takes ends last; and JSON has no mentions with gaps.
//!
//! A document keeps its lines, so a writer changes the coreference marks and nothing else.

mod brackets;
mod conll;
pub(super) mod conllu;
pub(super) mod json;
pub mod load;
mod parsed;
mod paths;
pub mod plain;
mod recognise;
mod stanza_chains;
#[cfg(test)]
mod tests;
mod text_files;
mod writable;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

pub use parsed::Parsed;
pub use paths::{ReadOptions, read_paths};
pub use text_files::read_texts;
pub use writable::make_writable;

use super::{Document, Mention};
use crate::error::{Error, Result};
use crate::interrupt;

/// Raised when the readers or writers are corrected, so that a file gives other documents than before.
///
/// Revision 2 finds the word in any column of CoNLL-2012, joins CRAFT's pieces, never reads a response's gold chains
/// for its answer, and keeps a discontinuous mention of a response from crossing another of its entity.
pub const REVISION: u32 = 2;

/// The most mentions that may cover one word.
pub const MAX_NESTING: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Conllu,
    Conll,
    Jsonl,
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Conllu => "CoNLL-U",
            Self::Conll => "CoNLL-2012",
            Self::Jsonl => "JSON lines",
        })
    }
}

/// Which annotation to read where a file holds both the gold chains and a system's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Key,
    Response,
}

/// What is wrong, and on which line, counted from 1.
struct Fault(usize, String);

/// Reads a text whose format is known by its content. `path` is for messages.
pub fn parse(path: &Path, content: &str, side: Side) -> Result<Parsed> {
    let mut parsed = parse_file(path, content, side, None)?;
    parsed.settle_chains(path, side, None)?;
    Ok(parsed)
}

fn parse_file(
    path: &Path,
    content: &str,
    side: Side,
    clusters_key: Option<&str>,
) -> Result<Parsed> {
    interrupt::check()?;
    let mut content = Cow::Borrowed(content);
    // Files joined with `cat` keep their byte-order marks.
    for (from, to) in [("\r\n", "\n"), ("\r", "\n"), ("\n\u{feff}", "\n")] {
        if content.contains(from) {
            content = Cow::Owned(content.replace(from, to));
        }
    }
    let format = recognise::format_of(&content).map_err(|cause| Error::in_file(path, cause))?;
    if clusters_key.is_some() && format != Format::Jsonl {
        let cause = format!("is {format}, and --clusters-key is for JSON");
        return Err(Error::in_file(path, cause));
    }
    let mut warnings = Vec::new();
    let parsed = match format {
        Format::Conllu => conllu::read(&content, side, &mut warnings).map(Parsed::of),
        Format::Conll => conll::read(&content, &mut warnings).map(Parsed::of),
        Format::Jsonl => json::read(&content, side, clusters_key).map(Parsed::of_json),
    };
    let placed = |Fault(line, cause)| Error::at_line(path, line, cause);
    let mut parsed = parsed.map_err(placed)?;
    if parsed.documents.is_empty() {
        return Err(Error::in_file(path, "holds no words"));
    }
    parsed
        .documents
        .iter_mut()
        .for_each(Document::sort_mentions);
    parsed.warnings = warnings
        .into_iter()
        .map(|doubt| placed(doubt).to_string())
        .collect();
    Ok(parsed)
}

fn too_deep(line: usize) -> Fault {
    let cause = format!(
        "more than {MAX_NESTING} mentions cover one word, which is the limit; is a bracket left open?"
    );
    Fault(line, cause)
}

fn check_nesting(mentions: &[Mention], line: usize) -> Result<(), Fault> {
    if Mention::nesting(mentions) > MAX_NESTING {
        Err(too_deep(line))
    } else {
        Ok(())
    }
}

/// Writes documents of one format as one file, each with the given mentions in place of its own.
///
/// The mentions are in the order of their spans, and have been through [`make_writable`].
pub fn write(documents: &[(&Document, &[Mention])]) -> String {
    let mut out = String::new();
    let mut entities = 0;
    for (at, &(document, mentions)) in documents.iter().enumerate() {
        match document.format {
            Format::Conllu => {
                let place = conllu::writer::Place {
                    first: at == 0,
                    alone: documents.len() == 1,
                    entities,
                };
                conllu::writer::write(document, mentions, place, &mut out);
            }
            Format::Conll => conll::write(document, mentions, &mut out),
            Format::Jsonl => json::write(document, mentions, &mut out),
        }
        entities += mentions
            .iter()
            .map(|mention| mention.entity as usize + 1)
            .max()
            .unwrap_or(0);
    }
    out
}

/// Writes documents as one file, with all of their own annotation.
pub fn write_unchanged<'a>(documents: impl IntoIterator<Item = &'a Document>) -> String {
    let mut out = String::new();
    let mut fields = "";
    for document in documents {
        match document.format {
            Format::Conllu => conllu::writer::write_unchanged(document, fields, &mut out),
            Format::Conll | Format::Jsonl => out.push_str(&document.source),
        }
        fields = &document.entity_fields;
    }
    out
}
