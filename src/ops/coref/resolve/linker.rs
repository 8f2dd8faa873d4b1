//! The last stage: what scores the pairs, and how each mention chooses by those scores.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::input::Input;
use super::pairs::{PairStage, WINDOW};
use crate::coref::features::Pairing;
use crate::coref::{Document, Link, Linking, Method, PairClassifier, StoredPairs};
use crate::engine::limits;
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::table::{Dataset, Feature, Split};

/// A published system.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum System {
    /// Soon's features, a C4.5-style tree, closest-first
    Soon,
    /// Jia's features less sentDist, LEM2 rules, closest-first
    Jia,
    /// Induced first-order rules over partial entities
    Yang,
    /// Induced rules in a Markov logic network
    Zhang,
    /// A baseline that learns nothing: mentions corefer if their heads have one lemma
    Heads,
}

/// Yang's and Zhang's systems have a least accuracy, the baseline has nothing, and the others have a learner and a rule for linking.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Linker {
    /// Soon's and Jia's systems are presets, which the other fields spell out.
    pub system: Option<System>,
    pub learner: Option<LearnerSpec>,
    pub link: Option<Link>,
    #[serde(rename = "link-above")]
    pub above: Option<f64>,
    pub min_accuracy: Option<f64>,
}

impl Linker {
    pub fn check(&self) -> Result<()> {
        if self
            .learner
            .as_ref()
            .is_some_and(LearnerSpec::is_placeholder)
        {
            return Err(Error::usage(
                "--learner auto is for tables; a resolver needs a named learner",
            ));
        }
        limits::SCORE.check("link-above", self.above)?;
        limits::SCORE.check("min-accuracy", self.min_accuracy)
    }

    pub fn linking(&self) -> Linking {
        Linking {
            link: self.link.unwrap_or(Link::Closest),
            above: self.above,
        }
    }

    pub fn method<'a>(&'a self, pairs: &'a PairStage, input: &Input) -> Method<'a> {
        let (window, min_accuracy) = (
            pairs.window.unwrap_or(WINDOW),
            self.min_accuracy.unwrap_or_default(),
        );
        match (
            pairs.feature_set(input).zip(self.learner.as_ref()),
            self.system,
        ) {
            (Some((set, learner)), _) => Method::Pairs {
                pairing: Pairing::latest(set, window),
                learner,
                choice: pairs.choice(),
                linking: self.linking(),
            },
            (None, Some(System::Yang)) => Method::Yang {
                window,
                min_accuracy,
            },
            (None, Some(System::Heads)) => Method::HeadMatch,
            (None, _) => Method::Zhang { min_accuracy },
        }
    }
    /// The labelled pairs of the `train` documents.
    pub fn pair_training<'a>(
        &self,
        stored: &StoredPairs<'a>,
        train: &[&'a Document],
        learner: &'a LearnerSpec,
        seed: u64,
    ) -> PairTraining<'a> {
        let data = stored.data();
        let labelled = data.labelled_rows(Split::Train);
        let of_document = |document: &&'a Document| stored.rows(Split::Train, document);
        let mut rows = Vec::from_iter(train.iter().flat_map(of_document).copied());
        rows.retain(|row| labelled.binary_search(row).is_ok());
        rows.sort_unstable();
        PairTraining {
            data,
            rows,
            learner,
            ranks: self.linking().ranks(data),
            seed,
        }
    }
}

/// What a classifier of stored pairs learns from.
pub struct PairTraining<'a> {
    data: &'a Dataset,
    rows: Vec<u32>,
    learner: &'a LearnerSpec,
    ranks: bool,
    seed: u64,
}

impl PairTraining<'_> {
    pub fn fit(&self, features: &[Feature]) -> Result<PairClassifier> {
        let (learner, rows) = (self.learner, &self.rows);
        PairClassifier::fit_rows(learner, self.data, rows, features, self.ranks, self.seed)
    }
}
