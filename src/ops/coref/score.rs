//! `score`: a response against a key.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::page::{add_chain_scores, add_counts, add_rules};
use crate::coref::format::ReadOptions;
use crate::coref::format::load::{self, ScoreOptions};
use crate::coref::score::{self, RuleChoices, Rules};
use crate::engine::results::chains::Chains;
use crate::engine::results::held_out::HeldOut;
use crate::engine::results::selection::Selection;
use crate::engine::shared_flags::is_default;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, Scores};
use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::reading::CorpusReading;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::figures::model_figures;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

/// Score a response against a key: MUC, B³, CEAF, BLANC, LEA and the CoNLL mean
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "The defaults are those of the key's reference scorer: for CoNLL-U, head matching with \
                        singletons dropped; otherwise exact matching with singletons kept. The response may have \
                        another format, such as the JSON of fastcoref, Maverick, wl-coref or Stanza; matching is then exact.\n\n\
                        Example:\n  score key.conllu response.conllu --match exact"
)]
#[non_exhaustive]
pub struct ScoreRequest {
    /// The gold documents
    #[arg(value_name = "PATH")]
    pub key: PathBuf,
    /// The same documents, with a system's coreference
    #[arg(value_name = "PATH")]
    pub response: PathBuf,
    /// How both are read.
    #[command(flatten)]
    pub reading: CorpusReading,
    /// How they are scored.
    #[command(flatten)]
    pub rules: RuleChoices,
}

requires!(ScoreRequest {
    key: PathBuf,
    response: PathBuf
});

impl Operation for ScoreRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        workspace.seed()?;
        let (key, response) = (self.key.clone(), self.response.clone());
        let options = ScoreOptions {
            key,
            response,
            reading: self.reading.options(),
            rules: self.rules,
        };
        let read = load::key_and_response(&options)?;
        let spec = Score {
            key: workspace.lab.offer(&self.key, read.key)?,
            response: workspace.lab.offer(&self.response, read.response)?,
            rules: read.rules,
            reading: options.reading,
        };
        Ok(workspace.launch_one(spec)?.with_notes(read.warnings))
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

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

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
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

    fn chains(&self, lab: &Lab, run: &RunRecord, split: Split) -> Result<Option<Chains>> {
        if split != Split::Test || run.digest.is_none() {
            return Ok(None);
        }
        Ok(Some(Chains::outside(
            lab.corpus(&self.key)?,
            lab.corpus(&self.response)?,
            self.rules,
        )))
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_chain_scores(page, lab, run)?;
        add_counts(page, lab, run)?;
        add_rules(page, lab, run, self.rules)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        model_figures(lab, run, caption)
    }
}
