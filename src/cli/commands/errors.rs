//! `errors`.

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::report::{Page, views};
use crate::table::Split;
use crate::workspace::errors::{ErrorsRequest, Grouping};

/// Count the errors in a run's chains by type, with what each type costs in CoNLL
#[derive(Args)]
#[command(after_help = "Example:\n  errors last --by kind")]
pub struct Errors {
    /// A resolve, apply or score run
    run: String,
    /// Count the outcomes of the mentions' links instead, for each value of this
    #[arg(long, ignore_case = true)]
    by: Option<Grouping>,
    /// [default: test, or dev if the run has no test score]
    #[arg(long, ignore_case = true)]
    split: Option<Split>,
}

impl Errors {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let found = context.workspace.errors(&ErrorsRequest {
            run: context.workspace.find_run(&self.run)?,
            split: self.split,
            by: self.by,
        })?;
        views::errors::page(context.lab(), found, &context.style)
    }
}
