//! One regression tree over bins.

use crate::learn::bins::Block;
use crate::simd::{Simd, vectorised};

/// Up to this many nodes, a row's place in the tree fits a byte.
const SWEPT_NODES: usize = 256;
/// The rows whose sides are looked up before any is moved, so that their cache misses overlap.
const TESTED_ROWS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BinSet(pub [u64; 4]);

impl BinSet {
    pub fn of(bins: impl Iterator<Item = u8>) -> Self {
        let mut words = [0; 4];
        bins.for_each(|bin| words[usize::from(bin / 64)] |= 1 << (bin % 64));
        Self(words)
    }

    #[inline]
    pub fn has(&self, bin: u8) -> bool {
        self.0[usize::from(bin / 64)] >> (bin % 64) & 1 == 1
    }

    /// The first and last of each stretch of bins.
    fn runs(&self) -> impl Iterator<Item = (u8, u8)> {
        self.0
            .into_iter()
            .zip([0, 64, 128, 192])
            .flat_map(|(mut bits, offset)| {
                std::iter::from_fn(move || {
                    let first = (bits != 0).then(|| bits.trailing_zeros())?;
                    let last = first + (bits >> first).trailing_ones() - 1;
                    bits &= u64::MAX << last << 1;
                    Some((offset + first as u8, offset + last as u8))
                })
            })
    }
}

pub enum Node {
    Leaf(f32),
    /// The right child follows the left one.
    Fork {
        column: u32,
        left: BinSet,
        first_child: u32,
        gain: f32,
    },
}

pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// Adds each row's leaf to its score; scores lie `stride` apart.
    pub fn add_to(&self, simd: Simd, block: &Block, scores: &mut [f32], stride: usize) {
        if self.nodes.len() <= SWEPT_NODES {
            self.add_by_sweeps(simd, block, scores, stride);
        } else {
            self.add_by_partitions(block, scores, stride);
        }
    }

    /// Each fork looks at all rows, which vector instructions do faster than they could pick out its own.
    fn add_by_sweeps(&self, simd: Simd, block: &Block, scores: &mut [f32], stride: usize) {
        let (mut places, mut values) = (vec![0; block.rows], [0.0; SWEPT_NODES]);
        for (at, node) in self.nodes.iter().enumerate() {
            match *node {
                Node::Leaf(value) => values[at] = value,
                Node::Fork {
                    column,
                    left,
                    first_child,
                    ..
                } => {
                    let (bins, children) = (
                        &*block.column(column as usize),
                        [first_child as u8, first_child as u8 + 1],
                    );
                    let mut runs = left.runs();
                    match runs.next() {
                        Some(run) => sweep(simd, &mut places, bins, at as u8, run, children),
                        None => sweep(simd, &mut places, bins, at as u8, (0, 0), [children[1]; 2]),
                    }
                    // The rows of any further run have gone right so far.
                    runs.for_each(|run| sweep(simd, &mut places, bins, children[1], run, children));
                }
            }
        }
        for (row, place) in places.into_iter().enumerate() {
            scores[row * stride] += values[usize::from(place)];
        }
    }

    /// The rows go down together, which reads only the columns that are tested and mispredicts no branch.
    fn add_by_partitions(&self, block: &Block, scores: &mut [f32], stride: usize) {
        let mut rows: Vec<u32> = (0..block.rows as u32).collect();
        let mut spare = vec![0; block.rows];
        let mut waiting = vec![(0, &mut rows[..])];
        while let Some((node, rows)) = waiting.pop() {
            match &self.nodes[node] {
                _ if rows.is_empty() => (),
                Node::Leaf(value) => rows
                    .iter()
                    .for_each(|&row| scores[row as usize * stride] += value),
                Node::Fork {
                    column,
                    left,
                    first_child,
                    ..
                } => {
                    let bins = block.column(*column as usize);
                    let middle = partition(rows, &mut spare, |row| left.has(bins[row as usize]));
                    let (left, right) = rows.split_at_mut(middle);
                    waiting.extend([
                        (*first_child as usize + 1, right),
                        (*first_child as usize, left),
                    ]);
                }
            }
        }
    }
}

vectorised! {
    /// Moves the rows at `node` to the first of `children` if their bin is within `run`, and else to the second.
    fn sweep(places: &mut [u8], bins: &[u8], node: u8, run: (u8, u8), children: [u8; 2]) {
        let (first, width) = (run.0, run.1 - run.0);
        for (place, bin) in places.iter_mut().zip(bins) {
            let child = if bin.wrapping_sub(first) <= width { children[0] } else { children[1] };
            *place = if *place == node { child } else { *place };
        }
    }
}

/// Moves the rows that go left to the front, and returns their number. Both sides keep their order.
pub fn partition(rows: &mut [u32], spare: &mut [u32], goes_left: impl Fn(u32) -> bool) -> usize {
    let (mut left, mut sides) = (0, [false; TESTED_ROWS]);
    for first in (0..rows.len()).step_by(TESTED_ROWS) {
        for (side, &row) in sides.iter_mut().zip(&rows[first..]) {
            *side = goes_left(row);
        }
        for (at, &is_left) in (first..rows.len()).zip(&sides) {
            // Both sides get the row, and one of them keeps it.
            (rows[left], spare[at - left]) = (rows[at], rows[at]);
            left += usize::from(is_left);
        }
    }
    let right = &mut rows[left..];
    right.copy_from_slice(&spare[..right.len()]);
    left
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn random_tree(forks: usize, random: &mut Random) -> Tree {
        let mut nodes = vec![Node::Leaf(0.5)];
        for _ in 0..forks {
            let leaves = (0..nodes.len()).filter(|&at| matches!(nodes[at], Node::Leaf(_)));
            let leaves: Vec<usize> = leaves.collect();
            let (column, density) = (random.below(3) as u32, random.below(5));
            let left = BinSet::of((0..=u8::MAX).filter(|_| random.below(4) < density));
            let first_child = nodes.len() as u32;
            nodes[leaves[random.below(leaves.len())]] = Node::Fork {
                column,
                left,
                first_child,
                gain: 0.0,
            };
            nodes.extend([(); 2].map(|()| Node::Leaf(random.unit() as f32)));
        }
        Tree { nodes }
    }

    fn walk(tree: &Tree, block: &Block, row: usize, node: usize) -> f32 {
        match tree.nodes[node] {
            Node::Leaf(value) => value,
            Node::Fork {
                column,
                left,
                first_child,
                ..
            } => {
                let goes_right = !left.has(block.column(column as usize)[row]);
                walk(
                    tree,
                    block,
                    row,
                    first_child as usize + usize::from(goes_right),
                )
            }
        }
    }

    #[test]
    fn rows_that_go_down_together_reach_the_leaves_that_each_would_alone() {
        let mut random = Random::new(1, "trees", 0);
        for forks in [0, 1, 5, 62, 127, 128, 300] {
            let tree = random_tree(forks, &mut random);
            let bins = (0..3 * 333).map(|_| random.below(256) as u8).collect();
            let block = Block::of_bins(333, bins);
            let alone = (0..333).flat_map(|row| [walk(&tree, &block, row, 0), 0.0]);
            let alone: Vec<f32> = alone.collect();
            for simd in Simd::available() {
                let mut scores = vec![0.0; 2 * 333];
                tree.add_to(simd, &block, &mut scores, 2);
                assert_eq!(scores, alone);
            }
        }
    }
}
