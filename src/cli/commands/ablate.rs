//! `ablate`.

use clap::Args;

use super::learn::Fit;
use super::model_flags::ModelFlags;
use super::resolve::Resolve;
use crate::cli::arguments::{Names, names, within};
use crate::cli::context::Context;
use crate::coref::Layer;
use crate::error::Result;
use crate::experiment::ablate::Modes;
use crate::experiment::evidence::Unit;
use crate::experiment::limits;
use crate::experiment::select::On;
use crate::report::Page;
use crate::store::ContentKind;
use crate::workspace::ablate::{AblateRequest, FullModel};

/// Measure what each group of features, or each layer of annotation, adds to a model
#[derive(Args)]
#[command(
    after_help = "`features rich` lists a resolver's groups. In a table, each feature is a group unless you name your own.\n\n\
    Example:\n  ablate gum --groups all --layers syntax,speakers --mode without --on dev"
)]
pub struct Ablate {
    #[arg(value_name = "CORPUS|DATASET")]
    data: String,
    /// Groups, features, globs, NAME=a+b, or `all` [default: all, unless --layers is given]
    #[arg(long, value_name = "FEATURES")]
    groups: Option<Names>,
    /// Layers of a corpus, each hidden in turn
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    layers: Vec<Layer>,
    /// What is done with each group [default: both]
    #[arg(long, ignore_case = true)]
    mode: Option<Modes>,
    /// [default: conll_f for a corpus, f1 for a dataset]
    #[arg(long)]
    metric: Option<String>,
    /// Where the models are compared: test, dev or cv [default: test; else dev for a corpus, and cv for a dataset]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    on: Option<On>,
    /// What is drawn [default: the largest that the data has]
    #[arg(long, ignore_case = true)]
    unit: Option<Unit>,
    /// How many times to resample [default: 10000]
    #[arg(long, value_name = "N", value_parser = within(limits::REPS))]
    reps: Option<usize>,
    /// The intervals' confidence [default: 0.95]
    #[arg(long, value_name = "X", value_parser = within(limits::LEVEL))]
    level: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Ablate {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (model, name) = (&self.model, &self.data);
        let full = match context.workspace.kind_of(name)? {
            ContentKind::Dataset => FullModel::Fit(model.parse::<Fit>("fit", name)?.request()),
            _ => FullModel::Resolve(model.parse::<Resolve>("resolve", name)?.request()),
        };
        context.page(context.workspace.ablate(&AblateRequest {
            full,
            groups: names(&self.groups),
            layers: self.layers.clone(),
            mode: self.mode,
            metric: self.metric.clone(),
            on: self.on,
            unit: self.unit,
            reps: self.reps,
            level: self.level,
        })?)
    }
}
