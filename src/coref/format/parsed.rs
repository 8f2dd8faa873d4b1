//! The documents of some files, and what is known of where their chains came from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Side;
use super::json::Origin;
use crate::coref::Document;
use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Parsed {
    pub documents: Vec<Document>,
    pub warnings: Vec<String>,
    /// Each file that was read, with how many documents it has.
    pub files: Vec<(PathBuf, usize)>,
    /// One for each document.
    origins: Vec<Origin>,
}

impl Parsed {
    pub(super) fn of(documents: Vec<Document>) -> Self {
        Self {
            origins: vec![Origin::default(); documents.len()],
            documents,
            ..Self::default()
        }
    }

    pub(super) fn of_json(documents: Vec<(Document, Origin)>) -> Self {
        let (documents, origins) = documents.into_iter().unzip();
        Self {
            documents,
            origins,
            ..Self::default()
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        self.documents.extend(other.documents);
        self.warnings.extend(other.warnings);
        self.origins.extend(other.origins);
    }

    /// The JSON key that was read, if it is one that holds gold chains as often as an answer.
    pub fn doubtful_key(&self) -> Option<&str> {
        self.origins
            .iter()
            .find(|origin| origin.may_be_gold)?
            .key
            .as_deref()
    }

    /// The JSON keys that look like chains and were not read, in quotes and with commas between them.
    pub fn unread_keys(&self) -> Option<String> {
        let keys: BTreeSet<&String> = self
            .origins
            .iter()
            .flat_map(|origin| &origin.unread_keys)
            .collect();
        let quoted: Vec<String> = keys.iter().map(|key| format!("'{key}'")).collect();
        (!quoted.is_empty()).then(|| quoted.join(", "))
    }

    /// Where some documents of a response have an answer, the others have none, whatever gold chains they keep.
    pub(super) fn settle_chains(
        &mut self,
        path: &Path,
        side: Side,
        clusters_key: Option<&str>,
    ) -> Result<()> {
        let has_answer = |origin: &Origin| origin.key.is_some() && !origin.may_be_gold;
        let answered = self.origins.iter().find(|origin| has_answer(origin));
        let key = match (answered.and_then(|origin| origin.key.clone()), clusters_key) {
            (None, Some(key)) => {
                let advice = self
                    .unread_keys()
                    .map(|keys| format!("; it has chains under {keys}"));
                let cause = format!("has no key '{key}'{}", advice.unwrap_or_default());
                return Err(Error::in_file(path, cause));
            }
            (Some(key), _) if side == Side::Response || clusters_key.is_some() => key,
            _ => return Ok(()),
        };
        let mut unanswered = 0;
        for (document, origin) in self.documents.iter_mut().zip(&mut self.origins) {
            if !has_answer(origin) {
                document.mentions.clear();
                *origin = Origin::default();
                unanswered += 1;
            }
        }
        if unanswered > 0 {
            let all = self.documents.len();
            let doubt =
                format!("{unanswered} of {all} documents lack '{key}', so they have no mentions");
            self.warnings.push(Error::in_file(path, doubt).to_string());
        }
        Ok(())
    }
}
