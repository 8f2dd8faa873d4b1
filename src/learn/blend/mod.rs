//! The mean of several learners' answers. They err in different ways, so their mean is seldom worse than the best.

mod model;
mod saved;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::model::{Mixer, joint_importances};

use self::model::BlendModel;
use super::{
    Allowed, ClassWeight, Learner, LearnerKind, LearnerSpec, Model, Origin, Setting, Task, linear,
};
use crate::error::Result;
use crate::table::Feature;

pub const KIND: LearnerKind = LearnerKind {
    name: "blend",
    revision: 1,
    settings: &[
        Setting {
            name: "of",
            default: "boost+forest+linear",
            allowed: Allowed::Text("some of boost, forest, linear and knn, joined by +", spelt),
            origin: Origin::First,
            help: "The learners whose answers are averaged",
        },
        Setting {
            name: "rounds",
            default: "300",
            allowed: Allowed::Integer(1, 100_000),
            origin: Origin::First,
            help: "Its rounds of boosting",
        },
        Setting {
            name: "leaves",
            default: "16",
            allowed: Allowed::Integer(2, 1024),
            origin: Origin::First,
            help: "As for boost",
        },
        Setting {
            help: "As for linear",
            ..linear::ALPHA
        },
        Setting {
            help: "As for linear",
            origin: Origin::Later,
            ..linear::LAMBDA
        },
        Setting {
            name: "k",
            default: "5",
            allowed: Allowed::Integer(1, 100_000),
            origin: Origin::First,
            help: "As for knn",
        },
        Setting {
            name: "scale",
            default: "range",
            allowed: Allowed::Choice(&["none", "range", "z"]),
            origin: Origin::First,
            help: "As for knn",
        },
        ClassWeight::SETTING,
    ],
    tuned: &[],
    predicts_numbers: true,
    build: |spec| Box::new(Blend(spec.clone())),
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

/// A forest that only scores a candidate has this many trees.
const TREES_OF_A_TRIAL: &str = "150";
/// With more features, a third of them at each node would take too long.
const MOST_FEATURES_FOR_A_THIRD: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Member {
    Boost,
    Forest,
    Linear,
    Knn,
}

impl Member {
    pub const ALL: [Self; 4] = [Self::Boost, Self::Forest, Self::Linear, Self::Knn];

    pub fn name(self) -> &'static str {
        ["boost", "forest", "linear", "knn"][self as usize]
    }

    /// Whether its models tell what they lean on.
    pub fn has_importances(self) -> bool {
        self != Self::Knn
    }

    /// Its own spec, with those settings of the blend that are for it.
    pub fn spec(self, blend: &LearnerSpec, task: Task, features: usize) -> Result<LearnerSpec> {
        let passed = |flag: &'static str| (flag, blend.text(flag));
        let fixed = |flag: &'static str, value: &str| (flag, value.to_string());
        let mut settings = match self {
            Self::Boost => vec![
                ("trees", blend.text("rounds")),
                passed("leaves"),
                fixed("patience", "0"),
            ],
            Self::Forest => Vec::from_iter(task.is_trial.then(|| fixed("trees", TREES_OF_A_TRIAL))),
            Self::Linear => vec![passed("alpha"), passed("lambda")],
            Self::Knn => vec![
                passed("k"),
                passed("scale"),
                fixed("weights", "inverse-square"),
            ],
        };
        // Breiman's own advice for regression.
        if self == Self::Forest
            && task.data.is_regression()
            && features <= MOST_FEATURES_FOR_A_THIRD
        {
            settings.push(fixed("tries", "third"));
        }
        LearnerSpec::new(self.name(), &settings)
    }
}

pub fn usual() -> LearnerSpec {
    LearnerSpec::defaults(KIND.name).expect("the defaults are allowed")
}

/// The value of `--of`.
pub fn joined(members: &[Member]) -> String {
    Vec::from_iter(members.iter().map(|member| member.name())).join("+")
}

fn members(text: &str) -> Option<Vec<Member>> {
    let named = |name: &str| {
        Member::ALL
            .into_iter()
            .find(|member| member.name().eq_ignore_ascii_case(name.trim()))
    };
    let mut members: Vec<Member> = text.split('+').map(named).collect::<Option<_>>()?;
    members.sort_unstable();
    members.dedup();
    Some(members)
}

/// The learners that a blend averages, or that `auto` tries. Any other has none.
pub fn members_of(learner: &LearnerSpec) -> Vec<Member> {
    match learner.name() {
        _ if learner.is_placeholder() => Member::ALL.to_vec(),
        name if name == KIND.name => members(&learner.text("of")).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn spelt(text: &str) -> Option<String> {
    Some(joined(&members(text)?))
}

struct Blend(LearnerSpec);

impl Learner for Blend {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        task.check_size(KIND.name)?;
        // Scores against "none" are on another scale than the other members' probabilities.
        let task = Task {
            competing: false,
            ..task
        };
        let fit = |member: Member| {
            let learner = member.spec(&self.0, task, features.len())?.build();
            Ok((member, learner.fit(task, features)?))
        };
        let members = members_of(&self.0);
        Ok(Box::new(BlendModel {
            members: members.into_par_iter().map(fit).collect::<Result<_>>()?,
            mixer: Mixer::new(task, ClassWeight::of(&self.0)),
        }))
    }
}
