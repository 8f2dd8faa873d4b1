//! The commands. Each is a struct of its flags, with an `execute` that gives a page.

mod ablate;
mod apply;
mod datasets;
mod demo;
mod derive;
mod errors;
mod evaluate;
mod features;
mod history;
mod import;
mod inspect;
mod learn;
mod model_flags;
mod predictions;
mod publish;
mod reduct;
mod resolve;
mod score;
mod score_flags;
pub mod shell;
mod sql;
mod statistics;
mod study;
mod upkeep;
mod vectors;
mod verify;

use clap::Subcommand;

use super::context::Context;
use crate::error::Result;
use crate::report::Page;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Work(Box<Work>),
    #[command(flatten)]
    Shell(shell::Shell),
}

macro_rules! commands {
    ($($variant:ident($flags:ty),)*) => {
        /// The commands that use the store, in the order of `help`.
        #[derive(Subcommand)]
        pub enum Work {
            $($variant($flags),)*
        }

        impl Work {
            pub fn execute(&self, context: &Context) -> Result<Page> {
                match self {
                    $(Self::$variant(command) => command.execute(context),)*
                }
            }
        }
    };
}

commands! {
    Demo(demo::Demo),
    Import(import::Import),
    ImportCorpus(import::ImportCorpus),
    Embed(vectors::Embed),
    ImportVectors(vectors::ImportVectors),
    Datasets(datasets::Datasets),
    Describe(datasets::Describe),
    Export(datasets::Export),
    Features(features::Features),
    Extract(derive::Extract),
    Derive(derive::Derive),
    Subset(derive::Subset),
    Rank(learn::Rank),
    Fit(learn::Fit),
    Select(learn::Select),
    Reduct(reduct::Reduct),
    Resolve(resolve::Resolve),
    Ablate(ablate::Ablate),
    Apply(apply::Apply),
    Score(score::Score),
    Evaluate(evaluate::Evaluate),
    Bootstrap(statistics::Bootstrap),
    Compare(statistics::Compare),
    Study(study::Study),
    Runs(history::Runs),
    Show(inspect::Show),
    Steps(inspect::Steps),
    Model(inspect::Model),
    Predictions(predictions::Predictions),
    Errors(errors::Errors),
    Report(publish::Report),
    Plot(publish::Plot),
    Sql(sql::Sql),
    Query(sql::Query),
    Schema(sql::Schema),
    History(history::History),
    Reproduce(verify::Reproduce),
    Resume(verify::Resume),
    Cite(verify::Cite),
    Bundle(verify::Bundle),
    Merge(upkeep::Merge),
    Note(upkeep::Note),
    Delete(upkeep::Delete),
    Compact(upkeep::Compact),
    Backup(upkeep::Backup),
    Doctor(upkeep::Doctor),
}
