//! An entity of one side, read against the other side. The same rules serve the key and the response.

use std::collections::BTreeMap;

use crate::coref::score::ScoredMention;

/// A mention of the key, of the mended response, or of both.
pub struct Item<'a> {
    pub mention: &'a ScoredMention<'a>,
    pub is_pronoun: bool,
    /// Its entity in the key and in the response.
    pub entities: [Option<usize>; 2],
    /// Its rank on each side.
    pub ranks: [Option<usize>; 2],
}

/// Its mentions are positions among the items.
pub struct Entity {
    /// In order.
    pub mentions: Vec<usize>,
    /// The first mention that is no pronoun, or else the first.
    pub anchor: usize,
    /// The mentions that the other side lacks.
    pub lone: Vec<usize>,
    /// Whether the other side lacks the entity as such, so that its lone mentions are one error.
    pub is_lone: bool,
    /// The mentions that it shares with each entity of the other side, but for the one that has its anchor.
    pub stray_pieces: Vec<Vec<usize>>,
}

impl Entity {
    pub fn all(items: &[Item], side: usize) -> Vec<Self> {
        let groups = grouped(items, 0..items.len(), side).into_values();
        groups
            .map(|mentions| Self::new(items, mentions, 1 - side))
            .collect()
    }

    fn new(items: &[Item], mentions: Vec<usize>, other_side: usize) -> Self {
        let mut named = mentions.iter().filter(|&&at| !items[at].is_pronoun);
        let anchor = *named.next().unwrap_or(&mentions[0]);
        let is_unmatched = |at: &usize| items[*at].entities[other_side].is_none();
        let (lone, shared): (Vec<usize>, Vec<usize>) =
            mentions.iter().copied().partition(is_unmatched);
        let shares_only_pronouns = shared.iter().all(|&at| items[at].is_pronoun);
        let is_lone = shared.is_empty() || lone.len() > 1 && shares_only_pronouns;
        let mut pieces = grouped(items, shared, other_side);
        if let Some(with_anchor) = items[anchor].entities[other_side] {
            pieces.remove(&with_anchor);
        }
        Self {
            mentions,
            anchor,
            lone,
            is_lone,
            stray_pieces: pieces.into_values().collect(),
        }
    }

    /// The lone mentions that are each an error of their own.
    pub fn lone_errors(&self) -> impl Iterator<Item = usize> {
        self.lone
            .iter()
            .copied()
            .filter(|&at| !self.is_lone && at != self.anchor)
    }
}

/// Those of these mentions that a side has, by their entity there.
fn grouped(
    items: &[Item],
    mentions: impl IntoIterator<Item = usize>,
    side: usize,
) -> BTreeMap<usize, Vec<usize>> {
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for at in mentions {
        if let Some(entity) = items[at].entities[side] {
            groups.entry(entity).or_default().push(at);
        }
    }
    groups
}
