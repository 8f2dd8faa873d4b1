//! The learners that `--learner auto` tries, with their settings.

use rayon::prelude::*;

use crate::error::Result;
use crate::learn::blend::{self, Member};
use crate::learn::{ClassWeight, LearnerSpec, Model, Predictions, Task};
use crate::select::Problem;
use crate::select::scorer::in_column_order;
use crate::table::Feature;
use crate::table::partition::Fold;

/// Settings of a blend, as they are typed.
type Settings = &'static [(&'static str, &'static str)];

const OF_BOOST: &[Settings] = &[
    &[],
    &[("leaves", "4")],
    &[("leaves", "63"), ("rounds", "600")],
];
const OF_LINEAR: &[Settings] = &[&[], &[("alpha", "0.1")]];
const OF_KNN: &[Settings] = &[
    &[],
    &[("scale", "z")],
    &[("k", "15")],
    &[("k", "15"), ("scale", "z")],
];
/// With fewer rows, the last and largest of boosting's settings is not worth its time.
const ROWS_FOR_LARGE_TREES: usize = 3000;

#[derive(Clone, Copy)]
pub struct Variant {
    pub member: Member,
    settings: Settings,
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
    pub fn of(&self, member: Member) -> Variant {
        self.0[member as usize]
    }
}

impl Variant {
    pub fn all_of(member: Member, problem: &Problem) -> impl Iterator<Item = Self> {
        let all = match member {
            Member::Boost if problem.train.len() < ROWS_FOR_LARGE_TREES => {
                &OF_BOOST[..OF_BOOST.len() - 1]
            }
            Member::Boost => OF_BOOST,
            Member::Forest => &[&[] as Settings],
            Member::Linear => OF_LINEAR,
            Member::Knn => OF_KNN,
        };
        all.iter().map(move |&settings| Self { member, settings })
    }

    fn spec(self, task: Task, features: usize) -> Result<LearnerSpec> {
        self.member.spec(
            &LearnerSpec::new(blend::KIND.name, self.settings)?,
            task,
            features,
        )
    }

    pub fn fit(self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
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
    variants: &[Variant],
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
    let mut settings = Vec::from_iter(
        variants
            .iter()
            .flat_map(|variant| variant.settings)
            .copied(),
    );
    settings.push(("of", &members));
    settings
        .extend((class_weight == ClassWeight::Balanced).then_some(("class-weight", "balanced")));
    LearnerSpec::new(blend::KIND.name, &settings)
}
