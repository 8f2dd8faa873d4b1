//! The baseline that learns nothing: mentions whose heads have one lemma are one entity.

use super::link::Links;
use crate::coref::features::analysis::Syntax;
use crate::coref::{Span, Text};
use crate::learn::Description;

pub fn links(text: &Text, spans: &[Span]) -> Links {
    let (syntax, mut firsts) = (Syntax::new(text), foldhash::HashMap::default());
    let entity = |(span, at)| {
        let head = &syntax.words[syntax.head(span)];
        *firsts.entry(head.lemma_symbol).or_insert(at)
    };
    Links::unscored(spans.iter().zip(0..).map(entity).collect())
}

pub fn describe() -> Description {
    Description {
        size: 1,
        summary: serde_json::json!({"rule": "the same head lemma"}),
        ..Description::default()
    }
}
