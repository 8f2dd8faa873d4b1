//! A sentence as the span finder reads it, with every span that could be a mention.

use std::ops::Range;

use super::cues::{self, Cues};
use crate::coref::features::analysis::{NodeVectors, Syntax};
use crate::coref::{Span, Text};

/// The most nodes of a mention that can be found.
pub const WIDEST: usize = 60;
/// A longer sentence is cut, so that a text with no sentence breaks takes no more memory than another.
const LONGEST: usize = 400;

/// The nodes of each stretch of a text.
pub fn ranges(text: &Text) -> impl Iterator<Item = Range<usize>> {
    let cut = |nodes: Range<usize>| {
        nodes
            .clone()
            .step_by(LONGEST)
            .map(move |first| first..nodes.end.min(first + LONGEST))
    };
    text.sentences()
        .iter()
        .flat_map(move |sentence| cut(sentence.nodes.clone()))
}

pub struct Candidate {
    /// Counted from the start of the stretch.
    pub first: u16,
    pub last: u16,
    pub cues: Cues,
    /// Known only in training.
    pub is_mention: bool,
}

pub struct Stretch<'a> {
    pub vectors: &'a NodeVectors<'a>,
    pub nodes: Range<usize>,
    /// One for each node.
    pub words: Vec<Vec<Option<u16>>>,
    pub spans: Vec<Candidate>,
}

impl<'a> Stretch<'a> {
    pub fn new(
        syntax: &Syntax,
        vectors: &'a NodeVectors<'a>,
        nodes: Range<usize>,
        reads_trees: bool,
    ) -> Self {
        let mut spans = Vec::new();
        for first in nodes.clone() {
            spans.extend(
                (first..nodes.end.min(first + WIDEST)).map(|last| Candidate {
                    first: (first - nodes.start) as u16,
                    last: (last - nodes.start) as u16,
                    cues: cues::of_span(syntax, first..last + 1, reads_trees),
                    is_mention: false,
                }),
            );
        }
        let words = nodes
            .clone()
            .map(|node| cues::of_word(syntax, node, reads_trees))
            .collect();
        Self {
            vectors,
            nodes,
            words,
            spans,
        }
    }

    /// `mentions` are those of the whole text, in order.
    pub fn knowing(mut self, mentions: &[Span]) -> Self {
        let start = mentions.partition_point(|span| span.first() < self.nodes.start);
        let inside = mentions[start..]
            .iter()
            .take_while(|span| self.nodes.contains(&span.first()));
        for mention in inside.filter(|span| span.is_continuous()) {
            let ends = (
                mention.first() - self.nodes.start,
                mention.last() - self.nodes.start,
            );
            let found = self
                .spans
                .binary_search_by_key(&ends, |span| (span.first.into(), span.last.into()));
            if let Ok(at) = found {
                self.spans[at].is_mention = true;
            }
        }
        self
    }

    /// The first and last node of each span, in the text.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let in_text = |node: u16| self.nodes.start + usize::from(node);
        self.spans
            .iter()
            .map(move |span| (in_text(span.first), in_text(span.last)))
    }
}
