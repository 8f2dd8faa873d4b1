//! An exact index: similar points share a leaf, and a tree of bounding boxes rules out whole leaves.
//!
//! A node holds its points or boxes side by side, so one pass of vector instructions measures them all.
//! A box's distance is summed in the order of a point's, and rounding is monotonic, so it is a true lower bound.

use std::ops::Range;

use super::nearest::Nearest;
use super::points::{Layout, Point, Points, level_distance, square};
use crate::simd::vectorised;

const LANES: usize = 32;
/// Enough for 2³² points.
const MAX_LAYERS: usize = 8;
/// The points looked at to choose a split.
const SAMPLE: usize = 16;

/// For each node, one array of lanes for each word and for each number.
struct Lanes {
    layout: Layout,
    words: Vec<[u32; LANES]>,
    numbers: Vec<[f64; LANES]>,
}

impl Lanes {
    fn new(layout: Layout, nodes: usize) -> Self {
        let (words, numbers) = (
            vec![[0; LANES]; nodes * layout.words],
            vec![[0.0; LANES]; nodes * layout.numbers],
        );
        Self {
            layout,
            words,
            numbers,
        }
    }

    #[inline(always)]
    fn node(&self, node: usize) -> (&[[u32; LANES]], &[[f64; LANES]]) {
        let Layout { words, numbers, .. } = self.layout;
        (
            &self.words[node * words..][..words],
            &self.numbers[node * numbers..][..numbers],
        )
    }

    fn set(
        &mut self,
        node: usize,
        lane: usize,
        words: impl Iterator<Item = u32>,
        numbers: impl Iterator<Item = f64>,
    ) {
        self.words[node * self.layout.words..]
            .iter_mut()
            .zip(words)
            .for_each(|(lanes, word)| lanes[lane] = word);
        self.numbers[node * self.layout.numbers..]
            .iter_mut()
            .zip(numbers)
            .for_each(|(lanes, number)| lanes[lane] = number);
    }
}

/// The boxes around the nodes of the layer below. For bits, `low` has those set in all points and `high` in any.
struct Boxes {
    low: Lanes,
    high: Lanes,
    count: usize,
}

impl Boxes {
    fn around(low: &Lanes, high: &Lanes, count: usize, size: impl Fn(usize) -> usize) -> Self {
        let (layout, nodes) = (low.layout, count.div_ceil(LANES));
        let mut boxes = Self {
            low: Lanes::new(layout, nodes),
            high: Lanes::new(layout, nodes),
            count,
        };
        for child in 0..count {
            let size = size(child);
            let mut enclose = |upper: bool| {
                let (words, numbers) = if upper {
                    high.node(child)
                } else {
                    low.node(child)
                };
                let words = words.iter().enumerate().map(|(at, lanes)| {
                    let in_node = lanes[..size].iter().copied();
                    match (at < layout.bit_words, upper) {
                        (true, true) => in_node.fold(0, |any, word| any | word),
                        (true, false) => in_node.fold(u32::MAX, |all, word| all & word),
                        (false, true) => in_node.fold(0, u32::max),
                        (false, false) => in_node.fold(u32::MAX, u32::min),
                    }
                });
                let extreme = if upper { f64::max } else { f64::min };
                let numbers = numbers
                    .iter()
                    .map(|lanes| lanes[..size].iter().copied().fold(lanes[0], extreme));
                if upper {
                    &mut boxes.high
                } else {
                    &mut boxes.low
                }
                .set(child / LANES, child % LANES, words, numbers);
            };
            enclose(false);
            enclose(true);
        }
        boxes
    }

    #[inline(always)]
    fn size(&self, node: usize) -> usize {
        (self.count - node * LANES).min(LANES)
    }
}

pub struct Index {
    /// The points, leaf by leaf.
    order: Vec<u32>,
    leaves: Vec<Range<usize>>,
    points: Lanes,
    /// From the leaves' boxes up to a single node.
    layers: Vec<Boxes>,
}

impl Index {
    pub fn new(all: &Points) -> Self {
        let mut order: Vec<u32> = (0..all.len as u32).collect();
        let leaves = divide(all, &mut order);
        let mut points = Lanes::new(all.layout, leaves.len());
        for (leaf, range) in leaves.iter().enumerate() {
            for (lane, point) in order[range.clone()]
                .iter()
                .map(|&point| all.get(point as usize))
                .enumerate()
            {
                points.set(
                    leaf,
                    lane,
                    point.words.iter().copied(),
                    point.numbers.iter().copied(),
                );
            }
        }
        let mut layers = vec![Boxes::around(&points, &points, leaves.len(), |leaf| {
            leaves[leaf].len()
        })];
        while let Some(below) = layers.last().filter(|below| below.count > LANES) {
            layers.push(Boxes::around(
                &below.low,
                &below.high,
                below.count.div_ceil(LANES),
                |node| below.size(node),
            ));
        }
        Self {
            order,
            leaves,
            points,
            layers,
        }
    }
}

/// Splits the points again and again where they vary most, and returns the leaves in order.
fn divide(points: &Points, order: &mut [u32]) -> Vec<Range<usize>> {
    let (mut leaves, mut waiting): (Vec<Range<usize>>, _) =
        (Vec::new(), Vec::from_iter(Some(0..order.len())));
    while let Some(range) = waiting.pop() {
        match leaves.last_mut() {
            Some(last) if last.len() + range.len() <= LANES => last.end = range.end,
            _ if range.len() <= LANES => leaves.push(range),
            _ => {
                let middle = range.start + split(points, &mut order[range.clone()]);
                waiting.extend([middle..range.end, range.start..middle]);
            }
        }
    }
    leaves
}

#[derive(Clone, Copy)]
enum Cut {
    Bit(usize, u32),
    Level(usize, u32),
    Number(usize, f64),
}

/// Moves one side's points to the front, and returns how many they are: never none or all.
fn split(points: &Points, members: &mut [u32]) -> usize {
    let sample: [Point; SAMPLE] =
        std::array::from_fn(|at| points.get(members[at * members.len() / SAMPLE] as usize));
    let Some(cut) = widest_cut(points.layout, &sample) else {
        return members.len() / 2;
    };
    let mut front = 0;
    for at in 0..members.len() {
        let point = points.get(members[at] as usize);
        let goes_first = match cut {
            Cut::Bit(word, mask) => point.words[word] & mask == 0,
            Cut::Level(word, level) => point.words[word] <= level,
            Cut::Number(at, mean) => point.numbers[at] < mean,
        };
        members.swap(front, at);
        front += usize::from(goes_first);
    }
    if front == 0 || front == members.len() {
        members.len() / 2
    } else {
        front
    }
}

fn widest_cut(layout: Layout, sample: &[Point; SAMPLE]) -> Option<Cut> {
    let (mut widest, mut best) = (0.0, None);
    let mut offer = |spread: f64, cut: Cut| {
        if spread > widest {
            (widest, best) = (spread, Some(cut));
        }
    };
    let spread_of_flag = |ones: usize| (ones * (SAMPLE - ones)) as f64 / SAMPLE as f64;
    for word in 0..layout.words {
        let words = sample.map(|point| point.words[word]);
        if word < layout.bit_words {
            let mut varying = words
                .iter()
                .fold(0, |varying, word| varying | (word ^ words[0]));
            while varying != 0 {
                let mask = 1 << varying.trailing_zeros();
                offer(
                    spread_of_flag(words.iter().filter(|&word| word & mask != 0).count()),
                    Cut::Bit(word, mask),
                );
                varying ^= mask;
            }
        } else {
            let mean =
                (words.iter().map(|&word| u64::from(word)).sum::<u64>() / SAMPLE as u64) as u32;
            offer(
                2.0 * spread_of_flag(words.iter().filter(|&&word| word <= mean).count()),
                Cut::Level(word, mean),
            );
        }
    }
    for at in 0..layout.numbers {
        let numbers = sample.map(|point| point.numbers[at]);
        let mean = numbers.iter().sum::<f64>() / SAMPLE as f64;
        offer(
            numbers.iter().map(|number| square(number - mean)).sum(),
            Cut::Number(at, mean),
        );
    }
    best
}

#[inline(always)]
fn point_distances(points: &Lanes, leaf: usize, query: Point) -> [f64; LANES] {
    let ((words, numbers), mut whole) = (points.node(leaf), [0; LANES]);
    for (at, (lanes, &query_word)) in words.iter().zip(query.words).enumerate() {
        if at < points.layout.bit_words {
            (0..LANES).for_each(|lane| whole[lane] += (lanes[lane] ^ query_word).count_ones());
        } else {
            (0..LANES).for_each(|lane| whole[lane] += level_distance(lanes[lane], query_word));
        }
    }
    let mut sums = widened(whole);
    for (lanes, query_word) in numbers.iter().zip(query.numbers) {
        for lane in 0..LANES {
            sums[lane] += square(lanes[lane] - query_word);
        }
    }
    sums
}

#[inline(always)]
fn box_distances(boxes: &Boxes, node: usize, query: Point) -> [f64; LANES] {
    let ((low_words, lows), (high_words, highs)) = (boxes.low.node(node), boxes.high.node(node));
    let mut whole = [0; LANES];
    for (at, ((low, high), &query_word)) in low_words
        .iter()
        .zip(high_words)
        .zip(query.words)
        .enumerate()
    {
        if at < boxes.low.layout.bit_words {
            (0..LANES).for_each(|lane| {
                whole[lane] += ((query_word & !high[lane]) | (!query_word & low[lane])).count_ones()
            });
        } else {
            let outside =
                |lane: usize| u32::from((query_word < low[lane]) | (query_word > high[lane]));
            (0..LANES).for_each(|lane| {
                whole[lane] += outside(lane) * (query_word.min(1) + low[lane].min(1))
            });
        }
    }
    let mut sums = widened(whole);
    for ((low, high), &query_word) in lows.iter().zip(highs).zip(query.numbers) {
        for lane in 0..LANES {
            let raised = if query_word > low[lane] {
                query_word
            } else {
                low[lane]
            };
            sums[lane] += square(
                if raised < high[lane] {
                    raised
                } else {
                    high[lane]
                } - query_word,
            );
        }
    }
    sums
}

#[inline(always)]
fn widened(whole: [u32; LANES]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for lane in 0..LANES {
        sums[lane] = f64::from(whole[lane] as i32);
    }
    sums
}

/// A node's lanes, to be taken nearest first. A key is a distance's leading bits, then the lane.
#[derive(Clone, Copy)]
struct Queue {
    keys: [u32; LANES],
    /// Keys below this have been taken.
    floor: u32,
    node: usize,
}

#[inline(always)]
fn key(distance: f64, lane: usize) -> u32 {
    (distance.to_bits() >> 32) as u32 & !(LANES as u32 - 1) | lane as u32
}

impl Queue {
    #[inline(always)]
    fn new(distances: &[f64; LANES], size: usize, node: usize) -> Self {
        let mut keys = [0; LANES];
        for lane in 0..LANES {
            keys[lane] = if (lane as u32) < size as u32 {
                key(distances[lane], lane)
            } else {
                u32::MAX
            };
        }
        Self {
            keys,
            floor: 0,
            node,
        }
    }

    #[inline(always)]
    fn take(&mut self, limit: f64) -> Option<usize> {
        let mut above = u32::MAX;
        for key in self.keys {
            above = above.min(key.wrapping_sub(self.floor));
        }
        let next = self
            .floor
            .checked_add(above)
            .filter(|&next| next <= key(limit, LANES - 1))?;
        self.floor = next + 1;
        Some(next as usize % LANES)
    }
}

vectorised! {
    /// Offers `nearest` every point that could be a neighbour of `query`.
    pub fn search(index: &Index, query: Point, nearest: &mut Nearest) {
        let mut path = [None; MAX_LAYERS];
        let (mut layer, mut node) = (index.layers.len() - 1, 0);
        while let Some(boxes) = index.layers.get(layer) {
            if path[layer].is_none() {
                path[layer] = Some(Queue::new(&box_distances(boxes, node, query), boxes.size(node), node));
            }
            let Some(queue) = &mut path[layer] else { break };
            match queue.take(nearest.limit) {
                None => (path[layer], layer) = (None, layer + 1),
                Some(lane) if layer > 0 => (node, layer) = (queue.node * LANES + lane, layer - 1),
                Some(lane) => {
                    let leaf = queue.node * LANES + lane;
                    let members = &index.order[index.leaves[leaf].clone()];
                    let distances = point_distances(&index.points, leaf, query);
                    let mut points = Queue::new(&distances, members.len(), leaf);
                    while let Some(lane) = points.take(nearest.limit) {
                        nearest.offer(distances[lane], members[lane]);
                    }
                }
            }
        }
    }
}
