//! From what a user asks for to a resolver's whole spec.

use super::ResolveRequest;
use super::corpora::{Corpora, ScoredUpTo, corpus_list};
use super::input::Input;
use super::linker::{Linker, System};
use super::mentions::{MentionStage, Mentions};
use super::pairs::{PairStage, WINDOW};
use super::spec::Resolve;
use super::zeros::{ZeroStage, Zeros};
use crate::coref::features::{FeatureSet, Group, Revision, is_sampled};
use crate::coref::score::Rules;
use crate::coref::{Attribute, Link};
use crate::engine::limits::allow_sweep;
use crate::engine::steps::PairSource;
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::ops::coref::vectors::find_vectors;
use crate::ops::sweep::{Lists, push_new};
use crate::ops::tables::choosers::chooser_among_pairs;
use crate::ops::tables::features::resolve_features;
use crate::ops::tables::training::spec::USUAL_FOLDS;
use crate::ops::workspace::{Workspace, or_optional};
use crate::store::DataRef;
use crate::table::{Dataset, Split};

pub const USUAL_FEATURES: FeatureSet = FeatureSet::Rich;
pub const RANKER: &str = "boost";

pub const LINK_ABOVE: f64 = 0.38;

pub const MENTION_ABOVE: f64 = 0.5;

/// It is low because the resolver reads how sure each mention is.
pub const SPAN_ABOVE: f64 = 0.2;

/// Chosen by cross-validation on the Czech training and dev documents.
pub const ZERO_ABOVE: f64 = 0.2;

pub const MENTION_ABOVE_WITH_ZEROS: f64 = 0.2;

/// Chosen on GUM's train and dev documents, like the thresholds.
pub fn ranker_settings(revision: Revision) -> [(&'static str, &'static str); 6] {
    let (trees, rate) = match revision {
        Revision::First => ("2000", "0.04"),
        Revision::Second => ("300", "0.1"),
    };
    [
        ("trees", trees),
        ("rate", rate),
        ("leaves", "63"),
        ("l2", "10"),
        // A small share keeps the trees from leaning on the first pass's scores alone.
        ("column-share", "0.15"),
        ("patience", "0"),
    ]
}

/// What the defaults of the learner and of linking depend on.
struct PairKind {
    /// Whether the pairs follow Soon's rule.
    is_sampled: bool,
    /// That of the `extract` which made them. An imported table counts as the first.
    revision: Revision,
}

impl ResolveRequest {
    fn is_logical(&self) -> bool {
        matches!(self.system, Some(System::Yang | System::Zhang))
    }

    fn has_pairs(&self) -> bool {
        !self.is_logical() && self.system != Some(System::Heads)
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
            USUAL_FEATURES
        };
        (self.pairs.is_none() && self.has_pairs()).then(|| self.features.unwrap_or(usual))
    }

    fn has_window(&self) -> bool {
        self.feature_set() == Some(FeatureSet::Soon) || self.system == Some(System::Yang)
    }

    /// Refuses a setting that would have no effect.
    fn check(&self) -> Result<()> {
        let is_of_pairs = self.features.is_some()
            || self.pairs.is_some()
            || self.used.is_given()
            || !self.without.is_empty()
            || !self.misc.is_empty()
            || self.reduct
            || self.link.is_some()
            || !self.link_above.is_empty()
            || self.learners.is_given();
        let fault = if self.is_logical() && is_of_pairs {
            "Yang's and Zhang's systems have their own features, learner and linking"
        } else if !self.has_pairs() && is_of_pairs {
            "--system heads has no features, learner or linking to choose"
        } else if self.hold_out.is_some() && self.on.is_some() {
            "--hold-out scores one fold and nothing else, so leave out --on"
        } else if (self.hold_out.is_some() || self.on == Some(ScoredUpTo::Cv))
            && (self.test_on.is_some() || self.out.is_some() || self.dev_out.is_some())
        {
            "folds alone answer no dev or test document, so leave out --test-on, --out and --dev-out; \
             `export RUN --out FILE` writes their chains"
        } else if !self.is_logical() && self.min_accuracy.is_some() {
            "--min-accuracy is for --system yang or zhang"
        } else if self.pairs.is_some()
            && (self.features.is_some() || self.test_on.is_some() || self.window.is_some())
        {
            "--pairs has its own pairs and test documents, so it cannot go with --features, --window or --test-on"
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

    pub(crate) fn resolvers(&self, workspace: &Workspace) -> Result<(Vec<Resolve>, Lists)> {
        self.check()?;
        let (data, more_data) = corpus_list(workspace, &self.corpus)?;
        self.resolvers_on(workspace, data, more_data)
    }

    /// The same for one version of a corpus, whichever the request names.
    pub(crate) fn resolvers_on(
        &self,
        workspace: &Workspace,
        data: DataRef,
        more_data: Vec<DataRef>,
    ) -> Result<(Vec<Resolve>, Lists)> {
        let others = self
            .test_on
            .as_ref()
            .map(|word| corpus_list(workspace, word));
        let (test_on, more_test_on) = others.transpose()?.unzip();
        let preset = Resolve::preset(data, self.system.unwrap_or(System::Soon))?;
        let (mut pairs, kind) = self.pair_stage(workspace, &preset)?;
        let mut input = Input {
            hide: self.hide.clone(),
            vectors: find_vectors(workspace, &self.vectors)?,
        };
        input.hide.sort_unstable();
        input.hide.dedup();
        let corpora = Corpora {
            more_data,
            genres: self.genres.clone(),
            on: self.on.filter(|&on| on != ScoredUpTo::Test),
            test_on,
            more_test_on: more_test_on.unwrap_or_default(),
            outer: self
                .outer
                .or((self.on == Some(ScoredUpTo::Cv)).then_some(USUAL_FOLDS)),
            hold_out: self.hold_out,
            ..preset.corpora
        };
        for word in &self.misc {
            let train = corpora.selection(&workspace.lab, Split::Train)?;
            push_new(
                &mut pairs.misc,
                &[Attribute::named(word, &train.documents())?],
            );
        }
        let common = Resolve {
            corpora,
            zeros: ZeroStage {
                above: self
                    .predicts_zeros()
                    .then(|| self.zero_above.unwrap_or(ZERO_ABOVE)),
            },
            mentions: self.mention_stage(&input, &pairs),
            linker: Linker {
                system: self.system,
                min_accuracy: self.min_accuracy.or(preset.linker.min_accuracy),
                ..preset.linker
            },
            rules: self.rules.or(Rules::EXACT),
            input,
            pairs,
        };
        self.grid(&common, kind)
    }

    fn mention_stage(&self, input: &Input, pairs: &PairStage) -> MentionStage {
        let source = self.mentions.unwrap_or(MentionStage::GOLD.source);
        let mut stage = MentionStage {
            source,
            above: None,
        };
        let usual = if stage.finds_by_vectors(input, pairs) {
            SPAN_ABOVE
        } else if self.predicts_zeros() {
            MENTION_ABOVE_WITH_ZEROS
        } else {
            MENTION_ABOVE
        };
        stage.above = self.detects().then(|| self.mention_above.unwrap_or(usual));
        stage
    }

    fn pair_stage(&self, workspace: &Workspace, preset: &Resolve) -> Result<(PairStage, PairKind)> {
        let lab = &workspace.lab;
        let table = self
            .pairs
            .as_ref()
            .map(|name| lab.store.find::<Dataset>(name))
            .transpose()?;
        let data = table.as_ref().map(|table| lab.dataset(table)).transpose()?;
        let has_soons_features = self.feature_set() == Some(FeatureSet::Soon);
        let (mut used, mut use_from) = resolve_features(workspace, &self.used, data.as_deref())?;
        if use_from.is_none()
            && let Some(chooser) = chooser_among_pairs(workspace, &preset.corpora.data, &used)?
        {
            (used, use_from) = (lab.features_of(&chooser)?, Some((&chooser).into()));
        }
        if used.is_empty() && has_soons_features {
            used.clone_from(&preset.pairs.used);
            if !used.is_empty() && !self.misc.is_empty() {
                used.push(Group::Own.name().to_string());
            }
        }
        let revision = match &table {
            Some(table) => PairSource::find(lab, table)?
                .map_or(Revision::First, |source| source.extraction.revision),
            None => Revision::LATEST,
        };
        let is_sampled = data.as_deref().map_or(has_soons_features, is_sampled);
        let stage = PairStage {
            features: self.feature_set(),
            revision,
            table,
            used,
            use_from,
            without: self.without.clone(),
            window: self.has_window().then(|| self.window.unwrap_or(WINDOW)),
            misc: Vec::new(),
            reduct: self.reduct,
        };
        Ok((
            stage,
            PairKind {
                is_sampled,
                revision,
            },
        ))
    }

    /// `common` under each learner, threshold and share.
    fn grid(&self, common: &Resolve, pairs: PairKind) -> Result<(Vec<Resolve>, Lists)> {
        let is_sampled = pairs.is_sampled;
        let learners = match &common.linker.learner {
            None => Vec::new(),
            Some(preset) if self.system.is_some() || is_sampled => self.learners.specs(preset)?,
            Some(_) => self
                .learners
                .specs(&LearnerSpec::new(RANKER, &ranker_settings(pairs.revision))?)?,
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
                    let mut spec = common.clone();
                    spec.linker = Linker {
                        learner: learner.cloned(),
                        link,
                        above: link_above,
                        ..spec.linker
                    };
                    spec.pairs.revision = spec.pairs.current_revision(link);
                    spec.corpora.train_fraction = train_fraction;
                    specs.push(spec);
                }
            }
        }
        Ok((specs, lists))
    }
}
