//! `score`: a response against a key.

use serde::{Deserialize, Serialize};

use super::chains::Selection;
use super::command_line::CommandLine;
use super::held_out::HeldOut;
use super::shared_flags::is_default;
use super::{Experiment, Run};
use crate::coref::format::ReadOptions;
use crate::coref::score::{self, Rules};
use crate::error::Result;
use crate::store::DataRef;
use crate::table::Split;

/// The key and the response are stored as corpora of test documents.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Score {
    pub key: DataRef,
    pub response: DataRef,
    #[serde(flatten)]
    pub rules: Rules,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: ReadOptions,
}

impl Experiment for Score {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("key", &self.key);
        line.data_operand("response", &self.response);
        line.scoring(self.rules);
        line.corpus_reading(&self.reading);
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (key, response) = (run.lab.corpus(&self.key)?, run.lab.corpus(&self.response)?);
        let (sides, mut warnings) = (
            [&key, &response].map(|side| side.split(Split::Test)),
            Vec::new(),
        );
        let counts = score::score_all(sides[0], sides[1], self.rules, &mut warnings)?;
        let selection = Selection::new(key, &[Split::Test], &[]);
        HeldOut::new(Split::Test, &selection).emit_scores(run, &counts, self.rules, warnings);
        Ok(())
    }
}
