//! `reduct`: the positive region, core and reducts of the training split.

pub mod spec;

use clap::Args;

use super::features::{Features, feature_list, resolve_features};
use crate::coref::Corpus;
use crate::engine::limits;
use crate::error::{Error, Result};
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::rough::{DEFAULT_LIMIT, Discretize};
use crate::table::Dataset;
use spec::{CorpusReduct, Reduct};

const NOT_DISCRETIZED: &str = "none";

const DEFAULT_INTERVALS: usize = 5;

/// Find the core and a shortest set of features that keeps the positive region
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  reduct pairs --all --features gen_agree,num_agree,sent_dist")]
#[non_exhaustive]
pub struct ReductRequest {
    /// A dataset; or a corpus, for Jia's features on Soon's training pairs
    pub dataset: String,
    /// List all reducts
    #[arg(long)]
    pub all: bool,
    /// Where --all stops
    #[arg(long, value_name = "N", requires = "all", value_parser = within(limits::REDUCTS), usual(DEFAULT_LIMIT))]
    pub max_reducts: Option<usize>,
    /// Find one reduct by Johnson's heuristic: quick on any table, but perhaps not the shortest
    #[arg(long, conflicts_with = "all")]
    pub johnson: bool,
    /// Names, or a select or reduct run
    #[arg(long, value_name = "FEATURES|RUN", value_parser = feature_list, optional(), usual("all"))]
    pub features: Features,
    /// Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL
    #[arg(long, ignore_case = true, value_parser = Discretize::NAMES, usual(NOT_DISCRETIZED))]
    pub discretize: Option<String>,
    /// The most intervals for --discretize frequency
    #[arg(long, value_name = "N", value_parser = within(limits::INTERVALS), usual(DEFAULT_INTERVALS))]
    pub intervals: Option<usize>,
    /// For a corpus: only documents of these genres
    #[arg(long, value_name = "A,B,…", value_parser = names, optional())]
    #[arg(conflicts_with_all = ["all", "johnson", "features", "discretize"])]
    pub genres: Names,
}

requires!(ReductRequest { dataset: String });

impl Operation for ReductRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let discretize = self
            .discretize
            .as_deref()
            .unwrap_or(NOT_DISCRETIZED)
            .to_lowercase();
        if !Discretize::NAMES.contains(&discretize.as_str()) {
            return Err(Error::usage(Error::unknown(
                "way to discretise",
                &discretize,
                Discretize::NAMES,
            )));
        }
        let suits_a_corpus = !self.all
            && !self.johnson
            && !self.features.is_given()
            && discretize == NOT_DISCRETIZED;
        if (self.all && self.johnson) || !(suits_a_corpus || self.genres.is_empty()) {
            return Err(Error::usage(
                "--all and --johnson exclude each other, and --genres goes with no other flag",
            ));
        }
        let dataset = workspace.store().find::<Dataset>(&self.dataset);
        let corpus = workspace.store().find::<Corpus>(&self.dataset);
        if !self.genres.is_empty() || (suits_a_corpus && dataset.is_err() && corpus.is_ok()) {
            return workspace.launch_one(CorpusReduct {
                data: corpus?,
                genres: self.genres.clone(),
            });
        }
        let data = dataset?;
        let (features, features_from) = resolve_features(
            workspace,
            &self.features,
            Some(&*workspace.lab.dataset(&data)?),
        )?;
        workspace.launch_one(Reduct {
            data,
            features,
            features_from,
            all: self.all,
            max_reducts: self.all.then(|| self.max_reducts.unwrap_or(DEFAULT_LIMIT)),
            johnson: self.johnson,
            discretize,
            intervals: self.intervals.unwrap_or(DEFAULT_INTERVALS),
        })
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}
