//! `resolve`: trains a resolver, and links and scores the held-out documents.

pub mod corpora;
mod defaults;
mod folds;
mod input;
pub mod linker;
pub mod mentions;
pub mod pairs;
pub mod responses;
pub mod spec;
pub mod zeros;

use std::path::PathBuf;

use clap::Args;

use crate::coref::features::{FeatureSet, Revision};
use crate::coref::score::RuleChoices;
use crate::coref::{Layer, Link};
use crate::engine::limits;
use crate::engine::values::Part;
use crate::error::Result;
use crate::ops::answers::{Recorded, Written};
use crate::ops::flags::learners::Learners;
use crate::ops::flags::{ArgExt, Names, name_of, names, within};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::tables::features::{Features, feature_list};
use crate::ops::tables::training::spec::USUAL_FOLDS;
use crate::ops::workspace::{Workspace, specs_of};
use crate::render::Page;
use corpora::ScoredUpTo;
use defaults::{
    LINK_ABOVE, MENTION_ABOVE, MENTION_ABOVE_WITH_ZEROS, RANKER, SPAN_ABOVE, USUAL_FEATURES,
    ZERO_ABOVE, ranker_settings,
};
use linker::System;
use mentions::{MentionStage, Mentions};
use pairs::WINDOW;
use responses::{response_files, write_chains};
use spec::MIN_ACCURACY;
use zeros::Zeros;

/// Train a resolver, and link and score the dev and test documents
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = after_help())]
#[non_exhaustive]
pub struct ResolveRequest {
    /// With a comma list, one resolver learns from them all and is tested on each
    pub corpus: String,
    /// A published system, or a baseline; other flags change its parts
    #[arg(long, ignore_case = true)]
    pub system: Option<System>,
    /// The pairs and their features
    #[arg(id = "feature_set", long = "features", value_name = "FEATURES", ignore_case = true, usual(name_of(&USUAL_FEATURES)))]
    pub features: Option<FeatureSet>,
    /// Train and link on a dataset extracted from this corpus, which may have columns of your own
    #[arg(long, value_name = "DATASET")]
    pub pairs: Option<String>,
    /// Word vectors from `embed` or `import-vectors`, which add the feature group `vectors`
    #[arg(long, value_name = "NAME")]
    pub vectors: Option<String>,
    /// Attributes of words in CoNLL-U's MISC column, levels or numbers, which add the feature group `own`
    #[arg(long, value_name = "A,B,…", value_parser = names, optional())]
    pub misc: Names,
    /// Only these features, groups or globs (see `features`), or those of a select or reduct run
    #[arg(long = "use", value_name = "FEATURES", value_parser = feature_list, optional())]
    pub used: Features,
    /// All but these features, groups or globs
    #[arg(long, value_name = "FEATURES", value_parser = names, optional())]
    pub without: Names,
    /// Of Soon's features, keep those in a shortest reduct of the training pairs
    #[arg(long)]
    pub reduct: bool,
    /// Blank these layers of the input before anything reads it, in training and in apply
    #[arg(long, value_name = "LAYERS", value_delimiter = ',', ignore_case = true)]
    pub hide: Vec<Layer>,
    /// How a mention chooses
    #[arg(long, ignore_case = true, usual(format!("closest on Soon's pairs, else entity with {RANKER} and best without")))]
    pub link: Option<Link>,
    /// Link above this score
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(limits::SCORE))]
    #[arg(usual(format!("{LINK_ABOVE} where {RANKER} ranks, else as the learner classes")))]
    pub link_above: Vec<f64>,
    /// For Soon's features and Yang's system: how many mentions back to look
    #[arg(long, value_name = "N", value_parser = within(limits::WINDOW), usual(WINDOW))]
    pub window: Option<usize>,
    /// For Yang's and Zhang's systems: the least training accuracy of a clause
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE), usual(MIN_ACCURACY))]
    pub min_accuracy: Option<f64>,
    /// Where the mentions come from
    #[arg(long, ignore_case = true, usual(name_of(&MentionStage::GOLD.source)))]
    pub mentions: Option<Mentions>,
    /// The least score of a detected mention
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE))]
    #[arg(usual(format!("{MENTION_ABOVE}; with vectors, {SPAN_ABOVE}; with --zeros predict, {MENTION_ABOVE_WITH_ZEROS}")))]
    pub mention_above: Option<f64>,
    /// Where the empty nodes of dropped pronouns come from
    #[arg(long, ignore_case = true, usual(name_of(&Zeros::Given)))]
    pub zeros: Option<Zeros>,
    /// The least score of a predicted zero
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE), usual(ZERO_ABOVE))]
    pub zero_above: Option<f64>,
    /// Train and score on these genres alone
    #[arg(long, value_name = "A,B,…", value_parser = names, optional())]
    pub genres: Names,
    /// The last split that is scored
    #[arg(long, ignore_case = true, usual(name_of(&ScoredUpTo::Test)))]
    pub on: Option<ScoredUpTo>,
    /// Also score each training document by a resolver that never saw it, in N folds that are balanced by genre
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS), usual(format!("none; {USUAL_FOLDS} with --on cv")))]
    pub outer: Option<usize>,
    /// Be one fold of --outer
    #[arg(long, value_name = "I/N", conflicts_with = "outer")]
    pub(crate) hold_out: Option<Part>,
    /// Take the test documents from another corpus: its test split, or else all of it. With a comma list, the score is their mean
    #[arg(long, value_name = "CORPUS")]
    pub test_on: Option<String>,
    /// Train on nested samples of the documents; a comma list makes a learning curve
    #[arg(long = "train-fraction", value_name = "X", value_delimiter = ',', value_parser = within(limits::TRAIN_FRACTION))]
    pub train_fractions: Vec<f64>,
    /// The test documents with the predicted coreference, in their own format
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// The same for the dev documents
    #[arg(long, value_name = "FILE")]
    pub dev_out: Option<PathBuf>,
    /// What scores the pairs.
    #[command(flatten)]
    pub learners: Learners,
    /// How the chains are scored.
    #[command(flatten)]
    pub rules: RuleChoices,
}

requires!(ResolveRequest { corpus: String });

fn after_help() -> String {
    let settings =
        ranker_settings(Revision::LATEST).map(|(flag, value)| format!("--{flag} {value}"));
    format!(
        "With no flags: rich features, boosting, gold mentions, exact matching, singletons dropped. On rich pairs, \
         {RANKER} starts from {}.\n\nExample:\n  resolve gum --system soon --out response.conllu",
        settings.join(" ")
    )
}

/// A resolver that has been trained.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Resolved {
    /// Its run.
    pub run: Recorded,
    /// The files of `dev_out` and `out`.
    pub written: Vec<Written>,
}

impl Operation for ResolveRequest {
    type Answer = Resolved;

    fn perform(&self, workspace: &Workspace) -> Result<Resolved> {
        let (specs, lists) = self.resolvers(workspace)?;
        let files = response_files(
            workspace,
            &specs,
            self.out.as_deref(),
            self.dev_out.as_deref(),
        )?;
        let run = workspace.launch(specs_of(specs), lists)?;
        let written = files
            .iter()
            .map(|(split, output)| write_chains(workspace, &run.run, *split, output));
        let written = written.collect::<Result<_>>()?;
        Ok(Resolved { run, written })
    }

    fn page(&self, resolved: Resolved, context: &Context) -> Result<Page> {
        let mut page = context.page(resolved.run)?;
        for written in resolved.written {
            page.paragraph(written.to_string());
        }
        Ok(page)
    }
}
