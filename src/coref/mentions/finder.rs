//! Where a resolver's mentions come from.

use super::detect::Detector;
use super::spans::SpanFinder;
use crate::coref::corpus::example::Example;
use crate::coref::systems::link::Links;
use crate::coref::{Span, Text};
use crate::error::Result;

/// What to train. `above` is the least score of a mention.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finding {
    /// The spans that a document marks.
    Marked,
    InTrees {
        above: f64,
    },
    ByVectors {
        above: f64,
        reads_trees: bool,
    },
}

/// The mentions of a text, distinct and in order.
pub(in crate::coref) struct Found {
    pub spans: Vec<Span>,
    /// How sure a network was of each. Empty where none found them.
    pub certainties: Vec<f32>,
}

impl From<Vec<Span>> for Found {
    fn from(spans: Vec<Span>) -> Self {
        let certainties = Vec::new();
        Self { spans, certainties }
    }
}

pub(in crate::coref) enum Finder {
    Marked,
    InTrees(Box<Detector>),
    ByVectors(SpanFinder),
}

impl Finder {
    /// Also gives the examples as a linker will meet them, with the mistakes of finding.
    pub fn learn(
        finding: Finding,
        examples: Vec<Example<'_>>,
        seed: u64,
    ) -> Result<(Self, Vec<Example<'_>>)> {
        Ok(match finding {
            Finding::Marked => (Self::Marked, examples),
            Finding::InTrees { above } => {
                let detector = Detector::learn(&examples, above, seed)?;
                let examples = detector.with_detected_mentions(&examples)?;
                (Self::InTrees(Box::new(detector)), examples)
            }
            Finding::ByVectors { above, reads_trees } => {
                let (finder, examples) = SpanFinder::learn(&examples, reads_trees, above, seed)?;
                (Self::ByVectors(finder), examples)
            }
        })
    }

    /// A span is worth offering to the linker at a lower probability than it takes to be a mention on its own.
    pub fn without_doubtful(&self, found: Found, links: Links) -> (Found, Links) {
        let Self::ByVectors(SpanFinder { alone_above, .. }) = self else {
            return (found, links);
        };
        let mut sizes = vec![0; found.spans.len()];
        links
            .entities
            .iter()
            .for_each(|&entity| sizes[entity as usize] += 1);
        let is_kept = |at: &usize| {
            sizes[links.entities[*at] as usize] > 1
                || f64::from(found.certainties[*at]) > *alone_above
        };
        let kept = Vec::from_iter((0..sizes.len()).filter(is_kept));
        fn only<T: Clone>(kept: &[usize], all: &[T]) -> Vec<T> {
            kept.iter().map(|&at| all[at].clone()).collect()
        }
        (
            Found {
                spans: only(&kept, &found.spans),
                certainties: only(&kept, &found.certainties),
            },
            Links {
                entities: only(&kept, &links.entities),
                scores: only(&kept, &links.scores),
            },
        )
    }

    /// `None` where the mentions are the marked ones.
    pub fn find(&self, text: &Text) -> Result<Option<Found>> {
        match self {
            Self::Marked => Ok(None),
            Self::InTrees(detector) => Ok(Some(detector.detect(text)?.into())),
            Self::ByVectors(finder) => finder.find(text).map(Some),
        }
    }
}
