//! The rich features, made in two passes.
//!
//! A network ranks some fifty candidates of each mention and builds entities from its choices. The few likeliest
//! candidates become the rows, with the network's scores and its entities among their features. Each training
//! document is ranked by a network that never saw it, so its rows look like those of a new text.

mod candidates;
mod encode;
mod entity;
mod meaning;
mod mention;
mod network;
mod pair;

use rayon::prelude::*;

pub use self::encode::Vocabulary;
pub use self::network::Network;

use self::encode::Encoded;
use self::entity::FirstPass;
use self::mention::Discourse;
use super::{Columns, Pairs};
use crate::coref::Span;
use crate::coref::analysis::{Lexicon, Syntax};
use crate::coref::example::{Example, learn_lexicon};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::Simd;

const FOLDS: usize = 6;

pub struct Extractor {
    pub lexicon: Lexicon,
    pub vocabulary: Vocabulary,
    /// One for each fold. A new text gets the mean of their probabilities.
    pub networks: Vec<Network>,
}

impl Extractor {
    pub fn learn(examples: &[Example], seed: u64) -> Result<(Self, Vec<Pairs>)> {
        let simd = Simd::chosen()?;
        let (lexicon, facts) = learn_lexicon(examples, meaning::facts);
        let syntaxes: Vec<Syntax> = examples
            .par_iter()
            .map(|example| Syntax::new(example.text))
            .collect();
        let discourse = |at: usize| {
            Discourse::new(
                &syntaxes[at],
                &examples[at].spans,
                lexicon.without(&facts[at]),
            )
        };
        let discourses: Vec<Discourse> =
            (0..examples.len()).into_par_iter().map(discourse).collect();
        let vocabulary = Vocabulary::new(
            &discourses
                .par_iter()
                .map(Vocabulary::found_in)
                .collect::<Vec<_>>(),
        );
        let encoded = discourses
            .par_iter()
            .map(|discourse| interrupt::check().map(|()| vocabulary.encode(discourse)));
        let encoded: Vec<Encoded> = encoded.collect::<Result<_>>()?;
        let folds = FOLDS.min(examples.len());
        let learn_fold = |fold: usize| {
            // A single document has to rank itself.
            let others = (0..examples.len()).filter(|at| folds == 1 || at % folds != fold);
            let texts: Vec<_> = others
                .map(|at| (&encoded[at], examples[at].entities.as_slice()))
                .collect();
            Network::learn(
                &texts,
                vocabulary.size(),
                Random::new(seed, "first pass", fold as u64),
            )
        };
        let networks: Vec<Network> = (0..folds)
            .into_par_iter()
            .map(learn_fold)
            .collect::<Result<_>>()?;
        let pairs =
            discourses
                .par_iter()
                .zip(encoded)
                .enumerate()
                .map(|(at, (discourse, text))| {
                    interrupt::check()?;
                    Ok(describe(
                        discourse,
                        &FirstPass::new(
                            &text.pairs,
                            networks[at % folds].probabilities(simd, &text),
                            &discourse.voices,
                        ),
                    ))
                });
        let pairs = pairs.collect::<Result<_>>()?;
        Ok((
            Self {
                lexicon,
                vocabulary,
                networks,
            },
            pairs,
        ))
    }

    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        let fits = |network: &Network| {
            network.mention_inputs == self.vocabulary.size() && network.is_learnable()
        };
        self.vocabulary.is_learnable()
            && (1..=FOLDS).contains(&self.networks.len())
            && self.networks.iter().all(fits)
    }

    pub fn pairs(&self, syntax: &Syntax, spans: &[Span]) -> Result<Pairs> {
        let (simd, discourse) = (
            Simd::chosen()?,
            Discourse::new(syntax, spans, self.lexicon.whole()),
        );
        let text = self.vocabulary.encode(&discourse);
        let mut mean: Vec<Vec<f32>> = (0..spans.len())
            .map(|anaphor| vec![0.0; text.pairs_of(anaphor).len() + 1])
            .collect();
        for network in &self.networks {
            interrupt::check()?;
            let shares = network.probabilities(simd, &text).into_iter().flatten();
            mean.iter_mut()
                .flatten()
                .zip(shares)
                .for_each(|(mean, share)| *mean += share / self.networks.len() as f32);
        }
        Ok(describe(
            &discourse,
            &FirstPass::new(&text.pairs, mean, &discourse.voices),
        ))
    }
}

fn describe(discourse: &Discourse, pass: &FirstPass) -> Pairs {
    let pairs = pass.likely_pairs();
    let of_mentions = Columns::of(0..discourse.mentions.len(), |mention, row| {
        discourse.describe_mention(mention, row);
        pass.describe_mention(mention, row);
    });
    let mut columns = Pairs::spread(&pairs, &of_mentions);
    columns.extend(Columns::of(&pairs, |&(anaphor, candidate), row| {
        discourse.describe_pair(anaphor as usize, candidate as usize, row);
        pass.describe_pair(discourse, anaphor as usize, candidate as usize, row);
    }));
    Pairs { pairs, columns }
}
