//! The commands. Each is a struct of its flags, with an `execute` that gives a page.

mod ablate;
mod apply;
mod benchmark;
mod datasets;
mod demo;
mod derive;
mod errors;
mod evaluate;
mod features;
mod history;
mod import;
mod inspect;
mod labels;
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
    ($($task:literal { $($variant:ident($flags:ty),)* })*) => {
        /// The commands that use the store, in the order of `help`.
        #[derive(Subcommand)]
        pub enum Work {
            $($($variant($flags),)*)*
        }

        impl Work {
            /// The headings of `help`, each with the number of commands under it.
            pub const TASKS: &[(&str, usize)] = &[$(($task, [$(stringify!($variant)),*].len()),)*];

            pub fn execute(&self, context: &Context) -> Result<Page> {
                match self {
                    $($(Self::$variant(command) => command.execute(context),)*)*
                }
            }
        }
    };
}

commands! {
    "Start here" {
        Demo(demo::Demo),
    }
    "Bring in data" {
        Import(import::Import),
        ImportCorpus(import::ImportCorpus),
        Datasets(datasets::Datasets),
        Describe(datasets::Describe),
        Derive(derive::Derive),
        Subset(derive::Subset),
        Export(datasets::Export),
    }
    "Find the features that matter" {
        Select(learn::Select),
        Rank(learn::Rank),
        Fit(learn::Fit),
        Ablate(ablate::Ablate),
        Reduct(reduct::Reduct),
    }
    "Resolve coreference" {
        Resolve(resolve::Resolve),
        Features(features::Features),
        Extract(derive::Extract),
        Embed(vectors::Embed),
        ImportVectors(vectors::ImportVectors),
        Score(score::Score),
        Errors(errors::Errors),
    }
    "Use a model" {
        Apply(apply::Apply),
        Predict(apply::Predict),
    }
    "Compare" {
        Bootstrap(statistics::Bootstrap),
        Compare(statistics::Compare),
        Benchmark(benchmark::Benchmark),
        Evaluate(evaluate::Evaluate),
        Study(study::Study),
    }
    "Find and read runs" {
        Runs(history::Runs),
        Show(inspect::Show),
        Steps(inspect::Steps),
        Model(inspect::Model),
        Predictions(predictions::Predictions),
        Name(labels::Name),
        Tag(labels::Tag),
        Note(labels::Note),
        Sql(sql::Sql),
        Query(sql::Query),
        Schema(sql::Schema),
    }
    "Write the paper" {
        Table(benchmark::Table),
        Plot(publish::Plot),
        Report(publish::Report),
        Cite(verify::Cite),
        History(history::History),
        Reproduce(verify::Reproduce),
        Bundle(verify::Bundle),
    }
    "Look after the store" {
        Resume(verify::Resume),
        Merge(upkeep::Merge),
        Delete(upkeep::Delete),
        Compact(upkeep::Compact),
        Backup(upkeep::Backup),
        Doctor(upkeep::Doctor),
    }
}
