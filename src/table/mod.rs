//! Typed, dictionary-coded columns, the datasets made of them, and the files that they come from and go to.

pub mod answers;
pub mod binning;
mod builder;
mod codes;
mod column;
mod dataset;
mod doubts;
mod feature;
pub mod formula;
mod identifiers;
pub mod import;
pub mod inputs;
pub mod join;
mod label_type;
mod lookup;
pub mod new_rows;
pub mod overlap;
pub mod partition;
mod patterns;
pub mod read;
mod roles;
pub mod spelling;
mod stored;
#[cfg(any(test, feature = "bench"))]
pub mod synthetic;
mod task;
pub mod write;

pub use builder::ColumnBuilder;
pub(crate) use codes::with_codes;
pub use codes::{Codes, MISSING};
pub use column::{Cell, Column, Dictionary};
pub use dataset::{Dataset, Split};
pub use feature::Feature;
pub use identifiers::{Identifier, identifiers};
pub use label_type::{LabelType, ValueType};
pub use lookup::{NameIndex, find_column};
pub use patterns::Patterns;
pub use roles::Role;
pub use task::{NumberedLabel, TaskKind};
