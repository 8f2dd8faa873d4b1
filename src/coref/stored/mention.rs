//! A stored mention. A stored response is a list of them for each document.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Checked, require, stored_as};
use crate::coref::format::MAX_NESTING;
use crate::coref::{Document, Mention, Span, Text};
use crate::error::{self, Error};

#[derive(Serialize, Deserialize)]
pub struct StoredMention<'a> {
    runs: Cow<'a, [(u32, u32)]>,
    entity: u32,
    head: Option<u32>,
    entity_type: Cow<'a, str>,
}

stored_as!(Mention, StoredMention);

impl<'a> StoredMention<'a> {
    pub fn of(mention: &'a Mention) -> Self {
        Self {
            runs: Cow::Borrowed(&mention.span.0),
            entity: mention.entity,
            head: mention.head,
            entity_type: Cow::Borrowed(&mention.entity_type),
        }
    }

    pub fn restored(self) -> Checked<Mention> {
        let are_runs = !self.runs.is_empty() && self.runs.iter().all(|(first, last)| first <= last);
        let are_apart = self
            .runs
            .is_sorted_by(|before, after| before.1.saturating_add(1) < after.0);
        require(are_runs && are_apart, "a mention's words are out of order")?;
        let span = Span(self.runs.into_owned());
        require(
            self.head.is_none_or(|head| span.contains(head as usize)),
            "a mention's head lies outside it",
        )?;
        Ok(Mention {
            span,
            entity: self.entity,
            head: self.head,
            entity_type: self.entity_type.into_owned(),
        })
    }
}

pub fn check_mentions(mentions: &[Mention], text: &Text) -> Checked {
    let is_inside = |mention: &Mention| mention.span.last() < text.nodes().len();
    require(
        mentions.iter().all(is_inside),
        "a mention lies outside its text",
    )?;
    let is_numbered = |mention: &Mention| (mention.entity as usize) < mentions.len();
    require(
        mentions.iter().all(is_numbered),
        "there are more entities than mentions",
    )?;
    require(
        mentions.is_sorted_by_key(|mention| &mention.span),
        "mentions are out of order",
    )?;
    require(
        Mention::nesting(mentions) <= MAX_NESTING,
        "mentions nest too deeply",
    )
}

/// Refuses stored responses that are not responses to these documents, which their own bytes cannot show.
pub fn check_responses(documents: &[&Document], responses: &[Vec<Mention>]) -> error::Result<()> {
    let mut pairs = documents.iter().zip(responses);
    require(
        documents.len() == responses.len(),
        "they are for other documents",
    )
    .and_then(|()| {
        pairs.try_for_each(|(document, mentions)| check_mentions(mentions, &document.text))
    })
    .map_err(|cause| Error::damaged(format!("the stored chains cannot be read: {cause}")))
}
