//! The operations that find runs, and read what they stored.

pub mod labels;
pub mod list;
pub mod model;
pub mod predictions;
pub mod show;
pub mod sql;
pub mod steps;
