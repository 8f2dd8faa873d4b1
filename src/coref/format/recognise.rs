//! Tells a file's format by its content, and names the formats that are not read.

use super::{Format, conll, conllu};

const READ: &str = "CoNLL-U (ten columns with tabs between them), CoNLL-2012 (from '#begin document') \
                    or JSON (one object a document)";

/// The format of a text whose lines end in LF, or else what to tell the user.
pub fn format_of(content: &str) -> Result<Format, String> {
    let lines = || {
        content
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    let announced = announced_format(lines());
    if let Some(format @ (Format::Conll | Format::Jsonl)) = announced {
        return Ok(format);
    }
    if let Some(name) = lacking_format(content) {
        return Err(format!(
            "is {name}, which coreflab does not read; convert it to {READ}"
        ));
    }
    // Text may stand before the first document of CoNLL-2012.
    let begins_document = |line| conll::directive(line, "begin").is_some();
    match announced {
        Some(format) => Ok(format),
        None if lines().any(begins_document) => Ok(Format::Conll),
        None if lines().next().is_none() => Err("is empty".into()),
        None => Err(format!("is not {READ}")),
    }
}

/// What the first comments or the first other line show.
fn announced_format<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Format> {
    for line in lines {
        let in_lists = line.trim_start_matches(['[', ' ']);
        if conll::directive(line, "begin").is_some() {
            return Some(Format::Conll);
        } else if in_lists.is_empty() || in_lists.starts_with('{') {
            return Some(Format::Jsonl);
        } else if conllu::is_telling_comment(line) {
            return Some(Format::Conllu);
        } else if !line.starts_with('#') {
            let is_numbered = line.starts_with(|first: char| first.is_ascii_digit());
            return (is_numbered && line.split('\t').count() == 10).then_some(Format::Conllu);
        }
    }
    None
}

fn lacking_format(content: &str) -> Option<&'static str> {
    let first = content.trim_start().lines().next()?;
    let names_identity =
        |(key, value): (&str, &str)| key == "global.columns" && value.contains("IDENTITY");
    let has_markables = || !content.contains("global.Entity") && content.contains("MarkableID=");
    if first.starts_with("#FORMAT=WebAnno") || first.contains("# webanno.") {
        Some("WebAnno TSV")
    } else if is_brat_annotation(first) {
        Some("a BRAT annotation file")
    } else if first.starts_with("<?xml") {
        Some("XML")
    } else if conllu::comment(first).is_some_and(names_identity) || has_markables() {
        Some("in the Universal Anaphora format")
    } else {
        None
    }
}

/// Such a line has an id such as `T1` or `R2`, a tab, and a type with its offsets or arguments.
fn is_brat_annotation(line: &str) -> bool {
    let mut cells = line.split('\t');
    let id = cells.next().unwrap_or_default();
    let number = id.strip_prefix(['T', 'R', 'E', 'A', 'M', 'N', '#']);
    let is_id = id == "*" || number.is_some_and(|number| number.parse::<u64>().is_ok());
    is_id && cells.next().is_some_and(|body| body.contains(' '))
}
