//! Keeps a response within what brackets can express and CorefUD allows.

use foldhash::HashMap;

use crate::coref::{Mention, Span};

/// Moves to an entity of its own each mention that clashes with an earlier one of its entity,
/// and numbers the entities in order. The mentions are in the order of their spans.
pub fn make_writable(mentions: &mut [Mention]) {
    let mut numbers = HashMap::default();
    let mut open: Vec<usize> = Vec::new();
    let mut entities = 0;
    for at in 0..mentions.len() {
        let Mention { span, entity, .. } = &mentions[at];
        open.retain(|&earlier| mentions[earlier].span.last() >= span.first());
        let mut number = *numbers.entry(*entity).or_insert(entities);
        let is_in_the_way = |&earlier: &usize| {
            mentions[earlier].entity == number && clash(&mentions[earlier].span, span)
        };
        if open.iter().any(is_in_the_way) {
            number = entities;
        }
        entities = entities.max(number + 1);
        mentions[at].entity = number;
        open.push(at);
    }
}

/// Whether one entity cannot have both spans, the second of which starts within the extent of the first.
fn clash(earlier: &Span, later: &Span) -> bool {
    match (earlier.is_continuous(), later.is_continuous()) {
        (true, true) => !earlier.encloses(later),
        // A reader could not tell which of the two a piece belongs to.
        (false, false) => true,
        _ => earlier.crosses(later),
    }
}
