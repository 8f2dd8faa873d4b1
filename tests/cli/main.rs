//! Tests of the real binary, from outside.
// The tests are another process than the one that has the store open.
#![allow(clippy::disallowed_methods)]

mod corpora;
mod crashes;
mod dialects;
mod docs;
mod files;
mod formats;
mod lab;
mod learners;
mod own_question;
#[cfg(unix)]
mod prompt;
mod queries;
mod runs;
mod shards;
mod statistics;
mod store;
mod tables;
