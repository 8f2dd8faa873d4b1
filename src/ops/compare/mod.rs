//! The operations that say how sure a score is, and how runs differ.

pub mod ablate;
pub mod benchmark;
pub mod bootstrap;
pub mod evaluate;
pub mod paired;
pub mod resampling;
pub mod seeds;
pub mod table;
