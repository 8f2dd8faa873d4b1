//! Coreference: documents and their file formats, features of mention pairs, resolvers and scorers.

pub mod corpus;
mod dialogue;
mod entities;
pub mod features;
pub mod format;
pub mod mentions;
mod people;
pub mod score;
mod stored;
pub mod substitution;
mod surface;
mod systems;
#[cfg(test)]
pub(crate) mod testing;

pub use corpus::Corpus;
pub use corpus::attribute::Attribute;
pub use corpus::document::{Document, Mention};
pub use corpus::layer::Layer;
pub use corpus::span::Span;
pub use corpus::tagsets::unfamiliar_labels;
pub use corpus::text::Text;
pub use entities::{Entity, entities};
pub use format::Format;
pub use mentions::finder::Finding;
pub use stored::check_responses;
pub use surface::Surface;
pub use systems::link::Link;
pub use systems::pair_classifier::PairClassifier;
pub use systems::resolver::{Linking, Method, Resolver};
pub use systems::response::Response;
pub use systems::stored_pairs::{DocumentPairs, StoredPairs};
