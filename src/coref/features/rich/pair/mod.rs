//! The features of an anaphor and an earlier candidate together.

mod agreement;
mod between;
mod speakers;
mod strings;
mod syntax;

use super::mention::InText;
use super::section::{Section, SingleWord};
use crate::coref::corpus::attribute::Value;
use crate::coref::features::analysis::Agreement;
use crate::coref::features::declaration::{Declared, Subject};

pub const SECTIONS: &[Section<Pair>] = &[
    between::SECTION,
    strings::SECTION,
    agreement::SECTION,
    speakers::SECTION,
    syntax::SECTION,
];

pub struct Pair<'a> {
    anaphor: &'a InText<'a>,
    candidate: &'a InText<'a>,
    /// How many content words they share.
    shared_words: usize,
    /// The steps from the anaphor's head and from the candidate's up to the lowest word above both, or zeros.
    steps: [usize; 2],
}

impl Subject for Pair<'static> {
    type Of<'a> = Pair<'a>;
}

type Feature = Declared<Pair<'static>>;
type Single = SingleWord<Pair<'static>>;

impl<'a> Pair<'a> {
    pub fn new(mentions: &'a [InText<'a>], (anaphor, candidate): (u32, u32)) -> Self {
        let (anaphor, candidate) = (&mentions[anaphor as usize], &mentions[candidate as usize]);
        Self {
            anaphor,
            candidate,
            shared_words: anaphor
                .mention
                .content
                .shared_with(&candidate.mention.content),
            steps: syntax::steps(anaphor, candidate).unwrap_or_default(),
        }
    }

    /// The anaphor's and the candidate's value of one of the user's attributes, if both have one.
    pub fn own(&self, attribute: &str) -> Option<(&'a Value, &'a Value)> {
        self.anaphor
            .own(attribute)
            .zip(self.candidate.own(attribute))
    }

    fn has_no_pronoun(&self) -> bool {
        !self.anaphor.core.is_pronominal() && !self.candidate.core.is_pronominal()
    }

    /// How far apart the two are in some count.
    fn gap(&self, count: impl Fn(&InText) -> usize) -> usize {
        count(self.anaphor).abs_diff(count(self.candidate))
    }

    /// The code of whether the two have the same value.
    fn equality<T: PartialEq>(&self, value: impl Fn(&InText) -> Option<T>) -> usize {
        equality(value(self.anaphor), value(self.candidate))
    }
}

fn equality<T: PartialEq>(own: Option<T>, other: Option<T>) -> usize {
    let both = own.zip(other);
    both.map_or(Agreement::Unknown, |(first, other)| {
        Agreement::of(first == other)
    }) as usize
}
