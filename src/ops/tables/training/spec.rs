//! The part of a spec that says how a model is trained on a table, and scored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rows::TrainingData;
use crate::engine::command_line::Shape;
use crate::engine::shared_flags::is_default;
use crate::engine::values::{Cutoff, Part};
use crate::engine::{CommandLine, Lab, RunRef, limits};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::random::Random;
use crate::select::ModelSelectionSettings;
use crate::stats::{Basis, Metric};
use crate::store::DataRef;
use crate::table::partition::{self, Fold};
use crate::table::{Dataset, Feature, Role, Split};

pub const USUAL_FOLDS: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Training {
    pub data: DataRef,
    pub learner: LearnerSpec,
    pub one_hot: bool,
    /// For scoring by cross-validation.
    pub folds: usize,
    pub train_fraction: Option<f64>,
    pub test_on: Option<DataRef>,
    pub cutoff: Option<Cutoff>,
    pub one_per_group: bool,
    pub importance: Option<usize>,
    pub outer: Option<usize>,
    /// Set in the children of `--outer`: the fold that is scored and not learnt from.
    pub hold_out: Option<Part>,
    /// Set in the children of `--resamples`: which half of the training rows is used.
    pub resample: Option<u64>,
    /// Unset in the specs of format 1, whose trees of many classes kept no class counts, and in Dušek's study, which
    /// has two classes. It decides only whether a difference is put down to that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_class_counts: bool,
    /// The runs whose results suggested the features, though the request did not take them from a run.
    /// An empty list is the user's word that there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen_by: Option<Vec<RunRef>>,
    /// Set for `--learner auto`, except by release 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto: Option<ModelSelectionSettings>,
}

impl Training {
    pub fn new(data: DataRef, learner: LearnerSpec) -> Self {
        Self {
            data,
            learner,
            one_hot: false,
            folds: USUAL_FOLDS,
            train_fraction: None,
            test_on: None,
            cutoff: None,
            one_per_group: false,
            importance: None,
            outer: None,
            hold_out: None,
            resample: None,
            keeps_class_counts: false,
            chosen_by: None,
            auto: None,
        }
    }

    pub fn auto_settings(&self) -> ModelSelectionSettings {
        self.auto
            .clone()
            .unwrap_or_else(ModelSelectionSettings::first_release)
    }

    pub fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.learner(&self.learner);
        if !self.keeps_class_counts && ["tree", "c45"].contains(&self.learner.name()) {
            line.revisions.add_latest("class counts");
        }
        if self.learner.name() == python::KIND.name {
            line.revisions.add_latest("pipeline features");
        }
        line.switch("one-hot", self.one_hot);
        line.value("folds", &self.folds);
        line.value("train-fraction", &self.train_fraction);
        line.other_data("test-on", &self.test_on);
        if self.test_on.is_some() {
            line.revisions.add("class matching", 2);
        }
        line.value("cutoff", &self.cutoff);
        line.switch("one-per-group", self.one_per_group);
        line.value("importance", &self.importance);
        line.value("outer", &self.outer);
        line.value("hold-out", &self.hold_out);
        line.value("resample", &self.resample);
        match self.chosen_by.as_deref() {
            Some([]) => line.value("chosen-by", &"none"),
            runs => line.runs("chosen-by", Shape::List, runs.unwrap_or_default()),
        }
        if self.outer.is_some() {
            line.revisions.add_latest("areas");
        }
        if self.importance.is_some() {
            line.revisions.add_latest("importance");
        }
    }

    /// Whether the dev split, where there is one, decides a cutoff or where training stops.
    pub fn tunes_on_dev(&self) -> bool {
        matches!(self.cutoff, Some(Cutoff::Tune | Cutoff::AtLeast(..)))
            || self.learner.stops_early()
    }

    pub fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        let dev = self.tunes_on_dev().then_some((&self.data, Split::Dev));
        [(&self.data, Split::Train)]
            .into_iter()
            .chain(dev)
            .collect()
    }

    fn check_limits(&self) -> Result<()> {
        limits::FOLDS.check("folds", self.folds)?;
        limits::FOLDS.check("outer", self.outer)?;
        limits::SHUFFLES.check("importance", self.importance)?;
        limits::TRAIN_FRACTION.check("train-fraction", self.train_fraction)?;
        if let Some(Cutoff::Fixed(cutoff)) = self.cutoff {
            limits::SCORE.check("cutoff", cutoff)?;
        }
        if let Some(bound @ Cutoff::AtLeast(..)) = self.cutoff {
            bound
                .to_string()
                .parse::<Cutoff>()
                .map_err(|cause| Error::usage(format!("--cutoff: {cause}")))?;
            if self.one_per_group {
                return Err(Error::usage(format!(
                    "--one-per-group overrules the cutoff, so {bound} might not hold; leave one of them out"
                )));
            }
        }
        if self.hold_out.is_some_and(|part| part.of < 2) {
            return Err(Error::usage("--hold-out needs at least two folds"));
        }
        self.auto
            .as_ref()
            .map_or(Ok(()), ModelSelectionSettings::check)
    }

    /// Refuses what is for classes if the label is a number, and the other way round.
    fn check_task(&self, data: &Dataset, metric: Metric) -> Result<()> {
        self.learner.check_task(data)?;
        let (name, asked) = (&self.data.name, metric.name());
        let fault = match (data.is_regression(), metric.basis()) {
            (true, Basis::Numbers) if self.cutoff.is_some() || self.one_per_group => {
                format!(
                    "--cutoff and --one-per-group need two classes, and the label of '{name}' is a number"
                )
            }
            (true, Basis::Numbers) | (false, Basis::Counts) => return Ok(()),
            (true, _) => format!(
                "{asked} is for classes, and the label of '{name}' is a number; use rmse, mae or r2"
            ),
            (false, Basis::Numbers) => {
                format!(
                    "{asked} is for regression, and '{name}' has classes; if its label is a measurement, import it with --task regression"
                )
            }
            (false, _) if self.cutoff == Some(Cutoff::Tune) => {
                format!(
                    "no cutoff changes {asked}; leave out --cutoff tune, or use a --metric such as f1 or balanced_accuracy"
                )
            }
            (false, _) => return Ok(()),
        };
        Err(Error::failed(fault))
    }

    pub fn rows(&self, lab: &Lab, seed: u64) -> Result<TrainingData> {
        let mut rows = TrainingData::new(lab, &self.data, self.one_hot)?;
        let data = Arc::clone(&rows.data);
        if let Some(share) = self.train_fraction {
            rows.train = partition::sample(
                &data,
                &rows.train,
                share,
                &mut Random::new(seed, "fraction", 0),
            );
        }
        if let Some(part) = self.hold_out {
            let mut folds = partition::outer_folds(
                &data,
                &rows.train,
                part.of,
                &mut Random::new(seed, "outer", 0),
            )?;
            Fold {
                train: rows.train,
                held_out: rows.held_out,
            } = folds.swap_remove(part.index - 1);
        }
        if let Some(index) = self.resample {
            rows.train = partition::half(
                &data,
                &rows.train,
                &mut Random::new(seed, "resample", index),
            );
        }
        if self.train_fraction.is_some() || self.hold_out.is_some() || self.resample.is_some() {
            rows.key += &format!(
                " {:?} {:?} {:?} {seed}",
                self.train_fraction, self.hold_out, self.resample
            );
        }
        Ok(rows)
    }

    /// `usable` gives the features that the model may come to use.
    pub fn check(
        &self,
        lab: &Lab,
        metric: Metric,
        usable: impl Fn(&TrainingData) -> Result<Vec<Feature>>,
    ) -> Result<TrainingData> {
        self.check_limits()?;
        let rows = TrainingData::new(lab, &self.data, self.one_hot)?;
        let (data, name) = (&rows.data, &self.data.name);
        self.check_task(data, metric)?;
        if (self.cutoff.is_some() || self.one_per_group)
            && (data.classes().len() != 2 || data.positive.is_none())
        {
            let classes = data.classes().len();
            return Err(Error::failed(format!(
                "--cutoff and --one-per-group need two classes; '{name}' has {classes}"
            )));
        }
        if self.one_per_group && data.with_role(Role::Group).is_none() {
            return Err(Error::failed(format!(
                "--one-per-group needs groups; import '{name}' with --group COLUMN"
            )));
        }
        if let Some(count) = self.outer.or(self.hold_out.map(|part| part.of)) {
            partition::outer_folds(
                data,
                &rows.train,
                count.max(2),
                &mut Random::new(0, "folds", 0),
            )?;
        }
        let features = usable(&rows)?;
        self.learner.allow_sparse(data, &features)?;
        if let Some(other) = &self.test_on {
            let tested = lab.dataset(other)?;
            if tested.is_regression() != data.is_regression() {
                return Err(Error::failed(format!(
                    "only one of '{name}' and '{}' has a numeric label; import both with the same --task",
                    other.name
                )));
            }
            let names: foldhash::HashSet<&String> =
                tested.columns.iter().map(|column| &column.name).collect();
            if let Some(absent) = features
                .iter()
                .map(|feature| &feature.source(data).name)
                .find(|name| !names.contains(name))
            {
                let advice = "name the features that both have, with --features";
                return Err(Error::failed(format!(
                    "'{}' lacks the feature '{absent}' of '{name}'; {advice}",
                    other.name
                )));
            }
        }
        Ok(rows)
    }

    /// The training of one outer fold or one resample, which needs no extras of its own.
    pub fn for_child(&self, hold_out: Option<Part>, resample: Option<u64>) -> Self {
        Self {
            hold_out,
            resample,
            outer: None,
            importance: None,
            test_on: None,
            ..self.clone()
        }
    }

    pub fn choosers(&self) -> &[RunRef] {
        self.chosen_by.as_deref().unwrap_or_default()
    }

    pub fn outer_folds(&self) -> impl Iterator<Item = Self> {
        let of = self.outer.unwrap_or(0);
        (1..=of).map(move |index| self.for_child(Some(Part { index, of }), None))
    }
}
