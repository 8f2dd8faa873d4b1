//! Finds what a text does not mark: its mentions, and its dropped pronouns.

pub(super) mod detect;
pub(super) mod finder;
pub(super) mod spans;
pub mod zeros;
