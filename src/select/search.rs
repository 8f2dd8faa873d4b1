//! The state of a search that moves by one feature: its set, its score, and the numbering of its steps.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::journal::{Action, Journal, Step};
use super::scorer::{Problem, Scorer};
use crate::error::Result;
use crate::learn::Learner;
use crate::table::Feature;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Add(Feature),
    Remove(Feature),
}

impl Move {
    fn applied_to(self, set: &[Feature]) -> Vec<Feature> {
        match self {
            Self::Add(feature) => set.iter().copied().chain([feature]).collect(),
            Self::Remove(feature) => set
                .iter()
                .copied()
                .filter(|&kept| kept != feature)
                .collect(),
        }
    }
}

/// A move that was scored and recorded.
#[derive(Clone)]
pub struct Tried {
    pub change: Move,
    pub step: Step,
}

pub struct Search<'a> {
    problem: &'a Problem<'a>,
    learner: &'a dyn Learner,
    journal: &'a dyn Journal,
    /// Made when the first move from the current set needs scoring.
    scorer: Option<Scorer<'a>>,
    set: Vec<Feature>,
    score: f64,
    steps: usize,
    round: usize,
}

impl<'a> Search<'a> {
    pub fn start(
        problem: &'a Problem<'a>,
        learner: &'a dyn Learner,
        set: Vec<Feature>,
        journal: &'a dyn Journal,
    ) -> Result<Self> {
        let mut search = Self {
            problem,
            learner,
            journal,
            scorer: None,
            set,
            score: f64::NAN,
            steps: 1,
            round: 0,
        };
        search.score = match journal.recall(0) {
            Some(score) => score,
            None => search
                .scorer
                .insert(problem.scorer(learner, &search.set)?)
                .score(&search.set)?,
        };
        journal.record(&Step::start(problem, &search.set, search.score));
        search.end_round()?;
        Ok(search)
    }

    /// In order of entry.
    pub fn set(&self) -> &[Feature] {
        &self.set
    }

    pub fn score(&self) -> f64 {
        self.score
    }

    pub fn additions(&self, pool: &[Feature]) -> Vec<Move> {
        let taken: foldhash::HashSet<&Feature> = self.set.iter().collect();
        pool.iter()
            .filter(|feature| !taken.contains(feature))
            .map(|&feature| Move::Add(feature))
            .collect()
    }

    pub fn removals(&self) -> Vec<Move> {
        self.set
            .iter()
            .filter(|feature| !self.problem.kept.contains(feature))
            .map(|&feature| Move::Remove(feature))
            .collect()
    }

    /// Tries every move, and gives the first of the best.
    pub fn best_of(&mut self, moves: &[Move]) -> Result<Option<Tried>> {
        let tried = self.try_until(moves, |_| false)?;
        Ok(tried.into_iter().reduce(|best, next| {
            if next.step.score > best.step.score {
                next
            } else {
                best
            }
        }))
    }

    /// Tries the moves in order, up to and including the first whose score `suffices`.
    ///
    /// Threads work ahead, and what they found past that move is dropped, so their number changes nothing.
    pub fn try_until(
        &mut self,
        moves: &[Move],
        suffices: impl Fn(f64) -> bool + Sync,
    ) -> Result<Vec<Tried>> {
        let recalled: Vec<f64> = (0..moves.len())
            .map_while(|at| self.journal.recall(self.steps + at))
            .collect();
        if recalled.len() < moves.len()
            && !recalled.iter().any(|&score| suffices(score))
            && self.scorer.is_none()
        {
            self.scorer = Some(self.problem.scorer(self.learner, &self.set)?);
        }
        let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(moves.len()));
        let progress = Mutex::new((BTreeMap::new(), Vec::new()));
        let work = |at: usize| -> Result<()> {
            let score = match (recalled.get(at), &self.scorer) {
                (Some(&score), _) => score,
                (None, Some(scorer)) => scorer.score(&moves[at].applied_to(&self.set))?,
                (None, None) => return Ok(()),
            };
            if suffices(score) {
                end.fetch_min(at + 1, Ordering::SeqCst);
            }
            let (scores, tried) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            scores.insert(at, score);
            while tried.len() < end.load(Ordering::SeqCst)
                && let Some(score) = scores.remove(&tried.len())
            {
                let step = self.step(tried.len(), moves[tried.len()], score);
                self.journal.record(&step);
                tried.push(Tried {
                    change: moves[tried.len()],
                    step,
                });
            }
            Ok(())
        };
        (0..rayon::current_num_threads().min(moves.len()))
            .into_par_iter()
            .try_for_each(|_| {
                let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::SeqCst));
                let mut claimed = claimed.take_while(|&at| at < end.load(Ordering::SeqCst));
                claimed
                    .try_for_each(&work)
                    .inspect_err(|_| end.store(0, Ordering::SeqCst))
            })?;
        let (_, tried) = progress
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        self.steps += tried.len();
        Ok(tried)
    }

    fn step(&self, offset: usize, change: Move, score: f64) -> Step {
        let (action, feature) = match change {
            Move::Add(feature) => (Action::Add, feature),
            Move::Remove(feature) => (Action::Remove, feature),
        };
        let (feature, gain) = (feature.name(self.problem.data), score - self.score);
        Step {
            step: self.steps + offset,
            round: self.round,
            action,
            feature,
            score,
            gain,
            accepted: false,
        }
    }

    /// Makes the move, which ends the round.
    pub fn accept(&mut self, tried: Tried) -> Result<()> {
        (self.set, self.score, self.scorer) =
            (tried.change.applied_to(&self.set), tried.step.score, None);
        self.journal.record(&Step {
            accepted: true,
            ..tried.step
        });
        self.end_round()
    }

    /// Goes on with another learner, by which the current set is scored afresh.
    pub fn change_learner(&mut self, learner: &'a dyn Learner) -> Result<()> {
        self.learner = learner;
        self.score = self
            .scorer
            .insert(self.problem.scorer(learner, &self.set)?)
            .score(&self.set)?;
        Ok(())
    }

    pub fn end_round(&mut self) -> Result<()> {
        self.round += 1;
        self.journal.end_round()
    }
}
