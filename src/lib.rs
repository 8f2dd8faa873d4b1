//! A workbench for coreference and feature-selection research.
//!
//! A [`Workspace`] is one SQLite store. Each operation takes a typed request, and gives a typed answer or an [`Error`].
//! A request's fields are the flags of its command, so `coreflab help COMMAND` gives the default of each one that is left
//! empty. An experiment is recorded as a run that can be reproduced. [`run`] runs any line of the `coreflab` command.
//!
//! ```
//! use coreflab::{BootstrapRequest, ImportRequest, Learners, SelectRequest, Strategy, Verdict, Workspace};
//!
//! # fn main() -> Result<(), coreflab::Error> {
//! # let folder = tempfile::tempdir().unwrap();
//! # let store = folder.path().join("study.db");
//! let workspace = Workspace::open(store)?.with_seeds([7]);
//!
//! let mut import = ImportRequest::new("pairs", "data/synthetic-pairs.csv");
//! import.split = Some([60.0, 20.0, 20.0]);
//! import.group = Some("anaph_id".into());
//! workspace.import(&import)?;
//!
//! let mut select = SelectRequest::new("pairs");
//! select.training.learners = Learners::named(["tree"]).with("cp", [0.005]);
//! select.searches = vec![Strategy::Greedy];
//! let search = workspace.select(&select)?;
//!
//! let results = workspace.results(search.id)?;
//! let f1 = results.estimates.iter().find(|estimate| estimate.metric == "f1").unwrap();
//! println!("{:?} score {:.3} on the test split", results.selected, f1.value);
//!
//! let bootstrap = workspace.bootstrap(&BootstrapRequest::new(search.id))?;
//! let interval = &workspace.results(bootstrap.id)?.intervals[0];
//! assert!(interval.low <= f1.value && f1.value <= interval.high);
//! assert_eq!(workspace.reproduce(search.id)?, Verdict::Identical);
//! # Ok(())
//! # }
//! ```
//!
//! The library opens the store with its own copy of SQLite. Do not open the same file in any other way in the same
//! process while a workspace is open, since closing it would cancel SQLite's locks.

#![warn(missing_docs)]
// Tests make their own scratch files.
#![cfg_attr(test, allow(clippy::disallowed_methods))]

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod cli;
mod coref;
mod discover;
mod engine;
mod error;
mod files;
mod interrupt;
mod learn;
mod matrix;
mod neural;
mod ops;
mod ram;
mod random;
mod rank;
mod render;
mod rough;
mod select;
mod shapley;
mod simd;
mod stats;
mod store;
mod table;
mod text;
mod vectors;

pub use coref::features::FeatureSet;
pub use coref::score::{Heads, Matching, RuleChoices, Singletons};
pub use coref::{Layer, Link};
pub use engine::results::evidence::Unit;
pub use engine::values::{Bins, Cutoff};
pub use engine::{Progress, Verdict};
pub use error::Error;
pub use interrupt::CancelToken;
pub use ops::list::*;
pub use rank::Method;
pub use select::Strategy;
pub use stats::Metric;
pub use store::{Basis, DataRef, Estimate, Rows, RunOrder, ScoredSplit, Status, Value};
pub use table::read::{DateOrder, Decimal, Quote};
pub use table::{Split, TaskKind};
pub use vectors::Precision;

/// Runs one `coreflab` command line, whose first item is the program's name.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::main(arguments.into_iter().collect())
}
