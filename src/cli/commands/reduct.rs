//! `reduct`.

use clap::Args;

use crate::cli::arguments::{Names, features, names, within};
use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::limits;
use crate::report::Page;
use crate::rough::Discretize;
use crate::workspace::reduct::ReductRequest;

/// Find the core and a shortest set of features that keeps the positive region
#[derive(Args)]
#[command(after_help = "Example:\n  reduct pairs --all --features gen_agree,num_agree,sent_dist")]
pub struct Reduct {
    /// A dataset; or a corpus, for Jia's features on Soon's training pairs
    dataset: String,
    /// List all reducts
    #[arg(long)]
    all: bool,
    /// Where --all stops [default: 10000]
    #[arg(long, value_name = "N", requires = "all", value_parser = within(limits::REDUCTS))]
    max_reducts: Option<usize>,
    /// Find one reduct by Johnson's heuristic: quick on any table, but perhaps not the shortest
    #[arg(long, conflicts_with = "all")]
    johnson: bool,
    /// Names, or a select or reduct run [default: all]
    #[arg(long, value_name = "FEATURES|RUN")]
    features: Option<Names>,
    /// Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL [default: none]
    #[arg(long, ignore_case = true, value_parser = Discretize::NAMES)]
    discretize: Option<String>,
    /// The most intervals for --discretize frequency [default: 5]
    #[arg(long, value_name = "N", value_parser = within(limits::INTERVALS))]
    intervals: Option<usize>,
    /// For a corpus: only documents of these genres
    #[arg(long, value_name = "A,B,…", conflicts_with_all = ["all", "johnson", "features", "discretize"])]
    genres: Option<Names>,
}

impl Reduct {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.reduct(ReductRequest {
            data: self.dataset.clone(),
            all: self.all,
            max_reducts: self.max_reducts,
            johnson: self.johnson,
            features: features(&self.features),
            discretize: self.discretize.clone(),
            intervals: self.intervals,
            genres: names(&self.genres),
        })?)
    }
}
