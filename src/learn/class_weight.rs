//! `--class-weight`, which several learners share.

use super::{Allowed, LearnerSpec, Origin, Setting};
use crate::table::{Dataset, Multiplicities};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassWeight {
    None,
    Balanced,
}

impl ClassWeight {
    pub(super) const SETTING: Setting = Setting {
        name: "class-weight",
        default: "none",
        allowed: Allowed::Choice(&["none", "balanced"]),
        origin: Origin::Later,
        help: "With `balanced`, a rare class weighs as much in all as a common one",
    };

    pub fn of(spec: &LearnerSpec) -> Self {
        let flag = Self::SETTING.name;
        match spec.kind().has(flag) && spec.text(flag) == "balanced" {
            true => Self::Balanced,
            false => Self::None,
        }
    }

    /// For each of the dataset's classes, what its rows' own weights are multiplied by. Their weighted mean over `rows` is 1.
    pub fn by_class(self, data: &Dataset, rows: &[u32]) -> Vec<f64> {
        let classes = data.classes().len();
        if self == Self::None {
            return vec![1.0; classes];
        }
        let counts = &Multiplicities::new(data, rows).counts(data.label(), rows)[1..=classes];
        let total = f64::from(counts.iter().sum::<u32>());
        let present = counts.iter().filter(|&&count| count > 0).count();
        let weight = |&count: &u32| total / (present as f64 * f64::from(count.max(1)));
        counts.iter().map(weight).collect()
    }
}
