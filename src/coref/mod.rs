//! Coreference: documents and their file formats, features of mention pairs, resolvers and scorers.

mod corpus;
mod document;
pub mod format;
pub mod score;
mod span;
#[cfg(test)]
mod testing;
mod text;

pub use corpus::{Corpus, Size};
pub use document::{Document, Mention};
pub use format::Format;
pub use span::Span;
pub use text::Text;
