//! `features`.

use clap::Args;

use crate::cli::context::Context;
use crate::coref::features::FeatureSet;
use crate::error::Result;
use crate::report::{Page, views};

/// List a set of pair features, with their groups, meanings and values
#[derive(Args)]
#[command(after_help = "Example:\n  features rich")]
pub struct Features {
    #[arg(ignore_case = true)]
    set: FeatureSet,
    /// Also list the group that word vectors add
    #[arg(long)]
    vectors: bool,
}

impl Features {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let set = self.set.with_vectors_if(self.vectors);
        Ok(views::features(set, &context.style))
    }
}
