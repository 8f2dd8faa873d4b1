//! Finds mentions from word vectors. Every span of a sentence gets a probability, and the likely ones that do not
//! cross are kept. Trees are read only if they are asked for.

mod cues;
mod network;
mod recurrence;
mod stretch;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use self::network::{Layers, Pass};
use self::stretch::{Stretch, WIDEST};
use super::finder::Found;
use crate::coref::corpus::example::Example;
use crate::coref::features::analysis::{NodeVectors, Syntax};
use crate::coref::{Span, Text};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::neural::{self, Schedule, Weights};
use crate::random::Random;
use crate::simd::widely;
use crate::vectors::Shape;

const FOLDS: usize = 3;
/// A small corpus gets more epochs, up to a limit, so that it has about so many steps.
const STEPS: usize = 2000;
const EPOCHS: RangeInclusive<usize> = 14..=20;
/// About so many nodes go through the network together.
const BATCH: usize = 384;
/// A wrong span stands for a missed mention in training, if over this share of their words is in both.
const NEAR_MISS: f32 = 0.5;
const ALONE_ABOVE: f64 = 0.5;

pub struct SpanFinder {
    pub shape: Shape,
    pub reads_trees: bool,
    /// The least probability of a mention.
    pub threshold: f64,
    /// That of one which is linked to no other.
    pub alone_above: f64,
    layers: Layers,
    /// One for each fold. A new text gets the mean of their probabilities.
    pub networks: Vec<Weights>,
}

fn schedule(batches: usize) -> Schedule {
    Schedule {
        epochs: (STEPS / batches.max(1)).clamp(*EPOCHS.start(), *EPOCHS.end()),
        rate: 0.003,
        decay: 0.1,
    }
}

/// Cuts a list of stretches into batches.
fn batches<T>(items: impl IntoIterator<Item = T>, nodes: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    let (mut all, mut filled): (Vec<Vec<T>>, usize) = (Vec::new(), BATCH);
    for item in items {
        if filled >= BATCH {
            all.push(Vec::new());
            filled = 0;
        }
        filled += nodes(&item);
        all.last_mut().expect("one was added").push(item);
    }
    all
}

fn vectors_of<'a>(syntax: &Syntax<'a>) -> Result<NodeVectors<'a>> {
    NodeVectors::new(syntax).ok_or_else(|| {
        Error::failed("mentions are found from word vectors, and a document has none")
    })
}

impl SpanFinder {
    /// Also gives the examples as a linker will meet them: with the mentions found by a network that never saw them.
    pub fn learn<'a>(
        examples: &[Example<'a>],
        reads_trees: bool,
        threshold: f64,
        seed: u64,
    ) -> Result<(Self, Vec<Example<'a>>)> {
        let syntaxes: Vec<Syntax> = examples
            .par_iter()
            .map(|example| Syntax::new(example.text))
            .collect();
        let vectors: Vec<NodeVectors> = syntaxes.iter().map(vectors_of).collect::<Result<_>>()?;
        let shape = vectors
            .first()
            .ok_or_else(|| Error::failed("there is no document to learn mentions from"))?
            .shape();
        let stretches_of = |at: usize| {
            let labelled = |nodes| {
                Stretch::new(&syntaxes[at], &vectors[at], nodes, reads_trees)
                    .knowing(&examples[at].spans)
            };
            Vec::from_iter(stretch::ranges(examples[at].text).map(labelled))
        };
        let stretches: Vec<Vec<Stretch>> = (0..examples.len())
            .into_par_iter()
            .map(stretches_of)
            .collect();

        let ((layers, plan), folds) = (Layers::new(shape), FOLDS.min(examples.len()));
        let learn_fold = |fold: usize| {
            // A single document has to find its own mentions.
            let others = stretches
                .iter()
                .enumerate()
                .filter(|(at, _)| folds == 1 || at % folds != fold);
            let mut others = Vec::from_iter(others.flat_map(|(_, stretches)| stretches));
            let mut random = Random::new(seed, "mention spans", fold as u64);
            random.shuffle(&mut others);
            let mut minibatches = batches(others, |stretch| stretch.nodes.len());
            neural::train(
                &plan,
                schedule(minibatches.len()),
                &mut minibatches,
                random,
                |batch, weights, gradient, random| {
                    widely(
                        #[inline(always)]
                        || Pass::forward(&layers, weights, batch, Some(random)).backward(gradient),
                    );
                },
            )
        };
        let networks = (0..folds)
            .into_par_iter()
            .map(learn_fold)
            .collect::<Result<_>>()?;
        let finder = Self {
            shape,
            reads_trees,
            threshold,
            alone_above: ALONE_ABOVE,
            layers,
            networks,
        };

        let held_out = |(at, example): (usize, &Example<'a>)| {
            let Found { spans, certainties } =
                finder.found_by(&finder.networks[at % folds..][..1], &syntaxes[at])?;
            let gold = gold_of(&spans, &example.spans);
            Ok(Example {
                certainties,
                ..example.with_spans(spans, &gold)
            })
        };
        let examples: Vec<Example> = examples
            .par_iter()
            .enumerate()
            .map(held_out)
            .collect::<Result<_>>()?;
        if examples.iter().all(|example| example.spans.is_empty()) {
            return Err(Error::failed(format!(
                "no span of the training documents scores above {threshold} as a mention; train on more text, or lower --mention-above"
            )));
        }
        Ok((finder, examples))
    }

    /// `None` unless training could have made it.
    pub fn of_bytes(
        shape: Shape,
        reads_trees: bool,
        threshold: f64,
        networks: &[&[u8]],
    ) -> Option<Self> {
        let (layers, plan) = Layers::new(shape.is_possible().then_some(shape)?);
        let networks = networks
            .iter()
            .map(|bytes| Weights::from_bytes(&plan, bytes));
        let networks: Vec<Weights> = networks.collect::<Option<_>>()?;
        (1..=FOLDS).contains(&networks.len()).then_some(Self {
            shape,
            reads_trees,
            threshold,
            alone_above: ALONE_ABOVE,
            layers,
            networks,
        })
    }

    pub(in crate::coref) fn find(&self, text: &Text) -> Result<Found> {
        self.found_by(&self.networks, &Syntax::new(text))
    }

    fn found_by(&self, networks: &[Weights], syntax: &Syntax) -> Result<Found> {
        let vectors = vectors_of(syntax)?;
        vectors.shape().check_is(self.shape)?;
        let found_in = |ranges: Vec<_>| {
            interrupt::check()?;
            let stretch = |nodes| Stretch::new(syntax, &vectors, nodes, self.reads_trees);
            let stretches = Vec::from_iter(ranges.into_iter().map(stretch));
            let batch = Vec::from_iter(&stretches);
            let mut means = vec![0.0; stretches.iter().map(|stretch| stretch.spans.len()).sum()];
            for weights in networks {
                let shares = widely(
                    #[inline(always)]
                    || Pass::forward(&self.layers, weights, &batch, None).probabilities(),
                );
                crate::matrix::add_scaled(&mut means, (networks.len() as f32).recip(), &shares);
            }
            let spans = stretches.iter().flat_map(Stretch::places).zip(means);
            Ok(without_crossing(
                spans
                    .filter(|&(_, share)| f64::from(share) > self.threshold)
                    .collect(),
            ))
        };
        let batches = batches(stretch::ranges(syntax.text), |nodes| nodes.len());
        let found: Vec<Vec<(Span, f32)>> = batches
            .into_par_iter()
            .map(found_in)
            .collect::<Result<_>>()?;
        let (spans, certainties) = found.into_iter().flatten().unzip();
        Ok(Found { spans, certainties })
    }
}

/// The most nested that found mentions may be. Only a very low threshold gets there.
const DEEPEST: usize = 12;

/// Of two spans that cross, the likelier stays, or else the earlier. Each is its first and its last node.
fn without_crossing(mut likely: Vec<((usize, usize), f32)>) -> Vec<(Span, f32)> {
    likely.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut kept: BTreeMap<(usize, usize), f32> = BTreeMap::new();
    for ((first, last), share) in likely {
        let near = kept.range((first.saturating_sub(WIDEST), 0)..(last + 1, 0));
        let touching = Vec::from_iter(
            near.map(|(other, _)| other)
                .filter(|other| other.1 >= first),
        );
        let is_nested = |&&(start, end): &&(usize, usize)| {
            (start <= first && last <= end) || (first <= start && end <= last)
        };
        let depth = |node: usize| {
            touching
                .iter()
                .filter(|other| (other.0..=other.1).contains(&node))
                .count()
        };
        if touching.iter().all(is_nested) && (first..=last).all(|node| depth(node) < DEEPEST) {
            kept.insert((first, last), share);
        }
    }
    let as_span = |((first, last), share)| (Span::new(first, last), share);
    let mut spans = Vec::from_iter(kept.into_iter().map(as_span));
    spans.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    spans
}

/// For each found span, the gold mention that it is, or else a missed one that it nearly is. Both lists are in order.
fn gold_of(found: &[Span], gold: &[Span]) -> Vec<Option<usize>> {
    let mut matches = Vec::from_iter(found.iter().map(|span| gold.binary_search(span).ok()));
    let mut is_taken = Vec::from_iter(gold.iter().map(|span| found.binary_search(span).is_ok()));
    for (span, position) in found
        .iter()
        .zip(&mut matches)
        .filter(|(_, gold)| gold.is_none())
    {
        let overlap = |at: usize| {
            let shared = span.nodes().filter(|&node| gold[at].contains(node)).count();
            (
                at,
                shared as f32 / (span.size() + gold[at].size() - shared) as f32,
            )
        };
        let start = gold.partition_point(|other| other.first() + WIDEST < span.first());
        let near = start..gold.partition_point(|other| other.first() <= span.last());
        let missed = near.filter(|&at| !is_taken[at]).map(overlap);
        let best = missed
            .filter(|scored| scored.1 >= NEAR_MISS)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((at, _)) = best {
            (*position, is_taken[at]) = (Some(at), true);
        }
    }
    matches
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::testing::demo_with_vectors;

    #[test]
    fn the_gradient_is_that_of_the_loss() {
        let document = &demo_with_vectors()[0];
        let syntax = Syntax::new(&document.text);
        let vectors = vectors_of(&syntax).unwrap();
        let labelled =
            |nodes| Stretch::new(&syntax, &vectors, nodes, true).knowing(&document.spans());
        let stretches = Vec::from_iter(stretch::ranges(&document.text).take(2).map(labelled));
        let ((layers, plan), batch) = (Layers::new(vectors.shape()), Vec::from_iter(&stretches));
        neural::check_gradient(&plan, |weights, gradient| {
            Pass::forward(
                &layers,
                weights,
                &batch,
                Some(&mut Random::new(0, "dropout", 0)),
            )
            .backward(gradient)
        });
    }

    #[test]
    fn nested_spans_stay_and_of_crossing_ones_the_likelier() {
        let likely = vec![((0, 2), 0.6), ((2, 4), 0.9), ((3, 3), 0.5), ((0, 0), 0.5)];
        assert_eq!(
            without_crossing(likely),
            [
                (Span::new(0, 0), 0.5),
                (Span::new(2, 4), 0.9),
                (Span::new(3, 3), 0.5)
            ]
        );
    }

    #[test]
    fn a_missed_mention_goes_to_one_span_that_nearly_is_it() {
        let spans = |ends: &[(usize, usize)]| {
            Vec::from_iter(ends.iter().map(|&(first, last)| Span::new(first, last)))
        };
        let (found, gold) = (
            spans(&[(0, 3), (1, 3), (6, 7), (6, 6), (9, 9)]),
            spans(&[(0, 4), (6, 6)]),
        );
        assert_eq!(gold_of(&found, &gold), [Some(0), None, None, Some(1), None]);
    }
}
