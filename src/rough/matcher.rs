//! Finds the blocks that meet a list of conditions.

use super::bits::members;
use super::{Bits, Blocks};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    pub attribute: u32,
    pub value: u32,
}

/// Numbers every attribute-value pair, by attribute and then value, and knows the blocks of each.
pub struct Matcher {
    pub conditions: Vec<Condition>,
    /// The rows that have each pair.
    pub rows: Vec<u32>,
    pub everything: Bits,
    /// Each attribute's first pair.
    starts: Vec<u32>,
    /// Block by block, its pair for each attribute.
    pairs: Vec<u32>,
    holders: Vec<Holders>,
}

/// Whichever is quicker to go through.
enum Holders {
    Few(Vec<u32>),
    Many(Bits),
}

impl Matcher {
    pub fn new(blocks: &Blocks) -> Self {
        let (count, attributes) = (blocks.len(), blocks.values.len());
        let (mut conditions, mut rows, mut starts, mut holders) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut pairs = vec![0; count * attributes];
        for (attribute, (values, &width)) in blocks.values.iter().zip(&blocks.widths).enumerate() {
            let (start, mut lists) = (conditions.len() as u32, vec![Vec::new(); width]);
            for (block, value) in values.iter().enumerate() {
                pairs[block * attributes + attribute] = start + value;
                lists[value as usize].push(block as u32);
            }
            starts.push(start);
            for (list, value) in lists.into_iter().zip(0..) {
                conditions.push(Condition {
                    attribute: attribute as u32,
                    value,
                });
                rows.push(list.iter().map(|&block| blocks.sizes[block as usize]).sum());
                holders.push(if list.len() <= count / 64 {
                    Holders::Few(list)
                } else {
                    Holders::Many(Bits::of(
                        count,
                        list.into_iter().map(|block| block as usize),
                    ))
                });
            }
        }
        Self {
            conditions,
            rows,
            everything: Bits::of(count, 0..count),
            starts,
            pairs,
            holders,
        }
    }

    pub fn pair(&self, condition: Condition) -> u32 {
        self.starts[condition.attribute as usize] + condition.value
    }

    pub fn pairs_of(&self, block: usize) -> &[u32] {
        &self.pairs[block * self.starts.len()..][..self.starts.len()]
    }

    pub fn has(&self, block: usize, pair: u32) -> bool {
        self.pairs_of(block)[self.conditions[pair as usize].attribute as usize] == pair
    }

    /// Whether any block of `among` has all of `pairs`.
    pub fn any(&self, pairs: &[u32], among: &Bits) -> bool {
        self.find(pairs, among, |_| true)
    }

    pub fn matches(&self, pairs: &[u32], among: &Bits) -> Vec<usize> {
        let mut blocks = Vec::new();
        self.find(pairs, among, |block| {
            blocks.push(block);
            false
        });
        blocks
    }

    /// Goes through the matching blocks until `stop` says so, and tells whether it did.
    fn find(&self, pairs: &[u32], among: &Bits, mut stop: impl FnMut(usize) -> bool) -> bool {
        /// Words intersected at a time: enough for vector instructions, and few enough to stop early.
        const STRETCH: usize = 32;
        let lists = pairs
            .iter()
            .filter_map(|&pair| match &self.holders[pair as usize] {
                Holders::Few(list) => Some(list),
                Holders::Many(_) => None,
            });
        if let Some(list) = lists.min_by_key(|list| list.len()) {
            let meets_all = |&block: &usize| {
                among.has(block) && pairs.iter().all(|&pair| self.has(block, pair))
            };
            return list
                .iter()
                .map(|&block| block as usize)
                .filter(meets_all)
                .any(stop);
        }
        among
            .0
            .chunks(STRETCH)
            .zip((0..).step_by(STRETCH))
            .any(|(words, start)| {
                let mut common = [0; STRETCH];
                let common = &mut common[..words.len()];
                common.copy_from_slice(words);
                for &pair in pairs {
                    if let Holders::Many(bits) = &self.holders[pair as usize] {
                        common
                            .iter_mut()
                            .zip(&bits.0[start..])
                            .for_each(|(common, word)| *common &= word);
                    }
                }
                members(common.iter().copied()).any(|bit| stop(start * 64 + bit))
            })
    }
}
