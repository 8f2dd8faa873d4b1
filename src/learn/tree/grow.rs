//! Growth and its bookkeeping of complexity, which are the same for any label.

use super::anova;
use super::model::{Branch, Node, Test, Tree};
use super::surrogates::SurrogateFinder;
use crate::error::Result;
use crate::interrupt;
use crate::learn::class_counts::ClassCounts;
use crate::table::inputs::Bound;
use crate::table::{Column, Dataset, Feature, MISSING, Multiplicities, with_codes};

/// The fewest rows in a node that is split.
pub const MIN_SPLIT: u32 = 20;
/// The fewest rows on either side of a split.
pub const MIN_BUCKET: u32 = 7;
const MAX_DEPTH: usize = 30;

/// One class's share of a group's Gini impurity. Ties turn on its rounding, so the operations keep rpart's order.
#[inline]
pub fn gini_term(mass: f64, class_mass: f64) -> f64 {
    let share = class_mass / mass;
    mass * (share * (1.0 - share))
}

pub struct Split {
    /// An index into the features.
    pub feature: usize,
    pub test: Test,
    /// Whether side A has the lower mean label, and so is grown first.
    pub a_is_left: bool,
}

/// Judges the features of one node after another, and remembers the largest gain of the whole fit.
#[derive(Default)]
pub struct BestSplit {
    largest: f64,
    gain: f64,
    best: Option<Split>,
}

impl BestSplit {
    /// Of equal gains the first feature's wins, in whatever order they come.
    pub fn offer(&mut self, gain: f64, split: impl FnOnce() -> Split) {
        self.largest = self.largest.max(gain);
        if gain > self.largest * 1e-10 && gain >= self.gain {
            let split = split();
            let is_earlier = |best: &Split| split.feature < best.feature;
            if gain > self.gain || self.best.as_ref().is_none_or(is_earlier) {
                (self.gain, self.best) = (gain, Some(split));
            }
        }
    }

    /// Takes candidates with an upper bound on each one's gain, and lets those `offer` that can still win.
    pub fn offer_bounded(
        &mut self,
        mut bounds: Vec<(usize, f64)>,
        mut offer: impl FnMut(usize, &mut Self),
    ) {
        bounds.retain(|&(_, bound)| bound >= self.gain);
        bounds.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        for (candidate, bound) in bounds {
            if bound >= self.gain {
                offer(candidate, self);
            }
        }
    }

    /// The best split since the last call, with its gain.
    fn winner(&mut self) -> Option<(Split, f64)> {
        let gain = std::mem::take(&mut self.gain);
        Some((self.best.take()?, gain))
    }
}

pub trait Splitter {
    /// A row, or several equal ones.
    type Item: Copy;
    /// Counts over a node's items from which its children's can be had more cheaply than afresh.
    type Tally: Default;

    fn row(item: Self::Item) -> u32;

    /// The sum of the multiplicities of its rows.
    fn size(item: Self::Item, multiplicities: &Multiplicities) -> u32 {
        multiplicities.of(Self::row(item))
    }

    /// Empty in regression.
    fn class_counts(&self, items: &[Self::Item]) -> Vec<u32>;

    fn tally(&self, items: &[Self::Item]) -> Self::Tally;

    fn subtract(whole: &mut Self::Tally, part: &Self::Tally);

    /// Offers the best split of each feature that can win.
    fn offer_splits(
        &mut self,
        items: &[Self::Item],
        tally: &Self::Tally,
        best_split: &mut BestSplit,
    );
}

#[derive(Clone, Copy)]
pub struct Growth {
    /// Of a split, as a share of the root's risk.
    pub cp: f64,
    /// Of a positive row that is given another class. Any other error costs 1.
    pub miss_cost: f64,
    /// The most that a split keeps.
    pub surrogates: usize,
}

/// `classes` are those of the dataset that the splitter counts, in order.
pub fn grow<S: Splitter>(
    splitter: S,
    mut items: Vec<S::Item>,
    multiplicities: &Multiplicities,
    data: &Dataset,
    features: &[Feature],
    classes: &[u32],
    growth: Growth,
) -> Result<Tree> {
    let mut grower = Grower {
        splitter,
        multiplicities,
        data,
        features,
        classes,
        positive: data.positive_class(),
        miss_cost: growth.miss_cost,
        finder: (growth.surrogates > 0)
            .then(|| SurrogateFinder::new(data, features, growth.surrogates, multiplicities)),
        alpha: 0.0,
        best_split: BestSplit::default(),
        nodes: Vec::new(),
        spare: items.clone(),
        sides: Vec::new(),
    };
    let (root, tally) = (grower.leaf(&items), grower.splitter.tally(&items));
    let risk = root.risk;
    grower.alpha = growth.cp * risk;
    grower.grow(root, &mut items, tally, risk, 0)?;
    Ok(Tree {
        nodes: grower.nodes,
    })
}

struct Grower<'a, S: Splitter> {
    splitter: S,
    multiplicities: &'a Multiplicities,
    data: &'a Dataset,
    features: &'a [Feature],
    classes: &'a [u32],
    positive: Option<usize>,
    miss_cost: f64,
    finder: Option<SurrogateFinder<'a>>,
    /// The risk that a split must save.
    alpha: f64,
    best_split: BestSplit,
    nodes: Vec<Node>,
    spare: Vec<S::Item>,
    /// By code, whether a level is on side A.
    sides: Vec<bool>,
}

/// What a subtree reports to its parent.
#[derive(Clone, Copy)]
struct Yield {
    risk: f64,
    splits: f64,
    complexity: f64,
    /// The risk of the subtree's root as a leaf.
    own_risk: f64,
}

impl<S: Splitter> Grower<'_, S> {
    fn leaf(&self, items: &[S::Item]) -> Node {
        if self.data.is_regression() {
            return anova::leaf(
                self.data,
                self.multiplicities,
                &Vec::from_iter(items.iter().map(|&item| S::row(item))),
            );
        }
        let counts = self.splitter.class_counts(items);
        let rows: u32 = counts.iter().sum();
        let positive = self
            .positive
            .map(|positive| self.classes.binary_search(&(positive as u32)).ok());
        let cost = |class: usize| {
            f64::from(counts[class])
                * if positive == Some(Some(class)) {
                    self.miss_cost
                } else {
                    1.0
                }
        };
        let top = (0..counts.len())
            .rev()
            .max_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(0);
        let believed = positive
            .unwrap_or(Some(top))
            .map_or(0, |class| counts[class]);
        Node {
            label: self.classes[top],
            rows,
            errors: rows - counts[top],
            risk: (0..counts.len())
                .filter(|&class| class != top)
                .map(cost)
                .sum(),
            score: f64::from(believed) / f64::from(rows),
            counts: ClassCounts::new(
                self.data.classes().len(),
                self.classes.iter().copied().zip(counts),
            ),
            branch: None,
        }
    }

    fn may_split(&self, node: &Node) -> bool {
        node.rows >= self.multiplicities.of_rows(MIN_SPLIT) && node.risk > self.alpha
    }

    fn grow(
        &mut self,
        node: Node,
        items: &mut [S::Item],
        tally: S::Tally,
        bound: f64,
        depth: usize,
    ) -> Result<Yield> {
        interrupt::check()?;
        let (risk, alpha, at) = (node.risk, self.alpha, self.nodes.len());
        let as_leaf = Yield {
            risk,
            splits: 0.0,
            complexity: alpha,
            own_risk: risk,
        };
        if self.may_split(&node) && bound > alpha && depth < MAX_DEPTH {
            self.splitter
                .offer_splits(items, &tally, &mut self.best_split);
        }
        self.nodes.push(node);
        let Some((split, gain)) = self.best_split.winner() else {
            return Ok(as_leaf);
        };

        let mut branch = Branch {
            input: split.feature,
            test: split.test.clone(),
            surrogates: Vec::new(),
            // A gain in regression is a share of the node's risk.
            gain: if self.data.is_regression() {
                gain * risk
            } else {
                gain
            },
            children: [0; 2],
        };
        let [left, right, missing] = self.send_down(items, &split, &mut branch);
        let (left_node, right_node) = (self.leaf(left), self.leaf(right));
        let [left_tally, right_tally] = if self.may_split(&left_node) || self.may_split(&right_node)
        {
            self.divide(tally, left, right, missing)
        } else {
            Default::default()
        };
        let left = self.grow(
            left_node,
            left,
            left_tally,
            risk.min(bound) - alpha,
            depth + 1,
        )?;
        let right_at = self.nodes.len();
        let right_bound =
            bound.min(((risk - left.risk) / (left.splits + 1.0)).max(risk - left.own_risk)) - alpha;
        let right = self.grow(right_node, right, right_tally, right_bound, depth + 1)?;

        let joined = join(risk, left, right);
        if joined.complexity <= alpha {
            self.nodes.truncate(at + 1);
            return Ok(as_leaf);
        }
        branch.children = if split.a_is_left {
            [at + 1, right_at]
        } else {
            [right_at, at + 1]
        };
        self.nodes[at].branch = Some(branch);
        Ok(joined)
    }

    /// Counts the smaller child, and finds the larger by subtraction.
    fn divide(
        &self,
        mut rest: S::Tally,
        left: &[S::Item],
        right: &[S::Item],
        missing: &[S::Item],
    ) -> [S::Tally; 2] {
        if !missing.is_empty() {
            S::subtract(&mut rest, &self.splitter.tally(missing));
        }
        let left_is_smaller = left.len() <= right.len();
        let smaller = self
            .splitter
            .tally(if left_is_smaller { left } else { right });
        S::subtract(&mut rest, &smaller);
        if left_is_smaller {
            [smaller, rest]
        } else {
            [rest, smaller]
        }
    }

    /// The left child's items, the right child's, and those that go to neither, each in their old order.
    fn send_down<'i>(
        &mut self,
        items: &'i mut [S::Item],
        split: &Split,
        branch: &mut Branch,
    ) -> [&'i mut [S::Item]; 3] {
        let in_old_order = self.finder.is_some().then(|| items.to_vec());
        let mut sizes = self.partition(items, split);
        if let Some((finder, in_old_order)) = self.finder.as_mut().zip(in_old_order) {
            let sides = parts(items, sizes).map(|part| {
                Vec::from_iter(
                    part.iter()
                        .map(|&item| (S::row(item), S::size(item, self.multiplicities))),
                )
            });
            branch.surrogates = finder.find(split, &sides);
            if !sides[2].is_empty() {
                let goes_left = finder.router(split, branch, &sides);
                items.copy_from_slice(&in_old_order);
                sizes = arrange(items, &mut self.spare, |item| goes_left(S::row(item)));
            }
        }
        parts(items, sizes)
    }

    /// Arranges the items by the split's own feature.
    fn partition(&mut self, items: &mut [S::Item], split: &Split) -> [usize; 2] {
        let feature = self.features[split.feature];
        let (input, spare) = (Bound::native(feature, self.data), &mut self.spare[..]);
        match (&split.test, feature.level) {
            (_, Some(level)) => arrange_by_code::<S>(items, spare, &input, |code| {
                Some((code != level) == split.a_is_left)
            }),
            (&Test::Below(cut), None) => {
                let is_below = codes_below(feature.source(self.data), cut);
                arrange_by_code::<S>(items, spare, &input, |code| {
                    Some(is_below(code)? == split.a_is_left)
                })
            }
            (Test::Levels(levels), None) => {
                self.sides
                    .resize(self.sides.len().max(input.distinct + 1), false);
                levels
                    .iter()
                    .for_each(|&(code, in_a)| self.sides[code as usize] = in_a);
                arrange_by_code::<S>(items, spare, &input, |code| {
                    (code != MISSING).then(|| self.sides[code as usize] == split.a_is_left)
                })
            }
        }
    }
}

/// Tells by a code whether its number is below the cut, which spares looking the number up.
pub fn codes_below(column: &Column, cut: f64) -> impl Fn(u32) -> Option<bool> {
    let last = column.numbers().partition_point(|&number| number < cut) as u32;
    move |code| (code != MISSING).then_some(code <= last)
}

pub fn parts<T>(items: &mut [T], [left, right]: [usize; 2]) -> [&mut [T]; 3] {
    let (left, rest) = items.split_at_mut(left);
    let (right, neither) = rest.split_at_mut(right);
    [left, right, neither]
}

fn arrange_by_code<S: Splitter>(
    items: &mut [S::Item],
    spare: &mut [S::Item],
    input: &Bound,
    goes_left: impl Fn(u32) -> Option<bool>,
) -> [usize; 2] {
    with_codes!(input.codes, codes => arrange(items, spare, |item| goes_left(u32::from(codes[S::row(item) as usize]))))
}

/// Moves the items that go left to the front, then those that go right, and returns both numbers.
pub fn arrange<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    goes_left: impl Fn(T) -> Option<bool>,
) -> [usize; 2] {
    let (mut left, mut right, mut missing) = (0, 0, Vec::new());
    for at in 0..items.len() {
        let item = items[at];
        match goes_left(item) {
            // Writing to both sides avoids a branch that cannot be predicted.
            Some(is_left) => {
                (items[left], spare[right]) = (item, item);
                left += usize::from(is_left);
                right += usize::from(!is_left);
            }
            None => missing.push(item),
        }
    }
    items[left..left + right].copy_from_slice(&spare[..right]);
    items[left + right..].copy_from_slice(&missing);
    [left, right]
}

/// A split's complexity counts a child as a leaf where pruning would remove that child's splits first.
fn join(risk: f64, left: Yield, right: Yield) -> Yield {
    let complexity = |[a, b]: [Yield; 2]| (risk - (a.risk + b.risk)) / (a.splits + b.splits + 1.0);
    let mut children = if left.complexity < right.complexity {
        [left, right]
    } else {
        [right, left]
    };
    for child in 0..2 {
        if complexity(children) <= children[child].complexity {
            break;
        }
        children[child] = Yield {
            risk: children[child].own_risk,
            splits: 0.0,
            ..children[child]
        };
    }
    let [a, b] = children;
    Yield {
        risk: a.risk + b.risk,
        splits: a.splits + b.splits + 1.0,
        complexity: complexity(children),
        own_risk: risk,
    }
}
