//! Writes CoNLL-U with CorefUD's `Entity=` marks.

use super::{comment, is_range, starts_document};
use crate::coref::format::brackets::{self, Run};
use crate::coref::format::stanza_chains;
use crate::coref::{Document, Mention};

const FIELDS: &str = "eid-etype-head-other";

/// They name the document's own entities, which the new mentions replace.
const OLD_MARKS: [&str; 5] = [
    "Entity=",
    "Bridge=",
    "SplitAnte=",
    "Split=",
    stanza_chains::ATTRIBUTE,
];

/// Where a document stands in the file.
pub struct Place {
    pub first: bool,
    pub alone: bool,
    /// How many entities come before it, since ids are unique in the file.
    pub entities: usize,
}

fn is_header(line: &str) -> bool {
    comment(line).is_some_and(|(key, _)| key == "global.Entity")
}

fn is_start(line: &str) -> bool {
    comment(line).is_some_and(|(key, _)| starts_document(key))
}

/// The document's lines, with a `newdoc` comment and a header added where they are wanted and missing.
fn lines<'a>(document: &'a Document, needs_start: bool, header: Option<&'a str>) -> Vec<&'a str> {
    let mut lines: Vec<&str> = document.source.lines().collect();
    if needs_start && !lines.iter().any(|line| is_start(line)) {
        lines.insert(0, "# newdoc");
    }
    if let Some(header) = header.filter(|_| !lines.iter().any(|line| is_header(line))) {
        lines.insert(
            lines
                .iter()
                .position(|line| is_start(line))
                .map_or(0, |start| start + 1),
            header,
        );
    }
    lines
}

pub fn write_unchanged(document: &Document, fields_in_force: &str, out: &mut String) {
    let header = format!("# global.Entity = {}", document.entity_fields);
    let changes = !["", fields_in_force].contains(&document.entity_fields.as_str());
    for line in lines(document, !out.is_empty(), changes.then_some(&header)) {
        out.extend([line, "\n"]);
    }
}

pub fn write(document: &Document, mentions: &[Mention], place: Place, out: &mut String) {
    let runs = mentions
        .iter()
        .flat_map(|mention| runs_of(mention, place.entities))
        .collect();
    let mut marks = brackets::join(document.text.nodes().len(), runs, "").into_iter();
    let header = format!("# global.Entity = {FIELDS}");
    for line in lines(document, !place.alone, place.first.then_some(&header)) {
        let is_node =
            !line.starts_with('#') && line.split_once('\t').is_some_and(|(id, _)| !is_range(id));
        match line.rsplit_once('\t') {
            Some((columns, misc)) if is_node => {
                out.extend([
                    columns,
                    "\t",
                    &with_marks(misc, &marks.next().unwrap_or_default()),
                ]);
            }
            _ => out.push_str(if is_header(line) { &header } else { line }),
        }
        out.push('\n');
    }
}

fn runs_of(mention: &Mention, entities_before: usize) -> impl Iterator<Item = Run> {
    let head = mention
        .head
        .and_then(|head| mention.span.nodes().position(|node| node == head as usize));
    let fields = format!("-{}-{}", mention.entity_type, head.unwrap_or(0) + 1);
    let id = entities_before + mention.entity as usize + 1;
    let pieces = mention.span.runs().len();
    mention
        .span
        .runs()
        .enumerate()
        .map(move |(piece, (first, last))| {
            let closing = if pieces == 1 {
                format!("e{id}")
            } else {
                format!("e{id}[{}/{pieces}]", piece + 1)
            };
            Run {
                first,
                last,
                opening: format!("{closing}{fields}"),
                closing,
            }
        })
}

/// The MISC column with new marks, placed in alphabetical order.
fn with_marks(misc: &str, marks: &str) -> String {
    let is_kept = |attribute: &&str| {
        *attribute != "_" && !OLD_MARKS.iter().any(|old| attribute.starts_with(old))
    };
    let mut attributes: Vec<&str> = misc.split('|').filter(is_kept).collect();
    let entity = format!("Entity={marks}");
    if !marks.is_empty() {
        attributes.insert(
            attributes
                .iter()
                .take_while(|attribute| **attribute < "Entity=")
                .count(),
            &entity,
        );
    }
    if attributes.is_empty() {
        "_".to_string()
    } else {
        attributes.join("|")
    }
}
