//! `--outer`: each training document is resolved by a resolver that was trained, with all its stages, on the other folds.

use std::sync::Arc;

use super::corpora::Corpora;
use super::spec::Resolve;
use crate::coref::corpus::leaks::copy_groups;
use crate::engine::results::chains::StoredResponses;
use crate::engine::results::held_out::HeldOut;
use crate::engine::results::selection::Selection;
use crate::engine::values::Part;
use crate::engine::{Lab, Run, exposure, limits};
use crate::error::{Error, Result};
use crate::random::Random;
use crate::store::{RunRecord, ScoredSplit};
use crate::table::Split;

impl Corpora {
    /// For each training document, the first of those that it shares most of its text with.
    fn copy_groups(&self, lab: &Lab) -> Result<Arc<Vec<usize>>> {
        let hashes = Vec::from_iter(self.learnt_from().iter().map(|data| &data.hash));
        lab.once(&format!("copies {hashes:?} {:?}", self.genres), || {
            Ok(copy_groups(&self.selection(lab, Split::Train)?.documents()))
        })
    }

    /// How many folds its training documents can fill.
    pub fn most_folds(&self, lab: &Lab) -> Result<usize> {
        let groups = self.copy_groups(lab)?;
        Ok((0..groups.len()).filter(|&at| groups[at] == at).count())
    }

    /// The fold of each training document, from 0. Each genre of each corpus is dealt evenly, and copies stay together.
    fn folds(&self, lab: &Lab, count: usize, seed: u64) -> Result<Vec<usize>> {
        let (train, groups) = (self.selection(lab, Split::Train)?, self.copy_groups(lab)?);
        let (documents, sources) = (train.documents(), train.sources());
        let mut firsts = Vec::from_iter((0..groups.len()).filter(|&at| groups[at] == at));
        Random::new(seed, "document folds", 0).shuffle(&mut firsts);
        firsts.sort_by_key(|&at| (sources[at], &documents[at].genre));
        let mut folds = vec![0; groups.len()];
        for (dealt, first) in firsts.into_iter().enumerate() {
            folds[first] = dealt % count;
        }
        Ok(groups.iter().map(|&first| folds[first]).collect())
    }

    /// The training documents outside one fold, and inside it.
    pub fn around(&self, lab: &Lab, fold: Part, seed: u64) -> Result<[Selection; 2]> {
        let (train, folds) = (
            self.selection(lab, Split::Train)?,
            self.folds(lab, fold.of, seed)?,
        );
        Ok([false, true].map(|inside| train.keeping(|at| (folds[at] + 1 == fold.index) == inside)))
    }

    /// The documents that a run with this seed answers in a split.
    pub fn answered(&self, lab: &Lab, split: ScoredSplit, seed: u64) -> Result<Selection> {
        match self.hold_out {
            Some(fold) => self.around(lab, fold, seed).map(|[_, inside]| inside),
            None => self.selection(lab, split.of_data().unwrap_or(Split::Train)),
        }
    }

    pub fn check_folds(&self, lab: &Lab) -> Result<()> {
        let Some(count) = self.outer.or(self.hold_out.map(|fold| fold.of)) else {
            return Ok(());
        };
        limits::FOLDS.check("outer", count)?;
        match self.most_folds(lab)? {
            most if most < count => Err(Error::failed(format!(
                "'{}' has {most} distinct training document(s), too few for {count} folds; \
                 lower --outer, or import more documents",
                self.names()
            ))),
            _ => Ok(()),
        }
    }
}

impl Resolve {
    /// Itself as one fold, which answers nothing but that fold's documents.
    pub(super) fn as_fold(&self, fold: Part) -> Self {
        let mut spec = self.clone();
        spec.corpora = Corpora {
            hold_out: Some(fold),
            outer: None,
            on: None,
            test_on: None,
            more_test_on: Vec::new(),
            ..spec.corpora
        };
        spec
    }

    /// Stores the responses of the children, one for each fold, together as the split `cv`.
    pub(super) fn pool_folds(&self, run: &Run, children: &[RunRecord]) -> Result<()> {
        let (lab, split) = (run.lab, ScoredSplit::Cv);
        let of_child = |child| StoredResponses::load(lab, child, split, self.zeros.predicts());
        let parts = children.iter().map(of_child).collect::<Result<Vec<_>>>()?;
        let folds = self.corpora.folds(lab, children.len(), run.seed)?;
        let lost = || Error::damaged("a fold has lost some of its chains; run `doctor`");
        let parts = parts.into_iter().collect::<Option<_>>().ok_or_else(lost)?;
        let pooled = StoredResponses::interleaved(parts, &folds).ok_or_else(lost)?;

        if !self.corpora.trains_on_all() {
            run.repeat_remarks(&children[0])?;
        }
        let selection = self.corpora.selection(lab, Split::Train)?;
        let mut held_out = HeldOut::new(split, &selection);
        exposure::examine_documents(run, split, &self.corpora.data, &held_out.keys, true)?;
        held_out.emit_stored(run, pooled, self.rules)
    }

    /// The run that shows what a run's model is like: itself, or its first fold if it trained nothing else.
    pub fn with_model(lab: &Lab, run: &RunRecord) -> Result<RunRecord> {
        let has_only_folds = lab.store.param(run.id, "on")?.is_some_and(|on| on == "cv");
        let folds = match has_only_folds && run.kind == "resolve" {
            true => lab.store.children(run.id)?,
            false => Vec::new(),
        };
        Ok(folds.into_iter().next().unwrap_or_else(|| run.clone()))
    }
}
