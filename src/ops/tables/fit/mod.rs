//! `fit`: one model on given features, scored on each split.

pub mod spec;

use clap::Args;

use super::choosers::choosers;
use super::features::{Features, all_but, expanded, feature_list, resolve_columns};
use super::training::TrainingRequest;
use crate::engine::limits::{self, allow_sweep};
use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::operation::{Context, Operation};
use crate::ops::sweep::Lists;
use crate::ops::workspace::{Workspace, or_optional, specs_of};
use crate::render::Page;
use crate::stats::Metric;
use spec::Fit;

const LEARNER_OF_FIT: &str = "boost";

/// Train one model, and score it on each split
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = format!("The default learner is {LEARNER_OF_FIT}.\n\nExample:\n  fit pairs --learner tree --cp 0.01,0.001"))]
#[non_exhaustive]
pub struct FitRequest {
    /// Names, groups or globs, or a select, rank or reduct run
    #[arg(long, value_name = "FEATURES|RUN", value_parser = feature_list, optional(), usual("all"))]
    pub features: Features,
    /// Take the first N of --features; a comma list gives a score for each number
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = within(limits::TOP))]
    pub top: Vec<usize>,
    /// Leave out these features, groups or globs
    #[arg(long, value_name = "FEATURES", value_parser = names, optional())]
    pub without: Names,
    /// What a cutoff or a learner is chosen by, and importance is measured in
    #[arg(long, ignore_case = true, usual(usual_metrics()))]
    metric: Option<Metric>,
    /// The data and the learner.
    #[command(flatten)]
    pub training: TrainingRequest,
}

/// For a flag's help.
pub fn usual_metrics() -> String {
    format!(
        "{}, or {}",
        Metric::usual(false).name(),
        Metric::usual(true).name()
    )
}

impl FitRequest {
    /// With every default.
    pub fn new(dataset: &str) -> Self {
        let mut request = Self::default();
        request.training.dataset = dataset.to_string();
        request
    }
}

impl Operation for FitRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let (specs, lists) = self.fits(workspace)?;
        workspace.launch(specs_of(specs), lists)
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

impl FitRequest {
    pub(crate) fn fits(&self, workspace: &Workspace) -> Result<(Vec<Fit>, Lists)> {
        let (trainings, lists) = self.training.trainings(workspace, LEARNER_OF_FIT)?;
        let data = workspace.lab.dataset(&trainings[0].data)?;
        let (features, features_from) = resolve_columns(workspace, &self.features, &data)?;
        let without = expanded(&data, &self.without)?;
        allow_sweep(&[trainings.len(), self.top.len()])?;
        let read = match without.is_empty() {
            true => features.clone(),
            false => all_but(&data, &features, &without),
        };
        let typed = Vec::from_iter(features_from.is_none().then_some(read.as_slice()));
        let chosen_by = choosers(
            workspace,
            self.training.chosen_by.as_deref(),
            &trainings[0].data,
            &typed,
        )?;
        let mut specs = Vec::new();
        for mut training in trainings {
            training.chosen_by.clone_from(&chosen_by);
            specs.extend(or_optional(&self.top, None).into_iter().map(|top| {
                Fit {
                    training: training.clone(),
                    features: features.clone(),
                    features_from: features_from.clone(),
                    top,
                    without: without.clone(),
                    metric: self
                        .metric
                        .or(self.training.metric)
                        .unwrap_or(Metric::usual(data.is_regression())),
                }
            }));
        }
        Ok((specs, lists.with("top", &self.top)))
    }
}
