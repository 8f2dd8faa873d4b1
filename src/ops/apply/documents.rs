//! `apply` with a stored resolver, on new documents.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::{Model, ModelRef};
use super::model_file::{Subject, VECTOR_SPACE};
use super::pairs::{apply_stored_pairs, check_new_pairs};
use crate::coref::format::ReadOptions;
use crate::coref::mentions::zeros::ZeroPredictor;
use crate::coref::score::{Matching, Rules};
use crate::coref::{Corpus, Document, Format, Resolver, Response, unfamiliar_labels};
use crate::engine::command_line::Shape;
use crate::engine::results::chains::Chains;
use crate::engine::results::held_out::HeldOut;
use crate::engine::results::selection::Selection;
use crate::engine::shared_flags::is_default;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, Scores, Spec, exposure};
use crate::error::{Error, Result};
use crate::ops::coref::page::{add_chain_scores, add_rules};
use crate::ops::coref::resolve::mentions::Mentions;
use crate::ops::coref::resolve::spec::{Resolve, SAVED_RESOLVER};
use crate::ops::coref::resolve::zeros::{SAVED_PREDICTOR, insert_zeros};
use crate::ops::pages::figures::model_figures;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::Split;
use crate::vectors::Vectors;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ApplyDocuments {
    pub model: ModelRef,
    /// The new documents, as the test split of a corpus.
    pub data: DataRef,
    #[serde(flatten)]
    pub rules: Rules,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: ReadOptions,
    /// Those of the new documents, for a model that reads vectors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vectors: Option<DataRef>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub vector_source: VectorSource,
}

/// What the user gave for making the vectors of new documents.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct VectorSource {
    /// Another tool's vectors.
    pub file: Option<PathBuf>,
    /// Where the encoder is now.
    pub encoder: Option<String>,
}

fn no_resolver(model: &Model) -> Error {
    let kind = model
        .run()
        .map_or(String::new(), |run| format!(" ({})", run.kind));
    Error::failed(format!("{model}{kind} has no resolver; give a resolve run"))
}

/// The resolver that a run trained. A search's has the features that it chose.
pub fn training_of(lab: &Lab, model: &Model) -> Result<Resolve> {
    let run = match model {
        Model::Run(run) => run,
        Model::File { header, .. } => {
            return match &header.subject {
                Subject::Documents(resolve) if resolve.pairs.table.is_none() => {
                    Ok(*resolve.clone())
                }
                _ => Err(no_resolver(model)),
            };
        }
    };
    let spec = Spec::of(run)?;
    let mut resolve = spec
        .acting_as::<Resolve>()
        .ok_or_else(|| no_resolver(model))?
        .clone();
    if !resolve.corpora.trains_on_all() {
        return Err(Error::failed(format!(
            "{model} only scores folds, and keeps no resolver; for one, run `resolve` without --on cv"
        )));
    }
    if spec.delegate().is_some() {
        resolve.pairs.used = lab.features_of(run)?;
        if resolve.pairs.used.is_empty() {
            return Err(no_resolver(model));
        }
    }
    Ok(resolve)
}

/// The vectors that it learnt from. A file has only their space.
pub fn learnt_vectors(
    lab: &Lab,
    model: &Model,
    training: &Resolve,
) -> Result<Option<Arc<Vectors>>> {
    match model {
        Model::Run(_) => {
            let learnt = training.pairs.learnt_vectors(lab, &training.input)?;
            learnt.map(|learnt| lab.load(&learnt)).transpose()
        }
        Model::File { content, .. } => Ok(content.part(VECTOR_SPACE)?.map(Arc::new)),
    }
}

fn saved_predictor(lab: &Lab, model: &Model) -> Result<ZeroPredictor> {
    let lost = || {
        Error::damaged(format!(
            "{model} has lost its {SAVED_PREDICTOR}; run `doctor`"
        ))
    };
    model.saved(lab, SAVED_PREDICTOR)?.ok_or_else(lost)
}

impl ApplyDocuments {
    /// The model's own rules, if the documents are ones that it has a way to resolve.
    pub fn rules_for(lab: &Lab, model: &Model, corpus: &Corpus) -> Result<Rules> {
        let (resolve, documents) = (training_of(lab, model)?, corpus.split(Split::Test));
        if resolve.zeros.predicts() {
            documents
                .iter()
                .try_for_each(ZeroPredictor::check_document)?;
        }
        if resolve.mentions.reads_trees() {
            documents.iter().try_for_each(Resolver::check_trees)?;
        } else if resolve.mentions.source == Mentions::Gold
            && documents
                .iter()
                .all(|document| document.mentions.is_empty())
        {
            return Err(Error::failed(format!(
                "these documents mark no mentions, and {model} links given ones; train with `resolve --mentions detect` or `spans`"
            )));
        }
        resolve.pairs.check_attributes(
            &resolve.input,
            &Vec::from_iter(documents),
            "these documents",
        )?;
        let matching = match corpus.format() {
            Format::Conllu => resolve.rules.matching,
            _ => Matching::Exact,
        };
        Ok(Rules {
            matching,
            ..resolve.rules
        })
    }
}

impl Experiment for ApplyDocuments {
    fn describe(&self, line: &mut CommandLine) {
        self.model.describe(line, &self.data);
        line.scoring(self.rules);
        line.corpus_reading(&self.reading);
        line.data.extend(self.vectors.clone());
        line.paths("vectors", Shape::Repeated, &self.vector_source.file);
        line.texts("encoder", &self.vector_source.encoder);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        let training = training_of(lab, &self.model.load(lab)?)?;
        let table = training.pairs.table.as_ref();
        table.map_or(Ok(()), |table| check_new_pairs(&training, lab, table))
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        self.model.labels_used()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::Chains {
            rules: self.rules,
            on_test: true,
        }
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (model, corpus) = (self.model.load(run.lab)?, run.lab.corpus(&self.data)?);
        let selection = Selection::new(corpus, &[Split::Test], &[]);
        let mut held_out = HeldOut::new(Split::Test, &selection);
        let training = training_of(run.lab, &model)?;
        let zeros = training
            .zeros
            .predicts()
            .then(|| saved_predictor(run.lab, &model))
            .transpose()?;
        insert_zeros(run, &training.input, zeros.as_ref(), &mut held_out)?;
        let seen = training.seen(run.lab, &held_out.inputs(), &self.vectors)?;
        let seen = seen.documents();

        // The store may lack the corpus that the model learnt from.
        let learnt = training.corpora.selection(run.lab, Split::Train).ok();
        let learnt = learnt.as_ref().map(Selection::documents);
        for doubt in unfamiliar_labels(learnt.as_deref(), &seen) {
            run.remark(doubt);
        }
        exposure::examine_documents(run, held_out.split, &self.data, &held_out.keys, false)?;
        if held_out.keys.iter().any(|key| !key.mentions.is_empty()) {
            self.model.remark_on_unknown_training(run, &self.data)?;
        }

        let responses = match (
            training.pairs.table.as_ref().zip(training.learner()),
            model.run(),
        ) {
            (Some(learnt), Some(model)) => {
                apply_stored_pairs(&training, run, learnt, model.seed, &seen)?
            }
            _ => apply_saved(run, &model, &seen)?,
        };
        held_out.emit_responses(run, responses, Some(self.rules));
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_chain_scores(page, lab, run)?;
        add_rules(page, lab, run, self.rules)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        model_figures(lab, run, caption)
    }

    fn chains(&self, lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Option<Chains>> {
        let predicts_zeros = match &self.model {
            ModelRef::Run(model) => Spec::of(&lab.record(model)?)?
                .acting_as::<Resolve>()
                .is_some_and(|model| model.zeros.predicts()),
            file => training_of(lab, &file.load(lab)?)?.zeros.predicts(),
        };
        let selection = || Ok(Selection::new(lab.corpus(&self.data)?, &[Split::Test], &[]));
        Chains::stored(lab, run, split, self.rules, predicts_zeros, selection)
    }
}

fn apply_saved(run: &Run, model: &Model, documents: &[&Document]) -> Result<Vec<Response>> {
    let resolver: Option<Resolver> = model.saved(run.lab, SAVED_RESOLVER)?;
    let resolver = resolver.ok_or_else(|| no_resolver(model))?;
    if let Some(doubt) = resolver.doubt(documents) {
        run.remark(doubt);
    }
    run.announce("resolving");
    let resolve = |document: &&Document| resolver.resolve(document);
    documents.par_iter().map(resolve).collect()
}

impl VectorSource {
    pub fn check_is_unused(&self, model: &Model) -> Result<()> {
        match *self == Self::default() {
            true => Ok(()),
            false => Err(Error::usage(format!(
                "{model} reads no vectors, so leave out --vectors and --encoder"
            ))),
        }
    }
}
