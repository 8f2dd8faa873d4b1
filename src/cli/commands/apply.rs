//! `apply`.

use std::path::PathBuf;

use clap::Args;

use super::corpus::{self, ScoreFlags};
use crate::cli::arguments::ReadFlags;
use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::outcomes::Outcomes;
use crate::experiment::{Classifier, apply};
use crate::report::{Page, views};
use crate::store::RunRecord;
use crate::table::new_rows::{NewRows, TrainedOn};
use crate::table::write::TableFormat;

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
        context.seed()?;
        self.out
            .iter()
            .try_for_each(|path| context.check_output(path))?;
        let model = context.finished_run(&self.run)?;
        if model.kind == "resolve" {
            let flags = (self.reading.encoding.as_deref(), &self.scoring);
            return corpus::apply(context, &model, &self.input, flags, self.out.as_deref());
        }
        self.to_table(context, &model)
    }

    fn to_table(&self, context: &Context, model: &RunRecord) -> Result<Page> {
        let classifier = Classifier::of(&context.lab, model)?;
        let trained = TrainedOn {
            columns: &classifier.columns,
            classes: &classifier.classes,
            positive: classifier.positive.as_deref(),
        };
        let rows = NewRows::read(&self.input, &self.reading.options(), trained)?;
        let run = context.launch([apply::Apply {
            model: model.into(),
            data: context.store().put_unnamed(&self.input, &rows.data)?,
        }])?;
        let mut page = views::of_run(&context.lab, &run)?;
        page.warnings.extend(rows.notes.clone());
        let Some(path) = &self.out else {
            page.paragraph(format!("See `predictions {}`, or add --out FILE.", run.id));
            return Ok(page);
        };
        let (_, outcomes) = Outcomes::find(&context.lab, &run, None)?;
        let classes = outcomes.predicted.iter();
        let classes = classes.map(|&class| &outcomes.classes[class as usize]);
        let content =
            rows.with_predictions(classes, outcomes.scores, TableFormat::of_path(path))?;
        context.write_file(path, content)?;
        page.paragraph(format!(
            "Wrote {} rows to {}.",
            rows.data.len(),
            path.display()
        ));
        Ok(page)
    }
}
