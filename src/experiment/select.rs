//! `select`: a search for features, then one model on those chosen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::classifier::{Final, cross_validate};
use super::flags::Bins;
use super::rank::emit_ranking;
use super::training::{Material, Training};
use super::{Experiment, Job, Lab, Run};
use crate::error::{Error, Result};
use crate::rank::Method;
use crate::select::{Choice, Journal, Plan, Problem, Step, Strategy, select};
use crate::stats::{Metric, named_metrics, stability_index};
use crate::store::tables::{FREQUENCIES, SELECTED, STEPS, TUNED};
use crate::store::{RunRecord, row};
use crate::table::partition::Fold;
use crate::table::{Dataset, Split};

/// Where candidates are scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum On {
    Dev,
    Cv,
    Test,
}

impl On {
    pub fn name(self) -> &'static str {
        ["dev", "cv", "test"][self as usize]
    }

    pub fn honest(data: &Dataset) -> Self {
        if data.labelled_rows(Split::Dev).is_empty() {
            Self::Cv
        } else {
            Self::Dev
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Select {
    #[serde(flatten)]
    pub training: Training,
    pub search: Strategy,
    pub on: On,
    pub metric: Metric,
    pub by: Method,
    pub bins: Bins,
    pub start: Vec<String>,
    pub start_top: Option<usize>,
    /// Empty for all.
    pub pool: Vec<String>,
    pub top: Option<usize>,
    pub min_gain: f64,
    pub tune: bool,
    pub resamples: Option<u64>,
}

impl Experiment for Select {
    fn check(&self, lab: &Lab) -> Result<()> {
        let material = self.training.check(lab, &self.pool)?;
        material.features(&self.start)?;
        self.folds(&material, 0).map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let training = &self.training;
        if self.on == On::Test {
            run.remark("features are chosen on the test split, so its scores are too high; use --on dev or --on cv for an estimate");
        }
        let material = &training.material(run.lab, run.seed)?;
        let child = |training| {
            Self {
                training,
                resamples: None,
                ..self.clone()
            }
            .into()
        };
        let folds = cross_validate(run, training, child)?;
        let halves = (1..=self.resamples.unwrap_or(0))
            .map(|index| child(training.for_child(None, Some(index))));
        let halves = run.children(
            &halves
                .map(|spec| Job {
                    spec,
                    seed: run.seed,
                })
                .collect::<Vec<_>>(),
        )?;
        emit_stability(
            run,
            material,
            if halves.is_empty() { &folds } else { &halves },
        )?;

        let problem = Problem {
            data: &material.data,
            folds: self.folds(material, run.seed)?,
            metric: self.metric,
            seed: run.seed,
        };
        let journal = Recorder {
            run,
            recalled: run.stored_scores()?,
        };
        let plan = self.plan(run, material)?;
        let choice =
            run.committing(|| select(self.search, &problem, &training.learner, &plan, &journal))?;
        self.emit_choice(run, &problem, &choice)?;
        let (learner, features) = (&choice.learner, choice.features);
        Final {
            training,
            material,
            learner,
            features,
            metric: self.metric,
            score_train: false,
        }
        .run(run)
    }
}

impl Select {
    fn folds(&self, material: &Material, seed: u64) -> Result<Vec<Fold>> {
        let split = match self.on {
            On::Cv => return material.folds(self.training.folds, seed),
            On::Dev => Split::Dev,
            On::Test => Split::Test,
        };
        let held_out = material.data.labelled_rows(split);
        if held_out.is_empty() {
            let (name, split) = (&self.training.data.name, split.name());
            return Err(Error::failed(format!(
                "'{name}' has no labelled {split} rows; use --on cv, or import it with --{split} FILE"
            )));
        }
        Ok(vec![Fold {
            train: material.train.clone(),
            held_out,
        }])
    }

    fn plan(&self, run: &Run, material: &Material) -> Result<Plan> {
        let mut pool = material.features_or_all(&self.pool)?;
        let (top, start_top) = (self.top.unwrap_or(usize::MAX), self.start_top.unwrap_or(0));
        let mut start = material.features(&self.start)?;
        let in_rank_order = self.search == Strategy::Ranked;
        if in_rank_order || start_top > 0 {
            let depth = match in_rank_order {
                true if self.pool.is_empty() => top.max(start_top),
                true => usize::MAX,
                false => start_top,
            };
            let mut ranking = emit_ranking(run, material, self.by, self.bins, depth)?;
            start.extend(ranking.iter().take(start_top.min(if in_rank_order {
                top
            } else {
                usize::MAX
            })));
            if in_rank_order {
                pool.sort_unstable();
                ranking.retain(|feature| pool.binary_search(feature).is_ok());
                pool = ranking;
            }
        }
        if self.search == Strategy::Backward && start.is_empty() {
            start = pool.clone();
        }
        Ok(Plan {
            start,
            pool,
            top,
            min_gain: self.min_gain,
            tune: self.tune,
        })
    }

    fn emit_choice(&self, run: &Run, problem: &Problem, choice: &Choice) -> Result<()> {
        let names: Vec<String> = choice
            .features
            .iter()
            .map(|feature| feature.name(problem.data))
            .collect();
        (1usize..)
            .zip(&names)
            .for_each(|(position, name)| run.emit(SELECTED, row![position, name]));
        run.save_model(super::lab::CHOSEN_FEATURES, &names);
        for setting in choice
            .learner
            .kind()
            .settings
            .iter()
            .map(|setting| setting.name)
        {
            if choice.learner.text(setting) != self.training.learner.text(setting) {
                run.emit(TUNED, row![setting, choice.learner.text(setting)]);
            }
        }
        run.metric(self.on.name(), "selection_score", choice.score);
        choice.remark.iter().for_each(|remark| run.remark(remark));
        if choice.features.is_empty() {
            run.remark("no feature gains enough alone; try --search auto, a --start set, or a lower --min-gain");
        }
        if self.on == On::Cv && self.training.outer.is_none() && self.training.hold_out.is_none() {
            let learner = choice.learner.build();
            let tallies = problem
                .scorer(learner.as_ref(), &choice.features)?
                .tallies(&choice.features)?;
            let metrics = named_metrics(&tallies[0], problem.data.positive_class());
            metrics
                .into_iter()
                .for_each(|(name, value)| run.metric("cv", name, value));
        }
        Ok(())
    }
}

/// How often the children chose each feature.
fn emit_stability(run: &Run, material: &Material, children: &[RunRecord]) -> Result<()> {
    let mut times: BTreeMap<String, usize> = BTreeMap::new();
    for child in children {
        run.lab
            .features_of(child)?
            .into_iter()
            .for_each(|feature| *times.entry(feature).or_default() += 1);
    }
    let mut times: Vec<(String, usize)> = times.into_iter().collect();
    times.sort_by_key(|&(_, chosen)| std::cmp::Reverse(chosen));
    for (position, (feature, chosen)) in (1usize..).zip(&times) {
        run.emit(
            FREQUENCIES,
            row![position, feature, *chosen, children.len()],
        );
    }
    if !times.is_empty() {
        let counts: Vec<usize> = times.iter().map(|&(_, chosen)| chosen).collect();
        let index = stability_index(
            &counts,
            children.len(),
            material.features_or_all(&[])?.len(),
        );
        index
            .into_iter()
            .for_each(|index| run.metric("train", "stability", index));
    }
    Ok(())
}

struct Recorder<'a> {
    run: &'a Run<'a>,
    recalled: Vec<f64>,
}

impl Journal for Recorder<'_> {
    fn record(&self, step: &Step) {
        let feature = Some(&step.feature).filter(|names| !names.is_empty());
        self.run.emit(
            STEPS,
            row![
                step.step,
                step.round,
                step.action.name(),
                feature,
                step.score,
                step.gain,
                step.accepted
            ],
        );
        self.run.progress("steps", step.step, 0);
    }

    fn end_round(&self) -> Result<()> {
        self.run.commit()
    }

    fn recall(&self, step: usize) -> Option<f64> {
        self.recalled.get(step).copied()
    }
}
