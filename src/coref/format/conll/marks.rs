//! Turns the brackets of the last column into mentions.

use foldhash::HashMap;

use super::tokens::Token;
use crate::coref::format::brackets::{self, Bracket};
use crate::coref::format::{Fault, MAX_NESTING, check_nesting, too_deep};
use crate::coref::{Mention, Span};

type Items<'a> = Vec<(Bracket, &'a str)>;

fn is_blank(marks: &str) -> bool {
    ["", "-", "_"].contains(&marks)
}

/// Whether the cell is blank or brackets, and nothing else.
pub fn is_well_formed(marks: &str) -> bool {
    labelled_brackets(marks).is_some()
}

pub fn has_only_brackets(marks: &str) -> bool {
    !is_blank(marks) && is_well_formed(marks)
}

pub fn has_numbered_brackets(marks: &str) -> bool {
    !numbered_brackets(marks).is_empty()
}

/// Whether the cell is neither blank nor brackets, as a word or a tag is.
pub fn is_other_text(marks: &str) -> bool {
    !is_well_formed(marks) && !has_numbered_brackets(marks)
}

/// Brackets with any labels. `None` if something else is there.
fn labelled_brackets(marks: &str) -> Option<Items<'_>> {
    if marks.contains(['*', ',', ';']) {
        return None;
    }
    let mut items = Vec::new();
    for part in marks.split([' ', '|']).filter(|part| !is_blank(part)) {
        items.extend(brackets::split(part)?);
    }
    // The reference scorer discards a word with two antecedents, such as (1+2).
    let has_two_antecedents = |label: &str| {
        let parts = label.split_once('+');
        parts.is_some_and(|(first, second)| is_number(first) && is_number(second))
    };
    items.retain(|&(bracket, label)| bracket != Bracket::Both || !has_two_antecedents(label));
    Some(items)
}

/// What the reference scorer sees: each number that touches a bracket, whatever else is there.
fn numbered_brackets(marks: &str) -> Items<'_> {
    let mut items = Vec::new();
    let mut rest = marks;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (before, from_number) = rest.split_at(start);
        rest = from_number.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let label = &from_number[..from_number.len() - rest.len()];
        match (before.ends_with('('), rest.starts_with(')')) {
            (true, true) => items.push((Bracket::Both, label)),
            (true, false) => items.push((Bracket::Open, label)),
            (false, true) => items.push((Bracket::Close, label)),
            (false, false) => {}
        }
    }
    items
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads brackets with any labels. Where that fails and the reference scorer would not, reads what it would.
pub fn mentions(tokens: &[Token], warnings: &mut Vec<Fault>) -> Result<Vec<Mention>, Fault> {
    let fault = match read(tokens, labelled_brackets) {
        Ok(mentions) => return Ok(mentions),
        Err(fault) => fault,
    };
    let has_brackets = tokens.iter().any(|token| has_only_brackets(token.marks()));
    match read(tokens, |marks| Some(numbered_brackets(marks))) {
        Ok(mentions) if !(has_brackets && mentions.is_empty()) => {
            let Fault(line, cause) = fault;
            let doubt =
                format!("{cause}; as in the reference scorer, only brackets with numbers are read");
            warnings.push(Fault(line, doubt));
            Ok(mentions)
        }
        _ => Err(fault),
    }
}

fn read<'a>(
    tokens: &[Token<'a>],
    brackets_in: fn(&'a str) -> Option<Items<'a>>,
) -> Result<Vec<Mention>, Fault> {
    let mut labels = Labels::default();
    for (at, token) in tokens.iter().enumerate() {
        let marks = token.marks();
        if is_blank(marks) {
            continue;
        }
        let items = brackets_in(marks).ok_or_else(|| {
            let expected = "the last column should be '-' or brackets such as (7), (7 or 7)";
            Fault(token.number, format!("{expected}, not '{marks}'"))
        })?;
        labels.mark(items, at, token.number)?;
    }
    labels.check_closed()?;
    if !labels.has_pieces() {
        return Ok(labels.mentions);
    }
    let mentions = labels.with_pieces_joined();
    check_nesting(&mentions, tokens[0].number)?;
    Ok(mentions)
}

struct Label<'a> {
    text: &'a str,
    /// The token and the line of each start that is still open.
    starts: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Labels<'a> {
    /// In the order in which they first appear.
    labels: Vec<Label<'a>>,
    numbers: HashMap<&'a str, u32>,
    open: usize,
    /// Each has its label's number for an entity.
    mentions: Vec<Mention>,
}

impl<'a> Labels<'a> {
    fn mark(&mut self, mut items: Items<'a>, token: usize, line: usize) -> Result<(), Fault> {
        let opened = items.iter().filter(|item| item.0 != Bracket::Close);
        if self.open + opened.count() > MAX_NESTING {
            return Err(too_deep(line));
        }
        items.sort_by_key(|item| item.0);
        for (bracket, text) in items {
            let number = *self.numbers.entry(text).or_insert_with(|| {
                let starts = Vec::new();
                self.labels.push(Label { text, starts });
                self.labels.len() as u32 - 1
            });
            let starts = &mut self.labels[number as usize].starts;
            if bracket != Bracket::Close {
                starts.push((token, line));
                self.open += 1;
            }
            if bracket != Bracket::Open {
                let unopened = || format!("'{text})' closes a mention that was never opened");
                let (first, _) = starts.pop().ok_or_else(|| Fault(line, unopened()))?;
                self.mentions
                    .push(Mention::new(Span::new(first, token), number));
                self.open -= 1;
            }
        }
        Ok(())
    }

    fn check_closed(&self) -> Result<(), Fault> {
        let first_start = |label: &Label<'a>| Some((label.starts.first()?.1, label.text));
        match self.labels.iter().filter_map(first_start).min() {
            Some((line, text)) => Err(Fault(
                line,
                format!("'({text}' opens a mention that is never closed"),
            )),
            None => Ok(()),
        }
    }

    /// Whether the labels are CRAFT's: numbers, of which some have letters after them.
    fn has_pieces(&self) -> bool {
        let texts = || self.labels.iter().map(|label| label.text);
        texts().all(|text| is_number(chain_of(text))) && !texts().all(is_number)
    }

    /// All that `1a` brackets is one discontinuous mention of chain 1.
    fn with_pieces_joined(self) -> Vec<Mention> {
        let mut chains: HashMap<&str, u32> = HashMap::default();
        let mut entities = Vec::new();
        for label in &self.labels {
            let next = chains.len() as u32;
            entities.push(*chains.entry(chain_of(label.text)).or_insert(next));
        }
        let mut pieces = vec![Vec::new(); self.labels.len()];
        let mut mentions = Vec::new();
        for Mention { span, entity, .. } in self.mentions {
            let label = entity as usize;
            if is_number(self.labels[label].text) {
                mentions.push(Mention::new(span, entities[label]));
            } else {
                pieces[label].extend(span.runs());
            }
        }
        let gapped = pieces
            .into_iter()
            .zip(entities)
            .filter(|(runs, _)| !runs.is_empty());
        mentions.extend(gapped.map(|(runs, entity)| Mention::new(Span::union(runs), entity)));
        mentions
    }
}

fn chain_of(label: &str) -> &str {
    label.trim_end_matches(|letter: char| letter.is_ascii_lowercase())
}
