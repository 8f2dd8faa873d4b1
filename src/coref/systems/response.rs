//! A resolver's answer for one document.

use super::link::Links;
use crate::coref::{Document, Mention, Span, format};

pub struct Response {
    /// In the order of their spans, and ready to be scored or written.
    pub mentions: Vec<Mention>,
    /// For each mention, the score with which it joined its entity. The first of an entity has none.
    pub link_scores: Vec<Option<f32>>,
}

impl Response {
    /// From the spans that were linked, each with its head if it has one.
    pub(in crate::coref) fn new(
        spans: impl Iterator<Item = (Span, Option<u32>)>,
        links: Links,
    ) -> Self {
        let mention = |((span, head), entity)| Mention {
            head,
            ..Mention::new(span, entity)
        };
        let mut mentions: Vec<Mention> = spans.zip(links.entities).map(mention).collect();
        format::make_writable(&mut mentions);
        // A mention that could not be written in its entity now starts one of its own.
        let (mut link_scores, mut entities) = (links.scores, 0);
        for (mention, score) in mentions.iter().zip(&mut link_scores) {
            if mention.entity == entities {
                entities += 1;
                *score = None;
            }
        }
        Self {
            mentions,
            link_scores,
        }
    }

    /// The document's distinct mentions, as linked. Each keeps its head, which is part of what names it.
    pub(in crate::coref) fn with_own_spans(document: &Document, links: Links) -> Self {
        let spans = document
            .distinct_mentions()
            .map(|mention| (mention.span.clone(), mention.head));
        Self::new(spans, links)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_that_is_taken_out_of_its_entity_loses_its_score() {
        let spans = [(0, 2), (1, 3), (5, 5)].map(|(first, last)| (Span::new(first, last), None));
        let links = Links {
            entities: vec![0; 3],
            scores: vec![None, Some(0.7), Some(0.9)],
        };
        let response = Response::new(spans.into_iter(), links);
        assert!(
            response
                .mentions
                .iter()
                .map(|mention| mention.entity)
                .eq([0, 1, 0])
        );
        assert_eq!(response.link_scores, [None, None, Some(0.9)]);
    }
}
