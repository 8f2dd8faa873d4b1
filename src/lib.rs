//! A workbench for coreference and feature-selection research.
//!
//! The interface is the command line and the store's public SQL; [`run`] is the whole Rust surface.

mod coref;
mod error;
mod interrupt;
mod learn;
mod random;
mod rank;
mod rough;
mod simd;
mod stats;
mod table;
mod text;

/// Runs one `coreflab` command line, whose first item is the program's name.
pub fn run(_arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
