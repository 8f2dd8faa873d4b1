//! The operations on corpora.

pub mod errors;
pub mod extract;
pub mod features;
pub mod links;
pub mod page;
pub mod rescore;
pub mod resolve;
pub mod score;
pub mod text;
pub mod vectors;
