//! `evaluate`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::cli::reading_flags::{ReadFlags, RoleFlags};
use crate::error::Result;
use crate::report::Page;
use crate::table::TaskKind;
use crate::table::answers::AnswerOptions;

/// Record another tool's predictions as a run
#[derive(Args)]
#[command(
    after_help = "Example:\n  evaluate theirs.csv --gold class --predicted guess --group anaph_id"
)]
pub struct Evaluate {
    file: PathBuf,
    /// The true classes or numbers
    #[arg(long, value_name = "COLUMN")]
    gold: String,
    /// The tool's answers
    #[arg(long, value_name = "COLUMN", required_unless_present = "score")]
    predicted: Option<String>,
    /// Its score for the positive class; without --predicted, a probability is positive above 0.5
    #[arg(long, value_name = "COLUMN")]
    score: Option<String>,
    /// [default: as for import]
    #[arg(long, ignore_case = true)]
    task: Option<TaskKind>,
    #[command(flatten)]
    roles: RoleFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Evaluate {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.evaluate(&AnswerOptions {
            file: self.file.clone(),
            gold: self.gold.clone(),
            predicted: self.predicted.clone(),
            score: self.score.clone(),
            task: self.task,
            positive: self.roles.positive.clone(),
            group: self.roles.group.clone(),
            document: self.roles.document.clone(),
            reading: self.reading.options(),
        })?)
    }
}
