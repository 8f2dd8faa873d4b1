//! The seven types of error of Kummerfeld and Klein (2013), and what each costs.
//!
//! Wrong spans are mended first. Each entity of both sides is then read against the other side.

mod entities;
mod fixes;
mod spans;
#[cfg(test)]
mod tests;

use self::entities::{Entity, Item};
use super::{Answer, Counts, KEY, Overlay, RESPONSE, Rules, ScoredMention, ScoredSide};
use crate::coref::features::analysis::Syntax;
use crate::coref::{Span, score};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorType {
    SpanError,
    ExtraMention,
    ExtraEntity,
    MissingMention,
    MissingEntity,
    ConflatedEntities,
    DividedEntity,
}

impl ErrorType {
    pub const ALL: [Self; 7] = [
        Self::SpanError,
        Self::ExtraMention,
        Self::ExtraEntity,
        Self::MissingMention,
        Self::MissingEntity,
        Self::ConflatedEntities,
        Self::DividedEntity,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SpanError => "span_error",
            Self::ExtraMention => "extra_mention",
            Self::ExtraEntity => "extra_entity",
            Self::MissingMention => "missing_mention",
            Self::MissingEntity => "missing_entity",
            Self::ConflatedEntities => "conflated_entities",
            Self::DividedEntity => "divided_entity",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::SpanError => "a mention has the wrong edges",
            Self::ExtraMention => "an entity has a mention too many",
            Self::ExtraEntity => "an entity is not in the key",
            Self::MissingMention => "an entity lacks a mention",
            Self::MissingEntity => "an entity of the key is not found",
            Self::ConflatedEntities => "two entities are taken for one",
            Self::DividedEntity => "one entity is taken for two",
        }
    }
}

/// The errors of one type, in one document or in many.
#[derive(Debug, Clone, Copy, Default)]
pub struct Errors {
    pub count: usize,
    /// What is scored before and after all of them are fixed.
    before: Counts,
    after: Counts,
}

impl Errors {
    pub fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.before += &other.before;
        self.after += &other.after;
    }

    pub fn conll_gain(&self) -> f64 {
        let conll = |counts: &Counts| counts.metric("conll_f").unwrap_or_default();
        conll(&self.after) - conll(&self.before)
    }
}

/// A document's errors of each of [`ErrorType::ALL`].
pub fn classify(answer: &Answer, rules: Rules) -> [Errors; 7] {
    let [key, response] = answer.sides(rules);
    let overlay = Overlay::of(answer);
    let syntax = Syntax::new(&overlay.document.text);
    let spans: [Vec<Span>; 2] = [
        key.mentions
            .iter()
            .map(|mention| overlay.key_span(mention.span))
            .collect(),
        response
            .mentions
            .iter()
            .map(|mention| overlay.response_span(mention.span))
            .collect(),
    ];
    let mut partners = vec![None; key.mentions.len()];
    for pair in score::match_mentions(&key, &response, rules.matching) {
        partners[pair[KEY].rank] = Some(pair[RESPONSE].rank);
    }
    let span_errors = spans::pair_wrong_spans(&syntax, &spans, &mut partners);
    let items = items([&key, &response], &syntax, &spans, &partners);
    let entities = [KEY, RESPONSE].map(|side| Entity::all(&items, side));

    let score = |mentions: Vec<ScoredMention>| {
        let response = ScoredSide::of_mentions(mentions, rules.singletons);
        score::count([&key, &response], answer.key.format, rules.matching)
    };
    let score_in = |entities: Vec<Option<usize>>| {
        let placed = items.iter().zip(entities);
        score(
            placed
                .filter_map(|(item, entity)| Some(only_in(item.mention, entity?)))
                .collect(),
        )
    };
    let mended = score_in(items.iter().map(|item| item.entities[RESPONSE]).collect());
    ErrorType::ALL.map(|error| {
        let mut errors = Errors {
            count: 0,
            before: mended,
            after: mended,
        };
        if error != ErrorType::SpanError {
            let fixed = fixes::fix(error, &items, &entities);
            if fixed.count > 0 {
                (errors.count, errors.after) = (fixed.count, score_in(fixed.entities));
            }
        } else if span_errors > 0 {
            let given = response
                .mentions
                .iter()
                .map(|mention| only_in(mention, mention.last_entity()));
            (errors.count, errors.before) = (span_errors, score(given.collect()));
        }
        errors
    })
}

fn only_in<'a>(mention: &ScoredMention<'a>, entity: usize) -> ScoredMention<'a> {
    ScoredMention {
        entities: vec![entity],
        ..mention.clone()
    }
}

/// The mentions of the key, and those of the response that stand for none of them, in order.
fn items<'a>(
    [key, response]: [&'a ScoredSide; 2],
    syntax: &Syntax,
    spans: &[Vec<Span>; 2],
    partners: &[Option<usize>],
) -> Vec<Item<'a>> {
    let mut extra: Vec<Option<&ScoredMention>> = response.mentions.iter().map(Some).collect();
    let mut items = Vec::new();
    for (mention, partner) in key.mentions.iter().zip(partners) {
        let partner = partner.and_then(|rank| extra[rank].take());
        items.push(Item {
            mention,
            is_pronoun: is_pronoun(syntax, &spans[KEY][mention.rank]),
            entities: [Some(mention), partner]
                .map(|mention| mention.map(ScoredMention::last_entity)),
        });
    }
    items.extend(extra.into_iter().flatten().map(|mention| Item {
        mention,
        is_pronoun: is_pronoun(syntax, &spans[RESPONSE][mention.rank]),
        entities: [None, Some(mention.last_entity())],
    }));
    items.sort_by_key(|item| item.mention.order());
    items
}

fn is_pronoun(syntax: &Syntax, span: &Span) -> bool {
    let head = syntax.head(span);
    let is_tagged = matches!(syntax.words[head].upos, "PRON" | "DET");
    syntax.text.is_empty_node(head) || span.size() == 1 && is_tagged
}
