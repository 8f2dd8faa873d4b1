//! What a search's trees have found out about the cuts at their nodes.
//!
//! Sets that differ by one feature grow the same nodes until that feature wins a split, so most cuts are found already.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::binary::{Cut, Weighted};
use crate::table::Feature;

/// The nodes that most trees share come early, so a full cache takes no more.
const MAX_FINDINGS: usize = 50_000;

/// The hash of a node's items, which alone decide a column's best cut there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeKey([u8; blake3::OUT_LEN]);

impl NodeKey {
    pub fn of(items: &[Weighted]) -> Self {
        // Most items are one row, whose class takes one bit. Any other is marked, and followed by its counts.
        let mut words = Vec::with_capacity(items.len());
        for &Weighted { row, counts } in items {
            if (counts as u32 + (counts >> 32) as u32 == 1) & (row < 1 << 30) {
                words.push((row << 1 | counts as u32).to_le_bytes());
            } else {
                words.extend(
                    [u32::MAX, row, counts as u32, (counts >> 32) as u32].map(u32::to_le_bytes),
                );
            }
        }
        Self(blake3::hash(words.as_flattened()).into())
    }
}

/// What is known of a column's best cut at a node.
#[derive(Clone, Copy)]
pub enum Finding {
    GainsAtMost(f64),
    Exact(Option<Cut>),
}

/// By node, for the features that a search's sets have in common.
pub struct CutCache {
    /// Ascending.
    features: Vec<Feature>,
    nodes: Mutex<HashMap<NodeKey, Vec<Option<Finding>>>>,
}

impl CutCache {
    pub fn new(features: &[Feature]) -> Self {
        Self {
            features: features.to_vec(),
            nodes: Mutex::default(),
        }
    }

    /// Where a node's findings have that of this feature.
    pub fn place_of(&self, feature: Feature) -> Option<usize> {
        self.features.binary_search(&feature).ok()
    }

    fn nodes(&self) -> MutexGuard<'_, HashMap<NodeKey, Vec<Option<Finding>>>> {
        self.nodes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, node: NodeKey) -> Vec<Option<Finding>> {
        let known = self.nodes().get(&node).cloned();
        known.unwrap_or_else(|| vec![None; self.features.len()])
    }

    pub fn insert(&self, node: NodeKey, findings: Vec<Option<Finding>>) {
        let mut nodes = self.nodes();
        if nodes.len() * self.features.len() < MAX_FINDINGS || nodes.contains_key(&node) {
            nodes.insert(node, findings);
        }
    }
}
