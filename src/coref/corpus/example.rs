//! A training document: the only form in which a learner sees gold coreference.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::coref::dialogue::Dialogue;
use crate::coref::features::analysis::{Lexicon, Symbol, Syntax};
use crate::coref::{Document, Span, Text};

pub struct Example<'a> {
    pub text: &'a Text,
    /// Distinct and in order.
    pub spans: Vec<Span>,
    /// The entity and the entity type of each span.
    pub entities: Vec<u32>,
    pub types: Vec<&'a str>,
    /// How sure a network was of each span. Empty where none found them.
    pub certainties: Vec<f32>,
    /// Who speaks its quotations, where that has been guessed.
    pub dialogue: Option<Dialogue>,
}

impl<'a> Example<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            text: &document.text,
            spans: document.spans(),
            entities: document
                .distinct_mentions()
                .map(|mention| mention.entity)
                .collect(),
            types: document
                .distinct_mentions()
                .map(|mention| mention.entity_type.as_str())
                .collect(),
            certainties: Vec::new(),
            dialogue: None,
        }
    }

    /// The example with found mentions in place of its own. `own` says which of those each stands for, if any.
    pub fn with_spans(&self, spans: Vec<Span>, gold_positions: &[Option<usize>]) -> Self {
        let first_unused = self.entities.iter().max().map_or(0, |last| last + 1);
        let entity =
            |(gold, fresh): (&Option<usize>, u32)| gold.map_or(fresh, |at| self.entities[at]);
        Self {
            text: self.text,
            spans,
            entities: gold_positions
                .iter()
                .zip(first_unused..)
                .map(entity)
                .collect(),
            types: gold_positions
                .iter()
                .map(|gold| gold.map_or("", |at| self.types[at]))
                .collect(),
            certainties: Vec::new(),
            dialogue: None,
        }
    }

    /// For each mention, the closest earlier mention of its entity.
    pub fn antecedents(&self) -> Vec<Option<usize>> {
        let mut latest = foldhash::HashMap::default();
        self.entities
            .iter()
            .enumerate()
            .map(|(at, entity)| latest.insert(entity, at))
            .collect()
    }

    /// Each head lemma with each type that it has here.
    pub fn class_facts(&self) -> HashSet<Symbol> {
        let syntax = Syntax::new(self.text);
        let typed = self
            .spans
            .iter()
            .zip(&self.types)
            .filter(|(_, name)| !name.is_empty());
        typed
            .map(|(span, name)| syntax.words[syntax.head(span)].lemma_symbol.and_text(name))
            .collect()
    }
}

/// The lexicon of the examples' facts, and each example's own share of it.
pub fn learn_lexicon<'a>(
    examples: &[Example<'a>],
    facts: impl Fn(&Example<'a>) -> HashSet<Symbol> + Send + Sync,
) -> (Lexicon, Vec<HashSet<Symbol>>) {
    let facts: Vec<HashSet<Symbol>> = examples.par_iter().map(facts).collect();
    (
        Lexicon::learn(
            &facts,
            examples
                .iter()
                .flat_map(|example| example.types.iter().copied()),
        ),
        facts,
    )
}
