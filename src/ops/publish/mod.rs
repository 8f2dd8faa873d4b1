//! The operations that take results out of the store, and that let others verify them.

pub mod bundle;
pub mod cite;
pub mod history;
pub mod plot;
pub mod report;
pub mod reproduce;
