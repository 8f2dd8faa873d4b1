//! The revisions of the way in which a feature set is learnt.

use serde::{Deserialize, Serialize};

/// The default is that of a spec which names none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub enum Revision {
    /// No new run asks for it. A stored table of its rich pairs is still extracted by it, since a bundle may leave the
    /// table out, and a `resolve --pairs` on it needs the same features for new documents.
    #[default]
    First,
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
