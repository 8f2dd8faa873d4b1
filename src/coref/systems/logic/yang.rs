//! Yang et al.'s entity-mention model: clauses decide whether a mention joins a partly built entity.

use rayon::prelude::*;
use serde_json::json;

use super::clause::{Clause, covers};
use super::induce::{Examples, MAX_CLAUSES, induce};
use super::literals::{Facts, Literals, are_known};
use crate::coref::corpus::example::{Example, learn_lexicon};
use crate::coref::features::analysis::{Lexicon, Profile, Syntax};
use crate::coref::{Span, Text};
use crate::error::Result;
use crate::interrupt;
use crate::learn::{Description, Rule};

/// An entity is represented by its latest mentions, so that a long chain costs no more than a short one.
const MENTIONS_SEEN: usize = 12;

pub struct EntityMention {
    pub lexicon: Lexicon,
    /// The most accurate first.
    pub clauses: Vec<Clause>,
    /// How many mentions back an entity's last one may lie.
    pub window: usize,
}

/// The entities built so far, each named by its first mention.
#[derive(Default)]
struct Partial {
    entity_of: Vec<usize>,
    members: Vec<Vec<usize>>,
}

impl Partial {
    fn add(&mut self, antecedent: Option<usize>) {
        let mention = self.entity_of.len();
        let entity = antecedent.map_or(mention, |antecedent| self.entity_of[antecedent]);
        self.entity_of.push(entity);
        self.members.push(Vec::new());
        self.members[entity].push(mention);
    }

    /// The last mention of each entity, from the most recent back to `first`.
    fn latest(&self, first: usize) -> impl Iterator<Item = usize> {
        (first..self.entity_of.len())
            .rev()
            .filter(|&at| self.members[self.entity_of[at]].last() == Some(&at))
    }

    /// The entity of `member`, as the next mention sees it.
    fn literals(&self, facts: &Facts, member: usize) -> Vec<Literals> {
        let members = self.members[self.entity_of[member]]
            .iter()
            .rev()
            .take(MENTIONS_SEEN);
        members
            .map(|&earlier| facts.of(self.entity_of.len(), earlier))
            .collect()
    }
}

/// For each anaphoric mention: its own entity, and each entity whose last mention is closer.
fn examples_of(example: &Example, facts: &Facts, window: usize) -> Vec<(bool, Vec<Literals>)> {
    let (mut partial, mut found) = (Partial::default(), Vec::new());
    for (anaphor, antecedent) in example.antecedents().into_iter().enumerate() {
        if let Some(closest) = antecedent {
            let closer = partial.latest((closest + 1).max(anaphor.saturating_sub(window)));
            found.extend(
                closer
                    .chain([closest])
                    .map(|last| (last == closest, partial.literals(facts, last))),
            );
        }
        partial.add(antecedent);
    }
    found
}

impl EntityMention {
    pub fn learn(examples: &[Example], window: usize, min_accuracy: f64) -> Result<Self> {
        let (lexicon, own_facts) = learn_lexicon(examples, Example::class_facts);
        let found = examples.par_iter().zip(&own_facts).map(|(example, votes)| {
            let syntax = Syntax::new(example.text);
            examples_of(
                example,
                &Facts::new(&Profile::all(
                    &syntax,
                    &example.spans,
                    lexicon.without(votes),
                )),
                window,
            )
        });
        let (mut positives, mut negatives) = (Examples::default(), Examples::default());
        for (is_positive, entity) in found.collect::<Vec<_>>().into_iter().flatten() {
            if is_positive {
                &mut positives
            } else {
                &mut negatives
            }
            .add(entity);
        }
        let mut clauses = induce(&positives, &negatives, 2, min_accuracy)?;
        clauses.sort_by(|a, b| b.accuracy().total_cmp(&a.accuracy()));
        Ok(Self {
            lexicon,
            clauses,
            window,
        })
    }

    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        let is_possible = |clause: &Clause| {
            let is_counted =
                clause.positives > 0 && clause.positives.checked_add(clause.negatives).is_some();
            is_counted && clause.body.into_iter().all(are_known)
        };
        self.clauses.len() <= MAX_CLAUSES && self.clauses.iter().all(is_possible)
    }

    /// Each mention joins the entity for which the most accurate clause fires; of equals, the most recent.
    pub fn resolve(&self, text: &Text, spans: &[Span]) -> Result<Vec<u32>> {
        let syntax = Syntax::new(text);
        let mentions = Profile::all(&syntax, spans, self.lexicon.whole());
        let (facts, mut partial) = (Facts::new(&mentions), Partial::default());
        for anaphor in 0..spans.len() {
            interrupt::check()?;
            let fired = partial
                .latest(anaphor.saturating_sub(self.window))
                .filter_map(|last| {
                    let entity = partial.literals(&facts, last);
                    self.clauses
                        .iter()
                        .find(|clause| covers(clause.body, &entity))
                        .map(|clause| (last, clause.accuracy()))
                });
            let best = fired.reduce(|best, next| if next.1 > best.1 { next } else { best });
            partial.add(best.map(|(last, _)| last));
        }
        Ok(partial
            .entity_of
            .iter()
            .map(|&entity| entity as u32)
            .collect())
    }

    pub fn describe(&self) -> Description {
        let rule = |clause: &Clause| Rule {
            conditions: clause.over_entity(),
            decision: "link(A,B)".into(),
            support: clause.positives,
            confidence: clause.accuracy(),
            certain: clause.negatives == 0,
        };
        let rules: Vec<Rule> = self.clauses.iter().map(rule).collect();
        let with_two = rules
            .iter()
            .filter(|rule| rule.conditions.contains("(A,D)"))
            .count();
        let summary = json!({"clauses": rules.len(), "clauses_on_two_mentions": with_two});
        Description {
            size: rules.len(),
            summary,
            rules,
            ..Description::default()
        }
    }
}
