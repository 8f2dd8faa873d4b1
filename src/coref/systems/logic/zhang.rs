//! Zhang et al.'s system, reconstructed: induced clauses become the soft formulas of a Markov logic network in
//! which transitivity is hard.
//!
//! Given the evidence, a world's log weight is the sum of `s(i, j)` over its coreferent pairs, where `s` adds the
//! weights of the formulas that fire. Only partitions are possible worlds.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::json;

use super::induce::{Examples, MAX_CLAUSES, induce};
use super::literals::{Facts, Literals, are_known, named, spell};
use super::partition::best_partition;
use crate::coref::corpus::example::{Example, learn_lexicon};
use crate::coref::features::analysis::{Lexicon, Profile, Symbol, Syntax};
use crate::coref::features::soon_training_pairs;
use crate::coref::{Span, Text};
use crate::error::Result;
use crate::interrupt;
use crate::learn::{Description, Rule};

/// Pairs are scored up to so many mentions apart, and beyond that if they share a head or are aliases.
const NEAR: usize = 50;
const FAR_MATCHES: usize = 20;
/// The bodies of the formulas that are given and not induced: three clashes, and four signs of coreference.
const GIVEN: [&str; 7] = [
    "number_agree(B,C,0)",
    "gender_agree(B,C,0)",
    "class_agree(B,C,0)",
    "full_match(B,C,1)",
    "head_match(B,C,1)",
    "apposition(B,C,1)",
    "predicate_nominal(B,C,1)",
];
const PENALTY: f64 = 1.0;
/// The most passes over the weights in fitting them. Each moves a weight by 1 at most.
const SWEEPS: usize = 500;
/// Fitting ends when no weight moves by this much.
const SETTLED: f64 = 1e-5;

/// `body ⇒ coref(B,C)`. With a negative weight it is the same as `body ⇒ ¬coref(B,C)` with a positive one.
pub struct Formula {
    pub body: Literals,
    pub weight: f64,
    /// The training pairs of which the body holds: those that do not corefer, and those that do.
    pub pairs: [u64; 2],
}

pub struct MarkovLogic {
    pub lexicon: Lexicon,
    pub formulas: Vec<Formula>,
}

fn scored_pairs(mentions: &[Profile]) -> Vec<(usize, usize)> {
    let (mut index, mut pairs): (HashMap<Symbol, Vec<usize>>, _) = (HashMap::default(), Vec::new());
    for (anaphor, later) in mentions.iter().enumerate() {
        let mut found: Vec<usize> = (anaphor.saturating_sub(NEAR)..anaphor).collect();
        for key in later
            .name
            .iter()
            .copied()
            .chain(later.initials)
            .chain([later.word.lemma_symbol])
        {
            let earlier = index.entry(key).or_default();
            let matches = |&at: &usize| {
                at != anaphor && (later.same_head(&mentions[at]) || later.is_alias(&mentions[at]))
            };
            found.extend(
                earlier
                    .iter()
                    .copied()
                    .rev()
                    .take(FAR_MATCHES)
                    .filter(matches),
            );
            if earlier.last() != Some(&anaphor) {
                earlier.push(anaphor);
            }
        }
        found.sort_unstable();
        found.dedup();
        pairs.extend(found.into_iter().map(|earlier| (anaphor, earlier)));
    }
    pairs
}

impl MarkovLogic {
    /// Clauses are induced from Soon's pairs. Weights are fitted to all scored pairs, as inference sums over those.
    pub fn learn(examples: &[Example], min_accuracy: f64) -> Result<Self> {
        let (lexicon, own_facts) = learn_lexicon(examples, Example::class_facts);
        let found = examples.par_iter().zip(&own_facts).map(|(example, votes)| {
            let syntax = Syntax::new(example.text);
            let mentions = Profile::all(&syntax, &example.spans, lexicon.without(votes));
            let facts = Facts::new(&mentions);
            let labelled = |(b, c): (usize, usize)| {
                (facts.of(b, c), example.entities[b] == example.entities[c])
            };
            let sampled = soon_training_pairs(example)
                .into_iter()
                .map(|(b, c)| labelled((b as usize, c as usize)));
            (
                sampled.collect::<Vec<_>>(),
                scored_pairs(&mentions)
                    .into_iter()
                    .map(labelled)
                    .collect::<Vec<_>>(),
            )
        });
        let (mut by_label, mut counts) = (
            [Examples::default(), Examples::default()],
            HashMap::<Literals, [u64; 2]>::default(),
        );
        for (sampled, scored) in found.collect::<Vec<_>>() {
            sampled
                .into_iter()
                .for_each(|(literals, corefer)| by_label[usize::from(corefer)].add(vec![literals]));
            scored.into_iter().for_each(|(literals, corefer)| {
                counts.entry(literals).or_default()[usize::from(corefer)] += 1
            });
        }
        let induced = induce(&by_label[1], &by_label[0], 1, min_accuracy)?;
        let given = [0]
            .into_iter()
            .chain(GIVEN.map(|literal| named(&[literal])));
        let mut bodies: Vec<Literals> = given.collect();
        let is_new = |body: &Literals| !bodies.contains(body);
        bodies.extend(
            induced
                .iter()
                .map(|clause| clause.body[0])
                .filter(is_new)
                .collect::<Vec<_>>(),
        );
        Ok(Self {
            lexicon,
            formulas: fit_weights(&bodies, &counts)?,
        })
    }

    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        let is_possible = |&Formula {
                               body,
                               weight,
                               pairs,
                           }: &Formula| {
            are_known(body)
                && weight.abs() <= SWEEPS as f64
                && pairs[0].checked_add(pairs[1]).is_some()
        };
        let induced = self.formulas.len().checked_sub(1 + GIVEN.len());
        induced.is_some_and(|induced| induced <= MAX_CLAUSES)
            && self.formulas.iter().all(is_possible)
    }

    pub fn resolve(&self, text: &Text, spans: &[Span]) -> Result<Vec<u32>> {
        let syntax = Syntax::new(text);
        let mentions = Profile::all(&syntax, spans, self.lexicon.whole());
        let (facts, mut known) = (Facts::new(&mentions), HashMap::default());
        let edges = scored_pairs(&mentions)
            .into_iter()
            .map(|(anaphor, earlier)| {
                let literals = facts.of(anaphor, earlier);
                let fired = self
                    .formulas
                    .iter()
                    .filter(|formula| literals & formula.body == formula.body);
                // In millionths, so that sums are exact and the search must end.
                let weight = known
                    .entry(literals)
                    .or_insert_with(|| fired.map(|formula| (formula.weight * 1e6) as i64).sum());
                (anaphor, earlier, *weight)
            });
        best_partition(spans.len(), &edges.collect::<Vec<_>>())
    }

    pub fn describe(&self) -> Description {
        let rule = |formula: &Formula| {
            let (negation, support) = if formula.weight < 0.0 {
                ("not ", formula.pairs[0])
            } else {
                ("", formula.pairs[1])
            };
            Rule {
                conditions: if formula.body == 0 {
                    "true".into()
                } else {
                    spell(formula.body, "C").join(", ")
                },
                decision: format!("{negation}coref(B,C) [weight {:.3}]", formula.weight.abs()),
                support,
                confidence: support as f64 / (formula.pairs[0] + formula.pairs[1]).max(1) as f64,
                certain: false,
            }
        };
        let transitivity = Rule {
            conditions: "coref(B,C), coref(C,D)".into(),
            decision: "coref(B,D) [hard]".into(),
            support: 0,
            confidence: 1.0,
            certain: true,
        };
        let rules: Vec<Rule> = self
            .formulas
            .iter()
            .map(rule)
            .chain([transitivity])
            .collect();
        let summary =
            json!({"formulas": rules.len(), "induced": self.formulas.len() - 1 - GIVEN.len()});
        Description {
            size: rules.len(),
            summary,
            rules,
            ..Description::default()
        }
    }
}

/// Logistic regression on which formulas fire, with an L2 penalty, by Newton steps on one weight at a time.
pub(super) fn fit_weights(
    bodies: &[Literals],
    counts: &HashMap<Literals, [u64; 2]>,
) -> Result<Vec<Formula>> {
    let mut patterns: BTreeMap<Vec<usize>, [u64; 2]> = BTreeMap::new();
    for (literals, [apart, together]) in counts {
        let fired = (0..bodies.len()).filter(|&at| literals & bodies[at] == bodies[at]);
        let pairs = patterns.entry(fired.collect()).or_default();
        *pairs = [pairs[0] + apart, pairs[1] + together];
    }
    let mut formulas: Vec<Formula> = bodies
        .iter()
        .map(|&body| Formula {
            body,
            weight: 0.0,
            pairs: [0; 2],
        })
        .collect();
    let mut firing = vec![Vec::new(); bodies.len()];
    for (pattern, (fired, pairs)) in patterns.iter().enumerate() {
        for &at in fired {
            firing[at].push((pattern, pairs.map(|count| count as f64)));
            formulas[at].pairs = [0, 1].map(|label| formulas[at].pairs[label] + pairs[label]);
        }
    }
    let mut sums = vec![0.0; patterns.len()];
    for _ in 0..SWEEPS {
        interrupt::check()?;
        let mut largest: f64 = 0.0;
        for (formula, firing) in formulas.iter_mut().zip(&firing) {
            let (mut gradient, mut curvature) = (-PENALTY * formula.weight, PENALTY);
            for &(pattern, [apart, together]) in firing {
                let probability = 1.0 / (1.0 + libm::exp(-sums[pattern]));
                gradient += together - (apart + together) * probability;
                curvature += (apart + together) * probability * (1.0 - probability);
            }
            let step = (gradient / curvature).clamp(-1.0, 1.0);
            formula.weight += step;
            firing
                .iter()
                .for_each(|&(pattern, _)| sums[pattern] += step);
            largest = largest.max(step.abs());
        }
        if largest < SETTLED {
            break;
        }
    }
    Ok(formulas)
}
