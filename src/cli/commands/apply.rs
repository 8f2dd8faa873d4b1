//! `apply`.

use std::path::PathBuf;

use clap::Args;

use super::score_flags::ScoreFlags;
use crate::cli::context::Context;
use crate::cli::reading_flags::ReadFlags;
use crate::error::Result;
use crate::report::Page;
use crate::report::views;
use crate::workspace::apply::ApplyRequest;

/// Use a stored model on a new table or new documents; gold answers there are scored
#[derive(Args)]
#[command(after_help = "Example:\n  apply last new.csv --out predicted.csv")]
pub struct Apply {
    /// A fit, select or resolve run
    run: String,
    #[arg(value_name = "PATH")]
    input: PathBuf,
    /// The input again, with the predictions added; a table may be CSV, .parquet or .arrow
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
}

impl Apply {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (run, written) = context.workspace.apply(&ApplyRequest {
            model: context.workspace.find_run(&self.run)?,
            input: self.input.clone(),
            out: self.out.clone(),
            reading: self.reading.options(),
            rules: self.scoring.choices(),
        })?;
        let advice = format!("See `predictions {}`, or add --out FILE.", run.id);
        let mut page = context.page(run)?;
        page.paragraph(written.as_ref().map_or(advice, views::written));
        Ok(page)
    }
}
