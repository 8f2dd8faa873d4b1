//! `select PAIRS --metric conll_f`: a search whose candidates are scored by the chains that they give on dev.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::spec::{On, Select, emit_selected};
use crate::coref::score::{self, Counts};
use crate::coref::{DocumentPairs, StoredPairs};
use crate::engine::Experiment;
use crate::engine::exposure::Caveat;
use crate::engine::results::evidence::Evidence;
use crate::engine::{CommandLine, Lab, Run};
use crate::error::{Error, Result};
use crate::ops::coref::resolve::linker::PairTraining;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::tables::training::rows::TrainingData;
use crate::select::Judge;
use crate::store::DataRef;
use crate::table::{Feature, Split};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChainSearch {
    /// Such as `conll_f`.
    pub metric: String,
    /// The `resolve --pairs` that each candidate set is given to.
    pub resolver: Box<Resolve>,
}

impl ChainSearch {
    /// The scores of chains that a search can maximise.
    pub fn metrics() -> Vec<String> {
        let names = Evidence::chain_metrics().into_iter();
        // The mentions are given, so their score says little of the features.
        names
            .filter(|name| name.ends_with("_f") && name != "mentions_f")
            .collect()
    }

    pub fn describe(&self, line: &mut CommandLine) {
        line.value("metric", &self.metric);
        let mut of_resolver = CommandLine::default();
        self.resolver.describe(&mut of_resolver);
        line.data.push(self.resolver.corpora.data.clone());
        line.revisions.add("resolve", self.resolver.revision());
        line.revisions.add_all(&of_resolver.revisions);
    }

    pub fn labels_used(&self) -> [(&DataRef, Split); 2] {
        [Split::Train, Split::Dev].map(|split| (&self.resolver.corpora.data, split))
    }

    pub fn check(&self, lab: &Lab, select: &Select) -> Result<()> {
        let (metric, training) = (&self.metric, &select.training);
        if !Self::metrics().contains(metric) {
            return Err(Error::unknown("metric", metric, Self::metrics()));
        }
        let corpus = &self.resolver.corpora.data.name;
        if !self
            .resolver
            .corpora
            .selection(lab, Split::Dev)?
            .has_links()
        {
            return Err(Error::failed(format!(
                "--metric {metric} scores the chains of dev documents, and '{corpus}' has none; \
                 import it with --dev or --split 70,15,15, and extract the pairs again"
            )));
        }
        let flags_for_rows = [
            ("--on cv or --on test", select.on != On::Dev),
            ("--tune", select.tune),
            (
                "--resamples",
                select.resamples.or(training.resample).is_some(),
            ),
            (
                "--outer",
                training.outer.is_some() || training.hold_out.is_some(),
            ),
            ("--cutoff", training.cutoff.is_some()),
            ("--one-per-group", training.one_per_group),
            ("--importance", training.importance.is_some()),
            ("--test-on", training.test_on.is_some()),
            ("--train-fraction", training.train_fraction.is_some()),
        ];
        if let Some((flag, _)) = flags_for_rows.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Error::usage(format!(
                "--metric {metric} scores the dev chains of `resolve --pairs`, so it cannot go with {flag}"
            )));
        }
        self.resolver.check(lab)
    }

    /// Searches, and then is the `resolve` of the features that it chose.
    pub fn run(&self, run: &Run, select: &Select, rows: &TrainingData) -> Result<()> {
        let (resolver, data) = (&*self.resolver, &*rows.data);
        let plan = select.plan(run, rows)?;
        let train = resolver.corpora.selection(run.lab, Split::Train)?;
        let dev = resolver.corpora.selection(run.lab, Split::Dev)?;
        let stored = StoredPairs::new(data)?;

        let mut offered = [plan.start.as_slice(), &plan.pool].concat();
        offered.sort_unstable();
        let columns = Vec::from_iter(Feature::sources(&offered, data));
        let prepare = |document| {
            let mut pairs = stored.prepare(Split::Dev, document)?;
            pairs.collapse(&columns);
            Ok(pairs)
        };
        let learner = &select.training.learner;
        let judge = ChainJudge {
            search: self,
            training: resolver
                .linker
                .pair_training(&stored, &train.documents(), learner, run.seed),
            dev: dev
                .documents()
                .into_par_iter()
                .map(prepare)
                .collect::<Result<_>>()?,
        };
        let choice = select.choose(run, rows, plan, Some(&judge))?;
        emit_selected(run, data, &choice.features);
        if choice.features.is_empty() {
            return Ok(());
        }
        let mut chosen = resolver.clone();
        chosen.pairs.used = choice
            .features
            .iter()
            .map(|feature| feature.name(data))
            .collect();
        chosen.run(run)?;
        Caveat::Searched.emit(run, Split::Dev);
        Ok(())
    }
}

/// Holds what all candidates share, so that each costs one fit, one linking and one scoring.
struct ChainJudge<'a> {
    search: &'a ChainSearch,
    training: PairTraining<'a>,
    dev: Vec<DocumentPairs<'a>>,
}

impl Judge for ChainJudge<'_> {
    fn score(&self, features: &[Feature]) -> Result<f64> {
        let ChainSearch { metric, resolver } = self.search;
        let classifier = self.training.fit(features)?;
        let mut counts = Vec::new();
        for pairs in &self.dev {
            crate::interrupt::check()?;
            let key = pairs.document;
            let response = pairs.resolve(&classifier, resolver.linker.linking())?;
            let response = (&key.text, response.mentions.as_slice());
            counts.push(score::score(key, response, resolver.rules, &mut Vec::new()));
        }
        Ok(counts.iter().sum::<Counts>().metric(metric).unwrap_or(0.0))
    }
}
