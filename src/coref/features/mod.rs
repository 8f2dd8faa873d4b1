//! Pairs of mentions and their features.

pub(super) mod analysis;
mod catalogue;
mod choice;
mod dataset;
mod declaration;
mod group;
pub(super) mod own;
mod pronoun;
mod revision;
pub(super) mod rich;
mod rows;
mod similarity;
mod soon;
#[cfg(test)]
mod tests;
mod training;
mod values;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use catalogue::{Entry, Source, Stage};
pub use choice::{Choice, Usage, is_glob, matches_glob};
pub use dataset::extract;
pub use group::Group;
pub use revision::Revision;
pub use rows::{Columns, FeatureSink, Pairs, stack};
pub use soon::{NAMES as SOON_FEATURES, training_pairs as soon_training_pairs};
pub use training::{
    CONSTANT_FEATURES, abridge_constant_features, constant_features, is_sampled, learning_table,
    named, training_pairs, training_table,
};
pub use values::Values;

use super::Span;
use super::corpus::example::{Example, learn_lexicon};
use super::dialogue::Dialogue;
use crate::error::{Error, Result};
use crate::interrupt;
use analysis::{Lexicon, Profile, Syntax};

/// The label of a pair that corefers.
pub const POSITIVE: &str = "1";

/// The most mentions that a resolver may look back over.
pub const MAX_WINDOW: usize = 2000;

/// Which pairs of mentions are made, and with which features.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FeatureSet {
    /// Dušek's 54 features of a pronoun and a noun or pronoun shortly before it
    Pronoun,
    /// Soon's pairs with Jia's 11 features
    Soon,
    /// String, agreement, speaker, syntax and entity features of each mention's likeliest antecedents
    Rich,
    /// The same sets with the group `vectors`. A spec names the plain set, and the vectors beside it.
    #[doc(hidden)]
    #[value(skip)]
    #[serde(skip)]
    PronounWithVectors,
    #[doc(hidden)]
    #[value(skip)]
    #[serde(skip)]
    RichWithVectors,
}

/// Which pairs are made, and how.
#[derive(Debug, Clone, Copy)]
pub struct Pairing {
    pub set: FeatureSet,
    pub revision: Revision,
    /// How many mentions back Soon's pairs reach.
    pub window: usize,
}

impl Pairing {
    pub fn latest(set: FeatureSet, window: usize) -> Self {
        Self {
            set,
            revision: Revision::LATEST,
            window,
        }
    }
}

impl FeatureSet {
    /// Soon's features are as published, and have no such group.
    pub(crate) fn with_vectors_if(self, has_vectors: bool) -> Self {
        match self {
            Self::Pronoun if has_vectors => Self::PronounWithVectors,
            Self::Rich if has_vectors => Self::RichWithVectors,
            other => other,
        }
    }

    pub(crate) fn without_vectors(self) -> Self {
        match self {
            Self::PronounWithVectors => Self::Pronoun,
            Self::RichWithVectors => Self::Rich,
            other => other,
        }
    }

    pub(crate) fn check_makes_chains(self) -> Result<()> {
        match self {
            Self::Pronoun | Self::PronounWithVectors => Err(makes_no_chains()),
            Self::Soon | Self::Rich | Self::RichWithVectors => Ok(()),
        }
    }
}

fn makes_no_chains() -> Error {
    Error::usage(
        "--features pronoun pairs single words and not mentions, so it cannot make chains; use it with extract",
    )
}

/// Makes the pairs of a text, with what it learnt from the training documents.
pub enum Extractor {
    Soon { lexicon: Lexicon, window: usize },
    Rich(rich::Extractor),
}

impl Extractor {
    /// Also gives each example's training pairs, whose features owe nothing to that example's own answers.
    ///
    /// The pairs have a column for each feature in use, and perhaps for others.
    pub fn learn(
        Pairing {
            set,
            revision,
            window,
        }: Pairing,
        usage: &Usage,
        examples: &[Example],
        seed: u64,
    ) -> Result<(Self, Vec<Pairs>)> {
        if examples.is_empty() {
            return Err(Error::failed(
                "these features are learnt on training documents, and there are none",
            ));
        }
        match set {
            FeatureSet::Pronoun | FeatureSet::PronounWithVectors => Err(makes_no_chains()),
            FeatureSet::Soon => {
                let (lexicon, facts) = learn_lexicon(examples, Example::class_facts);
                let pairs = examples.par_iter().zip(&facts).map(|(example, own_facts)| {
                    interrupt::check()?;
                    let syntax = Syntax::new(example.text);
                    let mentions =
                        Profile::all(&syntax, &example.spans, lexicon.without(own_facts));
                    Ok(soon::describe(
                        &syntax,
                        &mentions,
                        soon::training_pairs(example),
                    ))
                });
                let pairs = pairs.collect::<Result<_>>()?;
                Ok((Self::Soon { lexicon, window }, pairs))
            }
            FeatureSet::Rich | FeatureSet::RichWithVectors => {
                rich::Extractor::learn(examples, revision, usage, seed)
                    .map(|(extractor, pairs)| (Self::Rich(extractor), pairs))
            }
        }
    }

    /// The spans are distinct and in order. The rest is as in an [`Example`].
    pub(in crate::coref) fn pairs(
        &self,
        syntax: &Syntax,
        spans: &[Span],
        certainties: &[f32],
        dialogue: Option<&Dialogue>,
    ) -> Result<Pairs> {
        interrupt::check()?;
        match self {
            Self::Soon { lexicon, window } => Ok(soon::describe(
                syntax,
                &Profile::all(syntax, spans, lexicon.whole()),
                soon::all_pairs(spans.len(), *window),
            )),
            Self::Rich(extractor) => extractor.pairs(syntax, spans, certainties, dialogue),
        }
    }
}
