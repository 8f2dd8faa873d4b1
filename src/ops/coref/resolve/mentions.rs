//! The second stage: the mentions, which are given or are found.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::corpora::Corpora;
use super::input::Input;
use super::pairs::PairStage;
use crate::coref::features::FeatureSet;
use crate::coref::format::plain::Conventions;
use crate::coref::{Document, Finding, Resolver};
use crate::engine::{Lab, Run, limits};
use crate::error::{Error, Result};

pub const SAVED_CONVENTIONS: &str = "word conventions";

/// Where the mentions come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mentions {
    /// The spans that the documents mark, and nothing else of their annotation
    Gold,
    /// Spans found in the dependency trees by a learnt filter
    Detect,
    /// Spans found from word vectors, with no parse
    Spans,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct MentionStage {
    #[serde(rename = "mentions")]
    pub source: Mentions,
    /// The least score of a mention that is found.
    #[serde(rename = "mention-above")]
    pub above: Option<f64>,
}

impl MentionStage {
    pub const GOLD: Self = Self {
        source: Mentions::Gold,
        above: None,
    };

    pub fn reads_trees(&self) -> bool {
        self.source == Mentions::Detect
    }

    /// Whether a network over the vectors finds them. `detect` does without, where the pairs leave out that whole group.
    pub fn finds_by_vectors(&self, input: &Input, pairs: &PairStage) -> bool {
        let uses_group = |set: FeatureSet| {
            pairs
                .choice()
                .of_set(set)
                .is_ok_and(|usage| usage.has_vectors())
        };
        let set = pairs
            .feature_set(input)
            .filter(|&set| set != FeatureSet::Soon);
        match self.source {
            Mentions::Gold => false,
            Mentions::Detect => input.vectors.is_some() && set.is_none_or(uses_group),
            Mentions::Spans => true,
        }
    }

    pub fn finding(&self, input: &Input, pairs: &PairStage) -> Finding {
        let reads_trees = self.reads_trees();
        match self.above {
            None => Finding::Marked,
            Some(above) if self.finds_by_vectors(input, pairs) => {
                Finding::ByVectors { above, reads_trees }
            }
            Some(above) => Finding::InTrees { above },
        }
    }

    pub fn check(&self, lab: &Lab, corpora: &Corpora, input: &Input) -> Result<()> {
        limits::SCORE.check("mention-above", self.above)?;
        match self.source {
            Mentions::Detect if input.hides_syntax() => Err(Error::usage(
                "mentions are detected in the trees that --hide syntax would blank; use --mentions gold or spans",
            )),
            Mentions::Spans if input.vectors.is_none() => Err(Error::usage(
                "--mentions spans finds mentions from word vectors; make some with `embed`, and give --vectors",
            )),
            Mentions::Detect => corpora.check_each(lab, Resolver::check_trees),
            Mentions::Gold | Mentions::Spans => Ok(()),
        }
    }

    /// A resolver that needs no parse can be given plain text, which must then be cut as its corpus was.
    pub fn save_conventions(&self, run: &Run, train: &[&Document]) {
        if self.source == Mentions::Spans {
            let texts = Vec::from_iter(train.iter().map(|document| &document.text));
            run.save_model(SAVED_CONVENTIONS, &Conventions::learn(&texts));
        }
    }
}
