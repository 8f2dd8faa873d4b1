//! Scores of a model's answers, and how far to trust them.

mod baseline;
pub mod bootstrap;
mod confusion;
pub mod curves;
mod cutoff;
pub mod distributions;
mod formula;
mod metric;
pub mod over_datasets;
mod probabilities;
mod scored;
mod stability;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
pub mod welch;

pub use confusion::Confusion;
pub use cutoff::{best_cutoff, constrained_cutoff, cutoff_for_f};
pub use metric::{Basis, Metric};
pub use probabilities::Probabilities;
pub use scored::{Scored, ScoredClasses, taken};
pub use stability::stability_index;
pub use summary::{deviation, mean, quantile, standard_error, weighted_standard_error};
pub use tally::{TALLY_WIDTH, named_metrics, ratio, tally, tally_places};
