//! A workbench for coreference and feature-selection research.
//!
//! The interface is the command line and the store's public SQL; [`run`] is the whole Rust surface.
// Tests make their own scratch files.
#![cfg_attr(test, allow(clippy::disallowed_methods))]

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod cli;
mod coref;
mod error;
mod experiment;
mod files;
mod interrupt;
mod learn;
mod random;
mod rank;
mod report;
mod rough;
mod select;
mod simd;
mod stats;
mod store;
mod table;
mod text;

pub use error::Error;

/// Runs one `coreflab` command line, whose first item is the program's name.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::main(arguments.into_iter().collect())
}
