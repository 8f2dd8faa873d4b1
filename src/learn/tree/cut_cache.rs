//! The best cuts that a search's trees have found.
//!
//! Sets that differ by one feature grow the same nodes until that feature wins a split, so most cuts are found already.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::binary::{Cut, Weighted};

/// The nodes that most trees share come early, so a full cache takes no more.
const MAX_CUTS: usize = 50_000;
/// A node of fewer items is not worth the room.
const FEWEST_ITEMS: usize = 32;

/// The hash of a node's items, which alone decide a column's best cut there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeKey([u8; blake3::OUT_LEN]);

impl NodeKey {
    pub fn of(items: &[Weighted]) -> Option<Self> {
        let words = |item: &Weighted| {
            [item.row, item.counts as u32, (item.counts >> 32) as u32].map(u32::to_le_bytes)
        };
        (items.len() >= FEWEST_ITEMS).then(|| {
            let words = Vec::from_iter(items.iter().map(words));
            Self(blake3::hash(words.as_flattened().as_flattened()).into())
        })
    }
}

/// By node and column, for one table.
#[derive(Default)]
pub struct CutCache(Mutex<HashMap<(NodeKey, usize), Option<Cut>>>);

impl CutCache {
    pub fn get_or_find(
        &self,
        node: NodeKey,
        column: usize,
        find: impl FnOnce() -> Option<Cut>,
    ) -> Option<Cut> {
        let cuts = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = cuts().get(&(node, column)) {
            return known;
        }
        let (found, mut cuts) = (find(), cuts());
        if cuts.len() < MAX_CUTS {
            cuts.insert((node, column), found);
        }
        found
    }
}
