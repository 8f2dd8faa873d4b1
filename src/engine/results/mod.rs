//! The results that several kinds of run store alike: predictions, chains and models.

mod baseline;
pub mod chains;
pub mod evidence;
pub mod held_out;
pub mod model_rows;
pub mod outcomes;
pub mod selection;
pub mod slices;

pub use baseline::emit_for_folds;
