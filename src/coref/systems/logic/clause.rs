//! A clause for `link(A,B)`, where A is a partial entity and B the mention that may join it.

use super::literals::{Literals, OF_ANAPHOR, spell};

/// The literals that some mention C of the entity must satisfy, with those of B, and those for some mention D.
/// C and D may be one mention. The larger mask comes first.
pub type Body = [Literals; 2];

/// Whether the body holds of an entity, given as the true literals of each of its mentions.
pub fn covers(body: Body, entity: &[Literals]) -> bool {
    body.iter()
        .all(|mask| entity.iter().any(|literals| literals & mask == *mask))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clause {
    pub body: Body,
    /// The training examples that it covers.
    pub positives: u64,
    pub negatives: u64,
}

impl Clause {
    pub fn accuracy(&self) -> f64 {
        self.positives as f64 / (self.positives + self.negatives) as f64
    }

    /// The body as Prolog.
    pub fn over_entity(&self) -> String {
        let mut literals = spell((self.body[0] | self.body[1]) & OF_ANAPHOR, "");
        let masks = self
            .body
            .iter()
            .map(|mask| mask & !OF_ANAPHOR)
            .filter(|&mask| mask != 0);
        for (mask, variable) in masks.zip(["C", "D"]) {
            literals.push(format!("has_mention(A,{variable})"));
            literals.extend(spell(mask, variable));
        }
        literals.join(", ")
    }
}
