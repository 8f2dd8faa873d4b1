//! Scores of a classifier, and how far to trust them.

pub mod bootstrap;
mod confusion;
mod cutoff;
mod metric;
mod stability;

pub use confusion::Confusion;
pub use cutoff::best_cutoff;
pub use metric::{Metric, TALLY_WIDTH, named_metrics, tally, tally_places};
pub use stability::stability_index;
