//! The classes of the training rows at a tree's node, and the probabilities that follow from them.

use serde::{Deserialize, Serialize};

use crate::stats::Probabilities;

/// Each class that the node has, with its rows. This is also its frozen form.
///
/// It is empty in a tree of two classes, where a node's errors tell the rest, and in a tree of the first release.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassCounts(Vec<(u32, u32)>);

/// What every node knows of its training rows.
pub struct Majority {
    pub class: u32,
    pub rows: u64,
    pub errors: u64,
}

impl ClassCounts {
    /// For a table of so many classes.
    pub fn new(classes: usize, counts: impl Iterator<Item = (u32, u32)>) -> Self {
        Self(
            counts
                .filter(|&(_, rows)| classes > 2 && rows > 0)
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_sound(&self, classes: usize, rows: u64) -> bool {
        let are_known = self.0.iter().all(|&(class, _)| (class as usize) < classes);
        let total: u64 = self.0.iter().map(|&(_, rows)| u64::from(rows)).sum();
        are_known && total == rows
    }

    /// Room for the probabilities of so many rows, if a tree with these counts at its root can tell them.
    pub fn room(&self, rows: usize, classes: usize) -> Probabilities {
        match classes <= 2 || !self.is_empty() {
            true => Probabilities::zeros(rows, classes),
            false => Probabilities::default(),
        }
    }

    /// Gives a row each class's share of the node, as if each class had `extra` more rows.
    pub fn fill(&self, probabilities: &mut Probabilities, row: usize, node: Majority, extra: f64) {
        let total = (node.rows as f64 + extra * probabilities.width as f64).max(1.0);
        let share = |rows: u64| (rows as f64 + extra) / total;
        let of_others = if self.is_empty() { node.errors } else { 0 };
        for class in 0..probabilities.width {
            probabilities.set(row, class, share(of_others));
        }
        probabilities.set(row, node.class as usize, share(node.rows - node.errors));
        for &(class, rows) in &self.0 {
            probabilities.set(row, class as usize, share(rows.into()));
        }
    }
}
