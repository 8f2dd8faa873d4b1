//! Resolvers: trained systems that take a text to its entities.

pub(super) mod entity_linking;
mod head_match;
pub(super) mod link;
pub(super) mod logic;
pub(super) mod pair_classifier;
pub(super) mod resolver;
pub(super) mod response;
pub(super) mod stored_pairs;
#[cfg(test)]
mod tests;
