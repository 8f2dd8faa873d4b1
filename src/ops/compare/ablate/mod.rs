//! `ablate`: a model beside variants that lack a group of features, have that group alone, or lack a layer.

mod figures;
pub mod full_model;
mod groups;
mod page;
mod slices;
pub mod spec;
mod variants;

use clap::Args;

use super::resampling::{USUAL_LEVEL, USUAL_REPS};
use crate::coref::Layer;
use crate::engine::results::evidence::Unit;
use crate::engine::{Job, limits};
use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, Names, name_of, names, within};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::tables::select::spec::On;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::ContentKind;
use full_model::FullModel;
use spec::Modes;

const USUAL_MODES: Modes = Modes::Both;

/// Measure what each group of features, or each layer of annotation, adds to a model
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "`features rich` lists a resolver's groups. In a table, each feature is a group unless you name your own. \
                        With a list of seeds, each difference is their mean, and its interval covers them.\n\n\
                        Example:\n  ablate gum --groups all --layers syntax,speakers --mode without --on dev\n  ablate gum --mode without --on cv --by genre"
)]
#[non_exhaustive]
pub struct AblateRequest {
    /// What the model learns from; corpora may be a comma list
    #[arg(value_name = "CORPUS|DATASET")]
    pub data: String,
    /// Groups, features, globs, NAME=a+b, or `all`
    #[arg(long, value_name = "FEATURES", value_parser = names, optional(), usual("all, unless --layers is given"))]
    pub groups: Names,
    /// Layers of a corpus, each hidden in turn
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub layers: Vec<Layer>,
    /// What is done with each group
    #[arg(long, ignore_case = true, usual(name_of(&USUAL_MODES)))]
    pub mode: Option<Modes>,
    /// What the models are compared by
    #[arg(
        id = "compared_by",
        long = "metric",
        value_name = "METRIC",
        usual("conll_f for a corpus, f1 for a dataset")
    )]
    pub metric: Option<String>,
    /// Where the models are compared: test, dev or cv
    #[arg(
        id = "compared_on",
        long = "on",
        value_name = "ON",
        ignore_case = true,
        hide_possible_values = true
    )]
    #[arg(usual(
        "cv with --outer on a corpus; else test; else dev for a corpus that has it; else cv"
    ))]
    pub on: Option<On>,
    /// Also give the differences within each genre, corpus or value of a column, and test whether they differ
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
    /// What is drawn
    #[arg(long, ignore_case = true, usual("the largest that the data has"))]
    pub unit: Option<Unit>,
    /// How many times to resample
    #[arg(long, value_name = "N", value_parser = within(limits::REPS), usual(USUAL_REPS))]
    pub reps: Option<usize>,
    /// The intervals' confidence
    #[arg(long, value_name = "X", value_parser = within(limits::LEVEL), usual(USUAL_LEVEL))]
    pub level: Option<f64>,
    /// The model with all its features.
    #[command(flatten)]
    pub full: FullModel,
}

requires!(AblateRequest { data: String });

impl Operation for AblateRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let mut spec = match workspace
            .store()
            .find_either(&self.data)
            .map(|found| found.kind)
        {
            Ok(ContentKind::Dataset) => {
                self.ablation_of_fit(workspace, self.full.on_dataset(&self.data)?)?
            }
            // It may be a list of corpora.
            Err(unknown) if !self.data.contains(',') => return Err(unknown),
            _ => self.ablation_of_resolver(workspace, self.full.on_corpus(&self.data)?)?,
        };
        let seeds = workspace.distinct_seeds();
        if seeds.len() > 1 {
            spec.seeds.clone_from(&seeds);
        }
        workspace.launch_job(&Job::new(spec, seeds[0]))
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}
