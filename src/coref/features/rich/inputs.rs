//! Turns the features in use into the numbered inputs of the network.

use std::ops::Range;

use super::candidates::Searches;
use super::meaning::PRONOUN_CLASSES;
use super::mention::{self, InText};
use super::pair::{self, Pair};
use super::section::{Section, SingleWord};
use super::vocabulary::Vocabulary;
use crate::coref::corpus::attribute;
use crate::coref::features::analysis::Symbol;
use crate::coref::features::declaration::{Declared, Side, Subject, Value};
use crate::coref::features::values::{UNDEFINED, Values};
use crate::coref::features::{Usage, own};

const BUCKETS: usize = 20;
const PAIR_COUNTS: usize = 64;
const PAIR_WORDS: usize = 4096;
/// Each count of a pair has an input for each bucket. Its words share the rest, by hash.
pub const PAIR_INPUTS: usize = PAIR_COUNTS * BUCKETS + PAIR_WORDS;

/// Small counts stand alone, and larger ones share ever wider buckets.
fn bucket(count: usize) -> usize {
    const STARTS: [usize; BUCKETS - 8] = [8, 10, 12, 15, 19, 25, 33, 45, 64, 100, 160, 300];
    const LAST_START: usize = STARTS[STARTS.len() - 1];
    static OF_COUNT: [u8; LAST_START + 1] = {
        let (mut buckets, mut count) = ([0; LAST_START + 1], 1);
        while count <= LAST_START {
            let before = buckets[count - 1];
            let starts_one = count < STARTS[0] || count == STARTS[before as usize + 1 - STARTS[0]];
            buckets[count] = before + starts_one as u8;
            count += 1;
        }
        buckets
    };
    OF_COUNT[count.min(LAST_START)].into()
}

enum Read<S: Subject> {
    Feature(&'static Declared<S>),
    /// Only these of a feature's levels.
    Levels(&'static Declared<S>, Vec<String>),
    Word(&'static SingleWord<S>),
    /// One of the user's attributes: a mention's value, or whether a pair's are equal.
    Own(String),
    /// How many ranges apart a pair's numbers are.
    OwnDifference(String),
}

struct Input<S: Subject> {
    name: Symbol,
    /// How many features are declared before it, in use or not.
    place: usize,
    read: Read<S>,
}

fn inputs_in_use<S: Subject>(
    sections: &'static [Section<S>],
    side: Side,
    usage: &Usage,
) -> Vec<Input<S>> {
    let (mut inputs, mut place) = (Vec::new(), 0);
    let mut add = |name, place, read| {
        inputs.push(Input {
            name: Symbol::of(name),
            place,
            read,
        })
    };
    for section in sections {
        for feature in section.features {
            let column = side.name(feature.name);
            let levels: Vec<String> = usage.levels(&column).map(String::from).collect();
            if usage.has(&column) {
                add(feature.name, place, Read::Feature(feature));
            } else if !levels.is_empty() {
                add(feature.name, place, Read::Levels(feature, levels));
            }
            place += 1;
        }
        for word in section
            .words
            .iter()
            .filter(|word| usage.allows_on(side, word.source))
        {
            add(word.name, place, Read::Word(word));
        }
    }
    inputs
}

/// Those of the user's attributes whose feature with this prefix is in use.
fn own_inputs<S: Subject>(
    usage: &Usage,
    prefix: &str,
    read: fn(String) -> Read<S>,
) -> impl Iterator<Item = Input<S>> {
    usage
        .attributes(prefix)
        .into_iter()
        .map(move |attribute| Input {
            name: Symbol::of(prefix).and_text(&attribute),
            place: 0,
            read: read(attribute),
        })
}

type MentionInput = Input<InText<'static>>;

impl MentionInput {
    /// It also says which feature it is a value of. A flag that does not hold has none.
    fn symbol(&self, mention: &InText) -> Option<Symbol> {
        let value = match &self.read {
            Read::Word(word) => (word.read)(mention)?,
            Read::Own(attribute) | Read::OwnDifference(attribute) => {
                mention.own(attribute)?.symbol()
            }
            Read::Feature(feature) => match feature.value(mention) {
                Value::Flag(holds) => return holds.then_some(self.name),
                Value::Count(count) => Symbol(bucket(count) as u64),
                Value::Level(level) => Symbol::of(&level),
                Value::Number(_) => return None,
            },
            Read::Levels(feature, used) => {
                let Value::Level(level) = feature.value(mention) else {
                    return None;
                };
                let spelt = if level.is_empty() { UNDEFINED } else { &level };
                used.iter()
                    .any(|level| level == spelt)
                    .then(|| Symbol::of(&level))?
            }
        };
        Some(self.name.and(value))
    }

    /// All that a feature which comes from the lexicon can give.
    fn learnt_symbols(&self, types: &[String]) -> Vec<Symbol> {
        let values: Vec<Symbol> = match &self.read {
            Read::Feature(feature) if !matches!(feature.values, Values::Levels(_)) => {
                (0..BUCKETS as u64).map(Symbol).collect()
            }
            _ => {
                let types = types.iter().map(String::as_str);
                types
                    .chain(PRONOUN_CLASSES)
                    .chain([""])
                    .map(Symbol::of)
                    .collect()
            }
        };
        values
            .into_iter()
            .map(|value| self.name.and(value))
            .collect()
    }
}

impl Input<Pair<'static>> {
    /// A count of zero, the usual value, has no input.
    #[inline]
    fn number(&self, pair: &Pair) -> (u16, bool) {
        let hashed = |word: Option<Symbol>| {
            let word = word.unwrap_or_default();
            let slot = word.and(self.name).0 as usize % PAIR_WORDS;
            (
                (PAIR_COUNTS * BUCKETS + slot) as u16,
                word != Symbol::default(),
            )
        };
        let count = match &self.read {
            Read::Word(word) => return hashed((word.read)(pair)),
            Read::Own(attribute) => {
                return hashed(
                    pair.own(attribute)
                        .map(|(a, b)| Symbol(1 + u64::from(a == b))),
                );
            }
            Read::OwnDifference(name) => {
                let apart = |(a, b): (&attribute::Value, &attribute::Value)| {
                    self.name
                        .and(Symbol(a.symbol().0.wrapping_sub(b.symbol().0)))
                };
                return hashed(pair.own(name).map(apart));
            }
            Read::Feature(feature) => feature.whole_number(pair),
            Read::Levels(..) => 0,
        };
        ((self.place * BUCKETS + bucket(count)) as u16, count > 0)
    }
}

/// What the network reads of a mention as a candidate, and as an anaphor.
pub struct MentionInputs([Vec<MentionInput>; 2]);

impl MentionInputs {
    pub fn new(sections: &'static [Section<InText<'static>>], usage: &Usage) -> Self {
        Self([Side::CANDIDATE, Side::ANAPHOR].map(|side| inputs_in_use(sections, side, usage)))
    }

    pub fn with_own(mut self, usage: &Usage) -> Self {
        for (inputs, side) in self.0.iter_mut().zip([Side::CANDIDATE, Side::ANAPHOR]) {
            inputs.extend(own_inputs(usage, side.prefix, Read::Own));
        }
        self
    }

    /// The distinct symbols of one text.
    pub fn found_in(&self, mentions: &[InText]) -> foldhash::HashSet<Symbol> {
        let inputs = self.0.iter().flatten();
        inputs
            .flat_map(|input| mentions.iter().filter_map(|mention| input.symbol(mention)))
            .collect()
    }

    /// Every symbol that they can give, if they come from a lexicon with these types.
    pub fn possible(&self, types: &[String]) -> Vec<Symbol> {
        self.0
            .iter()
            .flatten()
            .flat_map(|input| input.learnt_symbols(types))
            .collect()
    }
}

/// All that the first pass reads of a text.
pub struct Encoder {
    searches: Searches,
    mention: MentionInputs,
    pair: Vec<Input<Pair<'static>>>,
}

impl Encoder {
    pub fn new(usage: &Usage) -> Self {
        let mut pair = inputs_in_use(pair::SECTIONS, Side::PAIR, usage);
        pair.extend(own_inputs(usage, own::AGREE, Read::Own));
        pair.extend(own_inputs(usage, own::DIFFERENCE, Read::OwnDifference));
        Self {
            searches: Searches::new(usage),
            mention: MentionInputs::new(mention::SECTIONS, usage).with_own(usage),
            pair,
        }
    }

    pub fn encode(&self, mentions: &[InText], vocabulary: &Vocabulary) -> Encoded {
        let [candidates, anaphors] = self.mention.0.each_ref().map(|inputs| {
            Lists::of(mentions, inputs, |input, mention| {
                let number = input
                    .symbol(mention)
                    .and_then(|symbol| vocabulary.number(symbol));
                (number.unwrap_or(0), number.is_some())
            })
        });
        let pairs = self.searches.pairs(mentions);
        let subjects = pairs.iter().map(|&pair| Pair::new(mentions, pair));
        let first_pair = |anaphor| pairs.partition_point(|pair| (pair.0 as usize) < anaphor);
        Encoded {
            candidates,
            anaphors,
            pair_inputs: Lists::of(subjects, &self.pair, |input, pair| input.number(pair)),
            first_pairs: (0..=mentions.len()).map(first_pair).collect(),
            pair_candidates: pairs.iter().map(|pair| pair.1).collect(),
        }
    }
}

/// The inputs of each of many mentions or pairs, end to end.
pub struct Lists {
    inputs: Vec<u16>,
    ends: Vec<u32>,
}

/// One input is computed for so many subjects in a row, so that the processor foresees which function comes next.
const AT_ONCE: usize = 64;

impl Lists {
    /// `number` gives an input's number, and whether it is on.
    fn of<T, I>(
        subjects: impl IntoIterator<Item = T>,
        inputs: &[I],
        number: impl Fn(&I, &T) -> (u16, bool),
    ) -> Self {
        let mut lists = Self {
            inputs: Vec::new(),
            ends: vec![0],
        };
        let mut subjects = subjects.into_iter().peekable();
        let (mut batch, mut numbers) = (Vec::new(), vec![0; AT_ONCE * inputs.len()]);
        while subjects.peek().is_some() {
            batch.clear();
            batch.extend(subjects.by_ref().take(AT_ONCE));
            let mut counts = [0; AT_ONCE];
            for input in inputs {
                let rows = numbers.chunks_exact_mut(inputs.len()).zip(&mut counts);
                for (subject, (row, count)) in batch.iter().zip(rows) {
                    // Which inputs are on cannot be foreseen, so each is written and no branch is taken.
                    let (number, is_on) = number(input, subject);
                    row[*count] = number;
                    *count += usize::from(is_on);
                }
            }
            for (at, &count) in counts[..batch.len()].iter().enumerate() {
                lists
                    .inputs
                    .extend_from_slice(&numbers[at * inputs.len()..][..count]);
                lists.ends.push(lists.inputs.len() as u32);
            }
        }
        lists.inputs.shrink_to_fit();
        lists
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[u16] {
        &self.inputs[self.ends[at] as usize..self.ends[at + 1] as usize]
    }
}

/// A text as the network reads it.
pub struct Encoded {
    /// By mention.
    pub candidates: Lists,
    pub anaphors: Lists,
    /// By pair. An anaphor's pairs are adjacent, with the closest candidate first.
    pub pair_candidates: Vec<u32>,
    pub pair_inputs: Lists,
    first_pairs: Vec<usize>,
}

impl Encoded {
    pub fn mentions(&self) -> usize {
        self.first_pairs.len() - 1
    }

    pub fn pairs_of(&self, anaphor: usize) -> Range<usize> {
        self.first_pairs[anaphor]..self.first_pairs[anaphor + 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::features::rich::section;

    #[test]
    fn counts_fall_into_ever_wider_buckets() {
        let buckets = [0, 7, 8, 9, 10, 14, 15, 299, 300, usize::MAX].map(bucket);
        assert_eq!(buckets, [0, 7, 8, 8, 9, 10, 11, 18, 19, 19]);
    }

    #[test]
    fn every_feature_of_a_pair_is_a_whole_number_and_has_inputs_of_its_own() {
        let features = Vec::from_iter(section::features(pair::SECTIONS));
        let is_whole = |values| matches!(values, Values::Count | Values::Steps | Values::Codes(_));
        assert!(features.iter().all(|feature| is_whole(feature.values)));
        assert!(features.len() <= PAIR_COUNTS);
    }
}
