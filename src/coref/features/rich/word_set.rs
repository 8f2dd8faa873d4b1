//! The words of a mention or a sentence, ready to be compared with another's.

use crate::coref::features::analysis::Symbol;

pub struct WordSet {
    /// In order. One may repeat.
    words: Vec<Symbol>,
    /// A bit for each word. Most sets share nothing, and this shows it at once.
    signature: u128,
}

fn bit(word: Symbol) -> u128 {
    1 << (word.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57)
}

impl WordSet {
    pub fn distinct(words: impl Iterator<Item = Symbol>) -> Self {
        let mut set = Self::with_repeats(words);
        set.words.dedup();
        set
    }

    pub fn with_repeats(words: impl Iterator<Item = Symbol>) -> Self {
        let mut words: Vec<Symbol> = words.collect();
        words.sort_unstable();
        let signature = words.iter().fold(0, |bits, &word| bits | bit(word));
        Self { words, signature }
    }

    pub fn words(&self) -> &[Symbol] {
        &self.words
    }

    pub fn size(&self) -> usize {
        self.words.len()
    }

    pub fn has(&self, word: Symbol) -> bool {
        self.signature & bit(word) != 0 && self.words.contains(&word)
    }

    /// How many of its words the other has too.
    pub fn shared_with(&self, other: &Self) -> usize {
        if self.signature & other.signature == 0 {
            return 0;
        }
        self.words.iter().filter(|&&word| other.has(word)).count()
    }
}

/// How the anaphor's set stands to the candidate's. A feature's code is the variant's number.
#[derive(Clone, Copy, PartialEq)]
pub enum SetRelation {
    BothEmpty,
    OnlyAnaphorHasAny,
    OnlyCandidateHasAny,
    Equal,
    AnaphorWithinCandidate,
    CandidateWithinAnaphor,
    Overlapping,
    Disjoint,
}

impl SetRelation {
    pub const NAMES: &[&str] = &[
        "neither has any",
        "only anaphor",
        "only candidate",
        "equal",
        "anaphor has fewer",
        "anaphor has more",
        "overlapping",
        "disjoint",
    ];

    pub fn of(anaphor: &WordSet, candidate: &WordSet) -> Self {
        match (
            anaphor.size(),
            candidate.size(),
            anaphor.shared_with(candidate),
        ) {
            (0, 0, _) => Self::BothEmpty,
            (_, 0, _) => Self::OnlyAnaphorHasAny,
            (0, _, _) => Self::OnlyCandidateHasAny,
            (size, other, shared) if shared == size && shared == other => Self::Equal,
            (size, _, shared) if shared == size => Self::AnaphorWithinCandidate,
            (_, other, shared) if shared == other => Self::CandidateWithinAnaphor,
            (_, _, 0) => Self::Disjoint,
            _ => Self::Overlapping,
        }
    }

    /// Whether each side has a word that the other lacks.
    pub fn is_clash(self) -> bool {
        matches!(self, Self::Overlapping | Self::Disjoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_signature_changes_no_count() {
        let mut random = Random::new(1, "word sets", 0);
        for _ in 0..2000 {
            let [one, other] = [(); 2].map(|()| {
                let size = random.below(25);
                Vec::from_iter((0..size).map(|_| Symbol(random.below(300) as u64)))
            });
            let plain = one.iter().filter(|word| other.contains(word)).count();
            let [one, other] = [one, other].map(|words| WordSet::with_repeats(words.into_iter()));
            assert_eq!(one.shared_with(&other), plain);
        }
    }
}
