//! The seven types of error of Kummerfeld and Klein (2013), and what each costs.
//!
//! Wrong spans are mended first. Each entity of both sides is then read against the other side.
//!
//! A pronoun is a zero, or one word tagged `PRON` or `DET`. A missing or extra anchor is not counted as a mention, and
//! leaves its entity divided or conflated. Where singletons are kept, an unmatched one is an extra or a missing entity.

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

/// One error, with the spans of the mentions that it concerns in the key and in the response.
pub struct Located {
    pub error: ErrorType,
    /// In the text of an [`Overlay`].
    pub spans: [Vec<Span>; 2],
}

/// The two sides, read against each other.
struct Comparison<'a> {
    /// By rank.
    spans: [Vec<Span>; 2],
    span_errors: Vec<[usize; 2]>,
    items: Vec<Item<'a>>,
    entities: [Vec<Entity>; 2],
}

impl<'a> Comparison<'a> {
    fn new(overlay: &Overlay, [key, response]: [&'a ScoredSide; 2], rules: Rules) -> Self {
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
        for pair in score::match_mentions(key, response, rules.matching) {
            partners[pair[KEY].rank] = Some(pair[RESPONSE].rank);
        }
        let span_errors = spans::pair_wrong_spans(&syntax, &spans, &mut partners);
        let items = items([key, response], &syntax, &spans, &partners);
        Self {
            entities: [KEY, RESPONSE].map(|side| Entity::all(&items, side)),
            spans,
            span_errors,
            items,
        }
    }
}

/// Each error that [`classify`] counts. `overlay` is the answer's.
pub fn locate(answer: &Answer, overlay: &Overlay, rules: Rules) -> Vec<Located> {
    let sides = answer.sides(rules);
    let Comparison {
        spans,
        span_errors,
        items,
        entities,
    } = Comparison::new(overlay, sides.each_ref(), rules);
    let mut located = Vec::from_iter(span_errors.iter().map(|ranks| Located {
        error: ErrorType::SpanError,
        spans: [KEY, RESPONSE].map(|side| vec![spans[side][ranks[side]].clone()]),
    }));
    for error in ErrorType::ALL {
        for concerned in fixes::fix(error, &items, &entities).errors {
            let spans = [KEY, RESPONSE].map(|side| {
                let ranks = concerned.iter().filter_map(|&at| items[at].ranks[side]);
                ranks.map(|rank| spans[side][rank].clone()).collect()
            });
            located.push(Located { error, spans });
        }
    }
    located
}

/// A document's errors of each of [`ErrorType::ALL`].
pub fn classify(answer: &Answer, rules: Rules) -> [Errors; 7] {
    let [key, response] = answer.sides(rules);
    let Comparison {
        span_errors,
        items,
        entities,
        ..
    } = Comparison::new(&Overlay::of(answer), [&key, &response], rules);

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
            if !fixed.errors.is_empty() {
                (errors.count, errors.after) = (fixed.errors.len(), score_in(fixed.entities));
            }
        } else if !span_errors.is_empty() {
            let given = response
                .mentions
                .iter()
                .map(|mention| only_in(mention, mention.last_entity()));
            (errors.count, errors.before) = (span_errors.len(), score(given.collect()));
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
            ranks: [Some(mention.rank), partner.map(|partner| partner.rank)],
        });
    }
    items.extend(extra.into_iter().flatten().map(|mention| Item {
        mention,
        is_pronoun: is_pronoun(syntax, &spans[RESPONSE][mention.rank]),
        entities: [None, Some(mention.last_entity())],
        ranks: [None, Some(mention.rank)],
    }));
    items.sort_by_key(|item| item.mention.order());
    items
}

fn is_pronoun(syntax: &Syntax, span: &Span) -> bool {
    let head = syntax.head(span);
    let is_tagged = matches!(syntax.words[head].upos, "PRON" | "DET");
    syntax.text.is_empty_node(head) || span.size() == 1 && is_tagged
}
