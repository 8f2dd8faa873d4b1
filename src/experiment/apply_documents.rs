//! `apply` with a stored resolver, on new documents.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chains::Selection;
use super::command_line::{CommandLine, Shape};
use super::held_out::HeldOut;
use super::resolve::{Mentions, Resolve, SAVED_RESOLVER};
use super::shared_flags::is_default;
use super::{Experiment, Lab, Run, RunRef, Spec, exposure};
use crate::coref::format::ReadOptions;
use crate::coref::mentions::zeros::ZeroPredictor;
use crate::coref::score::{Matching, Rules};
use crate::coref::{Corpus, Document, Format, Resolver, Response, unfamiliar_labels};
use crate::error::{Error, Result};
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ApplyDocuments {
    pub model: RunRef,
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

fn no_resolver(model: &RunRecord) -> Error {
    Error::failed(format!(
        "run {} ({}) has no resolver; give a resolve run",
        model.id, model.kind
    ))
}

/// The resolver that a run trained. A search's has the features that it chose.
pub fn training_of(lab: &Lab, model: &RunRecord) -> Result<Resolve> {
    let spec = Spec::of(model)?;
    let mut resolve = spec.resolver().ok_or_else(|| no_resolver(model))?.clone();
    if matches!(spec, Spec::Select(_)) {
        resolve.used = lab.features_of(model)?;
        if resolve.used.is_empty() {
            return Err(no_resolver(model));
        }
    }
    Ok(resolve)
}

impl ApplyDocuments {
    /// The model's own rules, if the documents are ones that it has a way to resolve.
    pub fn rules_for(lab: &Lab, model: &RunRecord, corpus: &Corpus) -> Result<Rules> {
        let (resolve, documents) = (training_of(lab, model)?, corpus.split(Split::Test));
        if resolve.zero_above.is_some() {
            documents
                .iter()
                .try_for_each(ZeroPredictor::check_document)?;
        }
        if resolve.mentions == Mentions::Detect {
            documents.iter().try_for_each(Resolver::check_trees)?;
        } else if resolve.mentions == Mentions::Gold
            && documents
                .iter()
                .all(|document| document.mentions.is_empty())
        {
            return Err(Error::failed(format!(
                "these documents mark no mentions, and run {} links given ones; train with `resolve --mentions detect` or `spans`",
                model.id
            )));
        }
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
        line.run_operands("model", std::slice::from_ref(&self.model));
        line.data_operand("data", &self.data);
        line.scoring(self.rules);
        line.corpus_reading(&self.reading);
        line.data.extend(self.vectors.clone());
        line.paths("vectors", Shape::Repeated, &self.vector_source.file);
        line.texts("encoder", &self.vector_source.encoder);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        let training = training_of(lab, &lab.record(&self.model)?)?;
        let pairs = training.pairs.as_ref();
        pairs.map_or(Ok(()), |pairs| training.check_new_pairs(lab, pairs))
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (model, corpus) = (run.lab.record(&self.model)?, run.lab.corpus(&self.data)?);
        let selection = Selection::new(corpus, &[Split::Test], &[]);
        let mut held_out = HeldOut::new(Split::Test, &selection);
        let training = training_of(run.lab, &model)?;
        let zeros = training.saved_zero_predictor(run.lab, &model)?;
        training.insert_zeros(run, zeros.as_ref(), &mut held_out)?;
        let seen = training.seen(run.lab, &held_out.inputs(), &self.vectors)?;
        let seen = seen.documents();

        // A bundle may lack the corpus that the model learnt from.
        let learnt = training.selection(run.lab, Split::Train).ok();
        let learnt = learnt.as_ref().map(Selection::documents);
        for doubt in unfamiliar_labels(learnt.as_deref(), &seen) {
            run.remark(doubt);
        }
        exposure::examine_documents(run, Split::Test, &self.data, &held_out.keys, false)?;

        let responses = match training.pairs.as_ref().zip(training.learner.as_ref()) {
            Some(learnt) => training.apply_stored_pairs(run, learnt, model.seed, &seen)?,
            None => apply_saved(run, &model, &seen)?,
        };
        held_out.emit_responses(run, responses, Some(self.rules));
        Ok(())
    }
}

fn apply_saved(run: &Run, model: &RunRecord, documents: &[&Document]) -> Result<Vec<Response>> {
    let resolver: Option<Resolver> = run.lab.saved_model(model, SAVED_RESOLVER)?;
    let resolver = resolver.ok_or_else(|| no_resolver(model))?;
    if let Some(doubt) = resolver.doubt(documents) {
        run.remark(doubt);
    }
    run.announce("resolving");
    let resolve = |document: &&Document| resolver.resolve(document);
    documents.par_iter().map(resolve).collect()
}
