//! `score`: a response against a key, or a run's chains by other rules.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::page::{add_chain_scores, add_counts, add_rules};
use super::rescore::Rescore;
use crate::coref::format::ReadOptions;
use crate::coref::format::load::{self, ScoreOptions};
use crate::coref::score::{self, RuleChoices, Rules};
use crate::coref::{Corpus, Format};
use crate::engine::results::chains::Chains;
use crate::engine::results::held_out::HeldOut;
use crate::engine::results::selection::Selection;
use crate::engine::shared_flags::is_default;
use crate::engine::{Children, CommandLine, Experiment, Job, Lab, Run, Scores, Spec};
use crate::error::{Error, Result};
use crate::ops::answers::Recorded;
use crate::ops::flags::ArgExt;
use crate::ops::flags::reading::CorpusReading;
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::figures::model_figures;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::Split;

/// Score a response against a key, or a run again: MUC, B³, CEAF, BLANC, LEA and the CoNLL mean
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "The defaults are those of the key's reference scorer: for CoNLL-U, head matching with \
                        singletons dropped; otherwise exact matching with singletons kept. The response may have \
                        another format, such as the JSON of fastcoref, Maverick, wl-coref or Stanza; matching is then exact. \
                        A run keeps the rules that you do not change.\n\n\
                        Example:\n  score key.conllu response.conllu --match exact\n  score last --singletons keep"
)]
#[non_exhaustive]
pub struct ScoreRequest {
    /// The gold documents; or, alone, a run whose chains are scored again
    #[arg(value_name = "PATH|RUN")]
    pub key: PathBuf,
    /// The same documents, with a system's coreference
    #[arg(value_name = "PATH")]
    pub response: Option<PathBuf>,
    /// How the scores of a folder add up
    #[arg(long, ignore_case = true, requires = "response")]
    #[arg(usual(
        "files, if they are CoNLL-U and are named for languages or all have several documents; else documents"
    ))]
    pub average: Option<Average>,
    /// How both are read.
    #[command(flatten)]
    pub reading: CorpusReading,
    /// How they are scored.
    #[command(flatten)]
    pub rules: RuleChoices,
}

/// How the scores of a folder add up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Average {
    /// Each file of the key is a corpus, and the score is the mean of theirs, as in the CorefUD shared task
    Files,
    /// The counts of all documents are pooled, as in the CoNLL shared task
    Documents,
}

/// As `en_gum-corefud-dev.conllu`, `cs_pdt-ud-test.conllu` or `en.conllu` is.
fn is_named_for_a_language(file: &Path) -> bool {
    let stem = file
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let is_code = stem.len() == 2 && stem.bytes().all(|letter| letter.is_ascii_alphabetic());
    is_code || stem.contains("-corefud") || stem.contains("-ud-")
}

impl ScoreRequest {
    /// With the default of every other field.
    pub fn new(key: impl Into<PathBuf>, response: impl Into<PathBuf>) -> Self {
        Self {
            key: key.into(),
            response: Some(response.into()),
            ..Self::default()
        }
    }

    /// For the chains of a run.
    pub fn of_run(run: i64) -> Self {
        Self {
            key: run.to_string().into(),
            ..Self::default()
        }
    }

    fn of_files(&self, workspace: &Workspace, response: &Path) -> Result<Recorded> {
        let options = ScoreOptions {
            key: self.key.clone(),
            response: response.into(),
            reading: self.reading.options(),
            rules: self.rules,
        };
        let read = load::key_and_response(&options)?;
        let are_corpora = read.key.format() == Format::Conllu
            && read.files.len() > 1
            && (read
                .files
                .iter()
                .all(|file| is_named_for_a_language(&file.0))
                || read.files.iter().all(|file| file.1 > 1));
        let average = self.average.or(are_corpora.then_some(Average::Files));
        let named = |(file, documents): &(PathBuf, usize)| {
            let inside = file
                .strip_prefix(&self.key)
                .ok()
                .filter(|_| *file != self.key);
            (inside.unwrap_or(file).display().to_string(), *documents)
        };
        let files = read
            .files
            .iter()
            .filter(|_| average == Some(Average::Files));
        let spec = Score {
            files: files.map(named).collect(),
            key: workspace.lab.offer(&self.key, read.key)?,
            response: workspace.lab.offer(response, read.response)?,
            rules: read.rules,
            reading: options.reading,
            average,
        };
        Ok(workspace.launch_one(spec)?.with_notes(read.warnings))
    }

    fn again(&self, workspace: &Workspace) -> Result<Spec> {
        let run = workspace.finished(&*self.key.to_string_lossy());
        let run = run.map_err(|unknown| match self.key.exists() {
            true => Error::usage(
                "give the response after the key, as in `score key.conllu response.conllu`",
            ),
            false => unknown,
        })?;
        let spec = Spec::of(&run)?;
        let Scores::Chains { rules, on_test } = spec.scores() else {
            return Err(Error::failed(format!(
                "run {} ({}) has no chains to score; give a resolve, apply or score run",
                run.id, run.kind
            )));
        };
        if self.reading.options() != ReadOptions::default() {
            return Err(Error::usage(
                "a run's chains are read already, so leave out --encoding and --clusters-key",
            ));
        }
        let rules = self.rules.or(rules);
        Ok(
            match (spec.get::<Score>().cloned(), spec.get::<Rescore>().cloned()) {
                (Some(score), _) => Score { rules, ..score }.into(),
                (_, Some(rescore)) => Rescore { rules, ..rescore }.into(),
                _ => Rescore {
                    of: (&run).into(),
                    data: Job::of(&run)?.command_line().data,
                    rules,
                    on_test,
                }
                .into(),
            },
        )
    }
}

impl Operation for ScoreRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        workspace.seed()?;
        match &self.response {
            Some(response) => self.of_files(workspace, response),
            None => workspace.launch_one(self.again(workspace)?),
        }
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub average: Option<Average>,
    /// Where the score is their mean: the name of each file of the key, and how many documents it has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(String, usize)>,
}

impl Score {
    fn selection(&self, key: &Arc<Corpus>) -> Selection {
        let (all, mut end) = (Selection::new(Arc::clone(key), &[Split::Test], &[]), 0usize);
        if self.files.is_empty() {
            return all;
        }
        Selection::joined(self.files.iter().map(|(name, documents)| {
            let start = end;
            end = end.saturating_add(*documents);
            (name.as_str(), all.keeping(|at| (start..end).contains(&at)))
        }))
    }
}

impl Experiment for Score {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("key", &self.key);
        line.data_operand("response", &self.response);
        line.value("average", &self.average);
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
        HeldOut::new(Split::Test, &self.selection(&key))
            .emit_scores(run, &counts, self.rules, warnings);
        Ok(())
    }

    fn chains(&self, lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Option<Chains>> {
        if split != ScoredSplit::Test || run.digest.is_none() {
            return Ok(None);
        }
        let (key, response) = (lab.corpus(&self.key)?, lab.corpus(&self.response)?);
        Ok(Some(Chains::outside(
            self.selection(&key),
            key,
            response,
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
