//! The learners that `--learner auto` tries, with their settings.

use rayon::prelude::*;

use super::settings::{Flags, ModelSelectionSettings};
use crate::error::Result;
use crate::learn::blend::{self, Member};
use crate::learn::{ClassWeight, LearnerSpec, Model, Predictions, Task};
use crate::select::scorer::in_column_order;
use crate::select::{Problem, penalty};
use crate::table::Feature;
use crate::table::partition::Fold;

#[derive(Clone)]
pub struct Variant {
    pub member: Member,
    flags: Flags,
}

/// One variant of each member, in the order of [`Member::ALL`].
#[derive(Default)]
pub struct Setup(pub Vec<Variant>);

/// A variant's model in each fold, with its predictions for the held-out rows.
pub struct Fitted {
    pub variant: Variant,
    pub models: Vec<Box<dyn Model>>,
    pub predictions: Vec<Predictions>,
}

impl Setup {
    pub fn of_fitted(fitted: &[Fitted]) -> Self {
        Self(fitted.iter().map(|fitted| fitted.variant.clone()).collect())
    }

    pub fn of(&self, member: Member) -> Variant {
        self.0[member as usize].clone()
    }
}

impl Variant {
    pub fn all_of(
        member: Member,
        problem: &Problem,
        settings: &ModelSelectionSettings,
    ) -> Vec<Self> {
        let is_large = problem.train.len() >= settings.large_rows;
        let large = settings.large_grids.get(&member).filter(|_| is_large);
        let grids = settings.grids.get(&member).into_iter().chain(large);
        Vec::from_iter(grids.flatten().cloned().map(|flags| Self { member, flags }))
    }

    fn spec(&self, task: Task, features: usize) -> Result<LearnerSpec> {
        self.member.spec(
            &LearnerSpec::new(blend::KIND.name, &Vec::from_iter(&self.flags))?,
            task,
            features,
        )
    }

    /// For features that each fold chose for itself. A linear model gets the penalty that is best across the folds.
    pub fn for_sets(mut self, problem: &Problem, sets: &[Vec<Feature>]) -> Result<Self> {
        let spec = self.spec(problem.task(problem.train), sets[0].len())?;
        if let Some(linear) = penalty::tuned_linear(problem, &spec)? {
            let lambda = penalty::for_sets(problem, &linear, sets)?;
            self.flags.insert("lambda".to_string(), lambda);
        }
        Ok(self)
    }

    pub fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        self.spec(task, features.len())?.build().fit(task, features)
    }

    /// `sets` has the features of each fold.
    pub fn fit_in_folds(self, problem: &Problem, sets: &[Vec<Feature>]) -> Result<Fitted> {
        let fit = |(fold, set): (&Fold, &Vec<Feature>)| {
            let model = self.fit(problem.task(&fold.train), &in_column_order(set))?;
            let predictions = model.predict(&problem.data.columns, &fold.held_out)?;
            Ok((model, predictions))
        };
        let folds = problem.folds.par_iter().zip(sets).with_max_len(1);
        let (models, predictions) = folds
            .map(fit)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .unzip();
        Ok(Fitted {
            variant: self,
            models,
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
    let flags = variants.iter().flat_map(|variant| &variant.flags);
    let mut settings = Vec::from_iter(flags.map(|(flag, value)| (flag.as_str(), value.as_str())));
    settings.push(("of", &members));
    settings
        .extend((class_weight == ClassWeight::Balanced).then_some(("class-weight", "balanced")));
    LearnerSpec::new(blend::KIND.name, &settings)
}
