//! Grows one tree, always splitting the leaf that gains most.

use std::ops::Range;

use super::Boost;
use super::histogram::Histogram;
use super::sample::{LANES, Packed, Sample};
use super::split::{Split, SplitFinder};
use super::tree::{Node, Tree, partition};
use crate::simd::Simd;

/// The largest correction, before the rate. A row that is confidently wrong has next to no curvature to hold it back.
const MAX_STEP: f64 = 4.0;

struct Leaf {
    node: usize,
    rows: Range<usize>,
    total: Packed,
    histogram: Histogram,
    split: Option<Split>,
}

impl Leaf {
    fn new(node: usize, rows: Range<usize>, total: Packed) -> Self {
        Self {
            node,
            rows,
            total,
            histogram: Histogram::default(),
            split: None,
        }
    }
}

pub fn grow(sample: &Sample, settings: &Boost, simd: Simd) -> Tree {
    let finder = |leaf: &Leaf| SplitFinder::new(sample, settings.l2, leaf.total);
    let find_split = |leaf: &mut Leaf, histogram: Histogram| {
        leaf.split = finder(leaf).and_then(|finder| finder.best_of(&histogram, simd));
        if leaf.split.is_some() {
            leaf.histogram = histogram;
        }
    };
    let mut rows: Vec<u32> = (0..sample.gradients.len() as u32).collect();
    let mut spare = rows.clone();
    let mut nodes = vec![Node::Leaf(0.0)];
    let mut root = Leaf::new(0, 0..rows.len(), sample.gradients.iter().sum());
    if finder(&root).is_some() {
        find_split(&mut root, Histogram::of(sample, &rows));
    }
    let mut leaves = vec![root];
    while leaves.len() < settings.leaves {
        let candidates = leaves
            .iter()
            .enumerate()
            .filter_map(|(at, leaf)| Some((at, leaf.split?)));
        let Some((at, split)) = candidates.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) else {
            break;
        };
        let mut parent = leaves.swap_remove(at);
        let (bins, lane) = (
            &sample.panels[split.place / LANES].bins,
            split.place % LANES,
        );
        let in_parent = &mut rows[parent.rows.clone()];
        let middle = parent.rows.start
            + match sample.listed.bins(&sample.panels, split.place) {
                Some(bin) => partition(in_parent, &mut spare, |row| split.left.has(bin(row))),
                None => partition(in_parent, &mut spare, |row| {
                    split.left.has(bins[row as usize][lane])
                }),
            };
        let first = nodes.len();
        nodes[parent.node] = Node::Fork {
            column: sample.columns[split.place].index as u32,
            left: split.left,
            first_child: first as u32,
            gain: split.gain as f32,
        };
        nodes.extend([Node::Leaf(0.0), Node::Leaf(0.0)]);

        let right_sum = parent.total - split.left_sum;
        let mut children = [
            Leaf::new(first, parent.rows.start..middle, split.left_sum),
            Leaf::new(first + 1, middle..parent.rows.end, right_sum),
        ];
        children.sort_by_key(|child| child.rows.len());
        let has_room = leaves.len() + children.len() < settings.leaves;
        if has_room && children.iter().any(|child| finder(child).is_some()) {
            let smaller = Histogram::of(sample, &rows[children[0].rows.clone()]);
            parent.histogram.subtract(&smaller, simd);
            find_split(&mut children[0], smaller);
            find_split(&mut children[1], parent.histogram);
        }
        leaves.extend(children);
    }
    for leaf in leaves {
        let (gradient, curvature) = sample.unpack(leaf.total);
        let step = (-gradient / (curvature + settings.l2)).clamp(-MAX_STEP, MAX_STEP);
        nodes[leaf.node] = Node::Leaf((settings.rate * step) as f32);
    }
    Tree { nodes }
}
