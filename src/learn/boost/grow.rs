//! Grows one tree, always splitting the leaf that gains most.

use std::ops::Range;

use super::Boost;
use super::sample::{Packed, Sample};
use super::split::{Split, SplitFinder};
use super::tree::{Node, Tree, partition};
use crate::learn::bins::Binning;

/// Histograms of more cells than this are counted in halves, on two threads if there are two.
const SERIAL_CELLS: usize = 1 << 19;
/// The largest correction, before the rate. A row that is confidently wrong has next to no curvature to hold it back.
const MAX_STEP: f64 = 4.0;

struct Leaf {
    node: usize,
    rows: Range<usize>,
    total: Packed,
    histogram: Vec<Packed>,
    split: Option<Split>,
}

struct Grower<'a> {
    sample: &'a Sample,
    binnings: &'a [Binning],
    l2: f64,
    /// Where each column's bins start in a histogram, and then its length.
    starts: Vec<u32>,
}

pub fn grow(sample: &Sample, binnings: &[Binning], settings: &Boost) -> Tree {
    let mut starts = vec![0];
    for &column in &sample.columns {
        starts.push(starts[starts.len() - 1] + binnings[column].width() as u32);
    }
    let grower = Grower {
        sample,
        binnings,
        l2: settings.l2,
        starts,
    };
    let mut rows: Vec<u32> = (0..sample.gradients.len() as u32).collect();
    let mut spare = rows.clone();
    let mut nodes = vec![Node::Leaf(0.0)];
    let mut leaves = vec![grower.leaf(
        0,
        0..rows.len(),
        sample.gradients.iter().sum(),
        grower.histogram(&rows),
    )];
    while leaves.len() < settings.leaves {
        let candidates = leaves
            .iter()
            .enumerate()
            .filter_map(|(at, leaf)| Some((at, leaf.split?)));
        let Some((at, split)) = candidates.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) else {
            break;
        };
        let Leaf {
            node,
            rows: range,
            total,
            mut histogram,
            ..
        } = leaves.swap_remove(at);
        let bin = |row: u32| sample.bins[row as usize * sample.columns.len() + split.column];
        let middle = range.start
            + partition(&mut rows[range.clone()], &mut spare, |row| {
                split.left.has(bin(row))
            });
        let first = nodes.len();
        let (column, gain) = (sample.columns[split.column] as u32, split.gain as f32);
        nodes[node] = Node::Fork {
            column,
            left: split.left,
            first_child: first as u32,
            gain,
        };
        nodes.extend([Node::Leaf(0.0), Node::Leaf(0.0)]);

        let mut children = [
            (first, range.start..middle, split.left_sum),
            (first + 1, middle..range.end, total - split.left_sum),
        ];
        children.sort_by_key(|child| child.1.len());
        let smaller = grower.histogram(&rows[children[0].1.clone()]);
        histogram
            .iter_mut()
            .zip(&smaller)
            .for_each(|(whole, part)| *whole -= part);
        for ((node, rows, total), histogram) in children.into_iter().zip([smaller, histogram]) {
            leaves.push(grower.leaf(node, rows, total, histogram));
        }
    }
    for leaf in leaves {
        let (gradient, curvature) = sample.unpack(leaf.total);
        let step = (-gradient / (curvature + settings.l2)).clamp(-MAX_STEP, MAX_STEP);
        nodes[leaf.node] = Node::Leaf((settings.rate * step) as f32);
    }
    Tree { nodes }
}

impl Grower<'_> {
    fn histogram(&self, rows: &[u32]) -> Vec<Packed> {
        let (width, bins) = (
            self.sample.columns.len(),
            self.starts[self.starts.len() - 1] as usize,
        );
        if rows.len() * width > SERIAL_CELLS.max(16 * bins) {
            let (first, second) = rows.split_at(rows.len() / 2);
            let (mut first, second) =
                rayon::join(|| self.histogram(first), || self.histogram(second));
            first
                .iter_mut()
                .zip(second)
                .for_each(|(sum, part)| *sum += part);
            return first;
        }
        let mut histogram = vec![0; bins];
        for &row in rows {
            let gradient_pair = self.sample.gradients[row as usize];
            for (&bin, &start) in self.sample.bins[row as usize * width..][..width]
                .iter()
                .zip(&self.starts)
            {
                histogram[start as usize + usize::from(bin)] += gradient_pair;
            }
        }
        histogram
    }

    fn leaf(&self, node: usize, rows: Range<usize>, total: Packed, histogram: Vec<Packed>) -> Leaf {
        let split = SplitFinder::new(self.sample, self.l2, total).and_then(|mut finder| {
            for (at, (&column, ends)) in self
                .sample
                .columns
                .iter()
                .zip(self.starts.windows(2))
                .enumerate()
            {
                let bins = &histogram[ends[0] as usize..ends[1] as usize];
                if self.binnings[column].is_numeric() {
                    finder.offer_cuts(at, bins)
                } else {
                    finder.offer_levels(at, bins)
                }
            }
            finder.best
        });
        Leaf {
            node,
            rows,
            total,
            histogram: if split.is_some() {
                histogram
            } else {
                Vec::new()
            },
            split,
        }
    }
}
