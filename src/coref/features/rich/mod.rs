//! The rich features, made in two passes.
//!
//! A network ranks a few dozen candidates of each mention and builds entities from its choices. The few likeliest
//! candidates become the rows, with the network's scores and its entities among their features. Each training
//! document is ranked by a network that never saw it, so its rows look like those of a new text.

mod candidates;
mod columns;
mod discourse;
mod entity;
mod first_pass;
mod folds;
mod inputs;
mod meaning;
mod mention;
mod network;
mod pair;
mod section;
mod vocabulary;
mod word_set;

use rayon::prelude::*;

pub use self::columns::{entries, sources};
pub use self::network::Network;
pub use self::vocabulary::Vocabulary;

use self::discourse::{Discourse, Reading};
use self::first_pass::FirstPass;
use self::folds::{MAX_FOLDS, Training};
use self::inputs::Encoder;
use self::mention::InText;
use super::{FeatureSet, Pairs, Revision, Usage};
use crate::coref::Span;
use crate::coref::analysis::{Knowledge, Lexicon, Syntax, voices};
use crate::coref::example::{Example, learn_lexicon};
use crate::error::Result;
use crate::interrupt;
use crate::simd::Simd;

pub struct Extractor {
    pub revision: Revision,
    pub usage: Usage,
    pub lexicon: Lexicon,
    pub vocabulary: Vocabulary,
    /// One for each fold. A new text gets the mean of their probabilities.
    pub networks: Vec<Network>,
}

impl Extractor {
    pub fn learn(
        examples: &[Example],
        revision: Revision,
        usage: &Usage,
        seed: u64,
    ) -> Result<(Self, Vec<Pairs>)> {
        let (lexicon, facts) = learn_lexicon(examples, meaning::facts);
        let syntaxes: Vec<Syntax> = examples
            .par_iter()
            .map(|example| Syntax::new(example.text))
            .collect();
        let texts = syntaxes.par_iter().zip(examples);
        let discourses: Vec<Discourse> = texts
            .map(|(syntax, example)| Discourse::new(syntax, &example.spans))
            .collect();
        let training = Training {
            examples,
            discourses: &discourses,
            lexicon: &lexicon,
            facts: &facts,
            revision,
            usage,
        };
        let vocabulary = training.vocabulary();
        let networks = training.networks(&vocabulary, seed)?;

        let extractor = Self {
            revision,
            usage: usage.clone(),
            lexicon,
            vocabulary,
            networks,
        };
        let held_out = |at: usize| {
            let network = &extractor.networks[at % extractor.networks.len()];
            let knowledge = extractor.lexicon.without(&facts[at]);
            extractor.ranked_by(
                std::slice::from_ref(network),
                &discourses[at],
                &examples[at].spans,
                knowledge,
            )
        };
        let pairs = (0..examples.len())
            .into_par_iter()
            .map(held_out)
            .collect::<Result<_>>()?;
        Ok((extractor, pairs))
    }

    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        let fits = |network: &Network| network.mention_inputs == self.vocabulary.size();
        (1..=MAX_FOLDS).contains(&self.networks.len()) && self.networks.iter().all(fits)
    }

    pub fn pairs(&self, syntax: &Syntax, spans: &[Span]) -> Result<Pairs> {
        let discourse = Discourse::new(syntax, spans);
        self.ranked_by(&self.networks, &discourse, spans, self.lexicon.whole())
    }

    fn ranked_by(
        &self,
        networks: &[Network],
        discourse: &Discourse,
        spans: &[Span],
        knowledge: Knowledge,
    ) -> Result<Pairs> {
        let reading = Reading::new(discourse, knowledge);
        let mentions = InText::all(&reading);
        let text = Encoder::new(&self.usage).encode(&mentions, &self.vocabulary);
        let blank = |anaphor| vec![0.0; text.pairs_of(anaphor).len() + 1];
        let mut means: Vec<Vec<f32>> = (0..spans.len()).map(blank).collect();
        for network in networks {
            interrupt::check()?;
            let shares = network
                .probabilities(Simd::chosen()?, &text)
                .into_iter()
                .flatten();
            for (mean, share) in means.iter_mut().flatten().zip(shares) {
                *mean += share / networks.len() as f32;
            }
        }
        let voices = match FeatureSet::Rich.tells_participants(&self.usage) {
            true => voices(discourse.syntax, spans),
            false => vec![None; spans.len()],
        };
        let pass = FirstPass::new(&text.pair_candidates, means, &voices);
        Ok(columns::describe(&mentions, &pass, &self.usage))
    }
}
