//! CoNLL-2012: one token a line, with brackets in the last column.

use std::ops::Range;

use foldhash::HashMap;

use super::brackets::{self, Bracket, Run};
use super::{Fault, Format, MAX_NESTING, too_deep};
use crate::coref::text::Sentence;
use crate::coref::{Document, Mention, Span};

/// What follows `#begin document` or `#end document`, if the line is that.
pub fn directive<'a>(line: &'a str, verb: &str) -> Option<&'a str> {
    let after = |text: &'a str, word: &str| {
        let (start, rest) = text.trim_start().split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some(rest)
    };
    Some(after(after(after(line, "#")?, verb)?, "document")?.trim())
}

fn is_token(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// Where the last column is. It is empty if the line ends in a tab.
fn last_column(line: &str) -> Range<usize> {
    let end = line.trim_end_matches(' ').len();
    line[..end].rfind(['\t', ' ']).map_or(0, |gap| gap + 1)..end
}

pub fn read(content: &str) -> Result<Vec<Document>, Fault> {
    let mut documents = Vec::new();
    let mut lines = content.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        if let Some(name) = directive(line, "begin") {
            let body: Vec<(&str, usize)> = take_body(&mut lines, number)?;
            let mut document = read_document(name, &body)?;
            document.source = [line]
                .into_iter()
                .chain(body.iter().map(|line| line.0))
                .flat_map(|l| [l, "\n"])
                .collect();
            documents.push(document);
        } else if is_token(line) || directive(line, "end").is_some() {
            return Err(Fault(
                number,
                "this line is outside any document; is '#begin document' missing?".into(),
            ));
        }
    }
    Ok(documents)
}

/// The lines up to and with `#end document`.
fn take_body<'a>(
    lines: &mut impl Iterator<Item = (&'a str, usize)>,
    begin: usize,
) -> Result<Vec<(&'a str, usize)>, Fault> {
    let mut body = Vec::new();
    for (line, number) in lines.take_while(|(line, _)| directive(line, "begin").is_none()) {
        body.push((line, number));
        if directive(line, "end").is_some() {
            return Ok(body);
        }
    }
    Err(Fault(
        begin,
        "the document that begins here has no '#end document'; is the file cut short?".into(),
    ))
}

fn read_document(name: &str, body: &[(&str, usize)]) -> Result<Document, Fault> {
    let mut document = Document::new(Format::Conll, name);
    let mut entities = Entities::default();
    let mut sentence = Sentence::default();
    let unbroken = !body
        .windows(2)
        .any(|pair| pair[0].0.trim().is_empty() && is_token(pair[1].0));
    for &(line, number) in body {
        if line.trim().is_empty() {
            document.text.end_sentence(std::mem::take(&mut sentence));
        }
        if !is_token(line) {
            continue;
        }
        let marks = last_column(line);
        let columns: Vec<&str> = line[..marks.start].split_ascii_whitespace().collect();
        let Some(&form) = columns.get(3).or(columns.last()) else {
            return Err(Fault(
                number,
                "a token needs its word and its brackets, with a tab or spaces between".into(),
            ));
        };
        let known = |at: usize| {
            columns
                .get(at)
                .copied()
                .filter(|value| !["-", "_", "*"].contains(value))
        };
        entities.mark(&line[marks], document.text.nodes().len(), number)?;
        document.text.push_word(form, known(4).unwrap_or_default());
        if let Some(speaker) = known(9).filter(|speaker| *speaker != sentence.speaker) {
            sentence.speaker = speaker.to_string();
        }
        // Sentences do not affect scores, but distances are measured in them.
        if unbroken && [".", "!", "?"].contains(&form) {
            document.text.end_sentence(std::mem::take(&mut sentence));
        }
    }
    document.text.end_sentence(sentence);
    document.mentions = entities.finish()?;
    Ok(document)
}

/// A token and its line.
type Start = (usize, usize);

#[derive(Default)]
struct Entities<'a> {
    /// By label: the entity's number and its open starts.
    known: HashMap<&'a str, (u32, Vec<Start>)>,
    open: usize,
    mentions: Vec<Mention>,
}

impl<'a> Entities<'a> {
    fn mark(&mut self, marks: &'a str, token: usize, line: usize) -> Result<(), Fault> {
        if ["", "-", "_"].contains(&marks) {
            return Ok(());
        }
        let mut items = brackets::split(marks).filter(|_| !marks.contains('*')).ok_or_else(|| {
            Fault(line, format!("the last column should be '-' or brackets such as (7), (7 or 7), not '{marks}'"))
        })?;
        if self.open + items.iter().filter(|item| item.0 != Bracket::Close).count() > MAX_NESTING {
            return Err(too_deep(line));
        }
        items.sort_by_key(|item| item.0);
        for (bracket, label) in items {
            let next = self.known.len() as u32;
            let (entity, starts) = self.known.entry(label).or_insert((next, Vec::new()));
            if bracket != Bracket::Close {
                starts.push((token, line));
                self.open += 1;
            }
            if bracket != Bracket::Open {
                let unopened = || {
                    Fault(
                        line,
                        format!("'{label})' closes a mention that was never opened"),
                    )
                };
                self.mentions.push(Mention::new(
                    Span::new(starts.pop().ok_or_else(unopened)?.0, token),
                    *entity,
                ));
                self.open -= 1;
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Mention>, Fault> {
        match self
            .known
            .iter()
            .filter_map(|(label, (_, starts))| Some((starts.first()?.1, label)))
            .min()
        {
            Some((line, label)) => Err(Fault(
                line,
                format!("'({label}' opens a mention that is never closed"),
            )),
            None => Ok(self.mentions),
        }
    }
}

pub fn write(document: &Document, mentions: &[Mention], out: &mut String) {
    let runs = mentions.iter().map(|Mention { span, entity, .. }| Run {
        first: span.first(),
        last: span.last(),
        opening: entity.to_string(),
        closing: entity.to_string(),
    });
    let mut marks = brackets::join(document.text.nodes().len(), runs.collect(), "|").into_iter();
    let mut old_marks = document
        .source
        .lines()
        .filter(|line| is_token(line))
        .map(|line| &line[last_column(line)]);
    let blank = old_marks
        .find(|old| !old.contains(['(', ')']))
        .unwrap_or("-");
    for line in document.source.lines() {
        if is_token(line) {
            let (column, new) = (last_column(line), marks.next().unwrap_or_default());
            out.extend([
                &line[..column.start],
                if new.is_empty() { blank } else { &new },
                &line[column.end..],
            ]);
        } else {
            out.push_str(line);
        }
        out.push('\n');
    }
}
