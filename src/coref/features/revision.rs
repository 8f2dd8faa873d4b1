//! The revisions of the way in which a feature set is learnt and used. A run keeps the one that it was made with.

use serde::{Deserialize, Serialize};

/// The default is that of a spec which names none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(try_from = "u32", into = "u32")]
pub enum Revision {
    /// That of coreflab 0.1, where --use reaches only the learner
    #[default]
    #[value(name = "1")]
    First,
    /// Faster, and a feature that is left out is read nowhere
    #[value(name = "2")]
    Second,
}

impl Revision {
    pub const LATEST: Self = Self::Second;
}

impl From<Revision> for u32 {
    fn from(revision: Revision) -> Self {
        match revision {
            Revision::First => 1,
            Revision::Second => 2,
        }
    }
}

impl TryFrom<u32> for Revision {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        match number {
            1 => Ok(Self::First),
            2 => Ok(Self::Second),
            _ => Err(format!("its features have the unknown revision {number}")),
        }
    }
}
