//! The operations that bring in data, make data from data, and tell what is stored.

pub mod datasets;
pub mod derive;
pub mod describe;
pub mod export;
pub mod import;
pub mod import_corpus;
pub mod page;
pub mod stored;
pub mod subset;
