//! `resolve`: from what a user asks for to a resolver's whole spec.

use std::path::PathBuf;

use super::apply::Written;
use super::{Features, Learners, Recorded, Workspace, or_optional};
use crate::coref::features::{FeatureSet, Revision, is_sampled};
use crate::coref::score::{RuleChoices, Rules};
use crate::coref::{Layer, Link};
use crate::error::{Error, Result};
use crate::experiment::limits::allow_sweep;
use crate::experiment::resolve::{Mentions, Resolve, ScoredUpTo, System, WINDOW};
use crate::experiment::resolve_zeros::Zeros;
use crate::experiment::steps::PairSource;
use crate::experiment::sweep::Lists;
use crate::learn::LearnerSpec;
use crate::store::DataRef;
use crate::table::Dataset;

const RANKER: &str = "boost";
const LINK_ABOVE: f64 = 0.38;
const MENTION_ABOVE: f64 = 0.5;
/// It is low because the resolver reads how sure each mention is.
const SPAN_ABOVE: f64 = 0.2;
/// Chosen by cross-validation on the Czech training and dev documents.
const ZERO_ABOVE: f64 = 0.2;
const MENTION_ABOVE_WITH_ZEROS: f64 = 0.2;

/// Chosen on GUM's train and dev documents, like the thresholds.
fn ranker(revision: Revision) -> Result<LearnerSpec> {
    let (trees, rate) = match revision {
        Revision::First => ("2000", "0.04"),
        Revision::Second => ("300", "0.1"),
    };
    let settings = [
        ("trees", trees),
        ("rate", rate),
        ("leaves", "63"),
        ("l2", "10"),
        // A small share keeps the trees from leaning on the first pass's scores alone.
        ("column-share", "0.15"),
        ("patience", "0"),
    ];
    LearnerSpec::new(RANKER, &settings)
}

/// What the defaults of the learner and of linking depend on.
struct PairKind {
    /// Whether the pairs follow Soon's rule.
    is_sampled: bool,
    /// That of the `extract` which made them. An imported table counts as the first.
    revision: Revision,
}

/// What is left empty has its default. A list makes a sweep.
#[derive(Clone, Default)]
pub struct ResolveRequest {
    /// One name, or several with commas between them. So is `test_on`.
    pub corpus: String,
    pub system: Option<System>,
    pub features: Option<FeatureSet>,
    /// A dataset that was extracted from the corpus, to train and link on.
    pub pairs: Option<String>,
    pub vectors: Option<String>,
    pub used: Features,
    /// Features, groups or globs to leave out of those that are used.
    pub without: Vec<String>,
    pub hide: Vec<Layer>,
    pub learners: Learners,
    pub link: Option<Link>,
    pub link_above: Vec<f64>,
    pub window: Option<usize>,
    pub min_accuracy: Option<f64>,
    pub mentions: Option<Mentions>,
    pub mention_above: Option<f64>,
    pub zeros: Option<Zeros>,
    pub zero_above: Option<f64>,
    pub genres: Vec<String>,
    pub on: Option<ScoredUpTo>,
    pub test_on: Option<String>,
    pub train_fractions: Vec<f64>,
    pub rules: RuleChoices,
    /// Where the test documents go, with the predicted coreference. Under `on: Dev` without any, the dev documents do.
    pub out: Option<PathBuf>,
    /// The same for the dev documents.
    pub dev_out: Option<PathBuf>,
}

impl ResolveRequest {
    fn is_logical(&self) -> bool {
        matches!(self.system, Some(System::Yang | System::Zhang))
    }

    fn detects(&self) -> bool {
        matches!(self.mentions, Some(Mentions::Detect | Mentions::Spans))
    }

    fn predicts_zeros(&self) -> bool {
        self.zeros == Some(Zeros::Predict)
    }

    fn feature_set(&self) -> Option<FeatureSet> {
        let usual = if self.system.is_some() {
            FeatureSet::Soon
        } else {
            FeatureSet::Rich
        };
        (self.pairs.is_none() && !self.is_logical()).then(|| self.features.unwrap_or(usual))
    }

    fn has_window(&self) -> bool {
        self.feature_set() == Some(FeatureSet::Soon) || self.system == Some(System::Yang)
    }

    /// Refuses a setting that would have no effect.
    pub(super) fn check(&self) -> Result<()> {
        let is_of_pairs = self.features.is_some()
            || self.pairs.is_some()
            || self.used.is_given()
            || !self.without.is_empty()
            || self.link.is_some()
            || !self.link_above.is_empty()
            || self.learners.is_given();
        let fault = if self.is_logical() && is_of_pairs {
            "Yang's and Zhang's systems have their own features, learner and linking"
        } else if !self.is_logical() && self.min_accuracy.is_some() {
            "--min-accuracy is for --system yang or zhang"
        } else if !self.has_window() && self.window.is_some() {
            "--window is for --features soon or --system yang"
        } else if !self.detects() && self.mention_above.is_some() {
            "--mention-above is for --mentions detect or spans"
        } else if !self.predicts_zeros() && self.zero_above.is_some() {
            "--zero-above is for --zeros predict"
        } else if self.detects() && self.pairs.is_some() {
            "--pairs holds gold mentions, so it cannot go with --mentions detect or spans"
        } else {
            return Ok(());
        };
        Err(Error::usage(fault))
    }

    /// `common` under each learner, threshold and share.
    fn grid(&self, common: &Resolve, pairs: PairKind) -> Result<(Vec<Resolve>, Lists)> {
        let is_sampled = pairs.is_sampled;
        let learners = match &common.learner {
            None => Vec::new(),
            Some(preset) if self.system.is_some() || is_sampled => self.learners.specs(preset)?,
            Some(_) => self.learners.specs(&ranker(pairs.revision)?)?,
        };
        allow_sweep(&[
            learners.len(),
            self.link_above.len(),
            self.train_fractions.len(),
        ])?;
        let lists = self.learners.lists(&learners)?;
        let lists = lists
            .with("link-above", &self.link_above)
            .with("train-fraction", &self.train_fractions);

        let mut specs = Vec::new();
        for learner in or_optional(&Vec::from_iter(&learners), None) {
            let ranks = !is_sampled && learner.is_some_and(|learner| learner.name() == RANKER);
            let usual_link = match (is_sampled, ranks) {
                (true, _) => Link::Closest,
                (_, true) => Link::Entity,
                _ => Link::Best,
            };
            let link = learner.map(|_| self.link.unwrap_or(usual_link));
            let usual_threshold = (ranks && link != Some(Link::Closest)).then_some(LINK_ABOVE);
            for link_above in or_optional(&self.link_above, usual_threshold) {
                for train_fraction in or_optional(&self.train_fractions, None) {
                    let learner = learner.cloned();
                    let spec = Resolve {
                        learner,
                        link,
                        link_above,
                        train_fraction,
                        ..common.clone()
                    };
                    specs.push(spec.settled());
                }
            }
        }
        Ok((specs, lists))
    }
}

impl Workspace {
    pub(crate) fn resolve(&self, request: &ResolveRequest) -> Result<(Recorded, Vec<Written>)> {
        request.check()?;
        let (specs, lists) = self.resolvers(request)?;
        let files =
            self.response_files(&specs, request.out.as_deref(), request.dev_out.as_deref())?;
        let run = self.launch(specs, lists)?;
        let written = files
            .iter()
            .map(|(split, output)| self.write_chains(&run.run, *split, output));
        let written = written.collect::<Result<_>>()?;
        Ok((run, written))
    }

    pub(super) fn resolvers(&self, request: &ResolveRequest) -> Result<(Vec<Resolve>, Lists)> {
        let (data, more_data) = self.corpus_list(&request.corpus)?;
        let (mut specs, lists) = self.resolvers_on(data, request)?;
        for spec in &mut specs {
            spec.more_data.clone_from(&more_data);
        }
        Ok((specs, lists))
    }

    /// The same for one version of a corpus, whichever the request names.
    pub(super) fn resolvers_on(
        &self,
        data: DataRef,
        request: &ResolveRequest,
    ) -> Result<(Vec<Resolve>, Lists)> {
        let others = request.test_on.as_ref().map(|word| self.corpus_list(word));
        let (test_on, more_test_on) = others.transpose()?.unzip();
        let preset = Resolve::preset(data, request.system.unwrap_or(System::Soon))?;
        let pairs = request
            .pairs
            .as_ref()
            .map(|name| self.store().find::<Dataset>(name))
            .transpose()?;
        let table = pairs
            .as_ref()
            .map(|pairs| self.lab.dataset(pairs))
            .transpose()?;
        let has_soons_features = request.feature_set() == Some(FeatureSet::Soon);
        let (mut used, mut use_from) = self.resolve_features(&request.used, table.as_deref())?;
        if use_from.is_none()
            && let Some(chooser) = self.chooser_among_pairs(&preset.data, &used)?
        {
            (used, use_from) = (self.lab.features_of(&chooser)?, Some((&chooser).into()));
        }
        if used.is_empty() && has_soons_features {
            used = preset.used.clone();
        }
        let mut common = Resolve {
            genres: request.genres.clone(),
            system: request.system,
            features: request.feature_set(),
            pairs,
            vectors: self.find_vectors(&request.vectors)?,
            used,
            use_from,
            without: request.without.clone(),
            hide: request.hide.clone(),
            window: request
                .has_window()
                .then(|| request.window.unwrap_or(WINDOW)),
            min_accuracy: request.min_accuracy.or(preset.min_accuracy),
            mentions: request.mentions.unwrap_or(Mentions::Gold),
            zero_above: request
                .predicts_zeros()
                .then(|| request.zero_above.unwrap_or(ZERO_ABOVE)),
            rules: request.rules.or(Rules::EXACT),
            on: request.on.filter(|&on| on == ScoredUpTo::Dev),
            test_on,
            more_test_on: more_test_on.unwrap_or_default(),
            ..preset
        };
        let usual = if common.finds_by_vectors() {
            SPAN_ABOVE
        } else if request.predicts_zeros() {
            MENTION_ABOVE_WITH_ZEROS
        } else {
            MENTION_ABOVE
        };
        common.mention_above = request
            .detects()
            .then(|| request.mention_above.unwrap_or(usual));
        let revision = match &common.pairs {
            Some(pairs) => PairSource::find(&self.lab, pairs)?
                .map(|source| source.extraction.revision)
                .unwrap_or_default(),
            None => Revision::LATEST,
        };
        let pairs = PairKind {
            is_sampled: table.as_deref().map_or(has_soons_features, is_sampled),
            revision,
        };
        request.grid(&common, pairs)
    }
}
