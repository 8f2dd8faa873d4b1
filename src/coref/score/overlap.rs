//! How many matched mentions each key entity shares with each response entity.

use std::collections::BTreeMap;

use super::assignment::{best_pairing, weight};
use super::matching::Match;

/// The places of the two sides in a pair.
pub const KEY: usize = 0;
pub const RESPONSE: usize = 1;

/// The pairs among so many mentions.
pub fn links(size: usize) -> f64 {
    (size * size.saturating_sub(1) / 2) as f64
}

pub fn all_links(sizes: &[usize]) -> f64 {
    sizes.iter().fold(0.0, |total, &size| total + links(size))
}

fn entities_of<'a>(pair: &Match<'a>) -> [&'a [usize]; 2] {
    pair.map(|mention| mention.entities.as_slice())
}

pub struct Overlap<'a> {
    sizes: [&'a [usize]; 2],
    /// By key entity and response entity. Those that share nothing are left out.
    shared: BTreeMap<[usize; 2], usize>,
}

impl<'a> Overlap<'a> {
    /// A mention that stands in several entities counts in each on this side, and in its last on the other.
    pub fn seen_from(side: usize, sizes: [&'a [usize]; 2], matches: &[Match]) -> Self {
        let with_last_only = matches.iter().map(|pair| {
            let mut entities = entities_of(pair);
            let other = entities[1 - side];
            entities[1 - side] = &other[other.len() - 1..];
            entities
        });
        Self::new(sizes, with_last_only)
    }

    pub fn of_all_copies(sizes: [&'a [usize]; 2], matches: &[Match]) -> Self {
        Self::new(sizes, matches.iter().map(entities_of))
    }

    fn new<'m>(sizes: [&'a [usize]; 2], matches: impl Iterator<Item = [&'m [usize]; 2]>) -> Self {
        let mut shared = BTreeMap::new();
        for [in_key, in_response] in matches {
            for &key in in_key {
                for &response in in_response {
                    *shared.entry([key, response]).or_default() += 1;
                }
            }
        }
        Self { sizes, shared }
    }

    fn sizes_of(&self, [key, response]: [usize; 2]) -> [usize; 2] {
        [self.sizes[KEY][key], self.sizes[RESPONSE][response]]
    }

    pub fn mentions(&self) -> usize {
        self.shared.values().sum()
    }

    /// Adds up a term of two entities' sizes and of the mentions that they share.
    pub fn sum(&self, term: impl Fn([usize; 2], usize) -> f64) -> f64 {
        let terms = self
            .shared
            .iter()
            .map(|(&entities, &shared)| term(self.sizes_of(entities), shared));
        terms.fold(0.0, |total, term| total + term)
    }

    /// The greatest sum of a fraction, given as for [`Self::sum`], over one-to-one pairings of the entities.
    pub fn best_total(&self, fraction: impl Fn([usize; 2], usize) -> (usize, usize)) -> f64 {
        let fractions = || {
            let shared = self.shared.iter();
            shared.map(|(&entities, &shared)| (entities, fraction(self.sizes_of(entities), shared)))
        };
        let mut edges = vec![Vec::new(); self.sizes[KEY].len()];
        for ([key, response], (numerator, denominator)) in fractions() {
            edges[key].push((response, weight(numerator, denominator)));
        }
        let partners = best_pairing(&edges, self.sizes[RESPONSE].len());
        let paired = fractions().filter(|&([key, response], _)| partners[key] == Some(response));
        paired.fold(0.0, |total, (_, (numerator, denominator))| {
            total + numerator as f64 / denominator as f64
        })
    }

    /// The pairs of matched mentions that both sides keep apart.
    pub fn nonlinks(&self) -> f64 {
        let mut nonlinks = links(self.mentions()) + self.sum(|_, shared| links(shared));
        for side in [KEY, RESPONSE] {
            let mut matched = vec![0; self.sizes[side].len()];
            for (entities, shared) in &self.shared {
                matched[entities[side]] += shared;
            }
            nonlinks -= all_links(&matched);
        }
        nonlinks
    }
}
