//! The `vectors` group: what word vectors add to the candidates, to the first pass and to the columns.

mod batch;
pub mod columns;
mod pass;
mod pooling;
mod ranker;
mod type_guess;

pub use self::ranker::{Ranker, Taught};

use self::pooling::SpanWords;
use crate::coref::Span;
use crate::coref::features::analysis::{NodeVectors, Syntax};
use crate::coref::features::similarity::{Aspect, Directions};
use crate::coref::features::{Source, Stage};
use crate::vectors::Shape;

/// How many mentions back alike ones are sought, and how many are taken for each aspect.
const SOUGHT_AMONG: usize = 600;
const ALIKE: usize = 4;

/// The searches for candidates further back, each by one aspect.
pub const SEARCHES: [(Aspect, Source); 3] = [
    (
        Aspect::HeadContext,
        Source {
            meaning: "Mentions whose heads have the closest vectors",
            features: &["head_context_cosine"],
        },
    ),
    (
        Aspect::SpanWords,
        Source {
            meaning: "Mentions whose words have the closest vectors",
            features: &["span_word_cosine"],
        },
    ),
    (
        Aspect::SpanContext,
        Source {
            meaning: "Mentions that are closest in their contexts",
            features: &["span_context_cosine"],
        },
    ),
];

pub const RANKER: Source = Source {
    meaning: "The vectors themselves, and how surely they show each mention, in a second network. Without it, its other columns are empty",
    features: &["vector_odds"],
};

pub const TYPES: Source = Source {
    meaning: "The entity types of the training mentions, which that network also learns to tell",
    features: &["vector_odds", "type_agree"],
};

pub fn sources() -> Vec<(Stage, Source)> {
    let searches = SEARCHES.map(|(_, source)| (Stage::Candidates, source));
    searches
        .into_iter()
        .chain([(Stage::FirstPass, RANKER), (Stage::FirstPass, TYPES)])
        .collect()
}

/// What the vectors say of a text's mentions, before anything is learnt.
pub struct MentionVectors<'a> {
    nodes: NodeVectors<'a>,
    directions: Directions,
    words: SpanWords,
    /// How sure the network that found each mention was. Empty where none did.
    certainties: Vec<f32>,
    /// By search and then by mention: the earlier ones that it finds.
    pub alike: [Vec<Vec<u32>>; SEARCHES.len()],
}

impl<'a> MentionVectors<'a> {
    /// `None` for a text with no vectors. The `nearest` mentions before each are candidates anyway.
    pub fn new(
        syntax: &Syntax<'a>,
        spans: &[Span],
        certainties: &[f32],
        nearest: usize,
    ) -> Option<Self> {
        let nodes = NodeVectors::new(syntax)?;
        let directions = Directions::new(syntax, &nodes, spans);
        let alike = SEARCHES.map(|(aspect, _)| {
            let found = |anaphor: usize| most_alike(&directions, aspect, anaphor, nearest);
            (0..spans.len()).map(found).collect()
        });
        Some(Self {
            words: SpanWords::new(syntax, spans),
            certainties: certainties.to_vec(),
            nodes,
            directions,
            alike,
        })
    }

    pub fn shape(&self) -> Shape {
        self.nodes.shape()
    }
}

/// Of equally alike mentions, the closer wins.
fn most_alike(directions: &Directions, aspect: Aspect, anaphor: usize, nearest: usize) -> Vec<u32> {
    let mut best: Vec<(f32, u32)> = Vec::with_capacity(ALIKE + 1);
    for earlier in (anaphor.saturating_sub(SOUGHT_AMONG)..anaphor.saturating_sub(nearest)).rev() {
        let cosine = directions.cosine(aspect, anaphor, earlier);
        let place = best.partition_point(|neighbour| neighbour.0 >= cosine);
        if place < ALIKE {
            best.insert(place, (cosine, earlier as u32));
            best.truncate(ALIKE);
        }
    }
    best.into_iter().map(|(_, mention)| mention).collect()
}
