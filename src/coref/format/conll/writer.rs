//! Writes a document's lines again, with other brackets in the last column.

use foldhash::HashMap;

use super::{Line, tokens};
use crate::coref::format::brackets::{self, Run};
use crate::coref::{Document, Mention};

pub fn write(document: &Document, mentions: &[Mention], out: &mut String) {
    let lines: Vec<Line> = document.source.lines().zip(1..).collect();
    let tokens = tokens::of(&lines);
    let old_marks = tokens.iter().filter(|token| token.marks_at.is_some());
    let blank = old_marks
        .map(|token| token.marks())
        .find(|old| !old.contains(['(', ')']))
        .unwrap_or("-");
    let marks = brackets::join(document.text.nodes().len(), runs(mentions), "|");
    let mut marked = tokens.iter().zip(marks).peekable();
    for (line, number) in lines {
        let Some((token, marks)) = marked.next_if(|(token, _)| token.number == number) else {
            out.extend([line, "\n"]);
            continue;
        };
        let marks = if marks.is_empty() { blank } else { &marks };
        match &token.marks_at {
            Some(at) => out.extend([&line[..at.start], marks, &line[at.end..], "\n"]),
            None => out.extend([line, "\t", marks, "\n"]),
        }
    }
}

/// The pieces of a discontinuous mention share letters after the entity's number, as in CRAFT.
fn runs(mentions: &[Mention]) -> Vec<Run> {
    let mut gapped_before: HashMap<u32, usize> = HashMap::default();
    let mut runs = Vec::new();
    for Mention { span, entity, .. } in mentions {
        let mut label = entity.to_string();
        if !span.is_continuous() {
            let before = gapped_before.entry(*entity).or_default();
            label += &letters(*before);
            *before += 1;
        }
        runs.extend(span.runs().map(|(first, last)| Run {
            first,
            last,
            opening: label.clone(),
            closing: label.clone(),
        }));
    }
    runs
}

/// Counts `a` to `z`, and then `aa`.
fn letters(number: usize) -> String {
    let last = char::from(b'a' + (number % 26) as u8);
    let before = (number / 26).checked_sub(1).map(letters);
    format!("{}{last}", before.unwrap_or_default())
}
