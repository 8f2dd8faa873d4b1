//! The mentions of a key or a response, as they are scored.
//!
//! A span may be given twice. The CoNLL scorer keeps it once, in the entity that appears first. The CorefUD scorer
//! keeps a copy in each entity, since a response that is reduced to heads has many such spans.

use std::cmp::Reverse;

use super::places::{Place, Places};
use super::{Heads, Matching, Rules, Singletons};
use crate::coref::corpus::text::Field;
use crate::coref::features::analysis::Syntax;
use crate::coref::format::conllu;
use crate::coref::{Document, Format, Mention, Span, Text};

/// One side's chains.
#[derive(Clone, Copy)]
pub struct Annotation<'a> {
    pub text: &'a Text,
    /// In the order of span and entity.
    pub mentions: &'a [Mention],
    /// The document that the mentions were read from, if they were.
    pub source: Option<&'a Document>,
}

impl<'a> Annotation<'a> {
    pub fn of(document: &'a Document) -> Self {
        Self {
            text: &document.text,
            mentions: &document.mentions,
            source: Some(document),
        }
    }
}

#[derive(Clone)]
pub struct ScoredMention<'a> {
    /// Its position among the mentions of its side.
    pub rank: usize,
    /// In the text of its own side.
    pub span: &'a Span,
    pub places: Vec<Place>,
    pub head: Place,
    /// The DEPS of a zero's head.
    pub zero: Option<&'a str>,
    /// The entities that have a copy of it. Where only one may count, it is the last.
    pub entities: Vec<usize>,
}

impl ScoredMention<'_> {
    /// Its first place, its last and its size.
    pub fn order(&self) -> (Place, Place, usize) {
        let size = self.places.len();
        (self.places[0], self.places[size - 1], size)
    }

    pub fn last_entity(&self) -> usize {
        self.entities[self.entities.len() - 1]
    }
}

#[derive(Default)]
pub struct ScoredSide<'a> {
    /// In their order.
    pub mentions: Vec<ScoredMention<'a>>,
    pub entity_sizes: Vec<usize>,
    /// How many mentions are zeros, with any singletons that were dropped.
    pub zeros: usize,
    /// The first node of each mention that was left out as a repeat.
    pub repeats: Vec<usize>,
    /// The first node of each mention that was kept as a further copy.
    pub copies: Vec<usize>,
}

impl<'a> ScoredSide<'a> {
    /// `format` is the key's, which decides whose rules hold.
    pub fn new(format: Format, given: Annotation<'a>, places: &Places, rules: Rules) -> Self {
        let mut side = Self::default();
        let syntax = (rules.heads == Heads::Tree).then(|| Syntax::new(given.text));
        let head_of = |Mention { span, head, .. }: &Mention| match &syntax {
            Some(syntax) => syntax.head(span),
            None => head.map_or(span.first(), |head| head as usize),
        };
        for same_span in given.mentions.chunk_by(|a, b| a.span == b.span) {
            let first = side.mentions.len();
            for mention in same_span {
                let new = scored(given.text, mention, head_of(mention), places);
                let entity = mention.entity as usize;
                let is_same = |known: &&mut ScoredMention| {
                    rules.matching != Matching::Head || known.head == new.head
                };
                match side.mentions[first..].iter_mut().find(is_same) {
                    None => side.mentions.push(new),
                    Some(known)
                        if format == Format::Conllu && !known.entities.contains(&entity) =>
                    {
                        known.entities.push(entity);
                        side.copies.push(mention.span.first());
                    }
                    Some(_) => side.repeats.push(mention.span.first()),
                }
            }
        }
        if !side.copies.is_empty() {
            side.order_copies(given);
        }
        side.settled(rules.singletons)
    }

    /// A side of distinct mentions, which may come from both the key and the response.
    pub fn of_mentions(mentions: Vec<ScoredMention<'a>>, singletons: Singletons) -> Self {
        let side = Self {
            mentions,
            ..Self::default()
        };
        side.settled(singletons)
    }

    fn settled(mut self, singletons: Singletons) -> Self {
        self.zeros = self
            .mentions
            .iter()
            .filter(|mention| mention.zero.is_some())
            .count();
        self.keep_entities(singletons);
        self.mentions.sort_by_key(ScoredMention::order);
        for (rank, mention) in self.mentions.iter_mut().enumerate() {
            mention.rank = rank;
        }
        self
    }

    /// The CorefUD scorer orders entities by their first mentions, the longer first, and then by their ids as text.
    fn order_copies(&mut self, given: Annotation) {
        let mut first_mentions = foldhash::HashMap::default();
        for Mention { span, entity, .. } in given.mentions {
            let order = (span.first(), Reverse(span.size()), span.last());
            let first = first_mentions.entry(*entity as usize).or_insert(order);
            *first = order.min(*first);
        }
        let ids = given.source.map(conllu::entity_ids).unwrap_or_default();
        for mention in &mut self.mentions {
            mention
                .entities
                .sort_by_key(|entity| (first_mentions[entity], ids.get(*entity)));
        }
    }

    /// Numbers the entities that count from 0, and drops the mentions of the others.
    fn keep_entities(&mut self, singletons: Singletons) {
        let copies = || self.mentions.iter().flat_map(|mention| &mention.entities);
        let mut sizes = vec![0; copies().max().map_or(0, |last| last + 1)];
        copies().for_each(|&entity| sizes[entity] += 1);
        let least = match singletons {
            Singletons::Keep => 1,
            Singletons::Drop => 2,
        };
        let mut numbers = vec![None; sizes.len()];
        for (number, size) in numbers
            .iter_mut()
            .zip(sizes)
            .filter(|(_, size)| *size >= least)
        {
            *number = Some(self.entity_sizes.len());
            self.entity_sizes.push(size);
        }
        for mention in &mut self.mentions {
            mention
                .entities
                .retain_mut(|entity| numbers[*entity].map(|number| *entity = number).is_some());
        }
        self.mentions.retain(|mention| !mention.entities.is_empty());
    }
}

fn scored<'a>(
    text: &'a Text,
    mention: &'a Mention,
    head: usize,
    places: &Places,
) -> ScoredMention<'a> {
    let is_zero = text.is_empty_node(head) && matches!(places, Places::Nodes);
    ScoredMention {
        rank: 0,
        span: &mention.span,
        places: places.of_span(text, &mention.span),
        head: Places::of_node(text, head),
        zero: is_zero.then(|| text.get(head, Field::Deps)),
        entities: vec![mention.entity as usize],
    }
}
