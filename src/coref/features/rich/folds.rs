//! Trains the first pass: one network for each fold of the documents, on the others.

use foldhash::HashSet;
use rayon::prelude::*;

use super::discourse::{Discourse, Interpretation};
use super::fold::Fold;
use super::inputs::{Encoded, Encoder, MentionInputs};
use super::mention::{self, InText};
use super::network::{Network, Schedule};
use super::vectors::{RANKER, Ranker, TYPES, Taught};
use super::vocabulary::Vocabulary;
use crate::coref::corpus::example::Example;
use crate::coref::features::analysis::{Lexicon, Symbol};
use crate::coref::features::{Revision, Usage};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;

pub const MAX_FOLDS: usize = 6;

/// The number of folds, and how each network is trained.
fn plan(revision: Revision) -> (usize, Schedule) {
    match revision {
        Revision::First => (
            MAX_FOLDS,
            Schedule {
                epochs: 10,
                rate: 0.06,
                rest_below: &[],
            },
        ),
        Revision::Second => (
            4,
            Schedule {
                epochs: 8,
                rate: 0.07,
                rest_below: &[3e-3, 3e-4, 3e-5],
            },
        ),
    }
}

pub struct Training<'a> {
    pub examples: &'a [Example<'a>],
    pub discourses: &'a [Discourse<'a>],
    pub lexicon: &'a Lexicon,
    /// Each document's share of the lexicon.
    pub facts: &'a [HashSet<Symbol>],
    pub revision: Revision,
    pub usage: &'a Usage,
}

impl Training<'_> {
    /// All networks share it, so from the second revision on it owes nothing to the lexicon's votes.
    pub fn vocabulary(&self) -> Vocabulary {
        let (counted, assured) = match self.revision {
            Revision::First => (mention::SECTIONS, Vec::new()),
            Revision::Second => {
                let learnt = MentionInputs::new(mention::LEARNT, self.usage);
                (mention::UNLEARNT, learnt.possible(&self.lexicon.types))
            }
        };
        let counted = MentionInputs::new(counted, self.usage).with_own(self.usage);
        let found_in = |(discourse, own_facts)| {
            let knowledge = match self.revision {
                Revision::First => self.lexicon.without(own_facts),
                Revision::Second => Lexicon::blank(),
            };
            let interpretation = Interpretation::new(discourse, knowledge);
            let mut found = counted.found_in(&InText::all(&interpretation));
            found.extend(&assured);
            found
        };
        let texts = self.discourses.par_iter().zip(self.facts);
        Vocabulary::learn(&texts.map(found_in).collect::<Vec<_>>())
    }

    /// A document's fold is its position, modulo the number of networks.
    pub fn folds(&self, vocabulary: &Vocabulary, seed: u64) -> Result<Vec<Fold>> {
        let (folds, schedule) = plan(self.revision);
        let (documents, folds) = (0..self.examples.len(), folds.min(self.examples.len()));
        // In the first revision, a fold's own answers stay in the lexicon by which its network reads the others.
        let read_once = match self.revision {
            Revision::First => {
                Some(self.encode(&Vec::from_iter(documents.clone()), self.lexicon, vocabulary)?)
            }
            Revision::Second => None,
        };
        let learn_fold = |fold: usize| {
            // A single document has to rank itself.
            let (others, held_out): (Vec<usize>, Vec<usize>) = documents
                .clone()
                .partition(|at| folds == 1 || at % folds != fold);
            let read_afresh;
            let texts: Vec<&Encoded> = match &read_once {
                Some(all) => others.iter().map(|&at| &all[at]).collect(),
                None => {
                    let lexicon = self
                        .lexicon
                        .less(held_out.iter().map(|&at| &self.facts[at]));
                    read_afresh = self.encode(&others, &lexicon, vocabulary)?;
                    read_afresh.iter().collect()
                }
            };
            let answers = others
                .iter()
                .map(|&at| self.examples[at].entities.as_slice());
            let texts = Vec::from_iter(texts.into_iter().zip(answers));
            let random = |purpose| Random::new(seed, purpose, fold as u64);
            let network =
                Network::learn(&texts, vocabulary.size(), schedule, random("first pass"))?;
            let ranker = self.ranker(&others, &texts, vocabulary, random("vector ranker"))?;
            Ok(Fold { network, ranker })
        };
        (0..folds).into_par_iter().map(learn_fold).collect()
    }

    /// `texts` are those of `documents`, with their entities.
    fn ranker(
        &self,
        documents: &[usize],
        texts: &[(&Encoded, &[u32])],
        vocabulary: &Vocabulary,
        random: Random,
    ) -> Result<Option<Ranker>> {
        let learns_types = self.usage.allows(TYPES);
        let place = |name: &&str| {
            let place = self.lexicon.types.iter().position(|known| known == name);
            place.filter(|_| learns_types)
        };
        let with_vectors = |(&at, &(flags, entities)): (&usize, &(_, _))| {
            Some(Taught {
                flags,
                vectors: self.discourses[at].vectors.as_ref()?,
                entities,
                types: self.examples[at].types.iter().map(place).collect(),
            })
        };
        let texts: Option<Vec<_>> = documents.iter().zip(texts).map(with_vectors).collect();
        let learn = |texts: Vec<_>| Ranker::learn(&texts, vocabulary.size(), self.usage, random);
        texts
            .filter(|_| self.usage.allows(RANKER))
            .map(learn)
            .transpose()
    }

    /// Each document is read without its own votes.
    fn encode(
        &self,
        documents: &[usize],
        lexicon: &Lexicon,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Encoded>> {
        let encoder = Encoder::new(self.usage);
        let encode = |&at: &usize| {
            interrupt::check()?;
            let interpretation =
                Interpretation::new(&self.discourses[at], lexicon.without(&self.facts[at]));
            Ok(encoder.encode(&InText::all(&interpretation), vocabulary))
        };
        documents.par_iter().map(encode).collect()
    }
}
