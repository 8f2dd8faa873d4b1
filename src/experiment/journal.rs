//! Stores what a search does, as it does it.

use std::sync::Mutex;

use super::Run;
use super::lab::locked;
use super::words::join_list;
use crate::error::Result;
use crate::select::{Journal, Step, Trial};
use crate::store::tables::{SearchRankingRow, StepRow, TrialRow};

pub(super) struct RunJournal<'a> {
    run: &'a Run<'a>,
    /// The scores of the steps that an earlier attempt stored.
    recalled: Vec<f64>,
    /// How many trials, and how many rounds of them, have been stored.
    trials: Mutex<(usize, usize)>,
}

impl<'a> RunJournal<'a> {
    pub fn new(run: &'a Run<'a>) -> Result<Self> {
        Ok(Self {
            run,
            recalled: run.stored_scores()?,
            trials: Mutex::default(),
        })
    }
}

impl Journal for RunJournal<'_> {
    fn record(&self, step: &Step) {
        self.run.emit(StepRow {
            step: step.step,
            round: step.round,
            action: step.action.name().to_string(),
            feature: Some(step.feature.clone()).filter(|names| !names.is_empty()),
            score: step.score,
            gain: step.gain,
            accepted: step.accepted,
        });
        self.run.progress("steps", step.step, None);
    }

    fn record_ranking(&self, method: &str, features: Vec<String>) {
        for (position, feature) in (1..).zip(features) {
            let method = method.to_string();
            self.run.emit(SearchRankingRow {
                method,
                position,
                feature,
            });
        }
    }

    fn record_trials(&self, trials: Vec<Trial>) {
        let (stored, rounds) = &mut *locked(&self.trials);
        *rounds += 1;
        for trial in trials {
            *stored += 1;
            self.run.emit(TrialRow {
                trial: *stored,
                round: *rounds,
                settings: trial.settings,
                features: join_list(&trial.features),
                score: trial.score,
                chosen: trial.is_chosen,
            });
        }
    }

    fn end_round(&self) -> Result<()> {
        self.run.commit()
    }

    fn recall(&self, step: usize) -> Option<f64> {
        self.recalled.get(step).copied()
    }
}
