//! `predictions`.

use clap::Args;

use crate::cli::arguments::{Names, names};
use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::outcomes::SPLITS;
use crate::report::Page;
use crate::report::{Table, views};
use crate::workspace::predictions::PredictionsRequest;

/// List a run's predictions in file order; pairs and mentions are shown in context
#[derive(Args)]
#[command(
    after_help = "Example:\n  predictions last --errors --where \"genre = 'news' AND score > 0.8\""
)]
pub struct Predictions {
    /// For a comparison of chains, the mentions that only some of its runs get right are listed
    run: String,
    /// [default: test, else cv, dev or train]
    #[arg(long, value_parser = SPLITS)]
    split: Option<String>,
    /// Only the mistakes
    #[arg(long)]
    errors: bool,
    /// SQL over gold, predicted, score and any column of the dataset
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    condition: Option<String>,
    /// Further columns of the dataset to show
    #[arg(long, value_name = "COLUMNS")]
    columns: Option<Names>,
    /// Add a column for each class, with its probability
    #[arg(long)]
    probabilities: bool,
}

impl Predictions {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let predictions = context.workspace.predictions(&PredictionsRequest {
            run: context.workspace.find_run(&self.run)?,
            split: self.split.clone(),
            only_errors: self.errors,
            condition: self.condition.clone(),
            extra_columns: names(&self.columns),
            with_probabilities: self.probabilities,
            is_brief: !context.style.is_for_programs(),
            is_narrow: context.style.is_narrow(),
        })?;
        let table = Table::of("predictions", "", predictions.rows).with_scores(&["score"]);
        let mut page = views::marked_list(context.lab(), &predictions.run, table)?;
        page.warnings.extend(predictions.notes);
        Ok(page)
    }
}
