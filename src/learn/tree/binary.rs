//! Splits for two classes, from histograms over codes. The indicators of a column share its histogram.

use super::by_code::CodeSet;
use super::cut_cache::{CutCache, Finding, NodeKey};
use super::gain_bound::{GainBound, is_worth_bounding};
use super::grow::{BestSplit, MIN_BUCKET, Split, Splitter, gini_term};
use super::model::Test;
use crate::table::{Codes, Column, Dataset, Feature, MISSING, Multiplicities, with_codes};

/// Far more than a row can add to the rounding of an impurity.
const ROUNDING_OF_A_ROW: f64 = 1e-12;

/// Equal rows, with the count of the first class in the low half of `counts` and of the second in the high half.
#[derive(Clone, Copy)]
pub struct Weighted {
    pub row: u32,
    pub counts: u64,
}

impl Weighted {
    /// One for each row.
    pub fn rows(
        data: &Dataset,
        rows: &[u32],
        multiplicities: &Multiplicities,
        first_class: u32,
    ) -> Vec<Self> {
        let counts = |row: u32, code: u32| {
            u64::from(multiplicities.of(row)) << (32 * u32::from(code != first_class + 1))
        };
        with_codes!(&data.label().codes, codes => {
            rows.iter().map(|&row| Self { row, counts: counts(row, u32::from(codes[row as usize])) }).collect()
        })
    }
}

fn halves(counts: u64) -> [u32; 2] {
    [counts as u32, (counts >> 32) as u32]
}

fn size(counts: u64) -> u32 {
    halves(counts).iter().sum()
}

fn share(counts: u64, class: usize) -> f64 {
    f64::from(halves(counts)[class]) / f64::from(size(counts))
}

fn terms(counts: u64) -> [f64; 2] {
    halves(counts).map(|count| gini_term(f64::from(size(counts)), f64::from(count)))
}

pub struct Binary<'a> {
    data: &'a Dataset,
    features: &'a [Feature],
    /// The least size of either side.
    least: u32,
    /// The columns of byte codes, each with its start in a tally. Wider ones are counted afresh at each node.
    narrow: Vec<(&'a [u8], usize)>,
    bins: usize,
    /// Zeros, for counting a wide column.
    by_code: Vec<u64>,
    present: CodeSet,
    /// The codes present at a node, ascending, with their counts.
    cells: Vec<(u32, u64)>,
    /// The features whose gains are bounded first, each by its index and with its place in the cache.
    bounded: Vec<(usize, Option<usize>)>,
    gain_bound: GainBound,
    cache: Option<&'a CutCache>,
}

impl<'a> Binary<'a> {
    pub fn new(
        data: &'a Dataset,
        features: &'a [Feature],
        multiplicities: &Multiplicities,
        cache: Option<&'a CutCache>,
    ) -> Self {
        let (mut narrow, mut bins, mut widest) = (Vec::new(), 0, 0);
        for run in features.chunk_by(|a, b| a.column == b.column) {
            let column = run[0].source(data);
            if let Codes::U8(codes) = column.codes.dense() {
                narrow.push((codes.as_slice(), bins));
                bins += column.distinct() + 1;
            } else {
                widest = widest.max(column.distinct() + 1);
            }
        }
        let bounded = (0..features.len()).filter(|&at| is_worth_bounding(features[at], data));
        let place = |at: usize| (at, cache.and_then(|cache| cache.place_of(features[at])));
        let bounded = Vec::from_iter(bounded.map(place));
        Self {
            data,
            features,
            least: multiplicities.of_rows(MIN_BUCKET),
            narrow,
            bins,
            by_code: vec![0; widest],
            present: CodeSet::default(),
            cells: Vec::new(),
            cache: cache.filter(|_| bounded.iter().any(|(_, place)| place.is_some())),
            bounded,
            gain_bound: GainBound::default(),
        }
    }

    fn offer_bounded_cuts(&mut self, items: &[Weighted], best_split: &mut BestSplit) {
        let cache = self.cache.map(|cache| (cache, NodeKey::of(items)));
        let mut findings = cache.map_or(Vec::new(), |(cache, node)| cache.get(node));
        let (data, features) = (self.data, self.features);
        let mut bounds = Vec::with_capacity(self.bounded.len());
        for (at, &(index, place)) in self.bounded.iter().enumerate() {
            let column = features[index].source(data);
            let bound = || Finding::GainsAtMost(self.gain_bound.of_two_classes(column, items));
            match *place
                .map_or(&mut None, |place| &mut findings[place])
                .get_or_insert_with(bound)
            {
                Finding::GainsAtMost(gain) => bounds.push((at, gain)),
                Finding::Exact(cut) => offer_cut(index, column, cut, best_split),
            }
        }
        best_split.offer_bounded(bounds, |at, best_split| {
            let (index, place) = self.bounded[at];
            let column = features[index].source(data);
            self.cells.clear();
            self.count_wide(column, items);
            let cut = best_cut(known(&self.cells), self.least);
            offer_cut(index, column, cut, best_split);
            if let Some(place) = place {
                findings[place] = Some(Finding::Exact(cut));
            }
        });
        if let Some((cache, node)) = cache {
            cache.insert(node, findings);
        }
    }

    fn count_wide(&mut self, column: &Column, items: &[Weighted]) {
        self.present.make_room(column.distinct() + 1);
        with_codes!(&column.codes, codes => for item in items {
            let code = u32::from(codes[item.row as usize]);
            self.present.insert(code);
            self.by_code[code as usize] += item.counts;
        });
        self.present.drain(|code| {
            let counts = std::mem::take(&mut self.by_code[code as usize]);
            self.cells.push((code, counts));
        });
    }
}

impl Splitter for Binary<'_> {
    type Item = Weighted;
    type Tally = Vec<u64>;

    fn row(item: Weighted) -> u32 {
        item.row
    }

    fn size(item: Weighted, _: &Multiplicities) -> u32 {
        size(item.counts)
    }

    fn class_counts(&self, items: &[Weighted]) -> Vec<u32> {
        halves(items.iter().map(|item| item.counts).sum()).to_vec()
    }

    fn tally(&self, items: &[Weighted]) -> Vec<u64> {
        let mut tally = vec![0; self.bins];
        // Four columns at a time, so that an addition need not wait for the last one to the same bin.
        let (fours, rest) = self.narrow.as_chunks::<4>();
        fours
            .iter()
            .for_each(|&columns| add(&mut tally, columns, items));
        rest.iter()
            .for_each(|&column| add(&mut tally, [column], items));
        tally
    }

    fn subtract(whole: &mut Vec<u64>, part: &Vec<u64>) {
        whole
            .iter_mut()
            .zip(part)
            .for_each(|(whole, part)| *whole -= part);
    }

    fn offer_splits(&mut self, items: &[Weighted], tally: &Vec<u64>, best_split: &mut BestSplit) {
        let mut bins = tally.iter().copied();
        let mut indexes = 0..;
        for run in self.features.chunk_by(|a, b| a.column == b.column) {
            let column = run[0].source(self.data);
            self.cells.clear();
            if let Codes::U8(_) = column.codes.dense() {
                self.cells.extend(
                    (0..=column.distinct() as u32)
                        .zip(&mut bins)
                        .filter(|&(_, counts)| counts != 0),
                );
            } else if is_worth_bounding(run[0], self.data) {
                indexes.start += run.len();
                continue;
            } else {
                self.count_wide(column, items);
            }
            let all = self.cells.iter().map(|cell| cell.1).sum();
            let known = known(&self.cells);
            for (feature, index) in run.iter().zip(&mut indexes) {
                match feature.level {
                    Some(level) => {
                        offer_indicator(index, level, known, all, self.least, best_split)
                    }
                    None if column.is_numeric() => {
                        offer_cut(index, column, best_cut(known, self.least), best_split)
                    }
                    None => offer_levels(index, known, self.least, best_split),
                }
            }
        }
        self.offer_bounded_cuts(items, best_split);
    }
}

fn known(cells: &[(u32, u64)]) -> &[(u32, u64)] {
    &cells[usize::from(cells[0].0 == MISSING)..]
}

fn add<const N: usize>(tally: &mut [u64], columns: [(&[u8], usize); N], items: &[Weighted]) {
    for item in items {
        for (codes, start) in columns {
            tally[start + usize::from(codes[item.row as usize])] += item.counts;
        }
    }
}

/// The best division of some cells into those before a point and the rest.
struct Prefix {
    cells: usize,
    gain: f64,
    a_is_left: bool,
}

/// Whether the Gini impurity of two sides is under a limit. It spares most divisions the costly order of rpart's arithmetic.
#[inline]
fn costs_under(limit: f64, a: u64, b: u64) -> bool {
    let ([a0, a1], [b0, b1]) = (halves(a).map(f64::from), halves(b).map(f64::from));
    let (in_a, in_b) = (a0 + a1, b0 + b1);
    2.0 * (a0 * a1 * in_b + b0 * b1 * in_a) < limit * in_a * in_b
}

fn best_prefix(cells: &[(u32, u64)], least: u32) -> Option<Prefix> {
    if cells.len() < 2 {
        return None;
    }
    let all: u64 = cells.iter().map(|cell| cell.1).sum();
    let whole = terms(all)[0] + terms(all)[1];
    let (mut lowest, mut best, mut a) = (whole, None, 0);
    let rounding = ROUNDING_OF_A_ROW * f64::from(size(all));
    for (at, (_, counts)) in cells.iter().enumerate() {
        a += counts;
        if size(all - a) < least {
            break;
        }
        if size(a) >= least && costs_under(lowest + rounding, a, all - a) {
            let ([a0, a1], [b0, b1]) = (terms(a), terms(all - a));
            let cost = a0 + b0 + a1 + b1;
            if cost < lowest {
                (lowest, best) = (cost, Some((at + 1, a)));
            }
        }
    }
    best.map(|(cells, a)| Prefix {
        cells,
        gain: whole - lowest,
        a_is_left: share(a, 1) < share(all - a, 1),
    })
}

fn offer_indicator(
    feature: usize,
    level: u32,
    cells: &[(u32, u64)],
    all: u64,
    least: u32,
    best_split: &mut BestSplit,
) {
    let Ok(at) = cells.binary_search_by_key(&level, |cell| cell.0) else {
        return;
    };
    if let Some(Prefix {
        gain, a_is_left, ..
    }) = best_prefix(&[(0, all - cells[at].1), cells[at]], least)
    {
        best_split.offer(gain, || Split {
            feature,
            test: Test::Below(0.5),
            a_is_left,
        });
    }
}

#[derive(Clone, Copy)]
pub struct Cut {
    /// The codes on either side.
    between: [u32; 2],
    gain: f64,
    a_is_left: bool,
}

fn best_cut(cells: &[(u32, u64)], least: u32) -> Option<Cut> {
    best_prefix(cells, least).map(|prefix| Cut {
        between: [cells[prefix.cells - 1].0, cells[prefix.cells].0],
        gain: prefix.gain,
        a_is_left: prefix.a_is_left,
    })
}

fn offer_cut(feature: usize, column: &Column, cut: Option<Cut>, best_split: &mut BestSplit) {
    if let Some(cut) = cut {
        best_split.offer(cut.gain, || Split {
            feature,
            test: Test::between(column, cut.between[0], cut.between[1]),
            a_is_left: cut.a_is_left,
        });
    }
}

fn offer_levels(feature: usize, cells: &[(u32, u64)], least: u32, best_split: &mut BestSplit) {
    let mut ordered = cells.to_vec();
    // Shares are never negative, so their bits sort as they do.
    ordered.sort_by_cached_key(|cell| share(cell.1, 0).to_bits());
    if let Some(Prefix {
        cells: in_a,
        gain,
        a_is_left,
    }) = best_prefix(&ordered, least)
    {
        let sides = ordered
            .iter()
            .enumerate()
            .map(|(at, cell)| (cell.0, at < in_a));
        best_split.offer(gain, || Split {
            feature,
            test: Test::levels(sides),
            a_is_left,
        });
    }
}
