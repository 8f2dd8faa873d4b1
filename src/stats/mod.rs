//! Scores of a classifier, and how far to trust them.

mod confusion;

pub use confusion::Confusion;
