//! The score with which each mention of a run's responses was linked.

use super::{Lab, Run};
use crate::coref::{Mention, Response};
use crate::error::Result;
use crate::store::RunRecord;
use crate::store::records::LinkScoresRecord;
use crate::table::Split;

fn artifact_name(split: Split) -> String {
    format!("link_scores.{}", split.name())
}

/// Stores the scores, and hands back the mentions.
pub(super) fn emit(run: &Run, split: Split, responses: Vec<Response>) -> Vec<Vec<Mention>> {
    let parts = responses
        .into_iter()
        .map(|response| (response.mentions, response.link_scores));
    let (mentions, scores) = parts.unzip();
    run.artifact(&artifact_name(split), &LinkScoresRecord(scores));
    mentions
}

/// `None` for a run that kept none: an outside system's, or one that coreflab 0.1 made.
pub fn load(lab: &Lab, run: &RunRecord, split: Split) -> Result<Option<LinkScoresRecord>> {
    lab.artifact(run, &artifact_name(split))
}
