//! The learners that `--learner auto` tries, with their settings.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::settings::{Flags, ModelSelectionSettings};
use crate::error::Result;
use crate::learn::blend::{self, Member};
use crate::learn::{ClassWeight, LearnerSpec, Model, Predictions, Task};
use crate::select::scorer::in_column_order;
use crate::select::{Problem, penalty};
use crate::table::Feature;
use crate::table::partition::Fold;

#[derive(Clone, PartialEq)]
pub struct Variant {
    pub member: Member,
    flags: Flags,
    /// Of a linear model, where one was chosen across the folds.
    penalty: Option<String>,
    /// Of a forest, in place of the usual number for a trial.
    trees: Option<usize>,
}

/// A variant's predictions for the held-out rows of each fold.
pub struct Fitted {
    pub variant: Variant,
    pub predictions: Vec<Predictions>,
    /// What each fold's model leans on, if it can tell.
    pub importances: Vec<Option<Importances>>,
}

pub type Importances = Vec<(String, f64)>;

impl Variant {
    /// Those that are compared on the widest features, and those that wait for the chosen ones.
    pub fn all_of(
        member: Member,
        problem: &Problem,
        settings: &ModelSelectionSettings,
    ) -> (Vec<Self>, Vec<Self>) {
        let is_large = problem.train.len() >= settings.large_rows;
        let trees = settings
            .large_trial_trees
            .filter(|_| is_large && member == Member::Forest);
        let of = |grids: &BTreeMap<Member, Vec<Flags>>| {
            let grid = grids.get(&member).into_iter().flatten().cloned();
            Vec::from_iter(grid.map(|flags| Self {
                member,
                flags,
                penalty: None,
                trees,
            }))
        };
        let has_many_classes = settings
            .many_classes
            .is_some_and(|many| problem.data.classes().len() >= many);
        if has_many_classes && settings.many_class_grids.contains_key(&member) {
            return (of(&settings.many_class_grids), Vec::new());
        }
        let large = if is_large {
            of(&settings.large_grids)
        } else {
            Vec::new()
        };
        match settings.defers_large_grids {
            true => (of(&settings.grids), large),
            false => ([of(&settings.grids), large].concat(), Vec::new()),
        }
    }

    /// The same, with no penalty chosen.
    pub fn untuned(&self) -> Self {
        Self {
            penalty: None,
            ..self.clone()
        }
    }

    /// As settings of a blend.
    fn flags(&self) -> impl Iterator<Item = (&str, &str)> {
        let of_grid = self
            .flags
            .iter()
            .map(|(flag, value)| (flag.as_str(), value.as_str()));
        of_grid.chain(self.penalty.as_deref().map(|lambda| ("lambda", lambda)))
    }

    fn spec(&self, task: Task, features: usize) -> Result<LearnerSpec> {
        self.member.spec(
            &LearnerSpec::new(blend::KIND.name, &Vec::from_iter(self.flags()))?,
            task,
            features,
        )
    }

    /// For features that each fold chose for itself. A linear model gets the penalty that is best across the folds.
    pub fn for_sets(mut self, problem: &Problem, sets: &[Vec<Feature>]) -> Result<Self> {
        let spec = self.spec(problem.task(problem.train), sets[0].len())?;
        if let Some(linear) = penalty::tuned_linear(problem, &spec)? {
            self.penalty = Some(penalty::for_sets(problem, &linear, sets)?);
        }
        Ok(self)
    }

    pub fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let mut spec = self.spec(task, features.len())?;
        if let Some(trees) = self.trees {
            spec = spec.with("trees", &trees.to_string())?;
        }
        spec.build().fit(task, features)
    }

    /// `sets` has the features of each fold.
    pub fn fit_in_folds(self, problem: &Problem, sets: &[Vec<Feature>]) -> Result<Fitted> {
        let fit = |(fold, set): (&Fold, &Vec<Feature>)| {
            let model = self.fit(problem.task(&fold.train), &in_column_order(set))?;
            let predictions = model.predict(&problem.data.columns, &fold.held_out)?;
            Ok((model.importances(), predictions))
        };
        let folds = problem.folds.par_iter().zip(sets).with_max_len(1);
        let (importances, predictions) = folds
            .map(fit)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .unzip();
        Ok(Fitted {
            variant: self,
            importances,
            predictions,
        })
    }
}

/// The learner that gives the mean of these variants' answers, on so many features.
pub fn learner(
    variants: &[&Variant],
    class_weight: ClassWeight,
    problem: &Problem,
    features: usize,
) -> Result<LearnerSpec> {
    if let ([only], ClassWeight::None) = (variants, class_weight) {
        return only.spec(
            Task::new(problem.data, problem.train, problem.seed),
            features,
        );
    }
    let members = blend::joined(&Vec::from_iter(
        variants.iter().map(|variant| variant.member),
    ));
    let mut settings = Vec::from_iter(variants.iter().flat_map(|variant| variant.flags()));
    settings.push(("of", &members));
    settings
        .extend((class_weight == ClassWeight::Balanced).then_some(("class-weight", "balanced")));
    LearnerSpec::new(blend::KIND.name, &settings)
}
