//! The features of one mention. Each makes a column for the candidate and one for the anaphor.

mod form;
mod learnt;
mod place;

use super::discourse::{Interpretation, Mention};
use super::meaning::Meaning;
use super::section::{Section, SingleWord};
use crate::coref::corpus::attribute::Value;
use crate::coref::features::analysis::{Profile, Syntax};
use crate::coref::features::declaration::{Declared, Subject};
use crate::coref::features::own;

pub const SECTIONS: &[Section<InText>] = &[form::SECTION, place::SECTION, learnt::SECTION];

/// Those that the text decides, and those that a lexicon does.
pub const UNLEARNT: &[Section<InText>] = SECTIONS.split_at(2).0;
pub const LEARNT: &[Section<InText>] = SECTIONS.split_at(2).1;

/// A mention with its surroundings.
#[derive(Clone, Copy)]
pub struct InText<'a> {
    pub interpretation: &'a Interpretation<'a>,
    pub syntax: &'a Syntax<'a>,
    pub at: usize,
    pub mention: &'a Mention<'a>,
    pub core: &'a Profile<'a>,
    pub meaning: &'a Meaning,
}

impl Subject for InText<'static> {
    type Of<'a> = InText<'a>;
}

type Feature = Declared<InText<'static>>;
type Single = SingleWord<InText<'static>>;

impl<'a> InText<'a> {
    pub fn all(interpretation: &'a Interpretation<'a>) -> Vec<Self> {
        let mentions = interpretation.discourse.mentions.iter().enumerate();
        let in_text = |(at, mention): (usize, &'a Mention<'a>)| Self {
            interpretation,
            syntax: interpretation.discourse.syntax,
            at,
            mention,
            core: &mention.core,
            meaning: &interpretation.meanings[at],
        };
        mentions.map(in_text).collect()
    }

    /// Its value of one of the user's attributes.
    pub fn own(&self, attribute: &str) -> Option<&'a Value> {
        own::value_of(self.syntax, attribute, self.core.head)
    }

    /// The smallest mention around it.
    pub fn outer(&self) -> Option<&'a Mention<'a>> {
        Some(&self.interpretation.discourse.mentions[self.mention.outer?])
    }
}
