//! `resolve --pairs`: a resolver that learns from a stored table of pairs, and links by its rows.

use super::model_rows::emit_model;
use super::resolve::Resolve;
use super::{Lab, Run};
use crate::coref::features::FeatureSet;
use crate::coref::{Document, PairClassifier, StoredPairs};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::store::DataRef;
use crate::table::Split;

const ALREADY_PRUNED: &str = "all features chose the rows of these rich pairs, so --use and --without only pick \
                              columns here; to leave a feature out of every pass, resolve without --pairs";

impl Resolve {
    pub(super) fn run_on_stored_pairs(
        &self,
        run: &Run,
        train: &[&Document],
        pairs: &DataRef,
        learner: &LearnerSpec,
    ) -> Result<()> {
        let data = run.lab.dataset(pairs)?;
        let (stored, labelled) = (StoredPairs::new(&data)?, data.labelled_rows(Split::Train));
        let mut rows: Vec<u32> = train
            .iter()
            .flat_map(|document| stored.rows(Split::Train, document))
            .copied()
            .collect();
        rows.retain(|row| labelled.binary_search(row).is_ok());
        rows.sort_unstable();
        let features = self.choice().of_table(&data)?;
        if FeatureSet::of_table(&data) == Some(FeatureSet::Rich) {
            run.remark(ALREADY_PRUNED);
        }
        let classifier = PairClassifier::fit_rows(
            learner,
            &data,
            &rows,
            &features,
            self.linking().ranks(&data),
            run.seed,
        )?;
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
