//! One vector for a mention: a mean of its words' vectors, in which the network learns which word counts.
//!
//! The head counts most at first. Without a tree it is only a guess, which the network soon improves on.

use crate::coref::Span;
use crate::coref::features::analysis::{NodeVectors, Syntax};
use crate::coref::features::similarity::READ_WORDS;
use crate::matrix::{Matrix, add_scaled, dot};
use crate::neural::{Parameter, Plan, Slot, Weights, softmax};

/// Whether a word is its mention's head, its first word, its last, or in a mention inside it; and how far in it is.
const PLACES: usize = 5;
const FIRST_PLACE_SCORES: [f32; PLACES] = [2.0, 0.0, 0.0, -1.0, 0.0];

struct Word {
    node: usize,
    place: [f32; PLACES],
}

/// The words that are read of each mention. Its first and its last are always among them.
pub struct SpanWords(Vec<Vec<Word>>);

impl SpanWords {
    pub fn new(syntax: &Syntax, spans: &[Span]) -> Self {
        let mut smallest_around = vec![usize::MAX; syntax.words.len()];
        for span in spans {
            for node in span.nodes().take(READ_WORDS) {
                smallest_around[node] = span.size().min(smallest_around[node]);
            }
        }
        let words = |span: &Span| {
            let head = syntax.head(span);
            let mut nodes =
                Vec::from_iter(span.nodes().take(READ_WORDS).chain([head, span.last()]));
            nodes.sort_unstable();
            nodes.dedup();
            let word = |(at, node): (usize, usize)| {
                let is_inner = smallest_around[node] < span.size();
                let flags = [
                    node == head,
                    node == span.first(),
                    node == span.last(),
                    is_inner,
                ];
                let [head, first, last, inner] = flags.map(f32::from);
                Word {
                    node,
                    place: [head, first, last, inner, (at as f32).sqrt()],
                }
            };
            nodes.into_iter().enumerate().map(word).collect()
        };
        Self(spans.iter().map(words).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Attention {
    by_vector: Slot,
    by_place: Slot,
}

/// A mention's words as vectors, each with its share of the mean.
pub struct Pooled<'a> {
    words: &'a [Word],
    pub vectors: Matrix,
    shares: Vec<f32>,
    pub mean: Vec<f32>,
}

impl Attention {
    pub fn new(plan: &mut Plan, width: usize) -> Self {
        let row = |columns, pace| Parameter {
            rows: 1,
            columns,
            spread: 0.0,
            pace,
        };
        Self {
            by_vector: plan.add(row(width, 0.5)),
            by_place: plan.add(row(PLACES, 10.0)),
        }
    }

    #[inline(always)]
    pub fn pool<'a>(
        self,
        weights: &Weights,
        nodes: &NodeVectors,
        all: &'a SpanWords,
        mention: usize,
    ) -> Pooled<'a> {
        let (words, width) = (&all.0[mention], nodes.shape().width());
        let (mut vectors, mut shares) = (Matrix::zeros(words.len(), width), Vec::new());
        for (at, word) in words.iter().enumerate() {
            nodes.add_to(word.node, 1.0, vectors.row_mut(at));
            let by_place = dot(&word.place, &FIRST_PLACE_SCORES)
                + dot(&word.place, &weights[self.by_place].cells);
            shares.push(by_place + dot(vectors.row(at), &weights[self.by_vector].cells));
        }
        softmax(&mut shares);
        let mut mean = vec![0.0; width];
        for (at, &share) in shares.iter().enumerate() {
            add_scaled(&mut mean, share, vectors.row(at));
        }
        Pooled {
            words,
            vectors,
            shares,
            mean,
        }
    }

    /// `gradients` are those of the loss with respect to the mean.
    #[inline(always)]
    pub fn add_gradient(self, gradient: &mut Weights, pooled: &Pooled, gradients: &[f32]) {
        let of_mean = dot(gradients, &pooled.mean);
        for (at, word) in pooled.words.iter().enumerate() {
            let vector = pooled.vectors.row(at);
            let derivative = pooled.shares[at] * (dot(gradients, vector) - of_mean);
            add_scaled(&mut gradient[self.by_vector].cells, derivative, vector);
            add_scaled(&mut gradient[self.by_place].cells, derivative, &word.place);
        }
    }
}
