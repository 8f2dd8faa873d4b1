//! The features that come from the first pass: its scores, and the entities that it builds.

pub mod fit;
pub mod scores;
