//! Typed, dictionary-coded columns, and the datasets made of them.

pub mod binning;
mod builder;
mod codes;
mod column;
mod dataset;
mod feature;
pub mod inputs;
pub mod partition;
mod patterns;
pub mod read;
#[cfg(any(test, feature = "bench"))]
pub mod synthetic;

pub use builder::ColumnBuilder;
pub(crate) use codes::with_codes;
pub use codes::{Codes, MISSING};
pub use column::{Cell, Column, Dictionary};
pub use dataset::{Dataset, Role, Split};
pub use feature::Feature;
pub use patterns::Patterns;
