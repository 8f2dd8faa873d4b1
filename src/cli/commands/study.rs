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
}

impl Study {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        match &self.paper {
            Paper::Dusek(study) => study.execute(context),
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
    #[arg(long, value_name = "FEATURES", default_value = dusek::POOL, hide_default_value = true)]
    pool: Names,
    /// The start set of the greedy kNN search
    #[arg(long, value_name = "FEATURES", default_value = dusek::START)]
    start: Names,
    /// The neighbourhood sizes
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "1,3,5,7,9,10")]
    k: Vec<usize>,
    /// The trees' complexity parameters
    #[arg(long, value_name = "X", value_delimiter = ',', default_value = "0.05,0.01,0.005,0.001,0.0005")]
    cp: Vec<f64>,
    /// How many draws of kNN's tied votes are averaged
    #[arg(long, value_name = "N", default_value = "5", value_parser = within(1usize, 100))]
    repeats: usize,
}

impl Dusek {
    fn execute(&self, context: &Context) -> Result<Page> {
        let data = context.dataset(&self.dataset)?;
        let mut on = vec![On::Test, On::honest(&*context.lab.dataset(&data)?)];
        if !self.on.is_empty() {
            on = [On::Test, On::Dev, On::Cv].into_iter().filter(|on| self.on.contains(on)).collect();
        }
        allow_sweep(&[on.len(), 4 * self.k.len() + 6 * self.cp.len()])?;
        let (k, cp, pool, start) = (self.k.clone(), self.cp.clone(), self.pool.0.clone(), self.start.0.clone());
        context.record([dusek::Dusek { data, on, k, cp, repeats: self.repeats, pool, start }])
    }
}
