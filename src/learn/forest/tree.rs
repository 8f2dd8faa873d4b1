//! One tree over bins, laid out so that many rows can go down it with no branch.

use std::hint::select_unpredictable;

use crate::learn::bins::Block;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node {
    /// A fork's feature, or a leaf's answer: the place of a class, or the bits of a float.
    pub operand: u32,
    /// The right child follows it. It is 0 in a leaf.
    pub left_child: u32,
    /// The highest bin that goes left, once `shift` is taken from it.
    pub cut: u8,
    /// It is 1 if missing values go right, since their bin 0 then wraps round to the highest.
    pub shift: u8,
}

impl Node {
    pub fn leaf(answer: u32) -> Self {
        Self {
            operand: answer,
            left_child: 0,
            cut: 0,
            shift: 0,
        }
    }

    /// `cut` is the highest bin that goes left, and is at least 1.
    pub fn fork(feature: u32, cut: u8, is_missing_left: bool, left_child: u32) -> Self {
        let shift = u8::from(!is_missing_left);
        Self {
            operand: feature,
            left_child,
            cut: cut - shift,
            shift,
        }
    }

    #[inline(always)]
    pub fn is_fork(self) -> bool {
        self.left_child != 0
    }

    #[inline(always)]
    pub fn goes_right(self, bin: u8) -> bool {
        bin.wrapping_sub(self.shift) > self.cut
    }

    #[inline(always)]
    pub fn child(self, bin: u8) -> usize {
        self.left_child as usize + usize::from(self.goes_right(bin))
    }
}

/// The root comes first, and each node before its children.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree(pub Vec<Node>);

impl Tree {
    pub fn leaves(&self) -> usize {
        self.0.len().div_ceil(2)
    }

    /// The answer for one row, from a node on. `bin` gives the row's bin in a feature.
    #[inline]
    pub fn walk(&self, from: usize, bin: impl Fn(u32) -> u8) -> u32 {
        let mut node = self.0[from];
        while node.is_fork() {
            node = self.0[node.child(bin(node.operand))];
        }
        node.operand
    }

    /// The answer for each row. All rows take a step together, so that none waits for its own last one.
    pub fn answers(&self, block: &Block) -> Vec<u32> {
        let mut answers = vec![self.0[0].operand; block.rows];
        if !self.0[0].is_fork() {
            return answers;
        }
        let mut walking = Vec::from_iter((0..block.rows as u32).map(|row| (row, 0u32)));
        while !walking.is_empty() {
            let mut still = 0;
            for at in 0..walking.len() {
                let (row, place) = walking[at];
                let node = self.0[place as usize];
                answers[row as usize] = node.operand;
                let feature = select_unpredictable(node.is_fork(), node.operand, 0);
                walking[still] = (
                    row,
                    node.child(block.bin(feature as usize, row as usize)) as u32,
                );
                still += usize::from(node.is_fork());
            }
            walking.truncate(still);
        }
        answers
    }
}
