//! The documents that a resolver learns from and is tested on. There may be several corpora of each.

use std::sync::Arc;

use clap::ValueEnum;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::coref::{Corpus, Document};
use crate::engine::results::selection::{Selection, nothing_to_learn};
use crate::engine::values::Part;
use crate::engine::words::join_list;
use crate::engine::{CommandLine, Lab, Run, limits};
use crate::error::{Error, Result};
use crate::ops::workspace::Workspace;
use crate::random::Random;
use crate::store::DataRef;
use crate::table::Split;
use crate::text::split_list;

/// The last split that is scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ScoredUpTo {
    /// The test split is left unscored
    Dev,
    /// Both are scored
    Test,
    /// Only the folds of --outer are, and no resolver is kept
    Cv,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Corpora {
    pub data: DataRef,
    /// Further corpora, whose documents follow those of `data`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_data: Vec<DataRef>,
    /// Empty for all.
    pub genres: Vec<String>,
    /// Set only to leave the test split unscored.
    pub on: Option<ScoredUpTo>,
    pub test_on: Option<DataRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_test_on: Vec<DataRef>,
    pub train_fraction: Option<f64>,
    /// The number of folds, each of which is a child.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outer: Option<usize>,
    /// The fold that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold_out: Option<Part>,
}

/// The first corpus, and the others. A stored name that has a comma is taken whole.
pub fn corpus_list(workspace: &Workspace, word: &str) -> Result<(DataRef, Vec<DataRef>)> {
    let (store, names) = (workspace.store(), split_list(word));
    if crate::files::ending(word.as_ref()) == "txt" && store.named(word)?.is_empty() {
        return Err(Error::usage(format!(
            "`resolve` trains on a corpus with coreference marks. To find the chains of a text, use\n  apply english {}",
            crate::engine::words::quote(word)
        )));
    }
    match names.split_first() {
        Some((first, others)) if store.named(word)?.is_empty() => {
            let first = store.find::<Corpus>(first)?;
            let others = others.iter().map(|name| store.find::<Corpus>(name));
            Ok((first, others.collect::<Result<_>>()?))
        }
        _ => Ok((store.find::<Corpus>(word)?, Vec::new())),
    }
}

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

impl Corpora {
    pub fn of(data: DataRef) -> Self {
        Self {
            data,
            more_data: Vec::new(),
            genres: Vec::new(),
            on: None,
            test_on: None,
            more_test_on: Vec::new(),
            train_fraction: None,
            outer: None,
            hold_out: None,
        }
    }

    /// Those whose training and dev documents it takes.
    pub fn learnt_from(&self) -> Vec<&DataRef> {
        [&self.data].into_iter().chain(&self.more_data).collect()
    }

    /// Those of `--test-on`.
    fn other_corpora(&self) -> Vec<&DataRef> {
        self.test_on.iter().chain(&self.more_test_on).collect()
    }

    /// Whether it has a resolver of its own, and is more than a fold or the sum of folds.
    pub fn trains_on_all(&self) -> bool {
        self.hold_out.is_none() && self.on != Some(ScoredUpTo::Cv)
    }

    pub fn scores_test(&self) -> bool {
        self.on.is_none_or(|on| on == ScoredUpTo::Test)
    }

    pub fn are_several(&self) -> bool {
        !self.more_data.is_empty() || !self.more_test_on.is_empty()
    }

    /// The names of its corpora, as they are typed.
    pub fn names(&self) -> String {
        typed(&self.learnt_from())
    }

    fn is_tested_elsewhere(&self, split: Split) -> bool {
        split == Split::Test && self.test_on.is_some()
    }

    fn sources(&self, split: Split) -> Vec<&DataRef> {
        match self.is_tested_elsewhere(split) {
            true => self.other_corpora(),
            false => self.learnt_from(),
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
            if !self.are_several() {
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
    pub fn holds_out(&self, split: Split) -> bool {
        self.more_data.is_empty() && !self.is_tested_elsewhere(split)
    }

    pub fn describe(&self, line: &mut CommandLine) {
        line.data.extend(self.learnt_from().into_iter().cloned());
        line.operand("data", &self.names());
    }

    pub fn describe_tested(&self, line: &mut CommandLine) {
        let others = self.other_corpora();
        line.texts("test-on", &(!others.is_empty()).then(|| typed(&others)));
        line.data.extend(others.into_iter().cloned());
    }

    pub fn check(&self, lab: &Lab) -> Result<()> {
        limits::TRAIN_FRACTION.check("train-fraction", self.train_fraction)?;
        for corpora in [self.learnt_from(), self.other_corpora()] {
            let mut names = HashSet::default();
            if let Some(DataRef { name, .. }) =
                corpora.into_iter().find(|data| !names.insert(&data.name))
            {
                return Err(Error::usage(format!(
                    "the corpus '{name}' is listed twice; list each once"
                )));
            }
        }
        let corpora = self.learnt_from().into_iter().map(|data| lab.corpus(data));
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
        if !self.selection(lab, Split::Train)?.has_links() {
            return Err(nothing_to_learn(&self.data));
        }
        if self.on == Some(ScoredUpTo::Dev) && self.selection(lab, Split::Dev)?.is_empty() {
            let name = &self.data.name;
            return Err(Error::failed(format!(
                "--on dev needs dev documents; import '{name}' with --dev or --split"
            )));
        }
        self.check_folds(lab)
    }

    /// Gives `check` the documents of each split in turn.
    pub fn check_each(&self, lab: &Lab, check: impl Fn(&Document) -> Result<()>) -> Result<()> {
        let of_split = |split| {
            self.selection(lab, split)?
                .documents()
                .into_iter()
                .try_for_each(&check)
        };
        Split::ALL.into_iter().try_for_each(of_split)
    }

    /// Names the corpora that have no part in the training, or in the test.
    pub fn remark_on_idle(&self, run: &Run) -> Result<()> {
        if !self.are_several() {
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

    /// With one seed, a smaller share of the documents lies within a larger one.
    pub fn sampled<'a>(&self, documents: Vec<&'a Document>, seed: u64) -> Vec<&'a Document> {
        let Some(share) = self.train_fraction else {
            return documents;
        };
        let mut order: Vec<usize> = (0..documents.len()).collect();
        Random::new(seed, "fraction", 0).shuffle(&mut order);
        order.truncate(((documents.len() as f64 * share).round() as usize).max(1));
        order.sort_unstable();
        order.into_iter().map(|at| documents[at]).collect()
    }
}
