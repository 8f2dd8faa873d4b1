//! Grows one tree on rows that are drawn with replacement.

use super::bag::Bag;
use super::histogram::{Counts, Gain, Histogram, Item, Sums};
use super::labels::Labels;
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;

/// In a node of more rows, it is quicker to look at every bin than to note each one that is filled.
const MANY_ROWS: usize = 256;
const MISSING_BIN: u8 = 0;

pub struct Grown {
    pub tree: Tree,
    /// Each feature that it splits on, with the total gain of those splits.
    pub gains: Vec<(u32, f64)>,
}

/// Each node chooses among `tries` of the columns.
pub fn grow(
    columns: &[&[u8]],
    labels: &Labels,
    Bag { draws, size }: Bag,
    tries: usize,
    random: &mut Random,
) -> Result<Grown> {
    let grower = Grower {
        columns,
        draws,
        tries,
        random,
    };
    match labels {
        Labels::Numbers { standardised, .. } => grower.grow(Sums::of_numbers(standardised, size)),
        Labels::Classes {
            of_row, weights, ..
        } => match weights[..] {
            [first, second] => grower.grow(Sums::of_classes(of_row, [first, second])),
            _ => grower.grow(Counts::new(of_row, weights)),
        },
    }
}

struct Grower<'a> {
    columns: &'a [&'a [u8]],
    /// How often each row was drawn.
    draws: Vec<u32>,
    tries: usize,
    random: &'a mut Random,
}

#[derive(Clone, Copy)]
struct Split {
    gain: Gain,
    feature: u32,
    /// The last bin on the left.
    cut: u8,
    is_missing_left: bool,
}

impl Grower<'_> {
    fn grow(self, mut histogram: impl Histogram) -> Result<Grown> {
        let drawn = (0..self.draws.len() as u32).filter(|&row| self.draws[row as usize] > 0);
        let item = |row: u32| Item {
            row,
            amount: histogram.amount(row as usize, self.draws[row as usize]),
        };
        let mut items = Vec::from_iter(drawn.map(item));
        let mut spare = vec![Item::default(); items.len()];
        let mut features = Vec::from_iter(0..self.columns.len() as u32);
        let (mut nodes, mut gains) = (vec![Node::leaf(0)], vec![0.0; features.len()]);
        let mut filled = [0; 257];

        let mut waiting = vec![(0, &mut items[..])];
        while let Some((at, items)) = waiting.pop() {
            if let Some(answer) = histogram.begin(items) {
                nodes[at] = Node::leaf(answer);
                continue;
            }
            if items.len() > MANY_ROWS {
                interrupt::check()?;
            }
            let mut best = None;
            for taken in 0..self.tries {
                let drawn = taken + self.random.below(features.len() - taken);
                features.swap(taken, drawn);
                let feature = features[taken];
                let bins = fill(
                    &mut histogram,
                    self.columns[feature as usize],
                    items,
                    &mut filled,
                );
                improve(&mut histogram, bins, feature, &mut best);
                bins.iter().for_each(|&bin| histogram.clear(bin));
            }
            let Some(split) = best else {
                nodes[at] = Node::leaf(histogram.answer(items, self.random.next_u64()));
                continue;
            };
            let first_child = nodes.len();
            let fork = Node::fork(
                split.feature,
                split.cut,
                split.is_missing_left,
                first_child as u32,
            );
            nodes[at] = fork;
            nodes.extend([Node::leaf(0); 2]);
            gains[split.feature as usize] += split.gain.dividend / split.gain.divisor;
            let (left, right) = partition(
                items,
                &mut spare,
                self.columns[split.feature as usize],
                fork,
            );
            waiting.extend([(first_child + 1, right), (first_child, left)]);
        }
        nodes.shrink_to_fit();
        Ok(Grown {
            tree: Tree(nodes),
            gains: (0..).zip(gains).filter(|&(_, gain)| gain > 0.0).collect(),
        })
    }
}

/// Counts the items by their bins in a column, and gives the bins that have any, ascending.
#[inline(always)]
fn fill<'b>(
    histogram: &mut impl Histogram,
    column: &[u8],
    items: &[Item],
    filled: &'b mut [u8; 257],
) -> &'b [u8] {
    let mut count = 0;
    if items.len() > MANY_ROWS {
        for item in items {
            histogram.add(column[item.row as usize], item.amount);
        }
        for bin in 0..=u8::MAX {
            filled[count] = bin;
            count += usize::from(!histogram.is_empty(bin));
        }
        return &filled[..count];
    }
    let mut words = [0u64; 4];
    for item in items {
        let bin = column[item.row as usize];
        histogram.add(bin, item.amount);
        words[usize::from(bin / 64)] |= 1 << (bin % 64);
    }
    for (mut word, first) in words.into_iter().zip([0, 64, 128, 192]) {
        while word != 0 {
            filled[count] = first + word.trailing_zeros() as u8;
            count += 1;
            word &= word - 1;
        }
    }
    &filled[..count]
}

/// Replaces `best` by this feature's best split, if that gains more. Missing values are tried on both sides.
#[inline(always)]
fn improve(histogram: &mut impl Histogram, bins: &[u8], feature: u32, best: &mut Option<Split>) {
    let has_missing = bins[0] == MISSING_BIN;
    let known = &bins[usize::from(has_missing)..];
    let nothing = Gain {
        dividend: -1.0,
        divisor: 1.0,
    };
    let mut highest = best.map_or(nothing, |best| best.gain);
    for is_missing_first in [false, true].into_iter().take(1 + usize::from(has_missing)) {
        histogram.restart();
        if is_missing_first {
            histogram.move_left(MISSING_BIN);
        }
        // Some bin must stay on the right.
        let movable = known
            .len()
            .saturating_sub(usize::from(is_missing_first == has_missing));
        for (at, &bin) in known[..movable].iter().enumerate() {
            let gain = histogram.move_left(bin);
            if gain.dividend * highest.divisor > highest.dividend * gain.divisor {
                highest = gain;
                *best = Some(Split {
                    gain,
                    feature,
                    cut: known
                        .get(at + 1)
                        .map_or(u8::MAX, |&next| bin.midpoint(next - 1)),
                    is_missing_left: if has_missing {
                        is_missing_first
                    } else {
                        histogram.is_left_heavier()
                    },
                });
            }
        }
    }
}

/// The items that go left and those that go right, each in their old order.
fn partition<'i>(
    items: &'i mut [Item],
    spare: &mut [Item],
    column: &[u8],
    fork: Node,
) -> (&'i mut [Item], &'i mut [Item]) {
    let (mut left, mut right) = (0, 0);
    for at in 0..items.len() {
        let item = items[at];
        let goes_right = fork.goes_right(column[item.row as usize]);
        // Writing to both sides avoids a branch that cannot be predicted.
        (items[left], spare[right]) = (item, item);
        left += usize::from(!goes_right);
        right += usize::from(goes_right);
    }
    items[left..].copy_from_slice(&spare[..right]);
    items.split_at_mut(left)
}
