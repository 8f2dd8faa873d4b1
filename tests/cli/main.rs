//! Tests of the real binary, from outside.
// The tests are another process than the one that has the store open.
#![allow(clippy::disallowed_methods)]

mod ablation;
mod attributes;
mod corpora;
mod crashes;
#[cfg(unix)]
mod custody;
mod dialects;
mod discoveries;
mod docs;
#[cfg(feature = "encoder")]
mod downloads;
mod edits;
mod errors;
mod explanations;
mod features;
mod figures;
mod files;
mod folds;
mod formats;
mod honest;
mod lab;
mod languages;
mod learners;
#[cfg(unix)]
mod losses;
mod messy;
mod operations;
mod overfitting;
mod own_question;
mod pages;
mod paper;
mod portable;
#[cfg(unix)]
mod prompt;
mod queries;
mod references;
mod released;
mod replay;
mod runs;
mod selection;
mod shards;
mod statistics;
mod store;
mod tables;
mod time;
mod vectors;
mod weights;
