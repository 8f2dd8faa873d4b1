//! The smaller runs on documents: `extract`, `score`, `apply`, and `reduct` on a corpus.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chains::{Selection, check_genres, emit_responses, emit_scores, nothing_to_learn};
use super::reduct::emit_reducts;
use super::resolve::SAVED_RESOLVER;
use super::{Experiment, Lab, Run, RunRef, Spec};
use crate::coref::features::{self, FeatureSet};
use crate::coref::score::{self, Matching, Rules};
use crate::coref::{Corpus, Document, Format, Resolver, unfamiliar_labels};
use crate::error::{Error, Result};
use crate::rough::{self, Discretize, Wanted};
use crate::store::{Blob, DataRef, RunRecord};
use crate::table::{Dataset, Split};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Extract {
    pub data: DataRef,
    pub features: FeatureSet,
    /// Set for Soon's features.
    pub window: Option<usize>,
    #[serde(rename = "as")]
    pub name: String,
}

impl Extract {
    pub fn dataset(&self, lab: &Lab, seed: u64) -> Result<Arc<Dataset>> {
        let corpus = lab.load::<Corpus>(&self.data)?;
        let key = format!(
            "extract {} {:?} {:?} {seed}",
            self.data.hash, self.features, self.window
        );
        lab.once(&key, || {
            features::extract(
                &corpus,
                self.features,
                self.window.unwrap_or_default(),
                seed,
            )
        })
    }
}

impl Experiment for Extract {
    fn check(&self, lab: &Lab) -> Result<()> {
        let corpus = lab.load::<Corpus>(&self.data)?;
        if self.features != FeatureSet::Pronoun
            && !corpus.split(Split::Train).iter().any(Document::has_links)
        {
            return Err(nothing_to_learn(&self.data));
        }
        Ok(())
    }

    fn run(&self, run: &Run) -> Result<()> {
        run.progress("extracting", 0, 0);
        let data = self.dataset(run.lab, run.seed)?;
        for split in Split::ALL
            .into_iter()
            .filter(|&split| !data.range(split).is_empty())
        {
            let counts = data.label().counts(&data.labelled_rows(split));
            run.metric(split.name(), "pairs", data.range(split).len() as f64);
            run.metric(
                split.name(),
                "positive_pairs",
                data.positive_class()
                    .map_or(0, |class| counts[class + 1])
                    .into(),
            );
        }
        features::constant_features(&data, &data.features())
            .into_iter()
            .for_each(|remark| run.remark(remark));
        run.artifact("dataset_hash", &Blob::of(&*data).hash);
        Ok(())
    }
}

/// The key and the response are stored as corpora of test documents.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Score {
    pub key: DataRef,
    pub response: DataRef,
    #[serde(flatten)]
    pub rules: Rules,
}

impl Experiment for Score {
    fn positional(&self) -> &'static [&'static str] {
        &["key", "response"]
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (key, response) = (
            run.lab.load::<Corpus>(&self.key)?,
            run.lab.load::<Corpus>(&self.response)?,
        );
        let (key, mut warnings) = (key.split(Split::Test), Vec::new());
        let counts = score::score_all(key, response.split(Split::Test), self.rules, &mut warnings)?;
        emit_scores(
            run,
            Split::Test,
            &key.iter().collect::<Vec<_>>(),
            &counts,
            self.rules,
            warnings,
        );
        Ok(())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ApplyDocuments {
    pub model: RunRef,
    /// The new documents, as the test split of a corpus.
    pub data: DataRef,
    #[serde(flatten)]
    pub rules: Rules,
}

impl ApplyDocuments {
    /// The model's own rules, if the documents are ones that it has a way to resolve.
    pub fn rules_for(model: &RunRecord, corpus: &Corpus) -> Result<Rules> {
        let Spec::Resolve(resolve) = Spec::of(model)? else {
            return Err(no_resolver(model));
        };
        let documents = corpus.split(Split::Test);
        if resolve.pairs.is_some() {
            return Err(no_resolver(model));
        } else if resolve.mention_above.is_some() {
            documents.iter().try_for_each(Resolver::check_trees)?;
        } else if documents
            .iter()
            .all(|document| document.mentions.is_empty())
        {
            return Err(Error::failed(format!(
                "these documents mark no mentions, and run {} links given ones; train with `resolve --mentions detect`",
                model.id
            )));
        }
        Ok(if corpus.format() == Format::Conllu {
            resolve.rules
        } else {
            Rules {
                matching: Matching::Exact,
                ..resolve.rules
            }
        })
    }
}

/// The relations and tags of `documents` that a resolver did not learn from. A bundle may lack its corpus.
fn unfamiliar_to(model: &RunRecord, lab: &Lab, documents: &[&Document]) -> Result<Vec<String>> {
    let Spec::Resolve(resolve) = Spec::of(model)? else {
        return Err(no_resolver(model));
    };
    let selection = resolve.selection(lab, Split::Train).ok();
    let training = selection.as_ref().map(Selection::documents);
    Ok(unfamiliar_labels(training.as_deref(), documents))
}

fn no_resolver(model: &RunRecord) -> Error {
    Error::failed(format!(
        "run {} cannot make the features of new documents; give a resolve run that did not use --pairs",
        model.id
    ))
}

impl Experiment for ApplyDocuments {
    fn positional(&self) -> &'static [&'static str] {
        &["model", "data"]
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (model, corpus) = (
            run.lab.record(&self.model)?,
            run.lab.load::<Corpus>(&self.data)?,
        );
        let resolver: Resolver = run
            .lab
            .saved_model(&model, SAVED_RESOLVER)?
            .ok_or_else(|| no_resolver(&model))?;
        let documents: Vec<&Document> = corpus.split(Split::Test).iter().collect();
        run.progress("resolving", 0, 0);
        resolver
            .doubt(&documents)
            .into_iter()
            .chain(unfamiliar_to(&model, run.lab, &documents)?)
            .for_each(|doubt| run.remark(doubt));
        let responses = documents
            .par_iter()
            .map(|document| resolver.resolve(document))
            .collect::<Result<_>>()?;
        emit_responses(run, Split::Test, &documents, responses, Some(self.rules));
        Ok(())
    }
}

/// The core and a shortest reduct of Jia's features, on Soon's training pairs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CorpusReduct {
    pub data: DataRef,
    pub genres: Vec<String>,
}

impl Experiment for CorpusReduct {
    fn check(&self, lab: &Lab) -> Result<()> {
        check_genres(&*lab.load(&self.data)?, &self.genres)?;
        let train = Selection::new(lab.load(&self.data)?, &[Split::Train], &self.genres);
        train
            .has_links()
            .then_some(())
            .ok_or_else(|| nothing_to_learn(&self.data))
    }

    fn run(&self, run: &Run) -> Result<()> {
        let train = Selection::new(run.lab.load(&self.data)?, &[Split::Train], &self.genres);
        let data = features::training_pairs(&train.documents(), FeatureSet::Soon)?;
        let rows = data.labelled_rows(Split::Train);
        let found = rough::reducts(
            &data,
            &rows,
            &data.features(),
            Discretize::None,
            Wanted::Shortest,
        )?;
        emit_reducts(run, &data, rows.len(), &found);
        Ok(())
    }
}
