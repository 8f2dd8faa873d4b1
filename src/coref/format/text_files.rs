//! Tells files of plain text from those of a corpus, which may end in `.txt` too.

use std::path::Path;

use super::paths::list_files;
use super::plain::TextFile;
use super::{Format, ReadOptions, recognise};
use crate::error::{Error, Result};
use crate::text;

fn is_corpus(content: &str) -> bool {
    match recognise::format_of(&content.replace('\r', "\n")) {
        // Prose may start with a bracket, and JSON has a key.
        Ok(Format::Jsonl) => content.contains("\":"),
        other => other.is_ok(),
    }
}

/// The plain texts at or below `path`, which may be none. `warnings` is told of all else in a folder that has some.
pub fn read_texts(
    path: &Path,
    options: &ReadOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<TextFile>> {
    let (mut paths, mut skipped, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    list_files(path, &mut paths, &mut skipped)?;
    for file in paths {
        let is_named_as_text = file
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("txt"));
        let content = is_named_as_text
            .then(|| text::read(&file, options.encoding.as_deref()))
            .transpose()?;
        match content.filter(|content| !is_corpus(content)) {
            Some(text) if text.contains('\0') => {
                return Err(Error::in_file(
                    &file,
                    "is not plain text; if it is UTF-16, give --encoding utf-16le",
                ));
            }
            Some(text) if !text.trim().is_empty() => texts.push(TextFile { path: file, text }),
            Some(_) => skipped.push(format!("{}: skipped, as it is empty", file.display())),
            None => skipped.push(format!(
                "{}: skipped, as it is not a .txt file of plain text",
                file.display()
            )),
        }
    }
    if !texts.is_empty() {
        warnings.append(&mut skipped);
    }
    Ok(texts)
}
