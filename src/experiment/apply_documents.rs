//! `apply` with a stored resolver, on new documents.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chains::Selection;
use super::command_line::CommandLine;
use super::held_out::HeldOut;
use super::resolve::{Resolve, SAVED_RESOLVER};
use super::shared_flags::is_default;
use super::{Experiment, Run, RunRef, Spec, exposure};
use crate::coref::format::ReadOptions;
use crate::coref::score::{Matching, Rules};
use crate::coref::zeros::ZeroPredictor;
use crate::coref::{Corpus, Format, Resolver, unfamiliar_labels};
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
}

fn no_resolver(model: &RunRecord) -> Error {
    Error::failed(format!(
        "run {} cannot make the features of new documents; give a resolve run that did not use --pairs",
        model.id
    ))
}

fn training_of(model: &RunRecord) -> Result<Resolve> {
    match Spec::of(model)? {
        Spec::Resolve(resolve) if resolve.pairs.is_none() => Ok(resolve),
        _ => Err(no_resolver(model)),
    }
}

impl ApplyDocuments {
    /// The model's own rules, if the documents are ones that it has a way to resolve.
    pub fn rules_for(model: &RunRecord, corpus: &Corpus) -> Result<Rules> {
        let (resolve, documents) = (training_of(model)?, corpus.split(Split::Test));
        if resolve.zero_above.is_some() {
            documents
                .iter()
                .try_for_each(ZeroPredictor::check_document)?;
        }
        if resolve.mention_above.is_some() {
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
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (model, corpus) = (run.lab.record(&self.model)?, run.lab.corpus(&self.data)?);
        let resolver: Option<Resolver> = run.lab.saved_model(&model, SAVED_RESOLVER)?;
        let resolver = resolver.ok_or_else(|| no_resolver(&model))?;
        let selection = Selection::new(corpus, &[Split::Test], &[]);
        let mut held_out = HeldOut::new(Split::Test, &selection);
        run.announce("resolving");

        let training = training_of(&model)?;
        let zeros = training.saved_zero_predictor(run.lab, &model)?;
        training.insert_zeros(run, zeros.as_ref(), &mut held_out)?;
        let seen = training.seen(&held_out.inputs());
        let seen = seen.documents();

        // A bundle may lack the corpus that the model learnt from.
        let learnt = training.selection(run.lab, Split::Train).ok();
        let learnt = learnt.as_ref().map(Selection::documents);
        let unfamiliar = unfamiliar_labels(learnt.as_deref(), &seen);
        for doubt in resolver.doubt(&seen).into_iter().chain(unfamiliar) {
            run.remark(doubt);
        }
        exposure::examine_documents(run, Split::Test, &self.data, &held_out.keys, false)?;

        let responses = seen.par_iter().map(|document| resolver.resolve(document));
        let responses = responses.collect::<Result<_>>()?;
        held_out.emit_responses(run, responses, Some(self.rules));
        Ok(())
    }
}
