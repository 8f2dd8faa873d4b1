//! CoNLL-2012 and its relatives: documents of one token a line, with brackets in the last column.
//!
//! Whatever the reference scorer reads is read here too. Where it passes over something in silence, we warn.
//!
//! Sentences end at blank lines or, in a document that has none, at `.`, `!` and `?`. Text outside documents is skipped, and
//! a missing `#end document` is supplied, each with a warning.

mod columns;
mod marks;
#[cfg(test)]
mod tests;
mod tokens;
mod writer;

pub use writer::write;

use self::columns::Columns;
use self::tokens::Token;
use super::{Fault, Format};
use crate::coref::corpus::text::Sentence;
use crate::coref::{Document, Text};

/// A line and its number, from 1.
type Line<'a> = (&'a str, usize);

/// What follows `#begin document` or `#end document`, if the line is that.
pub fn directive<'a>(line: &'a str, verb: &str) -> Option<&'a str> {
    let after = |text: &'a str, word: &str| {
        let (start, rest) = text.trim_start().split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some(rest)
    };
    Some(after(after(after(line, "#")?, verb)?, "document")?.trim())
}

pub fn read(content: &str, warnings: &mut Vec<Fault>) -> Result<Vec<Document>, Fault> {
    let mut documents = Vec::new();
    let mut stray_lines = Vec::new();
    let mut lines = content.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let Some(name) = directive(line, "begin") else {
            let is_comment = line.trim_start().starts_with('#') && directive(line, "end").is_none();
            if !is_comment && !line.trim().is_empty() {
                stray_lines.push(number);
            }
            continue;
        };
        let mut body = vec![(line, number)];
        let is_inside = |line: &Line| {
            directive(line.0, "begin").is_none() && directive(line.0, "end").is_none()
        };
        body.extend(std::iter::from_fn(|| lines.next_if(is_inside)));
        let end = lines.next_if(|line| directive(line.0, "end").is_some());
        if end.is_none() {
            let doubt =
                "the document that begins here has no '#end document'; is the file cut short?";
            warnings.push(Fault(number, doubt.into()));
        }
        body.push(end.unwrap_or(("#end document", number + body.len())));
        documents.push(read_document(name, &body, warnings)?);
    }
    if let Some(&first) = stray_lines.first() {
        let doubt = format!(
            "{} line(s) outside any document are skipped, from this one on; is a '#begin document' missing?",
            stray_lines.len()
        );
        warnings.push(Fault(first, doubt));
    }
    Ok(documents)
}

fn read_document(name: &str, body: &[Line], warnings: &mut Vec<Fault>) -> Result<Document, Fault> {
    let tokens = tokens::of(body);
    Ok(Document {
        text: text(&tokens, body),
        mentions: marks::mentions(&tokens, warnings)?,
        source: body.iter().flat_map(|(line, _)| [line, "\n"]).collect(),
        ..Document::new(Format::Conll, name)
    })
}

/// `body` has the lines of the tokens, and all those between them.
fn text(tokens: &[Token], body: &[Line]) -> Text {
    let is_blank = |number: usize| body[number - body[0].1].0.trim().is_empty();
    // Sentences do not affect scores, but distances are measured in them.
    let is_unbroken = !tokens.iter().any(|token| is_blank(token.number - 1));
    let columns = Columns::of(tokens);
    let mut text = Text::default();
    let mut sentence = Sentence::default();
    let mut line_before = body[0].1;
    for token in tokens {
        if (line_before..token.number).any(is_blank) {
            text.end_sentence(std::mem::take(&mut sentence));
        }
        line_before = token.number;
        let form = columns.word(token);
        text.push_word(form, columns.tag(token).unwrap_or_default());
        if let Some(speaker) = columns.speaker(token) {
            speaker.clone_into(&mut sentence.speaker);
        }
        if is_unbroken && Text::ends_sentence(form) {
            text.end_sentence(std::mem::take(&mut sentence));
        }
    }
    text.end_sentence(sentence);
    text
}
