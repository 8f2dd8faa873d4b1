//! Two systems built on first-order clauses: Yang et al.'s (2008) and Zhang et al.'s (2009).

mod clause;
mod induce;
mod literals;
mod partition;
#[cfg(test)]
mod tests;
mod yang;
mod zhang;

pub use clause::Clause;
pub use literals::PREDICATES;
pub use yang::EntityMention;
pub use zhang::{Formula, MarkovLogic};
