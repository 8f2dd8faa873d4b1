//! The corpora that a resolver learns from and is tested on. There may be several of each.

use std::sync::Arc;

use foldhash::HashSet;

use super::chains::Selection;
use super::command_line::CommandLine;
use super::resolve::Resolve;
use super::words::join_list;
use super::{Lab, Run};
use crate::coref::Corpus;
use crate::error::{Error, Result};
use crate::store::DataRef;
use crate::table::Split;

/// The names as one word. A lone name is looked up whole, and so needs no quotes for a comma.
fn typed(corpora: &[&DataRef]) -> String {
    match corpora {
        [only] => only.name.clone(),
        _ => join_list(&Vec::from_iter(
            corpora.iter().map(|data| data.name.clone()),
        )),
    }
}

/// The corpus with its name before each document's id, since two corpora may share an id.
fn qualified(lab: &Lab, data: &DataRef) -> Result<Arc<Corpus>> {
    let corpus = lab.corpus(data)?;
    let key = format!("{} named {}", data.hash, data.name);
    lab.once(&key, || {
        Ok(corpus.with_ids_after(&format!("{}:", data.name)))
    })
}

impl Resolve {
    /// Those whose training and dev documents it takes.
    pub fn corpora(&self) -> Vec<&DataRef> {
        [&self.data].into_iter().chain(&self.more_data).collect()
    }

    /// Those of `--test-on`.
    fn other_corpora(&self) -> Vec<&DataRef> {
        self.test_on.iter().chain(&self.more_test_on).collect()
    }

    fn has_several_corpora(&self) -> bool {
        !self.more_data.is_empty() || !self.more_test_on.is_empty()
    }

    /// The names of its corpora, as they are typed.
    pub fn corpus_names(&self) -> String {
        typed(&self.corpora())
    }

    fn is_tested_elsewhere(&self, split: Split) -> bool {
        split == Split::Test && self.test_on.is_some()
    }

    fn sources(&self, split: Split) -> Vec<&DataRef> {
        match self.is_tested_elsewhere(split) {
            true => self.other_corpora(),
            false => self.corpora(),
        }
    }

    /// With `--test-on`, the test documents are the other corpus's, or all of its documents if it has no test split.
    fn part(&self, corpus: Arc<Corpus>, split: Split) -> Selection {
        if !self.is_tested_elsewhere(split) {
            Selection::new(corpus, &[split], &self.genres)
        } else if corpus.split(split).is_empty() {
            Selection::new(corpus, &Split::ALL, &[])
        } else {
            Selection::new(corpus, &[split], &[])
        }
    }

    /// The split's documents, corpus after corpus.
    pub fn selection(&self, lab: &Lab, split: Split) -> Result<Selection> {
        let mut parts = Vec::new();
        for data in self.sources(split) {
            let part = self.part(lab.corpus(data)?, split);
            if !self.has_several_corpora() {
                return Ok(part);
            }
            parts.extend((!part.is_empty()).then_some((data, part)));
        }
        if parts.len() > 1 {
            for (data, part) in &mut parts {
                *part = self.part(qualified(lab, data)?, split);
            }
        }
        let named = parts
            .into_iter()
            .map(|(data, part)| (data.name.as_str(), part));
        Ok(Selection::joined(named))
    }

    /// Whether the run's own training is known to have left the split's documents alone.
    pub(super) fn holds_out(&self, split: Split) -> bool {
        self.more_data.is_empty() && !self.is_tested_elsewhere(split)
    }

    pub(super) fn describe_corpora(&self, line: &mut CommandLine) {
        line.data.extend(self.corpora().into_iter().cloned());
        line.operand("data", &self.corpus_names());
    }

    pub(super) fn describe_test_corpora(&self, line: &mut CommandLine) {
        let others = self.other_corpora();
        line.texts("test-on", &(!others.is_empty()).then(|| typed(&others)));
        line.data.extend(others.into_iter().cloned());
    }

    pub(super) fn check_corpora(&self, lab: &Lab) -> Result<()> {
        if self.pairs.is_some() && self.has_several_corpora() {
            return Err(Error::usage(
                "--pairs holds the pairs of one corpus; give --features to train on several",
            ));
        }
        for corpora in [self.corpora(), self.other_corpora()] {
            let mut names = HashSet::default();
            if let Some(DataRef { name, .. }) =
                corpora.into_iter().find(|data| !names.insert(&data.name))
            {
                return Err(Error::usage(format!(
                    "the corpus '{name}' is listed twice; list each once"
                )));
            }
        }
        let corpora = self.corpora().into_iter().map(|data| lab.corpus(data));
        let corpora: Vec<Arc<Corpus>> = corpora.collect::<Result<_>>()?;
        let mut known: Vec<&str> = corpora.iter().flat_map(|corpus| corpus.genres()).collect();
        known.sort_unstable();
        known.dedup();
        if let Some(genre) = self
            .genres
            .iter()
            .find(|genre| !known.contains(&genre.as_str()))
        {
            return Err(Error::unknown("genre", genre, &known));
        }
        for split in [Split::Dev, Split::Test] {
            let (selection, mut ids) = (self.selection(lab, split)?, HashSet::default());
            if let Some(twin) = selection
                .documents()
                .into_iter()
                .find(|document| !ids.insert(&document.id))
            {
                return Err(Error::failed(format!(
                    "two documents would both be called '{}'; import their corpora under names without ':'",
                    twin.id
                )));
            }
        }
        Ok(())
    }

    /// Names the corpora that have no part in the training, or in the test.
    pub(super) fn remark_on_idle_corpora(&self, run: &Run) -> Result<()> {
        if !self.has_several_corpora() {
            return Ok(());
        }
        for split in [Split::Train, Split::Test] {
            let selection = self.selection(run.lab, split)?;
            let used = selection.sources();
            let is_idle = |data: &&DataRef| !used.contains(&Some(&data.name));
            for data in self.sources(split).into_iter().filter(is_idle) {
                run.remark(format!(
                    "'{}' gives no {} document",
                    data.name,
                    split.name()
                ));
            }
        }
        Ok(())
    }
}
