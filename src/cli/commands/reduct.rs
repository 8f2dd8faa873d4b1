//! `reduct`.

use clap::Args;

use super::learn::feature_names;
use crate::cli::arguments::{Names, names, within};
use crate::cli::context::Context;
use crate::coref::Corpus;
use crate::error::Result;
use crate::experiment::documents::CorpusReduct;
use crate::experiment::reduct;
use crate::report::Page;
use crate::rough::{DEFAULT_LIMIT, Discretize};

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
    #[arg(long, value_name = "N", requires = "all", value_parser = within(1usize, 1_000_000))]
    max_reducts: Option<usize>,
    /// Find one reduct by Johnson's heuristic: quick on any table, but perhaps not the shortest
    #[arg(long, conflicts_with = "all")]
    johnson: bool,
    /// Names, or a select or reduct run [default: all]
    #[arg(long, value_name = "FEATURES|RUN")]
    features: Option<Names>,
    /// Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL
    #[arg(long, ignore_case = true, default_value = "none", value_parser = Discretize::NAMES)]
    discretize: String,
    /// The most intervals for --discretize frequency
    #[arg(long, value_name = "N", default_value = "5", value_parser = within(2usize, 10_000))]
    intervals: usize,
    /// For a corpus: only documents of these genres
    #[arg(long, value_name = "A,B,…", conflicts_with_all = ["all", "johnson", "features", "discretize"])]
    genres: Option<Names>,
}

impl Reduct {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let is_plain =
            !self.all && !self.johnson && self.features.is_none() && self.discretize == "none";
        if self.genres.is_some() || is_plain && context.dataset(&self.dataset).is_err() {
            match context.store().find::<Corpus>(&self.dataset) {
                Ok(data) => {
                    return context.record([CorpusReduct {
                        data,
                        genres: names(&self.genres),
                    }]);
                }
                Err(cause) if self.genres.is_some() => return Err(cause),
                Err(_) => {}
            }
        }
        let data = context.dataset(&self.dataset)?;
        let features = feature_names(context, &*context.lab.dataset(&data)?, &self.features)?;
        let Self {
            all,
            johnson,
            intervals,
            ..
        } = *self;
        let max_reducts = all.then(|| self.max_reducts.unwrap_or(DEFAULT_LIMIT));
        let discretize = self.discretize.to_lowercase();
        context.record([reduct::Reduct {
            data,
            features,
            all,
            max_reducts,
            johnson,
            discretize,
            intervals,
        }])
    }
}
