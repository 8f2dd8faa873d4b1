//! One regression tree over bins.

use super::bins::Block;

#[derive(Clone, Copy)]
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
    ///
    /// The rows go down together, which reads only the columns that are tested and mispredicts no branch.
    pub fn add_to(&self, block: &Block, scores: &mut [f32], stride: usize) {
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

/// Moves the rows that go left to the front, keeping their order, and returns their number.
pub fn partition(rows: &mut [u32], spare: &mut [u32], goes_left: impl Fn(u32) -> bool) -> usize {
    let mut left = 0;
    for at in 0..rows.len() {
        let row = rows[at];
        (rows[left], spare[at - left]) = (row, row);
        left += usize::from(goes_left(row));
    }
    let right = rows.len() - left;
    rows[left..].copy_from_slice(&spare[..right]);
    left
}
