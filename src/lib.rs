//! A workbench for coreference and feature-selection research.
//!
//! The interface is the command line and the store's public SQL; [`run`] is the whole Rust surface.

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod cli;
mod coref;
mod error;
mod experiment;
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

/// Runs one `coreflab` command line, whose first item is the program's name.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::main(arguments.into_iter().collect())
}
