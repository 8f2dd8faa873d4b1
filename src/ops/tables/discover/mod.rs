//! `discover`: the features that matter, with a false discovery rate.

pub mod page;
pub mod spec;

use clap::Args;

use super::choosers::choosers;
use super::features::{Features, all_but, expanded, feature_list, resolve_columns};
use super::training::runs_or_none;
use crate::engine::limits;
use crate::error::{Error, Result};
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::DataRef;
use crate::store::tables::DiscoveryRow;
use crate::table::Dataset;
use spec::Discover;

pub const DEFAULT_FDR: f64 = 0.1;

/// Name the features that tell something which the others do not, with a false discovery rate
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "It reads the training rows. Near-duplicates are tested together, and are each other's stand-ins. \
    The rate is approximate, and shown by simulation.\n\nExample:\n  discover pairs --fdr 0.05"
)]
#[non_exhaustive]
pub struct DiscoverRequest {
    /// The dataset's name
    pub dataset: String,
    /// The share of false ones that is accepted among the discoveries
    #[arg(long, value_name = "RATE", value_parser = within(limits::FDR), usual(DEFAULT_FDR))]
    pub fdr: Option<f64>,
    /// The features to test, each given the others. They must not have been chosen by these rows' labels
    #[arg(long, value_name = "FEATURES|RUN", value_parser = feature_list, optional(), usual("all"))]
    pub features: Features,
    /// Features to leave out
    #[arg(long, value_name = "FEATURES", value_parser = names, optional())]
    pub without: Names,
    /// `none` says that no run on these rows chose the features, though one chose the same
    #[arg(long, value_name = "none", value_parser = runs_or_none)]
    pub chosen_by: Option<Names>,
}

impl DiscoverRequest {
    /// With every default.
    pub fn new(dataset: &str) -> Self {
        let dataset = dataset.to_string();
        Self {
            dataset,
            ..Self::default()
        }
    }
}

/// What `discover` found.
#[derive(Debug, Clone)]
pub struct Discoveries {
    /// The run, whose selected features are the discovered ones.
    pub run: Recorded,
    /// Every cluster, from the surest on.
    pub clusters: Vec<TestedCluster>,
}

/// Features that are near-duplicates, and their one test.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TestedCluster {
    /// The most central comes first.
    pub features: Vec<String>,
    /// `up`, `down`, `mixed`, `curve` or `interaction`: what the most telling test looked for.
    pub effect: Option<String>,
    /// The least false discovery rate at which it is discovered. `None` if it has no test.
    pub q: Option<f64>,
    /// Whether `q` is within the rate that was asked for.
    pub is_discovered: bool,
}

impl TestedCluster {
    fn all_of(rows: &[DiscoveryRow]) -> Vec<Self> {
        let cluster = |rows: &[DiscoveryRow]| Self {
            features: rows.iter().map(|row| row.feature.clone()).collect(),
            effect: rows[0].effect.clone(),
            q: rows[0].q,
            is_discovered: rows[0].discovered,
        };
        rows.chunk_by(|a, b| a.cluster == b.cluster)
            .map(cluster)
            .collect()
    }
}

impl Operation for DiscoverRequest {
    type Answer = Discoveries;

    fn perform(&self, workspace: &Workspace) -> Result<Discoveries> {
        let source = workspace.store().find::<Dataset>(&self.dataset)?;
        let data = workspace.lab.dataset(&source)?;
        let (features, features_from) = resolve_columns(workspace, &self.features, &data)?;
        let without = expanded(&data, &self.without)?;
        let tested = all_but(&data, &features, &without);
        refuse_chosen_features(workspace, self.chosen_by.as_deref(), &source, &tested)?;
        let run = workspace.launch_one(Discover {
            data: source,
            fdr: self.fdr.unwrap_or(DEFAULT_FDR),
            features,
            features_from,
            without,
            unchosen: self.chosen_by.is_some(),
        })?;
        let clusters = TestedCluster::all_of(&workspace.store().rows(run.id)?);
        Ok(Discoveries { run, clusters })
    }

    fn page(&self, found: Discoveries, context: &Context) -> Result<Page> {
        context.page(found.run)
    }
}

/// Features that a search kept are those that look best on its rows, so their tests there would pass too often.
pub fn refuse_chosen_features(
    workspace: &Workspace,
    declared: Option<&[String]>,
    source: &DataRef,
    features: &[String],
) -> Result<()> {
    match choosers(workspace, declared, source, &[features])?
        .unwrap_or_default()
        .first()
    {
        Some(chooser) => Err(Error::failed(format!(
            "run {} chose these features by the labels of the same rows, so no error rate holds for them; \
             test all the features that it chose among, or other rows, or add --chosen-by none if you picked them without it",
            workspace.lab.record(chooser)?.id
        ))),
        None => Ok(()),
    }
}
