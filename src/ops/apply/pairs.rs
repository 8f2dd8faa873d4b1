//! `apply` with a resolver that learnt from a stored table of pairs.
//!
//! The new documents go through the steps that made the table. The classifier is trained again, to the same model.

use rayon::prelude::*;

use crate::coref::{Corpus, Document, Response, StoredPairs};
use crate::engine::steps::{PairSource, Recipe};
use crate::engine::{Lab, Run};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::ops::coref::resolve::spec::Resolve;
use crate::store::DataRef;
use crate::table::{Dataset, Feature, Split};

const JOINED: &str = "a column from `derive --join` cannot be made for new documents; \
                      train without it, or import the documents and join your values to their pairs";

/// Refuses a model that reads a column which cannot be made again. One extracted row shows which those are.
pub fn check_new_pairs(model: &Resolve, lab: &Lab, pairs: &DataRef) -> Result<()> {
    let source = PairSource::of(lab, pairs)?;
    let extracted = lab.dataset(&source.pairs)?;
    let mut sample = extracted.take([&[0], &[], &[]]);
    let recipe = Recipe::of(lab, pairs)?.without_subsets();
    let completion = recipe.complete(lab, &mut sample)?;
    completion.require(
        &sample,
        &columns_read(model, &*lab.dataset(pairs)?)?,
        JOINED,
    )
}

fn columns_read(model: &Resolve, data: &Dataset) -> Result<Vec<String>> {
    let features = model.pairs.choice().of_table(data)?;
    let names = Feature::sources(&features, data).map(|column| column.name.clone());
    Ok(names.collect())
}

/// The responses to new `documents` of a resolver, as it was trained with `seed`.
pub fn apply_stored_pairs(
    model: &Resolve,
    run: &Run,
    (pairs, learner): (&DataRef, &LearnerSpec),
    seed: u64,
    documents: &[&Document],
) -> Result<Vec<Response>> {
    let data = run.lab.dataset(pairs)?;
    let features = model.pairs.choice().of_table(&data)?;
    let new_data = new_pairs(run, pairs, documents, &columns_read(model, &data)?)?;

    run.announce("training");
    let selection = model.corpora.selection(run.lab, Split::Train)?;
    let train = model.corpora.sampled(selection.documents(), seed);
    let training = model
        .linker
        .pair_training(&StoredPairs::new(&data)?, &train, learner, seed);
    let classifier = training.fit(&features)?;

    run.announce("resolving");
    let new_pairs = StoredPairs::new(&new_data)?;
    let resolve = |document: &&Document| {
        new_pairs.resolve(Split::Test, document, &classifier, model.linker.linking())
    };
    documents.par_iter().map(resolve).collect()
}

/// A table like `pairs` whose test split has the pairs of `documents`, with the `needed` columns.
fn new_pairs(
    run: &Run,
    pairs: &DataRef,
    documents: &[&Document],
    needed: &[String],
) -> Result<Dataset> {
    run.announce("extracting");
    let source = PairSource::of(run.lab, pairs)?;
    let learnt = run.lab.corpus(&source.corpus)?;
    let unanswered = |document: &&Document| {
        let mut copy = document.without_links();
        copy.format = learnt.format();
        copy
    };
    let (train, test) = (learnt.split(Split::Train), documents.iter().map(unanswered));
    let corpus = Corpus::new([train.to_vec(), Vec::new(), test.collect()])?;
    let mut data = source.extraction.pairs(run.lab, &corpus, source.seed)?;

    let extracted = data.range(Split::Test).len();
    let completion = Recipe::of(run.lab, pairs)?.complete(run.lab, &mut data)?;
    completion.require(&data, needed, JOINED)?;
    if let Some(note) = completion.note(needed) {
        run.remark(note);
    }
    let (name, kept) = (&pairs.name, data.range(Split::Test).len());
    if kept == 0 && extracted > 0 {
        return Err(Error::failed(format!(
            "'{name}' is a subset that keeps no pair of these documents; see `describe {name}`"
        )));
    } else if kept < extracted {
        run.remark(format!(
            "'{name}' is a subset, which keeps {kept} of the {extracted} new pairs"
        ));
    }
    Ok(data)
}
