//! `study dusek`: the searches, baselines and intervals of Dušek's paper.

mod claims;
mod figures;
mod findings;
pub mod page;
pub mod spec;

use clap::Args;

use crate::engine::limits;
use crate::error::Result;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::operation::requires;
use crate::ops::tables::select::spec::On;
use crate::ops::workspace::Workspace;
use crate::table::Dataset;
use spec::{CP, Dusek, K, POOL, REPEATS, START};

/// Dušek's feature selection for kNN and decision trees
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  study dusek pairs --on dev")]
#[non_exhaustive]
pub struct DusekRequest {
    /// The dataset's name
    pub dataset: String,
    /// Where candidates are scored
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        usual("test as in the paper, and beside it dev or cv")
    )]
    pub on: Vec<On>,
    /// The greedy searches' features
    #[arg(long, value_name = "FEATURES", value_parser = names, usual(format!("the paper's {}", POOL.split(',').count())))]
    pub pool: Option<Names>,
    /// The start set of the greedy kNN search
    #[arg(long, value_name = "FEATURES", value_parser = names, usual(START))]
    pub start: Option<Names>,
    /// The neighbourhood sizes
    #[arg(long, value_name = "N", value_delimiter = ',', usual(K.map(|k| k.to_string()).join(",")))]
    pub k: Option<Vec<usize>>,
    /// The trees' complexity parameters
    #[arg(long, value_name = "X", value_delimiter = ',', usual(CP.map(|cp| cp.to_string()).join(",")))]
    pub cp: Option<Vec<f64>>,
    /// How many draws of kNN's tied votes are averaged
    #[arg(long, value_name = "N", value_parser = within(limits::REPEATS), usual(REPEATS))]
    pub repeats: Option<usize>,
}

requires!(DusekRequest { dataset: String });

impl DusekRequest {
    pub(super) fn spec(&self, workspace: &Workspace) -> Result<Dusek> {
        let data = workspace.store().find::<Dataset>(&self.dataset)?;
        let in_order = [On::Test, On::Dev, On::Cv].into_iter();
        let on = match self.on.is_empty() {
            true => vec![On::Test, On::honest(&*workspace.lab.dataset(&data)?)],
            false => in_order.filter(|on| self.on.contains(on)).collect(),
        };
        let paper = Dusek::as_in_paper(data, on);
        Ok(Dusek {
            k: self.k.clone().unwrap_or(paper.k),
            cp: self.cp.clone().unwrap_or(paper.cp),
            repeats: self.repeats.unwrap_or(paper.repeats),
            pool: self.pool.clone().unwrap_or(paper.pool),
            start: self.start.clone().unwrap_or(paper.start),
            ..paper
        })
    }
}
