//! Fixes every error of one type in the mended response, and no other.

use super::ErrorType;
use super::entities::{Entity, Item};
use crate::coref::score::RESPONSE;

pub struct Fixed {
    /// The items of each error that there was.
    pub errors: Vec<Vec<usize>>,
    /// The response entity of each item, if the response now has it.
    pub entities: Vec<Option<usize>>,
    /// For each entity, one that it has joined, or else itself.
    joined: Vec<usize>,
}

pub fn fix(error: ErrorType, items: &[Item], [key, response]: &[Vec<Entity>; 2]) -> Fixed {
    let entities: Vec<Option<usize>> = items.iter().map(|item| item.entities[RESPONSE]).collect();
    let numbers = entities.iter().flatten().max().map_or(0, |last| last + 1);
    let mut fixed = Fixed {
        errors: Vec::new(),
        entities,
        joined: (0..numbers).collect(),
    };
    let (faulty, fix): (_, fn(&mut Fixed, &Entity)) = match error {
        // The spans are already mended.
        ErrorType::SpanError => return fixed,
        ErrorType::ExtraMention => (response, Fixed::remove_mentions),
        ErrorType::ExtraEntity => (response, Fixed::remove_entity),
        ErrorType::ConflatedEntities => (response, Fixed::split),
        ErrorType::MissingMention => (key, Fixed::introduce_mentions),
        ErrorType::MissingEntity => (key, Fixed::introduce_entity),
        ErrorType::DividedEntity => (key, Fixed::merge),
    };
    for entity in faulty {
        fix(&mut fixed, entity);
    }
    for at in 0..items.len() {
        fixed.entities[at] = fixed.entity_of(at);
    }
    fixed
}

impl Fixed {
    /// Follows the joins, and shortens the way for the next time.
    fn entity_of(&mut self, mention: usize) -> Option<usize> {
        let mut entity = self.entities[mention]?;
        while self.joined[entity] != entity {
            self.joined[entity] = self.joined[self.joined[entity]];
            entity = self.joined[entity];
        }
        Some(entity)
    }

    fn make_entity(&mut self, mentions: &[usize]) {
        let entity = self.joined.len();
        self.joined.push(entity);
        for &mention in mentions {
            self.entities[mention] = Some(entity);
        }
    }

    fn remove_mentions(&mut self, entity: &Entity) {
        for mention in entity.lone_errors() {
            self.errors.push(vec![mention]);
            self.entities[mention] = None;
        }
    }

    fn remove_entity(&mut self, entity: &Entity) {
        if entity.is_lone {
            self.errors.push(entity.lone.clone());
            for &mention in &entity.lone {
                self.entities[mention] = None;
            }
        }
    }

    fn split(&mut self, entity: &Entity) {
        for piece in &entity.stray_pieces {
            self.errors.push(piece.clone());
            self.make_entity(piece);
        }
        let leaves_only_its_anchor =
            !entity.stray_pieces.is_empty() && entity.lone == [entity.anchor];
        if leaves_only_its_anchor {
            self.entities[entity.anchor] = None;
        }
    }

    fn introduce_mentions(&mut self, entity: &Entity) {
        let earliest_found = entity.mentions.iter().find_map(|&at| self.entities[at]);
        for mention in entity.lone_errors() {
            self.errors.push(vec![mention]);
            self.entities[mention] = earliest_found;
        }
    }

    fn introduce_entity(&mut self, entity: &Entity) {
        if entity.is_lone {
            self.errors.push(entity.lone.clone());
            self.make_entity(&entity.mentions);
        }
    }

    fn merge(&mut self, entity: &Entity) {
        for piece in &entity.stray_pieces {
            self.errors.push(piece.clone());
            if self.entities[entity.anchor].is_none() {
                self.make_entity(&[entity.anchor]);
            }
            if let Some((stray, whole)) =
                self.entity_of(piece[0]).zip(self.entity_of(entity.anchor))
            {
                self.joined[stray] = whole;
            }
        }
    }
}
