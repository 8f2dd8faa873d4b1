//! `resolve`: trains a resolver, and links and scores the held-out documents.

use clap::ValueEnum;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chains::nothing_to_learn;
use super::command_line::CommandLine;
use super::held_out::HeldOut;
use super::model_rows::emit_model;
use super::resolve_vectors::describe_vectors;
use super::shared_flags::is_default;
use super::{Experiment, Lab, Run, RunRef, exposure, limits, memory};
use crate::coref::features::{FeatureSet, Pairing, Revision, SOON_FEATURES};
use crate::coref::mentions::zeros::ZeroPredictor;
use crate::coref::score::Rules;
use crate::coref::{Document, Layer, Link, Linking, Method, Resolver, Response, unfamiliar_labels};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::random::Random;
use crate::store::records::SecondsRecord;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

pub(super) const SAVED_RESOLVER: &str = "resolver";

/// How many mentions back Soon's features and Yang's system look.
pub const WINDOW: usize = 200;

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
}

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

/// The last split that is scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ScoredUpTo {
    Dev,
    Test,
}

/// What does not apply to a system is `None`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Resolve {
    pub data: DataRef,
    /// Further corpora, whose documents follow those of `data`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_data: Vec<DataRef>,
    /// Empty for all.
    pub genres: Vec<String>,
    /// Soon's and Jia's systems are presets, which the fields below spell out.
    pub system: Option<System>,
    pub features: Option<FeatureSet>,
    /// The one that the run was made with. Training does not read it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Revision,
    pub pairs: Option<DataRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vectors: Option<DataRef>,
    pub learner: Option<LearnerSpec>,
    /// Features, groups and globs, as they were typed. Empty for all.
    #[serde(rename = "use")]
    pub used: Vec<String>,
    /// The run that chose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub use_from: Option<RunRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<Layer>,
    pub link: Option<Link>,
    pub link_above: Option<f64>,
    pub window: Option<usize>,
    pub min_accuracy: Option<f64>,
    pub mentions: Mentions,
    pub mention_above: Option<f64>,
    /// The least score of a zero, if zeros are predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zero_above: Option<f64>,
    #[serde(flatten)]
    pub rules: Rules,
    /// Set only to leave the test split unscored.
    pub on: Option<ScoredUpTo>,
    pub test_on: Option<DataRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_test_on: Vec<DataRef>,
    pub train_fraction: Option<f64>,
}

impl Resolve {
    /// A published system, on gold mentions. Jia's has the LEM2 setting that does best on GUM's dev split.
    pub fn preset(data: DataRef, system: System) -> Result<Self> {
        let learner = match system {
            System::Soon => Some(LearnerSpec::defaults("c45")?),
            System::Jia => Some(LearnerSpec::new("lem2", &[("threshold", "0.3")])?),
            System::Yang | System::Zhang => None,
        };
        Ok(Self {
            data,
            more_data: Vec::new(),
            genres: Vec::new(),
            system: Some(system),
            features: learner.as_ref().map(|_| FeatureSet::Soon),
            revision: Revision::default(),
            pairs: None,
            vectors: None,
            used: SOON_FEATURES
                .map(String::from)
                .into_iter()
                .filter(|name| system == System::Jia && name != "sentDist")
                .collect(),
            link: learner.as_ref().map(|_| Link::Closest),
            use_from: None,
            without: Vec::new(),
            hide: Vec::new(),
            link_above: None,
            window: (system != System::Zhang).then_some(WINDOW),
            min_accuracy: learner.is_none().then_some(0.5),
            learner,
            mentions: Mentions::Gold,
            mention_above: None,
            zero_above: None,
            rules: Rules::EXACT,
            on: None,
            test_on: None,
            more_test_on: Vec::new(),
            train_fraction: None,
        })
    }

    /// How long a run took to make its training pairs and learn from them, unless a bundle left that out.
    pub fn training_seconds(lab: &Lab, run: &RunRecord) -> Result<Option<f64>> {
        if run.withheld {
            return Ok(None);
        }
        let record = lab.saved_model(run, SecondsRecord::TRAINING)?;
        Ok(record.map(|SecondsRecord(seconds)| seconds))
    }

    /// With one seed, a smaller share of the documents lies within a larger one.
    pub(super) fn sampled<'a>(&self, documents: Vec<&'a Document>, seed: u64) -> Vec<&'a Document> {
        let Some(share) = self.train_fraction else {
            return documents;
        };
        let mut order: Vec<usize> = (0..documents.len()).collect();
        Random::new(seed, "fraction", 0).shuffle(&mut order);
        order.truncate(((documents.len() as f64 * share).round() as usize).max(1));
        order.sort_unstable();
        order.into_iter().map(|at| documents[at]).collect()
    }

    pub(super) fn linking(&self) -> Linking {
        Linking {
            link: self.link.unwrap_or(Link::Closest),
            above: self.link_above,
        }
    }

    fn method(&self) -> Method<'_> {
        let (window, min_accuracy) = (
            self.window.unwrap_or(WINDOW),
            self.min_accuracy.unwrap_or_default(),
        );
        match (self.feature_set().zip(self.learner.as_ref()), self.system) {
            (Some((set, learner)), _) => Method::Pairs {
                pairing: Pairing::latest(set, window),
                learner,
                choice: self.choice(),
                linking: self.linking(),
            },
            (None, Some(System::Yang)) => Method::Yang {
                window,
                min_accuracy,
            },
            (None, _) => Method::Zhang { min_accuracy },
        }
    }

    pub(super) fn resolve_held_out(
        &self,
        run: &Run,
        zeros: Option<&ZeroPredictor>,
        resolve: impl Fn(Split, &Document) -> Result<Response> + Sync,
    ) -> Result<()> {
        for split in [Split::Dev, Split::Test] {
            let selection = self.selection(run.lab, split)?;
            if selection.is_empty() {
                continue;
            }
            run.announce(&format!("resolving {}", split.name()));
            let mut held_out = HeldOut::new(split, &selection);
            exposure::examine_documents(
                run,
                split,
                &self.data,
                &held_out.keys,
                self.holds_out(split),
            )?;
            self.insert_zeros(run, zeros, &mut held_out)?;
            let seen = self.seen(run.lab, &held_out.inputs(), &self.vectors)?;
            let responses = seen
                .documents()
                .par_iter()
                .map(|document| resolve(split, document))
                .collect::<Result<_>>()?;
            let is_scored = split == Split::Dev || self.on != Some(ScoredUpTo::Dev);
            held_out.emit_responses(run, responses, is_scored.then_some(self.rules));
        }
        Ok(())
    }
}

impl Experiment for Resolve {
    fn describe(&self, line: &mut CommandLine) {
        self.describe_corpora(line);
        line.list("genres", &self.genres);
        line.value("system", &self.system);
        line.value("features", &self.features);
        line.other_data("pairs", &self.pairs);
        describe_vectors(line, &self.vectors);
        if let Some(learner) = &self.learner {
            line.learner(learner);
        }
        line.features("use", &self.used, &self.use_from);
        line.list("without", &self.without);
        line.list("hide", &self.hide);
        line.value("link", &self.link);
        line.value("link-above", &self.link_above);
        line.value("window", &self.window);
        line.value("min-accuracy", &self.min_accuracy);
        line.value("mentions", &self.mentions);
        line.value("mention-above", &self.mention_above);
        self.describe_zeros(line);
        if self.mentions == Mentions::Detect || self.zero_above.is_some() {
            line.revisions.add_latest("boost");
        }
        line.scoring(self.rules);
        line.corpus_formats();
        line.value("on", &self.on);
        self.describe_test_corpora(line);
        line.value("train-fraction", &self.train_fraction);
        if let Some(set) = self.features {
            line.feature_set(set, self.current_revision());
        }
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::from_iter(self.corpora().into_iter().map(|data| (data, Split::Train)))
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        if self.learner.as_ref().is_some_and(LearnerSpec::is_auto) {
            return Err(Error::usage(
                "--learner auto is for tables; a resolver needs a named learner",
            ));
        }
        limits::WINDOW.check("window", self.window)?;
        limits::SCORE.check("link-above", self.link_above)?;
        limits::SCORE.check("min-accuracy", self.min_accuracy)?;
        limits::SCORE.check("mention-above", self.mention_above)?;
        limits::TRAIN_FRACTION.check("train-fraction", self.train_fraction)?;
        self.check_reading()?;
        lab.check_chosen(&self.used, &self.use_from)?;
        self.check_corpora(lab)?;
        let name = &self.data.name;
        if !self.selection(lab, Split::Train)?.has_links() {
            return Err(nothing_to_learn(&self.data));
        }
        if self.on == Some(ScoredUpTo::Dev) && self.selection(lab, Split::Dev)?.is_empty() {
            return Err(Error::failed(format!(
                "--on dev needs dev documents; import '{name}' with --dev or --split"
            )));
        }
        for split in Split::ALL {
            for document in self.selection(lab, split)?.documents() {
                self.rules.check(document.format)?;
                if self.mentions == Mentions::Detect {
                    Resolver::check_trees(document)?;
                }
            }
        }
        self.check_zeros(lab)?;
        self.check_vectors(lab)?;
        match &self.pairs {
            Some(pairs) => self.check_stored_pairs(lab, pairs),
            None => Ok(()),
        }
    }

    fn run(&self, run: &Run) -> Result<()> {
        let selection = self.selection(run.lab, Split::Train)?;
        let train = self.sampled(selection.documents(), run.seed);
        run.metric("train", "documents", train.len() as f64);
        let (dev, test) = (
            self.selection(run.lab, Split::Dev)?,
            self.selection(run.lab, Split::Test)?,
        );
        if dev.is_empty() && test.is_empty() {
            run.remark("there is no dev or test document to score; import the corpus with --split 70,15,15 for that");
        }
        for (split, held_out) in [(Split::Dev, &dev), (Split::Test, &test)] {
            memory::examine_documents(run, split, &train, &held_out.documents());
        }
        self.remark_on_idle_corpora(run)?;
        run.announce("training");
        if let Some((pairs, learner)) = self.pairs.as_ref().zip(self.learner.as_ref()) {
            return self.run_on_stored_pairs(run, &train, pairs, learner);
        }
        self.save_conventions(run, &train);
        let train = self.seen(run.lab, &train, &self.vectors)?;
        let test = self.seen(run.lab, &test.documents(), &None)?;
        let (zeros, with_zeros) = self.learn_zeros(run, &train.documents())?.unzip();
        let train = with_zeros
            .as_ref()
            .map_or_else(|| train.documents(), Vec::from_iter);
        let (mut remarks, started) = (Vec::new(), std::time::Instant::now());
        let resolver = Resolver::train(
            &train,
            &self.method(),
            self.finding(),
            run.seed,
            &mut remarks,
        )?;
        let seconds = SecondsRecord(started.elapsed().as_secs_f64());
        run.save_model(SecondsRecord::TRAINING, &seconds);
        // They name the constant features, and a hidden layer makes dozens so on purpose.
        if !self.hide.is_empty() {
            remarks.clear();
        }
        remarks
            .into_iter()
            .chain(resolver.doubt(&test.documents()))
            .chain(
                self.test_on
                    .iter()
                    .flat_map(|_| unfamiliar_labels(Some(&train), &test.documents())),
            )
            .for_each(|remark| run.remark(remark));
        let (name, width, description) = resolver.describe();
        emit_model(run, name, width, description);
        run.save_model(SAVED_RESOLVER, &resolver);
        self.resolve_held_out(run, zeros.as_ref(), |_, document| {
            resolver.resolve(document)
        })
    }
}
