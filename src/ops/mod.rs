//! The operations. Each has a request, which is also its command's flags, and beside it its spec, run, page and figures.

mod answers;
mod apply;
mod compare;
mod coref;
mod data;
pub mod flags;
pub mod list;
mod operation;
mod output;
mod pages;
mod publish;
pub mod runs;
mod studies;
mod sweep;
mod tables;
mod upkeep;
mod workspace;

pub use operation::Context;
pub use workspace::DEFAULT_SEED;
