//! The spec of a search, and its run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::chains::ChainSearch;
use super::stability::emit_stability;
use crate::engine::exposure::Caveat;
use crate::engine::results::chains::Chains;
use crate::engine::results::emit_for_folds;
use crate::engine::results::model_rows::emit_chosen_learner;
use crate::engine::values::{Bins, Part};
use crate::engine::{
    Children, CommandLine, Experiment, Job, Lab, Run, RunRef, Scores, Spec, limits,
};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::ops::pages::figures::Figures;
use crate::ops::tables::rank::emit_ranking;
use crate::ops::tables::training::classifier::Classifier;
use crate::ops::tables::training::final_fit::FinalFit;
use crate::ops::tables::training::journal::RunJournal;
use crate::ops::tables::training::outer::pool_folds;
use crate::ops::tables::training::rows::TrainingData;
use crate::ops::tables::training::spec::Training;
use crate::rank::{self, Method};
use crate::render::Page;
use crate::render::charts::Figure;
use crate::select::{Choice, FOUND_NOTHING, Judge, Plan, Problem, Strategy, select};
use crate::stats::{Basis, Metric, Scored, named_metrics};
use crate::store::records::FeaturesRecord;
use crate::store::tables::SelectedRow;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::partition::Fold;
use crate::table::{Dataset, Feature, Identifier, Split};

const CHOSEN_FEATURES: &str = "features";

/// Searches with these are as their references have them.
const PAPERS_LEARNERS: [&str; 4] = ["tree", "knn", "lem2", "c45"];

/// Where a search scores its candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum On {
    /// The dev split
    Dev,
    /// Folds of the training split
    Cv,
    /// The test split, whose score is then no estimate
    Test,
}

impl On {
    pub(crate) fn name(self) -> &'static str {
        ScoredSplit::from(self).name()
    }

    pub(crate) fn split(self) -> Option<Split> {
        ScoredSplit::from(self).of_data()
    }

    /// The choice that leaves the test split unseen.
    pub(crate) fn honest(data: &Dataset) -> Self {
        match data.labelled_rows(Split::Dev).is_empty() {
            true => Self::Cv,
            false => Self::Dev,
        }
    }
}

impl From<On> for ScoredSplit {
    fn from(on: On) -> Self {
        match on {
            On::Dev => Self::Dev,
            On::Cv => Self::Cv,
            On::Test => Self::Test,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Select {
    #[serde(flatten)]
    pub training: Training,
    pub search: Strategy,
    /// The definition of a user's own, for the search `python`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// For the search `discover`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fdr: Option<f64>,
    pub on: On,
    pub metric: Metric,
    pub by: Method,
    pub bins: Bins,
    pub start: Vec<String>,
    /// The run that chose the start set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_from: Option<RunRef>,
    pub start_top: Option<usize>,
    /// Empty for all.
    pub pool: Vec<String>,
    /// The run that chose the pool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool_from: Option<RunRef>,
    /// Features that are in every set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    /// The run that chose those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_from: Option<RunRef>,
    pub top: Option<usize>,
    pub min_gain: f64,
    pub tune: bool,
    pub resamples: Option<u64>,
    /// Set where candidates are scored by their chains, and `metric` is not used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chains: Option<ChainSearch>,
}

impl Experiment for Select {
    fn describe(&self, line: &mut CommandLine) {
        self.training.describe(line);
        line.value("search", &self.search);
        line.texts(python::SELECTOR, &self.selector);
        self.fdr.iter().for_each(|fdr| line.value("fdr", fdr));
        line.value("on", &self.on);
        match &self.chains {
            Some(chains) => chains.describe(line),
            None => line.value("metric", &self.metric),
        }
        line.value("by", &self.by);
        line.value("bins", &self.bins);
        line.features("start", &self.start, &self.start_from);
        line.value("start-top", &self.start_top);
        line.features("pool", &self.pool, &self.pool_from);
        line.features("keep", &self.keep, &self.keep_from);
        line.value("top", &self.top);
        line.value("min-gain", &self.min_gain);
        line.switch("tune", self.tune);
        line.value("resamples", &self.resamples);
        if self.uses_its_ranking() || self.search == Strategy::Auto {
            line.revisions.add("ranking", rank::REVISION);
        }
        if self.metric.basis() == Basis::Order {
            line.revisions.add_latest("search by area");
        }
        let parts: &[&str] = match self.search {
            Strategy::Lasso => &["linear", "selected features"],
            Strategy::Boruta => &["forest", "boruta", "selected features"],
            Strategy::Discover => &["discover"],
            Strategy::Rfe => &["selected features"],
            _ if PAPERS_LEARNERS.contains(&self.training.learner.name()) => &[],
            _ => &["selected features"],
        };
        parts
            .iter()
            .for_each(|part| line.revisions.add_latest(part));
    }

    fn revision(&self) -> u32 {
        2
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        let mut used = self.training.labels_used();
        used.extend(self.on.split().map(|split| (&self.training.data, split)));
        used.extend(self.chains.iter().flat_map(ChainSearch::labels_used));
        used
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::BINS.check("bins", self.bins.0)?;
        limits::TOP.check("top", self.top)?;
        let gains = if self.metric.has_the_labels_unit() {
            limits::GAIN
        } else {
            limits::SCORE
        };
        gains.check("min-gain", self.min_gain)?;
        limits::RESAMPLES.check("resamples", self.resamples)?;
        self.check_selector()?;
        self.check_fdr()?;
        lab.check_chosen(&self.start, &self.start_from)?;
        lab.check_chosen(&self.pool, &self.pool_from)?;
        lab.check_chosen(&self.keep, &self.keep_from)?;
        let rows = self
            .training
            .check(lab, self.metric, |rows| rows.features_or_all(&self.pool))?;
        rows.features(&self.start)?;
        let kept = rows.features(&self.keep)?.len();
        if self.top.is_some_and(|top| top < kept) {
            return Err(Error::usage(format!(
                "--keep names {kept} features, which is more than --top"
            )));
        }
        if let Some(chains) = &self.chains {
            if !self.search.only_scores_sets() {
                return Err(Error::usage(
                    "lasso, rfe, boruta, discover and selectors judge pairs and not chains; use another --search, or --metric f1",
                ));
            }
            chains.check(lab, self)?;
        }
        self.folds(&rows, 0).map(drop)
    }

    /// The outer folds, and then the resamples.
    fn children(&self, seed: u64) -> Result<Children> {
        let half = |index| self.training.for_child(None, Some(index));
        let trainings = self
            .training
            .outer_folds()
            .chain((1..=self.resamples.unwrap_or(0)).map(half));
        let child = |training| {
            Job::new(
                Self {
                    resamples: None,
                    ..self.with(training)
                },
                seed,
            )
        };
        Ok(Children::repeats(trainings.map(child)))
    }

    fn scores(&self) -> Scores {
        self.delegate()
            .map_or(Scores::Rows(Some(self.metric)), Experiment::scores)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let training = &self.training;
        if self.on == On::Test {
            run.remark("features are chosen on the test split, so its scores are too high; use --on dev or --on cv for an estimate");
        }
        let rows = &training.rows(run.lab, run.seed)?;
        if let Some(chains) = &self.chains {
            return chains.run(run, self, rows);
        }
        let children = run.children()?;
        let (folds, halves) = children.split_at(training.outer.unwrap_or(0));
        pool_folds(run, training, folds)?;
        emit_stability(
            run,
            self,
            rows,
            if halves.is_empty() { folds } else { halves },
        )?;

        let choice = self.choose(run, rows, self.plan(run, rows)?, None)?;
        let fit = FinalFit {
            training,
            rows,
            learner: &choice.learner,
            features: choice.features.clone(),
            kept: &rows.features(&self.keep)?,
            cutoff: choice.cutoff,
            metric: self.metric,
            score_train: false,
            drops_unused_features: self.drops_unused_features(),
        };
        let used = fit.run(run)?;
        let is_used = |feature: &&Feature| used.binary_search(feature).is_ok();
        let (selected, unused): (Vec<Feature>, Vec<Feature>) =
            choice.features.iter().partition(is_used);
        emit_selected(run, &rows.data, &selected);
        if !unused.is_empty() {
            run.remark(format!(
                "the final model does not use {} of the {} features that the search ended with, so they are not selected",
                unused.len(),
                choice.features.len()
            ));
        }
        if self.on == On::Dev || self.scores_its_own_folds() {
            Caveat::Searched.emit(run, self.on);
        }
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        super::figures::figures(Figures::of(lab, run, caption), self)
    }

    fn learner(&self) -> Option<&LearnerSpec> {
        Some(&self.training.learner)
    }

    fn selector(&self) -> Option<LearnerSpec> {
        python::selector(self.selector.as_ref()?).ok()
    }

    fn has_true_model(&self, lab: &Lab, run: &RunRecord) -> Result<bool> {
        Classifier::gives_stored_predictions(lab, run, &self.training)
    }

    fn in_fold(&self, hold_out: Option<Part>) -> Option<Spec> {
        let training = Training {
            hold_out,
            ..self.training.clone()
        };
        Some(self.with(training).into())
    }

    fn choosers(&self) -> &[RunRef] {
        self.training.choosers()
    }

    fn chosen_features(&self, lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
        stored_selected(lab, run).map(Some)
    }

    fn is_whole_search(&self) -> bool {
        // What `discover` names is no chance, whatever a learner makes of it.
        self.training.hold_out.is_none()
            && self.training.resample.is_none()
            && self.search != Strategy::Discover
    }

    fn chains(&self, lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Option<Chains>> {
        self.delegate()
            .map_or(Ok(None), |resolver| resolver.chains(lab, run, split))
    }

    fn delegate(&self) -> Option<&dyn Experiment> {
        Some(&*self.chains.as_ref()?.resolver)
    }
}

impl Select {
    fn with(&self, training: Training) -> Self {
        Self {
            training,
            ..self.clone()
        }
    }

    fn check_fdr(&self) -> Result<()> {
        let fault = match (self.search == Strategy::Discover, self.fdr) {
            (true, Some(_)) if self.top.is_some() => {
                "--fdr decides how many features are discovered; leave out --top"
            }
            (true, None) | (false, Some(_)) => "--fdr goes with --search discover",
            (_, fdr) => return limits::FDR.check("fdr", fdr),
        };
        Err(Error::usage(fault))
    }

    fn check_selector(&self) -> Result<()> {
        let fault = match (self.search == Strategy::Python, &self.selector) {
            (true, None) => {
                "--search python needs --selector module:callable, as in sklearn.feature_selection:SelectFdr"
            }
            (true, _) if self.top.is_some() => {
                "a selector decides how many features it keeps; leave out --top"
            }
            (false, Some(_)) => "--selector is for --search python",
            (_, selector) => {
                return selector
                    .as_deref()
                    .map(python::selector)
                    .transpose()
                    .map(drop);
            }
        };
        Err(Error::usage(fault))
    }

    /// The features that it could choose among, or none for all, and those that it was told to have.
    pub fn offered_and_given(&self) -> (Vec<String>, Vec<String>) {
        let (mut pool, mut given) = (self.pool.clone(), self.keep.clone());
        if matches!(self.search, Strategy::Ranked | Strategy::Greedy) {
            given.extend_from_slice(&self.start);
        } else if !pool.is_empty() {
            pool.extend_from_slice(&self.start);
        }
        (pool, given)
    }

    /// Whether `by` and `bins` have any effect.
    pub fn uses_its_ranking(&self) -> bool {
        self.search == Strategy::Ranked || self.start_top.is_some_and(|top| top > 0)
    }

    /// Boruta and `discover` tell what is relevant, whatever a model makes of it, and the papers' searches and a user's keep their sets.
    fn drops_unused_features(&self) -> bool {
        match self.search {
            Strategy::Boruta | Strategy::Discover | Strategy::Python => false,
            Strategy::Lasso | Strategy::Rfe => true,
            _ => !PAPERS_LEARNERS.contains(&self.training.learner.name()),
        }
    }

    /// Whether its `cv` scores are those of the search itself, and not of outer folds.
    fn scores_its_own_folds(&self) -> bool {
        self.on == On::Cv && self.training.outer.is_none() && self.training.hold_out.is_none()
    }

    /// Searches, and stores the steps, the chosen settings and their score.
    pub fn choose(
        &self,
        run: &Run,
        rows: &TrainingData,
        plan: Plan,
        judge: Option<&dyn Judge>,
    ) -> Result<Choice> {
        let problem = Problem {
            data: &rows.data,
            train: &rows.train,
            folds: self.folds(rows, run.seed)?,
            kept: &rows.features(&self.keep)?,
            metric: self.metric,
            seed: run.seed,
            judge,
        };
        let (learner, journal) = (&self.training.learner, RunJournal::new(run, self.metric)?);
        let choice = run.committing(|| select(self.search, &problem, learner, &plan, &journal))?;
        explain_poor_choice(run, &rows.data, self.search, &plan, &choice);
        self.emit_choice(run, &problem, &choice)?;
        Ok(choice)
    }

    fn folds(&self, rows: &TrainingData, seed: u64) -> Result<Vec<Fold>> {
        let Some(split) = self.on.split().filter(|_| !rows.is_fold_in_time()) else {
            return rows.folds(self.training.folds, seed);
        };
        let (train, held_out) = (rows.train.clone(), rows.data.labelled_rows(split));
        if held_out.is_empty() {
            let (name, split) = (&self.training.data.name, split.name());
            return Err(Error::failed(format!(
                "'{name}' has no labelled {split} rows; use --on cv, or import it with --{split} FILE"
            )));
        }
        Ok(vec![Fold { train, held_out }])
    }

    pub fn plan(&self, run: &Run, rows: &TrainingData) -> Result<Plan> {
        let mut pool = rows.features_or_all(&self.pool)?;
        let mut start = rows.features(&self.start)?;
        let top = self.top.unwrap_or(usize::MAX);
        if self.uses_its_ranking() {
            let is_ranked = self.search == Strategy::Ranked;
            let start_top = self.start_top.unwrap_or(0);
            let (depth, taken) = match is_ranked {
                true if self.pool.is_empty() => (top.max(start_top), start_top.min(top)),
                true => (usize::MAX, start_top.min(top)),
                false => (start_top, start_top),
            };
            let mut ranking = emit_ranking(run, rows, self.by, self.bins, depth)?;
            let in_pool = foldhash::HashSet::from_iter(pool.iter().copied());
            let from_ranking = &ranking[..taken.min(ranking.len())];
            note_outside_pool(
                run,
                &rows.data,
                from_ranking
                    .iter()
                    .filter(|feature| !in_pool.contains(feature)),
            );
            start.extend(from_ranking);
            if is_ranked {
                ranking.retain(|feature| in_pool.contains(feature));
                pool = ranking;
            }
        }
        if self.search == Strategy::Backward && start.is_empty() {
            start = pool.clone();
        }
        let kept = rows.features(&self.keep)?;
        start.retain(|feature| !kept.contains(feature));
        start.splice(0..0, kept);
        let Self { min_gain, tune, .. } = *self;
        Ok(Plan {
            start,
            pool,
            top,
            min_gain,
            tune,
            model_selection: self.training.auto_settings(),
            fdr: self.fdr.unwrap_or_default(),
            selector: self.selector(),
        })
    }

    fn emit_choice(&self, run: &Run, problem: &Problem, choice: &Choice) -> Result<()> {
        emit_chosen_learner(run, &self.training.learner, &choice.learner);
        run.metric(self.on, "selection_score", self.metric.merit(choice.score));
        if let Some(remark) = &choice.remark {
            run.remark(remark);
        }
        if self.scores_its_own_folds() {
            for (name, value) in self.scores_in_folds(problem, choice)? {
                run.metric(ScoredSplit::Cv, name, value);
            }
            emit_for_folds(
                run,
                problem.data,
                &problem.held_out(),
                self.metric,
                choice.score,
            );
        }
        Ok(())
    }

    /// A search whose folds each find their own features has scored no one set, and has only its own metric.
    fn scores_in_folds(
        &self,
        problem: &Problem,
        choice: &Choice,
    ) -> Result<Vec<(&'static str, f64)>> {
        let selection_score = (self.metric.name(), self.metric.merit(choice.score));
        if !self.search.only_scores_sets() || self.training.learner.is_placeholder() {
            return Ok(vec![selection_score]);
        }
        let learner = choice.learner.build();
        let scorer = problem.scorer(learner.as_ref(), &choice.features)?;
        if !problem.is_counted() {
            return Ok(Scored::pooled(&scorer.scored(&choice.features)?).metrics());
        }
        let tallies = scorer.tallies(&choice.features)?;
        // With repeats, the first one's value replaces their mean, as it is the one that the counts are of.
        Ok([
            vec![selection_score],
            named_metrics(&tallies[0], problem.data.positive_class()),
        ]
        .concat())
    }
}

/// `features` are in order of entry.
pub fn emit_selected(run: &Run, data: &Dataset, features: &[Feature]) {
    let names = Vec::from_iter(features.iter().map(|feature| feature.name(data)));
    for (position, feature) in (1..).zip(names.clone()) {
        run.emit(SelectedRow { position, feature });
    }
    run.save_model(CHOSEN_FEATURES, &FeaturesRecord(names));
}

pub fn stored_selected(lab: &Lab, run: &RunRecord) -> Result<Vec<String>> {
    let selected = lab.store.rows::<SelectedRow>(run.id)?;
    // A bundle without data leaves out the names of one-hot levels.
    if run.withheld
        && selected.is_empty()
        && let Some(FeaturesRecord(names)) = lab.saved_model(run, CHOSEN_FEATURES)?
    {
        return Ok(names);
    }
    Ok(selected.into_iter().map(|row| row.feature).collect())
}

fn note_outside_pool<'a>(run: &Run, data: &Dataset, outside: impl Iterator<Item = &'a Feature>) {
    let names: Vec<String> = outside.map(|feature| feature.name(data)).collect();
    if !names.is_empty() {
        run.remark(format!(
            "--start-top ranks all features, and starts with {} from outside --pool; \
             give --start, or --start-top 0, to keep within it",
            names.join(", ")
        ));
    }
}

/// Says why a search found nothing, and names any id or free text that may have stalled it.
fn explain_poor_choice(run: &Run, data: &Dataset, search: Strategy, plan: &Plan, choice: &Choice) {
    if choice.features.is_empty() && choice.remark.is_none() {
        let cause = match search.only_scores_sets() {
            true => {
                "no feature gains enough alone; try --search auto, a --start set, or a lower --min-gain"
            }
            false => "no feature helps to beat the constant model",
        };
        run.remark(format!("{FOUND_NOTHING}: {cause}"));
    }
    let suspects = plan
        .start
        .iter()
        .chain(&plan.pool)
        .filter(|_| choice.score == 0.0);
    let columns = BTreeSet::from_iter(suspects.map(|feature| feature.column));
    for column in columns {
        if let Some(identifier) = Identifier::of(data, column) {
            run.remark(identifier.advice(data));
        }
    }
}
