//! Where a score was measured, as the `split` columns name it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Value;
use crate::table::Split;

/// Where a score was measured: on a split of the data, or in held-out folds of the training split.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum ScoredSplit {
    Train,
    Dev,
    Cv,
    Test,
}

impl ScoredSplit {
    /// From the worst estimate to the best, which is also their order.
    pub(crate) const ALL: [Self; 4] = [Self::Train, Self::Dev, Self::Cv, Self::Test];
    pub(crate) const BEST_FIRST: [Self; 4] = [Self::Test, Self::Cv, Self::Dev, Self::Train];

    pub(crate) fn name(self) -> &'static str {
        ["train", "dev", "cv", "test"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|split| split.name() == name)
    }

    /// `None` for folds.
    pub(crate) fn of_data(self) -> Option<Split> {
        Split::ALL
            .into_iter()
            .find(|&split| Self::from(split) == self)
    }
}

impl From<Split> for ScoredSplit {
    fn from(split: Split) -> Self {
        match split {
            Split::Train => Self::Train,
            Split::Dev => Self::Dev,
            Split::Test => Self::Test,
        }
    }
}

impl From<ScoredSplit> for Value {
    fn from(split: ScoredSplit) -> Self {
        split.name().into()
    }
}

impl fmt::Display for ScoredSplit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
