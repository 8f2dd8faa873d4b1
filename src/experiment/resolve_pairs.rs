//! `resolve --pairs`: a resolver that learns from a stored table of pairs, and links by its rows.

use super::model_rows::emit_model;
use super::resolve::Resolve;
use super::{Lab, Run};
use crate::coref::features::FeatureSet;
use crate::coref::{Document, PairClassifier, StoredPairs};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::store::DataRef;
use crate::table::{Dataset, Feature, Split};

const ALREADY_PRUNED: &str = "all features chose the rows of these rich pairs, so --use and --without only pick \
                              columns here; to leave a feature out of every pass, resolve without --pairs";

/// What a classifier of stored pairs learns from.
pub(super) struct PairTraining<'a> {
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

impl Resolve {
    /// The labelled pairs of the `train` documents.
    pub(super) fn pair_training<'a>(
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

    pub(super) fn run_on_stored_pairs(
        &self,
        run: &Run,
        train: &[&Document],
        pairs: &DataRef,
        learner: &LearnerSpec,
    ) -> Result<()> {
        let data = run.lab.dataset(pairs)?;
        let stored = StoredPairs::new(&data)?;
        if FeatureSet::of_table(&data).map(FeatureSet::without_vectors) == Some(FeatureSet::Rich) {
            run.remark(ALREADY_PRUNED);
        }
        let training = self.pair_training(&stored, train, learner, run.seed);
        let classifier = training.fit(&self.choice().of_table(&data)?)?;
        let (name, width, description) = classifier.describe();
        emit_model(run, name, width, description);
        self.resolve_held_out(run, None, |split, document| {
            stored.resolve(split, document, &classifier, self.linking())
        })
    }

    pub(super) fn check_stored_pairs(&self, lab: &Lab, pairs: &DataRef) -> Result<()> {
        let data = lab.dataset(pairs)?;
        let stored = StoredPairs::new(&data)?;
        self.choice().of_table(&data)?;
        for split in Split::ALL {
            let selection = self.selection(lab, split)?;
            let counts = selection
                .documents()
                .into_iter()
                .map(|document| Ok(stored.pairs(split, document)?.len()));
            if counts.sum::<Result<usize>>()? == 0 && !selection.is_empty() {
                let (pairs, split, corpus) = (&pairs.name, split.name(), &self.data.name);
                return Err(Error::failed(format!(
                    "'{pairs}' has no pair from the {split} documents of '{corpus}'"
                )));
            }
        }
        Ok(())
    }
}
