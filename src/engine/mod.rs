//! Runs, and the steps that make their data. It knows a kind of run only as an [`Experiment`].
//!
//! A run is a pure function of a spec, its inputs' contents and a seed, and emits rows as it goes.

mod cluster;
pub mod command_line;
mod experiment;
pub mod exposure;
mod lab;
pub mod limits;
pub mod memory;
pub mod results;
mod revision;
mod run;
pub mod shared_flags;
mod spec;
pub mod steps;
pub mod values;
pub mod vectors;
pub mod words;

pub use cluster::Cluster;
pub use command_line::CommandLine;
pub use experiment::{Children, Experiment, Kind, Scores};
pub use lab::{Lab, Progress, locked};
pub use run::{Placement, Run, Verdict, thread_pool};
pub use spec::{Job, RunRef, Spec, read_strictly};
