//! A word that names one corpus, or several with commas between them.

use super::Workspace;
use crate::coref::Corpus;
use crate::error::Result;
use crate::store::DataRef;
use crate::text::split_list;

impl Workspace {
    /// The first corpus, and the others. A stored name that has a comma is taken whole.
    pub(super) fn corpus_list(&self, word: &str) -> Result<(DataRef, Vec<DataRef>)> {
        let (store, names) = (self.store(), split_list(word));
        match names.split_first() {
            Some((first, others)) if store.named(word)?.is_empty() => {
                let first = store.find::<Corpus>(first)?;
                let others = others.iter().map(|name| store.find::<Corpus>(name));
                Ok((first, others.collect::<Result<_>>()?))
            }
            _ => Ok((store.find::<Corpus>(word)?, Vec::new())),
        }
    }
}
