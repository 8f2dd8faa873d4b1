//! Stores what a search does, as it does it.

use std::sync::Mutex;

use crate::discover::Finding;
use crate::engine::words::join_list;
use crate::engine::{Run, locked};
use crate::error::Result;
use crate::ops::tables::discover::spec::emit_findings;
use crate::select::{Journal, LearnerTrial, ShadowTest, SizeScore, Step, Trial};
use crate::stats::Metric;
use crate::store::tables::{
    LearnerTrialRow, SearchRankingRow, ShadowTestRow, SizeScoreRow, StepRow, TrialRow,
};
use crate::table::Dataset;

pub struct RunJournal<'a> {
    run: &'a Run<'a>,
    /// A search sees its merits, and the store its own values.
    metric: Metric,
    /// The scores of the steps that an earlier attempt stored.
    recalled: Vec<f64>,
    /// How many trials, and how many rounds of them, have been stored.
    trials: Mutex<(usize, usize)>,
}

impl<'a> RunJournal<'a> {
    pub fn new(run: &'a Run<'a>, metric: Metric) -> Result<Self> {
        Ok(Self {
            run,
            metric,
            recalled: run.stored_scores()?,
            trials: Mutex::default(),
        })
    }
}

impl Journal for RunJournal<'_> {
    fn record(&self, step: &Step) {
        self.run.emit_packages();
        self.run.emit(StepRow {
            step: step.step,
            round: step.round,
            action: step.action.name().to_string(),
            feature: Some(step.feature.clone()).filter(|names| !names.is_empty()),
            score: self.metric.merit(step.score),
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
                score: self.metric.merit(trial.score),
                chosen: trial.is_chosen,
            });
        }
    }

    fn record_sizes(&self, sizes: &[SizeScore], chosen: usize) {
        for (at, size) in sizes.iter().enumerate() {
            self.run.emit(SizeScoreRow {
                position: at + 1,
                n_features: size.features,
                lambda: size.lambda,
                score: self.metric.merit(size.score),
                standard_error: size.standard_error,
                chosen: at == chosen,
            });
        }
    }

    fn record_shadow_test(&self, test: ShadowTest) {
        self.run.emit(ShadowTestRow {
            round: test.round,
            feature: test.feature,
            importance: test.importance,
            best_shadow: test.best_shadow,
            hits: test.hits,
            decision: test.decision.name().to_string(),
        });
    }

    fn record_findings(&self, data: &Dataset, findings: &[Finding], fdr: f64) {
        emit_findings(self.run, data, findings, fdr);
    }

    fn record_learner_trials(&self, trials: Vec<LearnerTrial>) {
        for (number, trial) in (1..).zip(trials) {
            self.run.emit(LearnerTrialRow {
                trial: number,
                search: trial.search.to_string(),
                learner: trial.learner,
                n_features: trial.features,
                score: self.metric.merit(trial.score),
                loss: trial.loss,
                standard_error: trial.standard_error,
                chosen: trial.is_chosen,
            });
        }
    }

    fn progress(&self, what: &str, done: usize, total: Option<usize>) {
        self.run.progress(what, done, total);
    }

    fn end_round(&self) -> Result<()> {
        self.run.commit()
    }

    fn recall(&self, step: usize) -> Option<f64> {
        Some(self.metric.merit(*self.recalled.get(step)?))
    }
}
