//! Coreference: documents and their file formats, features of mention pairs, resolvers and scorers.

mod analysis;
mod corpus;
pub mod decisions;
pub mod demo;
mod detect;
mod document;
pub mod errors;
mod example;
pub mod features;
mod finder;
pub mod format;
mod layer;
pub mod leaks;
mod link;
pub mod load;
mod logic;
mod neural;
mod pair_classifier;
pub mod plain;
mod resolver;
mod response;
pub mod score;
mod span;
mod spans;
mod stored;
mod stored_pairs;
mod tagsets;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod text;
pub mod zeros;

pub use corpus::Corpus;
pub use document::{Document, Mention};
pub use finder::Finding;
pub use format::Format;
pub use layer::Layer;
pub use link::Link;
pub use pair_classifier::PairClassifier;
pub use resolver::{Linking, Method, Resolver};
pub use response::Response;
pub use span::Span;
pub use stored::check_responses;
pub use stored_pairs::{DocumentPairs, StoredPairs};
pub use tagsets::unfamiliar_labels;
pub use text::Text;
