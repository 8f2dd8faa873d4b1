//! `study`.

use clap::{Args, Subcommand};

use crate::cli::arguments::{Names, allow_sweep, within};
use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::dusek;
use crate::experiment::select::On;
use crate::report::Page;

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
    Jia(super::resolve::Jia),
}

impl Study {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        match &self.paper {
            Paper::Dusek(study) => study.execute(context),
            Paper::Jia(study) => study.execute(context),
        }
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
    #[arg(long, value_name = "N", value_parser = within(1usize, 100))]
    repeats: Option<usize>,
}

impl Dusek {
    fn execute(&self, context: &Context) -> Result<Page> {
        let data = context.dataset(&self.dataset)?;
        let mut on = vec![On::Test, On::honest(&*context.lab.dataset(&data)?)];
        if !self.on.is_empty() {
            on = [On::Test, On::Dev, On::Cv]
                .into_iter()
                .filter(|on| self.on.contains(on))
                .collect();
        }
        let paper = dusek::Dusek::as_in_paper(data, on);
        let study = dusek::Dusek {
            k: self.k.clone().unwrap_or(paper.k),
            cp: self.cp.clone().unwrap_or(paper.cp),
            repeats: self.repeats.unwrap_or(paper.repeats),
            pool: self.pool.clone().map_or(paper.pool, |names| names.0),
            start: self.start.clone().map_or(paper.start, |names| names.0),
            ..paper
        };
        allow_sweep(&[study.on.len(), 4 * study.k.len() + 6 * study.cp.len()])?;
        context.record([study])
    }
}
