//! The flags that say how chains are scored.

use clap::Args;

use crate::coref::score::{Heads, Matching, RuleChoices, Singletons};

#[derive(Args)]
#[command(next_help_heading = "Scoring chains")]
pub(super) struct ScoreFlags {
    /// When a response mention counts as a key mention
    #[arg(long = "match", ignore_case = true)]
    matching: Option<Matching>,
    /// What becomes of entities with one mention, on both sides
    #[arg(long, ignore_case = true)]
    singletons: Option<Singletons>,
    /// Where heads come from [default: file]
    #[arg(long, ignore_case = true)]
    heads: Option<Heads>,
}

impl ScoreFlags {
    pub fn choices(&self) -> RuleChoices {
        let Self {
            matching,
            singletons,
            heads,
        } = *self;
        RuleChoices {
            matching,
            singletons,
            heads,
        }
    }
}
