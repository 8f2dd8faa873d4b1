//! How alike two mentions are, by the cosines of their word vectors.

use super::analysis::{NodeVectors, Syntax};
use super::declaration::{Declared, Subject};
use super::{Group, Values};
use crate::coref::Span;
use crate::simd::{Simd, vectorised};

/// The most words of a mention whose vectors are read.
pub const READ_WORDS: usize = 24;

/// What is compared. A word by itself is the lowest layer of its vector, and in its context the layers above.
#[derive(Clone, Copy)]
pub enum Aspect {
    HeadWord,
    HeadContext,
    SpanWords,
    SpanContext,
}

impl Aspect {
    pub const ALL: [Self; 4] = [
        Self::HeadWord,
        Self::HeadContext,
        Self::SpanWords,
        Self::SpanContext,
    ];

    pub fn feature(self) -> &'static str {
        FEATURES[self as usize].name
    }
}

/// A vector in bytes, whose products are exact in any order.
struct Direction {
    bytes: Box<[i8]>,
    inverse_length: f32,
}

vectorised! {
    fn product(a: &[i8], b: &[i8]) -> i32 {
        a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }
}

impl Direction {
    fn of(simd: Simd, values: &[f32]) -> Self {
        let largest = values
            .iter()
            .fold(1e-6, |most, value| value.abs().max(most));
        let bytes: Box<[i8]> = values
            .iter()
            .map(|value| (127.0 * value / largest) as i8)
            .collect();
        let inverse_length = (product(simd, &bytes, &bytes).max(1) as f32).sqrt().recip();
        Self {
            bytes,
            inverse_length,
        }
    }
}

/// The directions of a text's mentions, in each aspect.
pub struct Directions {
    of_mentions: Vec<[Direction; 4]>,
    simd: Simd,
}

impl Directions {
    pub fn new(syntax: &Syntax, vectors: &NodeVectors, spans: &[Span]) -> Self {
        let (simd, shape) = (Simd::in_force(), vectors.shape());
        let directions = |span: &Span| {
            let (mut head, mut sum) = (vec![0.0; shape.width()], vec![0.0; shape.width()]);
            vectors.add_to(syntax.head(span), 1.0, &mut head);
            span.nodes()
                .take(READ_WORDS)
                .for_each(|node| vectors.add_to(node, 1.0, &mut sum));
            let (word, context) = (shape.lowest(), shape.upper());
            let parts = [
                &head[word.clone()],
                &head[context.clone()],
                &sum[word],
                &sum[context],
            ];
            parts.map(|values| Direction::of(simd, values))
        };
        Self {
            of_mentions: spans.iter().map(directions).collect(),
            simd,
        }
    }

    pub fn cosine(&self, aspect: Aspect, a: usize, b: usize) -> f32 {
        let [a, b] = [a, b].map(|mention| &self.of_mentions[mention][aspect as usize]);
        product(self.simd, &a.bytes, &b.bytes) as f32 * a.inverse_length * b.inverse_length
    }

    pub fn compared(&self, pairs: &[(u32, u32)]) -> Vec<Compared<'_>> {
        let compared = |&pair| Compared {
            directions: self,
            pair,
        };
        pairs.iter().map(compared).collect()
    }
}

pub struct Compared<'a> {
    directions: &'a Directions,
    pair: (u32, u32),
}

impl Subject for Compared<'static> {
    type Of<'a> = Compared<'a>;
}

impl Compared<'_> {
    fn cosine(&self, aspect: Aspect) -> f64 {
        let (anaphor, candidate) = self.pair;
        rounded(
            self.directions
                .cosine(aspect, anaphor as usize, candidate as usize),
        )
    }
}

/// A cosine in fiftieths, which keeps a column's values few.
pub fn rounded(cosine: f32) -> f64 {
    // Adding zero turns a negative zero into a plain one.
    (50.0 * f64::from(cosine)).round() / 50.0 + 0.0
}

type Feature = Declared<Compared<'static>>;

/// In the order of [`Aspect`].
pub const FEATURES: &[Feature] = &[
    Feature::number(
        "head_word_cosine",
        Group::Vectors,
        "How alike the heads are as words, by the lowest layer of their vectors",
        Values::Cosine,
        |pair| pair.cosine(Aspect::HeadWord),
    ),
    Feature::number(
        "head_context_cosine",
        Group::Vectors,
        "How alike the heads are in their contexts, by the layers above",
        Values::Cosine,
        |pair| pair.cosine(Aspect::HeadContext),
    ),
    Feature::number(
        "span_word_cosine",
        Group::Vectors,
        "How alike the mentions' words are, by the mean of their lowest layers",
        Values::Cosine,
        |pair| pair.cosine(Aspect::SpanWords),
    ),
    Feature::number(
        "span_context_cosine",
        Group::Vectors,
        "How alike the mentions are in their contexts, by the mean of the layers above",
        Values::Cosine,
        |pair| pair.cosine(Aspect::SpanContext),
    ),
];

/// All that single words have.
pub const OF_HEADS: &[Feature] = FEATURES.split_at(2).0;
