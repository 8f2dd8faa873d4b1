//! A text's quotations, each with the mentions that might be its speaker or its addressee, and the cues that tell.

use std::ops::Range;

use super::english::{NOMINATIVES, NOT_PERSONS, OBJECTS, POSSESSIVES, SPEECH_VERBS};
use super::quotations::quotations;
use crate::coref::Span;
use crate::coref::entities::lists;
use crate::coref::features::analysis::{Role, Symbol, Syntax};
use crate::coref::people::{Name, NameReader, noun_gender};

/// How many mentions of the narration are candidates, before a quotation and after it.
const BEFORE: usize = 14;
const AFTER: usize = 5;
/// The most vocatives of one quotation that are candidates.
const VOCATIVES: usize = 3;
const LONGEST_VOCATIVE: usize = 6;
/// A longer stretch of narration between two quotations is more than a speech tag.
const LONGEST_TAG: usize = 30;

/// A mention with what speaks for it or against it.
#[derive(Clone)]
pub struct Candidate {
    pub mention: usize,
    pub cues: Vec<Symbol>,
}

pub struct Quotation {
    pub nodes: Range<usize>,
    /// By role: its singular pronouns of the first and of the second person.
    pub pronouns: [Vec<usize>; 2],
    pub vocatives: Vec<usize>,
    /// How it follows the quotation before it.
    pub transition: &'static str,
    pub nearby: Vec<Candidate>,
}

pub struct Scene {
    pub quotations: Vec<Quotation>,
    /// By mention: its words. Two that have the same are taken for one person.
    pub keys: Vec<Symbol>,
    pub kinds: Vec<&'static str>,
}

/// The narrator's key.
pub const NARRATOR: Symbol = Symbol(1);

pub fn cue(parts: &[&str]) -> Symbol {
    Symbol::sequence(parts.iter().map(|part| Symbol::of(part))).unwrap_or_default()
}

impl Scene {
    pub fn new(syntax: &Syntax, spans: &[Span]) -> Self {
        let ranges = quotations(syntax);
        let reader = NameReader::new(syntax);
        let names = Vec::from_iter(spans.iter().map(|span| reader.read(span)));
        let kind = |(span, name): (&Span, &Option<Name>)| kind(syntax, span, name.is_some());
        let kinds = Vec::from_iter(spans.iter().zip(&names).map(kind));
        let within = |nodes: &Range<usize>| {
            let start = |node: usize| spans.partition_point(|span| span.first() < node);
            start(nodes.start)..start(nodes.end)
        };
        let mut is_quoted = vec![false; spans.len()];
        for nodes in &ranges {
            is_quoted[within(nodes)].fill(true);
        }
        let key = |at: usize| match (Role::of_span(syntax, &spans[at]), &names[at]) {
            (Some(Role::Speaker), _) if !is_quoted[at] => NARRATOR,
            (Some(_), _) => Symbol(at as u64).and_text("participant"),
            (None, Some(name)) => name.key(),
            (None, None) => syntax.words[syntax.head(&spans[at])].form_symbol,
        };
        let text = Narration {
            syntax,
            spans,
            kinds: &kinds,
            quotations: &ranges,
            mentions: Vec::from_iter(
                (0..spans.len()).filter(|&at| !is_quoted[at] && kinds[at] != "thing"),
            ),
            paragraphs: paragraphs(syntax),
        };
        let quotation = |(at, nodes): (usize, &Range<usize>)| {
            let has_role =
                |role| move |&at: &usize| Role::of_span(syntax, &spans[at]) == Some(role);
            let is_called = |&at: &usize| is_vocative(syntax, &spans[at], kinds[at]);
            Quotation {
                nodes: nodes.clone(),
                pronouns: Role::BOTH.map(|role| within(nodes).filter(has_role(role)).collect()),
                vocatives: within(nodes).filter(is_called).take(VOCATIVES).collect(),
                transition: text.transition(at),
                nearby: text.nearby(at),
            }
        };
        Self {
            quotations: ranges.iter().enumerate().map(quotation).collect(),
            keys: (0..spans.len()).map(key).collect(),
            kinds,
        }
    }
}

/// By sentence: the number of its paragraph. `None` for a text that marks none.
fn paragraphs(syntax: &Syntax) -> Option<Vec<usize>> {
    let sentences = syntax.text.sentences().iter().enumerate();
    let numbers = sentences.scan(0, |number, (at, sentence)| {
        *number += usize::from(at > 0 && sentence.starts_paragraph);
        Some(*number)
    });
    Some(Vec::from_iter(numbers)).filter(|numbers| numbers.last() > Some(&0))
}

fn kind(syntax: &Syntax, span: &Span, is_name: bool) -> &'static str {
    let (head, after) = (&syntax.words[syntax.head(span)], span.last() + 1);
    let is_genitive = |node: usize| {
        syntax
            .words
            .get(node)
            .is_some_and(|word| lists("'s ’s", &word.form))
    };
    match &*head.form {
        form if lists(NOT_PERSONS, form) => "thing",
        form if lists(NOMINATIVES, form) => "nominative",
        form if lists(OBJECTS, form) => "object",
        form if lists(POSSESSIVES, form) || is_genitive(after - 1) || is_genitive(after) => {
            "possessive"
        }
        _ if head.is_personal_pronoun() => "pronoun",
        _ if is_name => "name",
        form if noun_gender(form).is_some() => "person",
        _ => "description",
    }
}

/// It stands alone between punctuation, as in `“Well, my dear Emma, …”`.
fn is_vocative(syntax: &Syntax, span: &Span, kind: &str) -> bool {
    let form = |node: usize| syntax.words.get(node).map_or("", |word| &word.form);
    let is_mark = |node: usize| !form(node).contains(char::is_alphanumeric);
    let mut leads = (0..span.first()).rev().take(3);
    let before = leads.find(|&node| !lists("my dear dearest oh o", form(node)));
    matches!(kind, "name" | "person" | "description")
        && span.size() <= LONGEST_VOCATIVE
        && !lists("a an the his her their your", form(span.first()))
        && before.is_none_or(is_mark)
        && is_mark(span.last() + 1)
}

/// What lies around the quotations.
struct Narration<'a> {
    syntax: &'a Syntax<'a>,
    spans: &'a [Span],
    kinds: &'a [&'static str],
    quotations: &'a [Range<usize>],
    /// Those outside the quotations that may be people.
    mentions: Vec<usize>,
    paragraphs: Option<Vec<usize>>,
}

impl Narration<'_> {
    fn form(&self, node: usize) -> &str {
        self.syntax.words.get(node).map_or("", |word| &word.form)
    }

    fn sentence(&self, node: usize) -> usize {
        self.syntax.words[node].sentence
    }

    fn share_paragraph(&self, a: usize, b: usize) -> Option<bool> {
        let numbers = self.paragraphs.as_ref()?;
        Some(numbers[self.sentence(a)] == numbers[self.sentence(b)])
    }

    fn transition(&self, at: usize) -> &'static str {
        let Some(before) = at.checked_sub(1) else {
            return "first";
        };
        let (last, first) = (self.quotations[before].end - 1, self.quotations[at].start);
        match (self.share_paragraph(last, first), first - last - 1) {
            (Some(true), 1..) => "same paragraph",
            (_, 0) => "reply",
            (None, _)
                if lists(", ; : -- —", self.form(first - 1))
                    && self.sentence(last + 1) == self.sentence(first - 1) =>
            {
                "same sentence"
            }
            (Some(false), ..=LONGEST_TAG) => "reply",
            (None, ..=LONGEST_TAG) if self.sentence(last) == self.sentence(first - 1) => {
                "after a tag"
            }
            (_, ..=120) => "after narration",
            _ => "new scene",
        }
    }

    fn nearby(&self, at: usize) -> Vec<Candidate> {
        let nodes = &self.quotations[at];
        let split = self
            .mentions
            .partition_point(|&mention| self.spans[mention].first() < nodes.start);
        let before = self.mentions[..split].iter().rev().take(BEFORE).enumerate();
        let after = self.mentions[split..].iter().take(AFTER).enumerate();
        let candidate = |(rank, &mention): (usize, &usize)| Candidate {
            mention,
            cues: self.cues(at, mention, rank),
        };
        before.chain(after).map(candidate).collect()
    }

    /// `rank` counts the candidates between the mention and the quotation.
    fn cues(&self, at: usize, mention: usize, rank: usize) -> Vec<Symbol> {
        let (nodes, span, kind) = (
            &self.quotations[at],
            &self.spans[mention],
            self.kinds[mention],
        );
        let (first, last) = (span.first(), span.last());
        let following = self.quotations.partition_point(|other| other.start < first);
        let (side, edge, distance, between) = match first < nodes.start {
            true => (
                "before",
                nodes.start,
                nodes.start.saturating_sub(last + 1),
                at - following,
            ),
            false => (
                "after",
                nodes.end - 1,
                first - nodes.end,
                following - at - 1,
            ),
        };
        // A closing mark may end a sentence, by the rules of punctuation, though its speech tag follows.
        let is_tagged = match side {
            "before" => {
                lists(", : ; -- —", self.form(edge - 1))
                    && self.sentence(edge - 1) == self.sentence(last)
            }
            _ => {
                let goes_on = !self
                    .syntax
                    .text
                    .form(edge + 1)
                    .starts_with(char::is_uppercase);
                (self.sentence(edge) == self.sentence(first) || goes_on)
                    && self.sentence(edge + 1) == self.sentence(first)
            }
        };
        let place = match (between, self.share_paragraph(edge, first)) {
            (1.., _) => "beyond a quotation",
            _ if is_tagged => "tag",
            (_, Some(true)) => "same paragraph",
            (_, Some(false)) => "other paragraph",
            _ if self.sentence(edge).abs_diff(self.sentence(first)) <= 1 => "next sentence",
            _ => "far",
        };
        let (previous, next) = (self.form(first.wrapping_sub(1)), self.form(last + 1));
        let speaks = |word: &str| lists(SPEECH_VERBS, word);
        let syntax = match previous {
            _ if matches!(kind, "object" | "possessive") => kind,
            "to" | "at" => "indirect object",
            _ if speaks(next)
                || speaks(previous) && kind != "nominative" && distance <= 2 && side == "after" =>
            {
                "speaks"
            }
            _ if speaks(previous) && (kind == "nominative" || side == "after") => "speaks",
            _ if speaks(self.form(last + 2)) && next.contains(char::is_alphabetic) => "speaks",
            _ if self
                .syntax
                .words
                .get(first.wrapping_sub(1))
                .is_some_and(|word| word.upos == "ADP") =>
            {
                "oblique"
            }
            _ if kind == "nominative" || !previous.contains(char::is_alphanumeric) => "subject",
            _ => "other",
        };
        let is_nested = mention > 0 && self.spans[mention - 1].encloses(span);
        let (rank, distance) = (
            Symbol(rank.min(6) as u64),
            Symbol((distance + 1).ilog2().min(7).into()),
        );
        let mut cues = vec![
            cue(&[place]),
            cue(&[place, side]),
            cue(&[place, syntax]),
            cue(&[place, side, syntax]),
            cue(&[place, side, kind]),
            cue(&[place, side, syntax, self.transition(at)]),
            cue(&[syntax]),
            cue(&[kind]),
            cue(&["rank", side]).and(rank),
            cue(&["distance", side]).and(distance),
            cue(&["word before", previous]),
            cue(&["word after", next]),
            cue(&["head"]).and(self.syntax.words[self.syntax.head(span)].form_symbol),
        ];
        cues.extend(is_nested.then(|| cue(&["nested"])));
        cues
    }
}
