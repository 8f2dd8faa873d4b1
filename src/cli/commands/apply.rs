//! `apply` and `predict`.

use std::path::PathBuf;

use clap::Args;

use super::score_flags::ScoreFlags;
use crate::cli::context::Context;
use crate::cli::reading_flags::ReadFlags;
use crate::error::Result;
use crate::experiment::apply_documents::VectorSource;
use crate::report::Page;
use crate::report::html;
use crate::report::views;
use crate::workspace::apply::{Applied, ApplyRequest, PredictRequest};

/// Use a stored model on a new table or new documents; gold answers there are scored
#[derive(Args)]
#[command(after_help = "Example:\n  apply last new.csv --out predicted.csv")]
pub struct Apply {
    /// A fit, select or resolve run
    run: String,
    /// A table, a corpus's file or folder, or plain text in .txt files
    #[arg(value_name = "PATH")]
    input: PathBuf,
    /// The input again, with the predictions added. A table may be CSV, .parquet or .arrow, and plain text .conllu, .jsonl or .html
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a column for each class, with its probability
    #[arg(long, requires = "out")]
    probabilities: bool,
    /// For a run on imported vectors: a safetensors file with those of these documents
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Where the run's encoder is now, if it has moved; its weights must be the same
    #[arg(long, value_name = "ID|PATH", conflicts_with = "vectors")]
    encoder: Option<String>,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
}

impl Apply {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (run, applied) = context.workspace.apply(&ApplyRequest {
            model: context.workspace.find_run(&self.run)?,
            input: self.input.clone(),
            out: self.out.clone(),
            with_probabilities: self.probabilities,
            reading: self.reading.options(),
            rules: self.scoring.choices(),
            vectors: VectorSource {
                file: self.vectors.clone(),
                encoder: self.encoder.clone(),
            },
        })?;
        let (lab, record) = (context.workspace.lab(), run.run.clone());
        let mut page = context.page(run)?;
        match applied {
            Applied::Stored => page.paragraph(format!(
                "See `predictions {}`, or add --out FILE.",
                record.id
            )),
            Applied::Written(written) => page.paragraph(views::written(&written)),
            Applied::PlainText => views::text::add(&mut page, lab, &record)?,
            Applied::WebPage(output) => {
                output.write(html::texts(lab, &record)?)?;
                page.paragraph(format!("Wrote {}.", output.path().display()));
            }
        }
        Ok(page)
    }
}

/// Write a stored model's predictions for a table, and record nothing
#[derive(Args)]
#[command(after_help = "Example:\n  predict last new.csv --out predicted.csv --probabilities")]
pub struct Predict {
    /// A fit or select run
    run: String,
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// The table again, with the predictions added: CSV, .parquet or .arrow
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write a column for each class, with its probability
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Predict {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let written = context.workspace.predict(&PredictRequest {
            model: context.workspace.find_run(&self.run)?,
            input: self.input.clone(),
            out: self.out.clone(),
            with_probabilities: self.probabilities,
            reading: self.reading.options(),
        })?;
        Ok(Page {
            title: views::written(&written),
            ..Page::wrote(&self.out)
        })
    }
}
