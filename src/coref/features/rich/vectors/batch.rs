//! Some neighbouring anaphors with their candidates, which go through the network together.

use std::ops::Range;

use crate::coref::features::rich::inputs::Encoded;

/// The most anaphors of a batch. Neighbours share most candidates, so each mention is worked on about twice.
const ANAPHORS_AT_ONCE: usize = 96;

/// Ranges of about equal length that cover a text's mentions.
pub fn blocks(text: &Encoded) -> impl Iterator<Item = Range<usize>> + use<> {
    let mentions = text.mentions();
    let count = mentions.div_ceil(ANAPHORS_AT_ONCE);
    (0..count).map(move |at| at * mentions / count..(at + 1) * mentions / count)
}

pub struct Pair {
    /// Its place among the text's pairs.
    pub at: usize,
    /// Places among the batch's mentions.
    pub anaphor: usize,
    pub candidate: usize,
}

pub struct Batch {
    /// Places among the text's mentions, ascending.
    pub mentions: Vec<usize>,
    pub pairs: Vec<Pair>,
    /// Each anaphor's place among the batch's mentions, and its range of the batch's pairs.
    pub anaphors: Vec<(usize, Range<usize>)>,
}

impl Batch {
    /// `is_wanted` is asked of each pair in turn, with its anaphor.
    pub fn new(
        text: &Encoded,
        anaphors: Range<usize>,
        mut is_wanted: impl FnMut(usize, usize) -> bool,
    ) -> Self {
        let (mut pairs, mut ranges) = (Vec::new(), Vec::new());
        for anaphor in anaphors.clone() {
            let first = pairs.len();
            for at in text.pairs_of(anaphor).filter(|&at| is_wanted(anaphor, at)) {
                let candidate = text.pair_candidates[at] as usize;
                pairs.push(Pair {
                    at,
                    anaphor,
                    candidate,
                });
            }
            ranges.push(first..pairs.len());
        }
        let earlier = pairs
            .iter()
            .map(|pair| pair.candidate)
            .filter(|&at| at < anaphors.start);
        let mut mentions = Vec::from_iter(earlier.chain(anaphors.clone()));
        mentions.sort_unstable();
        mentions.dedup();
        let place = |mention: usize| mentions.partition_point(|&listed| listed < mention);
        for pair in &mut pairs {
            (pair.anaphor, pair.candidate) = (place(pair.anaphor), place(pair.candidate));
        }
        let anaphors = anaphors.map(place).zip(ranges).collect();
        Self {
            mentions,
            pairs,
            anaphors,
        }
    }
}
