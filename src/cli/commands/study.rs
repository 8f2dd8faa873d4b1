//! `study`.

use clap::{Args, Subcommand};

use crate::cli::arguments::{Names, within};
use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::limits;
use crate::experiment::select::On;
use crate::report::Page;
use crate::workspace::studies::{DusekRequest, JiaRequest};

/// Run a whole paper, and print its tables
#[derive(Args)]
#[command(after_help = "Example:\n  study dusek pairs")]
pub struct Study {
    #[command(subcommand)]
    paper: Paper,
}

#[derive(Subcommand)]
enum Paper {
    Dusek(Dusek),
    Jia(Jia),
}

impl Study {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(match &self.paper {
            Paper::Dusek(study) => context.workspace.study_dusek(study.request())?,
            Paper::Jia(study) => context.workspace.study_jia(study.request())?,
        })
    }
}

/// Dušek's feature selection for kNN and decision trees
#[derive(Args)]
#[command(after_help = "Example:\n  study dusek pairs --on dev")]
struct Dusek {
    dataset: String,
    /// Where candidates are scored [default: test as in the paper, and beside it dev or cv]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    on: Vec<On>,
    /// The greedy searches' features [default: the paper's 13]
    #[arg(long, value_name = "FEATURES")]
    pool: Option<Names>,
    /// The start set of the greedy kNN search [default: clause_dist,cand_ord]
    #[arg(long, value_name = "FEATURES")]
    start: Option<Names>,
    /// The neighbourhood sizes [default: the paper's six]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    k: Option<Vec<usize>>,
    /// The trees' complexity parameters [default: the paper's five]
    #[arg(long, value_name = "X", value_delimiter = ',')]
    cp: Option<Vec<f64>>,
    /// How many draws of kNN's tied votes are averaged [default: 5]
    #[arg(long, value_name = "N", value_parser = within(limits::REPEATS))]
    repeats: Option<usize>,
}

impl Dusek {
    fn request(&self) -> DusekRequest {
        DusekRequest {
            dataset: self.dataset.clone(),
            on: self.on.clone(),
            pool: self.pool.clone().map(|Names(names)| names),
            start: self.start.clone().map(|Names(names)| names),
            k: self.k.clone(),
            cp: self.cp.clone(),
            repeats: self.repeats,
        }
    }
}

/// Jia's rough-set resolver, beside Soon's, Yang's and Zhang's systems
#[derive(Args)]
#[command(after_help = "Example:\n  study jia gum --by-genre")]
struct Jia {
    corpus: String,
    /// Repeat the study for groups of genres: three groups for GUM's, else one for each genre
    #[arg(long)]
    by_genre: bool,
    /// Groups of your own, which imply --by-genre
    #[arg(long, value_name = "NAME=A,B;NAME=C")]
    genres: Option<Names>,
}

impl Jia {
    fn request(&self) -> JiaRequest {
        JiaRequest {
            corpus: self.corpus.clone(),
            by_genre: self.by_genre,
            genres: self.genres.as_ref().map(|Names(parts)| parts.join(",")),
        }
    }
}
