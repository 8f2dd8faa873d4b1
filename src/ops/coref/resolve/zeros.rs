//! The first stage, under `--zeros predict`: a model of its own, which is saved beside the resolver and runs before it.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::corpora::Corpora;
use super::input::Input;
use crate::coref::Document;
use crate::coref::mentions::zeros::{self, ZeroPredictor, with_zeros, without_zeros};
use crate::engine::results::chains::saved_zeros;
use crate::engine::results::held_out::HeldOut;
use crate::engine::{CommandLine, Lab, Run, limits};
use crate::error::{Error, Result};
use crate::store::records::ZerosRecord;
use crate::table::Split;

pub const SAVED_PREDICTOR: &str = "zero predictor";

/// Where the empty nodes of the documents to be resolved come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Zeros {
    /// The empty nodes that the documents have
    Given,
    /// Empty nodes that a learnt model inserts, in place of those
    Predict,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct ZeroStage {
    /// The least score of a zero, if zeros are predicted.
    #[serde(
        default,
        rename = "zero-above",
        skip_serializing_if = "Option::is_none"
    )]
    pub above: Option<f64>,
}

impl ZeroStage {
    pub fn predicts(&self) -> bool {
        self.above.is_some()
    }

    pub fn describe(&self, line: &mut CommandLine) {
        if let Some(threshold) = self.above {
            line.value("zeros", &Zeros::Predict);
            line.value("zero-above", &threshold);
            line.revisions.add("zero predictor", zeros::REVISION);
        }
    }

    pub fn check(&self, lab: &Lab, corpora: &Corpora, input: &Input) -> Result<()> {
        limits::SCORE.check("zero-above", self.above)?;
        if !self.predicts() {
            return Ok(());
        } else if input.hides_syntax() {
            return Err(Error::usage(
                "zeros are predicted in the trees that --hide syntax would blank; use --zeros given",
            ));
        }
        corpora.check_each(lab, ZeroPredictor::check_document)?;
        ZeroPredictor::check_training(&corpora.selection(lab, Split::Train)?.documents())
    }

    /// The predictor, if the run has one, with the training documents as the resolver is to learn from them.
    pub fn learn(
        &self,
        train: &[&Document],
        seed: u64,
    ) -> Result<Option<(ZeroPredictor, Vec<Document>)>> {
        let learn = |threshold| ZeroPredictor::learn(train, threshold, seed);
        self.above.map(learn).transpose()
    }
}

/// With a predictor, gives the documents its zeros in place of their own empty nodes, and stores those.
pub fn insert_zeros(
    run: &Run,
    input: &Input,
    predictor: Option<&ZeroPredictor>,
    held_out: &mut HeldOut,
) -> Result<()> {
    let Some(predictor) = predictor else {
        return Ok(());
    };
    let predict = |key: &&Document| {
        let bare = without_zeros(key);
        let zeros = predictor.predict(&bare.hiding(&input.hide).text)?;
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
