//! What the features know of a text: its trees, its mentions' properties, and a lexicon learnt in training.

mod guess;
mod lexicon;
mod profile;
mod syntax;
mod vectors;
mod voice;

pub use lexicon::{Knowledge, Lexicon, MAX_TYPES};
pub use profile::{
    Agreement, COMMON, FEMININE, FIRST_PERSON, GENDER_NAMES, Kind, MASCULINE, NEUTER, NUMBER_NAMES,
    PERSON_NAMES, Profile, SECOND_PERSON,
};
pub use syntax::{Syntax, Word};
pub use vectors::NodeVectors;
pub use voice::{Role, participant, voices};

/// Stands for a string, or a sequence of them. It is the same on every platform, since models store it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u64);

impl Symbol {
    /// FNV-1a.
    pub fn of(text: &str) -> Self {
        Self(text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        }))
    }

    pub fn and(self, next: Self) -> Self {
        let mixed = (self.0.rotate_left(23) ^ next.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(mixed ^ mixed >> 32)
    }

    pub fn and_text(self, next: &str) -> Self {
        self.and(Self::of(next))
    }

    /// `None` for no symbols.
    pub fn sequence(symbols: impl Iterator<Item = Self>) -> Option<Self> {
        symbols.reduce(Self::and)
    }
}
