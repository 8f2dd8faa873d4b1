//! Turns features into the numbered inputs of the network.

use std::collections::BTreeMap;
use std::ops::Range;

use super::candidates;
use super::mention::Discourse;
use crate::coref::analysis::Symbol;
use crate::coref::features::FeatureSink;

const BUCKETS: usize = 20;
const PAIR_COUNTS: usize = 64;
const PAIR_WORDS: usize = 4096;
const MAX_VOCABULARY: usize = 20_000;
/// Each count of a pair has an input for each bucket. Its words share the rest, by hash.
pub const PAIR_INPUTS: usize = PAIR_COUNTS * BUCKETS + PAIR_WORDS;

/// Small counts stand alone, and larger ones share ever wider buckets.
fn bucket(count: usize) -> usize {
    const STARTS: [usize; BUCKETS - 8] = [8, 10, 12, 15, 19, 25, 33, 45, 64, 100, 160, 300];
    if count < 8 {
        count
    } else {
        7 + STARTS.partition_point(|&start| start <= count)
    }
}

/// A mention's features as symbols, each of which also says which feature it is.
struct Symbols(Vec<Symbol>);

impl FeatureSink for Symbols {
    fn count(&mut self, name: &str, value: usize) {
        self.word(name, Symbol(bucket(value) as u64));
    }

    fn level(&mut self, name: &str, level: &str) {
        self.word(name, Symbol::of(level));
    }

    fn word(&mut self, name: &str, word: Symbol) {
        self.0.push(Symbol::of(name).and(word));
    }

    fn flag(&mut self, name: &str, holds: bool) {
        self.0.extend(holds.then(|| Symbol::of(name)));
    }
}

fn symbols(discourse: &Discourse, mention: usize) -> Vec<Symbol> {
    let mut symbols = Symbols(Vec::new());
    discourse.describe_mention(mention, &mut symbols);
    symbols.0
}

/// The features of mentions that are common enough to learn from, in order.
pub struct Vocabulary(pub Vec<Symbol>);

impl Vocabulary {
    /// The distinct features of one text.
    pub fn found_in(discourse: &Discourse) -> Vec<Symbol> {
        let mut found: Vec<Symbol> = (0..discourse.mentions.len())
            .flat_map(|at| symbols(discourse, at))
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn new(by_text: &[Vec<Symbol>]) -> Self {
        const ENOUGH_TEXTS: usize = 6;
        let mut texts: BTreeMap<Symbol, usize> = BTreeMap::new();
        by_text
            .iter()
            .flatten()
            .for_each(|&symbol| *texts.entry(symbol).or_default() += 1);
        let least = by_text.len().div_ceil(4).min(ENOUGH_TEXTS);
        let mut kept: Vec<Symbol> = texts
            .keys()
            .copied()
            .filter(|symbol| texts[symbol] >= least)
            .collect();
        kept.sort_by_key(|symbol| std::cmp::Reverse(texts[symbol]));
        kept.truncate(MAX_VOCABULARY);
        kept.sort_unstable();
        Self(kept)
    }

    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        self.0.len() <= MAX_VOCABULARY && self.0.is_sorted()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn encode(&self, discourse: &Discourse) -> Encoded {
        let known = |at: usize| {
            symbols(discourse, at)
                .iter()
                .filter_map(|symbol| Some(self.0.binary_search(symbol).ok()? as u16))
                .collect()
        };
        let pairs = candidates::pairs(discourse);
        let (mut row, mut ends) = (
            PairInputs {
                inputs: Vec::new(),
                counts: 0,
            },
            vec![0],
        );
        for &(anaphor, candidate) in &pairs {
            row.counts = 0;
            discourse.describe_pair(anaphor as usize, candidate as usize, &mut row);
            ends.push(row.inputs.len());
        }
        row.inputs.shrink_to_fit();
        Encoded {
            mentions: (0..discourse.mentions.len()).map(known).collect(),
            pairs,
            inputs: row.inputs,
            ends,
        }
    }
}

/// A count of zero, the usual value, has no input.
struct PairInputs {
    inputs: Vec<u16>,
    counts: usize,
}

impl FeatureSink for PairInputs {
    fn count(&mut self, _name: &str, value: usize) {
        debug_assert!(self.counts < PAIR_COUNTS);
        if value > 0 {
            self.inputs
                .push((self.counts * BUCKETS + bucket(value)) as u16);
        }
        self.counts += 1;
    }

    fn level(&mut self, name: &str, level: &str) {
        self.word(name, Symbol::of(level));
    }

    fn word(&mut self, name: &str, word: Symbol) {
        if word != Symbol::default() {
            self.inputs.push(
                (PAIR_COUNTS * BUCKETS) as u16 + (word.and_text(name).0 % PAIR_WORDS as u64) as u16,
            );
        }
    }
}

/// A text as the network reads it.
pub struct Encoded {
    pub mentions: Vec<Vec<u16>>,
    pub pairs: Vec<(u32, u32)>,
    inputs: Vec<u16>,
    ends: Vec<usize>,
}

impl Encoded {
    pub fn pairs_of(&self, anaphor: usize) -> Range<usize> {
        let before = |anaphor: usize| {
            self.pairs
                .partition_point(|pair| (pair.0 as usize) < anaphor)
        };
        before(anaphor)..before(anaphor + 1)
    }

    pub fn pair_inputs(&self, pair: usize) -> &[u16] {
        &self.inputs[self.ends[pair]..self.ends[pair + 1]]
    }
}
