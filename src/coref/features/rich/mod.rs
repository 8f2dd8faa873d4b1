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
mod fold;
mod folds;
mod inputs;
mod meaning;
mod mention;
mod network;
mod pair;
mod section;
mod vectors;
mod vocabulary;
mod word_set;

use rayon::prelude::*;

pub use self::columns::{entries, sources};
pub use self::fold::Fold;
pub use self::network::Network;
pub use self::vectors::columns::entries as vector_entries;
pub use self::vectors::{Ranker, sources as vector_sources};
pub use self::vocabulary::Vocabulary;

use self::discourse::{Discourse, Interpretation};
use self::first_pass::FirstPass;
use self::folds::{MAX_FOLDS, Training};
use self::inputs::Encoder;
use self::mention::InText;
use super::analysis::{Knowledge, Lexicon, Syntax, voices};
use super::{FeatureSet, Pairs, Revision, Usage, own};
use crate::coref::Span;
use crate::coref::corpus::example::{Example, learn_lexicon};
use crate::coref::dialogue::Dialogue;
use crate::error::Result;

pub struct Extractor {
    pub usage: Usage,
    pub lexicon: Lexicon,
    pub vocabulary: Vocabulary,
    /// A new text gets the mean of their probabilities.
    pub folds: Vec<Fold>,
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
            .map(|(syntax, example)| {
                Discourse::new(
                    syntax,
                    &example.spans,
                    &example.certainties,
                    example.dialogue.as_ref(),
                )
            })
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
        let folds = training.folds(&vocabulary, seed)?;

        let extractor = Self {
            usage: usage.clone(),
            lexicon,
            vocabulary,
            folds,
        };
        let held_out = |at: usize| {
            let fold = &extractor.folds[at % extractor.folds.len()];
            let knowledge = extractor.lexicon.without(&facts[at]);
            extractor.ranked_by(
                std::slice::from_ref(fold),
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
        let fits = |fold: &Fold| fold.network.mention_inputs == self.vocabulary.size();
        (1..=MAX_FOLDS).contains(&self.folds.len()) && self.folds.iter().all(fits)
    }

    pub fn pairs(
        &self,
        syntax: &Syntax,
        spans: &[Span],
        certainties: &[f32],
        dialogue: Option<&Dialogue>,
    ) -> Result<Pairs> {
        let discourse = Discourse::new(syntax, spans, certainties, dialogue);
        self.ranked_by(&self.folds, &discourse, spans, self.lexicon.whole())
    }

    fn ranked_by(
        &self,
        folds: &[Fold],
        discourse: &Discourse,
        spans: &[Span],
        knowledge: Knowledge,
    ) -> Result<Pairs> {
        let interpretation = Interpretation::new(discourse, knowledge);
        let mentions = InText::all(&interpretation);
        let text = Encoder::new(&self.usage).encode(&mentions, &self.vocabulary);
        let [rankings, by_vectors] = fold::rankings(folds, &text, discourse, &self.usage)?;
        let voices = match FeatureSet::Rich.tells_participants(&self.usage) {
            true => voices(discourse.syntax, spans),
            false => vec![None; spans.len()],
        };
        let pass = FirstPass::new(rankings, &voices);
        let mut table = columns::describe(&mentions, &pass, &self.usage);
        if let Some(of_text) = &discourse.vectors {
            let columns =
                vectors::columns::describe(of_text, &pass, &by_vectors, &table.pairs, &self.usage);
            table.columns.extend(columns);
        }
        let heads = mentions.iter().map(|mention| mention.core.head);
        table
            .columns
            .extend(own::columns(discourse.syntax, heads, &table.pairs));
        Ok(table)
    }
}
