//! The counts behind the metrics. They add up over documents, and each metric divides once, at the end.

use std::ops::AddAssign;

use super::matching::Match;
use super::overlap::{KEY, Overlap, RESPONSE, all_links, links};
use super::side::ScoredSide;
use super::zeros::zero_fractions;
use crate::stats::ratio;

/// The names in the `doc_metrics` table: recall and then precision of each measure.
///
/// The two reference scorers differ on when BLANC leaves out a half. `blanc_by_key` is 1/1 for a document under
/// the CoNLL scorer's rule, which looks at the key alone, and 0/1 under CorefUD's. `zero_mentions`
/// counts those of both sides, over 1.
pub const COUNT_NAMES: [&str; 20] = [
    "muc_r",
    "muc_p",
    "bcub_r",
    "bcub_p",
    "ceafm_r",
    "ceafm_p",
    "ceafe_r",
    "ceafe_p",
    "lea_r",
    "lea_p",
    "mentions_r",
    "mentions_p",
    "links_r",
    "links_p",
    "nonlinks_r",
    "nonlinks_p",
    "zero_r",
    "zero_p",
    "zero_mentions",
    "blanc_by_key",
];
const LINKS: usize = place_of("links_r");
const NONLINKS: usize = place_of("nonlinks_r");
const ZERO: usize = place_of("zero_r");
const ZERO_MENTIONS: usize = place_of("zero_mentions");
const BLANC_BY_KEY: usize = place_of("blanc_by_key");

const fn place_of(name: &str) -> usize {
    let mut at = 0;
    while !COUNT_NAMES[at].eq_ignore_ascii_case(name) {
        at += 1;
    }
    at
}

/// Each has a `_p`, an `_r` and an `_f`, and they are printed in this order. There is also `conll_f`.
pub const MEASURES: [&str; 8] = [
    "mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "zero",
];

/// A numerator and a denominator for each of [`COUNT_NAMES`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Counts([(f64, f64); COUNT_NAMES.len()]);

impl AddAssign<&Counts> for Counts {
    fn add_assign(&mut self, other: &Self) {
        for (total, other) in self.0.iter_mut().zip(other.0) {
            *total = (total.0 + other.0, total.1 + other.1);
        }
    }
}

impl<'a> std::iter::Sum<&'a Counts> for Counts {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total += part);
        total
    }
}

impl Counts {
    pub(super) fn of(sides: [&ScoredSide; 2], matches: &[Match], blanc_by_key: bool) -> Self {
        let sizes = sides.map(|side| side.entity_sizes.as_slice());
        let overlaps = [KEY, RESPONSE].map(|side| Overlap::seen_from(side, sizes, matches));
        let all_copies = Overlap::of_all_copies(sizes, matches);
        let ceafm = all_copies.best_total(|_, shared| (shared, 1));
        let ceafe = all_copies.best_total(|[key, response], shared| (2 * shared, key + response));
        let shared_links = overlaps[KEY].sum(|_, shared| links(shared));
        let shared_nonlinks = overlaps[KEY].nonlinks();
        let zeros = zero_fractions(sides, matches);
        let mut counts = Self::default();
        for (side, overlap) in overlaps.iter().enumerate() {
            let of_side = sizes[side];
            let (mentions, entities) = (of_side.iter().sum::<usize>(), of_side.len());
            let muc = overlap.sum(|_, shared| (shared - 1) as f64);
            let bcub = overlap.sum(|sizes, shared| (shared * shared) as f64 / sizes[side] as f64);
            let lea = overlap.sum(|sizes, shared| match sizes[side] {
                1 => f64::from(sizes[1 - side] == 1),
                size => size as f64 * links(shared) / links(size),
            });
            // They are in the order of `COUNT_NAMES`.
            let fractions = [
                (muc, (mentions - entities) as f64),
                (bcub, mentions as f64),
                (ceafm, mentions as f64),
                (ceafe, entities as f64),
                (lea, mentions as f64),
                (overlap.mentions() as f64, mentions as f64),
                (shared_links, all_links(of_side)),
                (shared_nonlinks, links(mentions) - all_links(of_side)),
                zeros[side],
            ];
            for (measure, fraction) in fractions.into_iter().enumerate() {
                counts.0[2 * measure + side] = fraction;
            }
        }
        let zero_mentions = sides[KEY].zeros + sides[RESPONSE].zeros;
        if zero_mentions > 0 {
            counts.0[ZERO_MENTIONS] = (zero_mentions as f64, 1.0);
        }
        counts.0[BLANC_BY_KEY] = (f64::from(blanc_by_key), 1.0);
        counts
    }

    /// Whether a count has a meaning here. Those of zeros have none without a zero.
    fn has(&self, at: usize) -> bool {
        !(ZERO..=ZERO_MENTIONS).contains(&at) || self.0[ZERO_MENTIONS].0 > 0.0
    }

    /// The rows for `doc_metrics`: name, numerator, denominator.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, f64, f64)> {
        let places = (0..COUNT_NAMES.len()).filter(|&at| self.has(at));
        places.map(|at| (COUNT_NAMES[at], self.0[at].0, self.0[at].1))
    }

    /// Adds one row of `doc_metrics`. Other names than ours are ignored.
    pub fn add_row(&mut self, name: &str, numerator: f64, denominator: f64) {
        if let Some(at) = COUNT_NAMES.iter().position(|known| *known == name) {
            self.0[at] = (self.0[at].0 + numerator, self.0[at].1 + denominator);
        }
    }

    /// Numerator and denominator of each count in turn, as the bootstrap sums them.
    pub fn to_flat(self) -> Vec<f64> {
        self.0.into_iter().flat_map(<[f64; 2]>::from).collect()
    }

    pub fn from_flat(sums: &[f64]) -> Self {
        Self(std::array::from_fn(|at| (sums[2 * at], sums[2 * at + 1])))
    }

    /// Precision, recall and F, from the recall at `at` and the precision after it.
    fn scores(&self, at: usize) -> [f64; 3] {
        let [recall, precision] = [at, at + 1].map(|at| ratio(self.0[at].0, self.0[at].1));
        [
            precision,
            recall,
            ratio(2.0 * precision * recall, precision + recall),
        ]
    }

    fn blanc(&self) -> [f64; 3] {
        let by_key = self.0[BLANC_BY_KEY].0 > 0.0;
        let counts = |at: usize| self.0[at].1 > 0.0 || (!by_key && self.0[at + 1].1 > 0.0);
        let halves = f64::from(counts(LINKS)) + f64::from(counts(NONLINKS));
        // A half that is left out scores 0, so it adds nothing.
        let (links, nonlinks) = (self.scores(LINKS), self.scores(NONLINKS));
        [0, 1, 2].map(|part| ratio(links[part] + nonlinks[part], halves))
    }

    /// A metric such as `muc_r` or `conll_f`, from 0 to 1; `None` if these counts give none of that name.
    pub fn metric(&self, name: &str) -> Option<f64> {
        let (measure, part) = name.rsplit_once('_')?;
        let part = ["p", "r", "f"].iter().position(|known| *known == part)?;
        match measure {
            "conll" if part == 2 => Some(
                (self.metric("muc_f")? + self.metric("bcub_f")? + self.metric("ceafe_f")?) / 3.0,
            ),
            "blanc" => Some(self.blanc()[part]),
            _ => {
                let is_its_recall = |count: &&str| count.strip_suffix("_r") == Some(measure);
                let at = COUNT_NAMES.iter().position(is_its_recall)?;
                self.has(at).then(|| self.scores(at)[part])
            }
        }
    }

    /// Every metric, by name.
    pub fn metrics(&self) -> Vec<(String, f64)> {
        let names = MEASURES
            .iter()
            .flat_map(|measure| ["p", "r", "f"].map(|part| format!("{measure}_{part}")));
        let names = names.chain(["conll_f".to_string()]);
        names
            .filter_map(|name| self.metric(&name).map(|value| (name, value)))
            .collect()
    }
}

/// The plain mean of a metric over the corpora that have it.
pub fn mean_metric(corpora: &[Counts], name: &str) -> Option<f64> {
    let values: Vec<f64> = corpora
        .iter()
        .filter_map(|counts| counts.metric(name))
        .collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
