//! `--zeros predict`: a model of its own, which is saved beside the resolver and runs before it.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::held_out::HeldOut;
use super::resolve::Resolve;
use super::{Lab, Run, limits};
use crate::coref::mentions::zeros::{
    self, Zero, ZeroPredictor, check_zeros, with_zeros, without_zeros,
};
use crate::coref::{Document, Layer};
use crate::error::{Error, Result};
use crate::store::RunRecord;
use crate::store::records::ZerosRecord;
use crate::table::Split;

const SAVED_PREDICTOR: &str = "zero predictor";

/// Where the empty nodes of the documents to be resolved come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Zeros {
    /// The empty nodes that the documents have
    Given,
    /// Empty nodes that a learnt model inserts, in place of those
    Predict,
}

/// The zeros have forms from the training text, so they are kept as a model is, and not as an artifact.
fn saved_zeros(split: Split) -> String {
    format!("zeros.{}", split.name())
}

impl Resolve {
    pub(super) fn describe_zeros(&self, line: &mut CommandLine) {
        if let Some(threshold) = self.zero_above {
            line.value("zeros", &Zeros::Predict);
            line.value("zero-above", &threshold);
            line.revisions.add("zero predictor", zeros::REVISION);
        }
    }

    pub(super) fn check_zeros(&self, lab: &Lab) -> Result<()> {
        limits::SCORE.check("zero-above", self.zero_above)?;
        if self.zero_above.is_none() {
            return Ok(());
        } else if self.pairs.is_some() {
            return Err(Error::usage(
                "--pairs holds the given zeros, so it cannot go with --zeros predict",
            ));
        } else if self.hide.contains(&Layer::Syntax) {
            return Err(Error::usage(
                "zeros are predicted in the trees that --hide syntax would blank; use --zeros given",
            ));
        }
        for split in Split::ALL {
            let selection = self.selection(lab, split)?;
            selection
                .documents()
                .into_iter()
                .try_for_each(ZeroPredictor::check_document)?;
        }
        ZeroPredictor::check_training(&self.selection(lab, Split::Train)?.documents())
    }

    /// The predictor, if the run has one, with the training documents as the resolver is to learn from them.
    pub(super) fn learn_zeros(
        &self,
        run: &Run,
        train: &[&Document],
    ) -> Result<Option<(ZeroPredictor, Vec<Document>)>> {
        let Some(threshold) = self.zero_above else {
            return Ok(None);
        };
        let (predictor, documents) = ZeroPredictor::learn(train, threshold, run.seed)?;
        run.save_model(SAVED_PREDICTOR, &predictor);
        Ok(Some((predictor, documents)))
    }

    /// The predictor that `model`, a run of this spec, has saved.
    pub(super) fn saved_zero_predictor(
        &self,
        lab: &Lab,
        model: &RunRecord,
    ) -> Result<Option<ZeroPredictor>> {
        if self.zero_above.is_none() {
            return Ok(None);
        }
        let lost = || {
            Error::damaged(format!(
                "run {} has lost its {SAVED_PREDICTOR}; run `doctor`",
                model.id
            ))
        };
        lab.saved_model(model, SAVED_PREDICTOR)?
            .ok_or_else(lost)
            .map(Some)
    }

    /// With a predictor, gives the documents its zeros in place of their own empty nodes, and stores those.
    pub(super) fn insert_zeros(
        &self,
        run: &Run,
        predictor: Option<&ZeroPredictor>,
        held_out: &mut HeldOut,
    ) -> Result<()> {
        let Some(predictor) = predictor else {
            return Ok(());
        };
        let predict = |key: &&Document| {
            let bare = without_zeros(key);
            let zeros = predictor.predict(&bare.hiding(&self.hide).text)?;
            Ok((with_zeros(&bare, &zeros), zeros))
        };
        let (documents, zeros) = held_out
            .keys
            .par_iter()
            .map(predict)
            .collect::<Result<_>>()?;
        run.save_model(&saved_zeros(held_out.split), &ZerosRecord(zeros));
        held_out.with_zeros = Some(documents);
        Ok(())
    }
}

/// The documents with the zeros that a run predicted for them.
pub(super) fn load_with_zeros(
    lab: &Lab,
    run: &RunRecord,
    split: Split,
    keys: &[&Document],
) -> Result<Vec<Document>> {
    let stored = lab.saved_model(run, &saved_zeros(split))?;
    let stored = stored.filter(|ZerosRecord(zeros)| zeros.len() == keys.len());
    let lost = || {
        Error::damaged(format!(
            "run {} has lost its predicted zeros; run `doctor`",
            run.id
        ))
    };
    let ZerosRecord(zeros) = stored.ok_or_else(lost)?;
    let restored = |(key, zeros): (&&Document, &Vec<Zero>)| {
        let bare = without_zeros(key);
        check_zeros(&bare.text, zeros)?;
        Ok(with_zeros(&bare, zeros))
    };
    keys.iter().zip(&zeros).map(restored).collect()
}
