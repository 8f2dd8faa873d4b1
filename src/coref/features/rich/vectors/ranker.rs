//! The first pass's second network, which reads the vectors beside the flags. It ranks the same candidates.

use std::ops::Range;

use rayon::prelude::*;

use super::MentionVectors;
use super::batch::{Batch, blocks};
use super::pass::{Layers, Pass, RankerInput};
use crate::coref::features::Usage;
use crate::coref::features::rich::inputs::Encoded;
use crate::coref::features::similarity::Aspect;
use crate::error::Result;
use crate::interrupt;
use crate::neural::{self, Schedule, Weights};
use crate::random::Random;
use crate::simd::widely;
use crate::vectors::Shape;

const SCHEDULE: Schedule = Schedule {
    epochs: 7,
    rate: 0.0012,
    decay: 0.6,
};

/// A wrong pair that was less probable than this takes part in only one of so many epochs.
const PLAINLY_WRONG: f32 = 1e-3;
const EPOCHS_OF_REST: usize = 4;

pub struct Ranker {
    layers: Layers,
    pub weights: Weights,
}

impl<'a> RankerInput<'a> {
    fn new(flags: &'a Encoded, vectors: &'a MentionVectors<'a>, usage: &Usage) -> Self {
        let cosines = Aspect::ALL.map(|aspect| usage.has(aspect.feature()));
        Self {
            flags,
            vectors,
            cosines,
        }
    }
}

/// A training text, with its answers.
pub struct Taught<'a> {
    pub flags: &'a Encoded,
    pub vectors: &'a MentionVectors<'a>,
    pub entities: &'a [u32],
    /// Each mention's place among the lexicon's types, if it is to be learnt.
    pub types: Vec<Option<usize>>,
}

/// Some anaphors of a training text.
struct RankerExample<'a> {
    text: RankerInput<'a>,
    answers: &'a Taught<'a>,
    anaphors: Range<usize>,
    /// The latest probability of each of their pairs.
    shares: Vec<f32>,
}

impl<'a> RankerExample<'a> {
    fn new(answers: &'a Taught<'a>, usage: &Usage, anaphors: Range<usize>) -> Self {
        let text = RankerInput::new(answers.flags, answers.vectors, usage);
        let pairs = anaphors
            .clone()
            .map(|anaphor| text.flags.pairs_of(anaphor).len());
        Self {
            text,
            answers,
            shares: vec![1.0; pairs.sum()],
            anaphors,
        }
    }

    fn is_right(&self, anaphor: usize, pair: usize) -> bool {
        let entities = self.answers.entities;
        entities[anaphor] == entities[self.text.flags.pair_candidates[pair] as usize]
    }

    /// Adds the gradient of the loss, which is minus the log probability of each anaphor's right choices together.
    #[inline(always)]
    fn teach(
        &mut self,
        layers: &Layers,
        weights: &Weights,
        gradient: &mut Weights,
        random: &mut Random,
    ) -> f32 {
        let first_pair = self.text.flags.pairs_of(self.anaphors.start).start;
        let batch = Batch::new(self.text.flags, self.anaphors.clone(), |anaphor, pair| {
            self.shares[pair - first_pair] > PLAINLY_WRONG
                || self.is_right(anaphor, pair)
                || random.below(EPOCHS_OF_REST) == 0
        });
        let pass = Pass::forward(layers, weights, self.text, &batch, Some(random));
        let (mut gradients, mut loss) = (pass.probabilities(), 0.0);
        for ((anaphor, pairs), shares) in batch.anaphors.iter().zip(&mut gradients) {
            let mut right = Vec::new();
            for (pair, share) in batch.pairs[pairs.clone()].iter().zip(&*shares) {
                self.shares[pair.at - first_pair] = *share;
                right.push(self.is_right(batch.mentions[*anaphor], pair.at));
            }
            right.push(!right.contains(&true));
            let mut of_right: Vec<&mut f32> = shares
                .iter_mut()
                .zip(right)
                .filter(|choice| choice.1)
                .map(|choice| choice.0)
                .collect();
            let together = of_right
                .iter()
                .map(|share| **share)
                .sum::<f32>()
                .max(f32::MIN_POSITIVE);
            of_right
                .iter_mut()
                .for_each(|share| **share -= **share / together);
            loss -= libm::logf(together);
        }
        let with_type = |&(at, _): &(usize, _)| Some((at, self.answers.types[batch.mentions[at]]?));
        let typed = Vec::from_iter(batch.anaphors.iter().filter_map(with_type));
        loss + pass.backward(&gradients, &typed, gradient)
    }
}

impl Ranker {
    /// There is at least one text.
    pub fn learn(
        texts: &[Taught],
        mention_inputs: usize,
        usage: &Usage,
        random: Random,
    ) -> Result<Self> {
        let mut examples = Vec::new();
        for text in texts {
            examples.extend(
                blocks(text.flags).map(|anaphors| RankerExample::new(text, usage, anaphors)),
            );
        }
        let (layers, plan) = Layers::new(texts[0].vectors.shape(), mention_inputs);
        let weights = neural::train(
            &plan,
            SCHEDULE,
            &mut examples,
            random,
            |example, weights, gradient, random| {
                widely(
                    #[inline(always)]
                    || example.teach(&layers, weights, gradient, random),
                );
            },
        )?;
        Ok(Self { layers, weights })
    }

    pub fn shape(&self) -> Shape {
        self.layers.shape
    }

    /// `None` unless training could have made it.
    pub fn of_bytes(shape: Shape, mention_inputs: usize, bytes: &[u8]) -> Option<Self> {
        let (layers, plan) = Layers::new(shape.is_possible().then_some(shape)?, mention_inputs);
        Weights::from_bytes(&plan, bytes).map(|weights| Self { layers, weights })
    }

    /// For each anaphor: the probability of each candidate, and then of a new entity.
    pub fn probabilities(
        &self,
        flags: &Encoded,
        vectors: &MentionVectors,
        usage: &Usage,
    ) -> Result<Vec<Vec<f32>>> {
        vectors.shape().check_is(self.shape())?;
        let text = RankerInput::new(flags, vectors, usage);
        let of_block = |anaphors| {
            interrupt::check()?;
            let batch = Batch::new(flags, anaphors, |_, _| true);
            Ok(widely(
                #[inline(always)]
                || Pass::forward(&self.layers, &self.weights, text, &batch, None).probabilities(),
            ))
        };
        let blocks = Vec::from_iter(blocks(flags)).into_par_iter();
        Ok(blocks.map(of_block).collect::<Result<Vec<_>>>()?.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::corpus::example::Example;
    use crate::coref::features::FeatureSet;
    use crate::coref::features::analysis::{Lexicon, Syntax};
    use crate::coref::features::rich::discourse::{self, Discourse};
    use crate::coref::features::rich::inputs::{Encoder, MentionInputs};
    use crate::coref::features::rich::{Vocabulary, mention};
    use crate::coref::testing::demo_with_vectors;

    #[test]
    fn the_gradient_is_that_of_the_loss() {
        let document = &demo_with_vectors()[0];
        let (example, syntax) = (Example::new(document), Syntax::new(&document.text));
        let (discourse, usage) = (
            Discourse::new(
                &syntax,
                &example.spans,
                &vec![0.7; example.spans.len()],
                None,
            ),
            Usage::all(FeatureSet::RichWithVectors),
        );
        let interpretation = discourse::Interpretation::new(&discourse, Lexicon::blank());
        let mentions = mention::InText::all(&interpretation);
        let found = MentionInputs::new(mention::SECTIONS, &usage).found_in(&mentions);
        let vocabulary = Vocabulary::learn(&vec![found; 9]);
        let flags = Encoder::new(&usage).encode(&mentions, &vocabulary);
        let vectors = discourse.vectors.as_ref().unwrap();
        let (layers, plan) = Layers::new(vectors.nodes.shape(), vocabulary.size());
        let taught = Taught {
            flags: &flags,
            vectors,
            entities: &example.entities,
            types: example
                .entities
                .iter()
                .map(|&entity| Some(entity as usize % 3))
                .collect(),
        };
        neural::check_gradient(&plan, |weights, gradient| {
            let mut block = RankerExample::new(&taught, &usage, 4..12);
            block.teach(
                &layers,
                weights,
                gradient,
                &mut Random::new(0, "dropout", 0),
            )
        });
    }
}
