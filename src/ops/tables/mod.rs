//! The operations that learn from a table.

pub mod choosers;
pub mod discover;
pub mod explain;
pub mod features;
pub mod fit;
pub mod rank;
pub mod reduct;
pub mod select;
pub mod training;
