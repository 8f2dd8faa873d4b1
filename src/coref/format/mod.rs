//! Readers and writers for CorefUD CoNLL-U, CoNLL-2012 and JSON lines.
//!
//! The awkward cases: an entity may nest in itself, so each entity has its own stack of open brackets; mentions of
//! different entities may cross, but brackets cannot express two crossing mentions of one entity; CoNLL-U reads
//! a token's brackets left to right, where CoNLL-2012 takes ends last; and only CoNLL-U has gaps and empty nodes.
//!
//! A document keeps its lines, so a writer changes the coreference marks and nothing else.

mod brackets;
mod conll;
mod conllu;
mod conllu_marks;
mod conllu_writer;
mod jsonl;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Document, Mention};
use crate::error::{Error, Result};
use crate::{interrupt, text};

/// Raised when the readers or writers are corrected, so that a file gives other documents than before.
#[allow(dead_code)]
pub const REVISION: u32 = 1;

/// The most mentions that may cover one word.
pub const MAX_NESTING: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Conllu,
    Conll,
    Jsonl,
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["CoNLL-U", "CoNLL-2012", "JSON lines"][*self as usize])
    }
}

/// Which annotation to read where a file holds two, as JSON lines may.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Key,
    Response,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub documents: Vec<Document>,
    pub warnings: Vec<String>,
}

/// What is wrong, and on which line, counted from 1.
struct Fault(usize, String);

/// Reads files, and the files below folders in byte order of their names.
pub fn read_paths(paths: &[PathBuf], side: Side, encoding: Option<&str>) -> Result<Reading> {
    let mut all = Reading::default();
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        list_files(path, &mut files, &mut all.warnings)?;
        if files.len() == before {
            return Err(Error::in_file(
                path,
                "is a folder with no corpus file in it",
            ));
        }
    }
    let readings: Vec<Result<Reading>> = files
        .par_iter()
        .map(|file| parse(file, &text::read(file, encoding)?, side))
        .collect();
    for reading in readings {
        let reading = reading?;
        all.documents.extend(reading.documents);
        all.warnings.extend(reading.warnings);
    }
    Ok(all)
}

fn list_files(path: &Path, files: &mut Vec<PathBuf>, warnings: &mut Vec<String>) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_path_buf());
        return Ok(());
    }
    let listing = std::fs::read_dir(path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        listing.map_err(|cause| Error::in_file(path, format!("cannot be read: {cause}")))?;
    entries.sort();
    for entry in entries {
        let name = entry
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_litter = name.starts_with('.')
            || ["thumbs.db", "desktop.ini", "__macosx"].contains(&name.as_str());
        let is_note = name.ends_with(".md")
            || ["readme", "licen"]
                .iter()
                .any(|start| name.starts_with(start));
        if is_note && !name.contains(".conll") && !name.contains(".json") {
            warnings.push(format!(
                "{}: skipped, as it is not a corpus file",
                entry.display()
            ));
        } else if crate::files::is_store_file(&entry) {
            warnings.push(format!(
                "{}: skipped, as it belongs to the store",
                entry.display()
            ));
        } else if entry.is_symlink() && entry.is_dir() {
            warnings.push(format!(
                "{}: skipped, as it is a link to a folder",
                entry.display()
            ));
        } else if !is_litter {
            list_files(&entry, files, warnings)?;
        }
    }
    Ok(())
}

/// Whether the text begins as a file of documents does.
pub fn recognise(content: &str) -> Option<Format> {
    for line in content
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        if conll::directive(line, "begin").is_some() {
            return Some(Format::Conll);
        } else if line == "[" || line.trim_start_matches('[').starts_with('{') {
            return Some(Format::Jsonl);
        } else if conllu::is_telling_comment(line) {
            return Some(Format::Conllu);
        } else if !line.starts_with('#') {
            let is_word = line.starts_with(|first: char| first.is_ascii_digit())
                && line.split('\t').count() == 10;
            return is_word.then_some(Format::Conllu);
        }
    }
    None
}

/// Reads one file's text, whose format is known by its content. `path` is for messages.
pub fn parse(path: &Path, content: &str, side: Side) -> Result<Reading> {
    interrupt::check()?;
    let mut content = Cow::Borrowed(content);
    // Files joined with `cat` keep their byte-order marks.
    for (from, to) in [("\r\n", "\n"), ("\r", "\n"), ("\n\u{feff}", "\n")] {
        if content.contains(from) {
            content = Cow::Owned(content.replace(from, to));
        }
    }
    let mut warnings = Vec::new();
    let documents = match recognise(&content) {
        Some(Format::Conllu) => conllu::read(&content, &mut warnings),
        Some(Format::Conll) => conll::read(&content),
        Some(Format::Jsonl) => jsonl::read(&content, side),
        None if content.trim().is_empty() => return Err(Error::in_file(path, "is empty")),
        None => {
            let expected = "is not CoNLL-U (ten columns with tabs between them), CoNLL-2012 (from '#begin document') \
                            or JSON lines (one object a line)";
            return Err(Error::in_file(path, expected));
        }
    };
    let mut documents =
        documents.map_err(|Fault(line, cause)| Error::at_line(path, line, cause))?;
    if documents.is_empty() {
        return Err(Error::in_file(path, "holds no words"));
    }
    documents.iter_mut().for_each(Document::sort_mentions);
    let warnings = warnings
        .into_iter()
        .map(|Fault(line, what)| Error::at_line(path, line, what).to_string())
        .collect();
    Ok(Reading {
        documents,
        warnings,
    })
}

fn too_deep(line: usize) -> Fault {
    Fault(
        line,
        format!(
            "more than {MAX_NESTING} mentions cover one word, which is the limit; is a bracket left open?"
        ),
    )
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
                let place = conllu_writer::Place {
                    first: at == 0,
                    alone: documents.len() == 1,
                    entities,
                };
                conllu_writer::write(document, mentions, place, &mut out);
            }
            Format::Conll => conll::write(document, mentions, &mut out),
            Format::Jsonl => jsonl::write(document, mentions, &mut out),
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
            Format::Conllu => conllu_writer::write_unchanged(document, fields, &mut out),
            Format::Conll | Format::Jsonl => out.push_str(&document.source),
        }
        fields = &document.entity_fields;
    }
    out
}

/// Moves to an entity of its own each mention that brackets could not tell from an earlier one of its entity,
/// and numbers the entities in order. The mentions are in the order of their spans.
pub fn make_writable(mentions: &mut [Mention]) {
    let mut numbers = foldhash::HashMap::default();
    let mut open: Vec<usize> = Vec::new();
    let mut entities = 0;
    for at in 0..mentions.len() {
        let Mention { span, entity, .. } = &mentions[at];
        open.retain(|&earlier| mentions[earlier].span.last() >= span.first());
        let mut number = *numbers.entry(*entity).or_insert(entities);
        let confused = open
            .iter()
            .map(|&earlier| &mentions[earlier])
            .any(|earlier| {
                earlier.entity == number
                    && earlier.span.is_continuous() == span.is_continuous()
                    && !(span.is_continuous() && earlier.span.encloses(span))
            });
        if confused {
            number = entities;
        }
        entities = entities.max(number + 1);
        mentions[at].entity = number;
        open.push(at);
    }
}
