//! What the training documents say about words, counted with one vote a document.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::Symbol;

/// Only so many entity types are kept, the most frequent ones.
pub const MAX_TYPES: usize = 24;
/// Above the documents of any corpus, and low enough for sums of votes.
const MAX_VOTES: u32 = 1 << 28;

#[derive(Debug, Clone, Default)]
pub struct Lexicon {
    /// The entity types, in byte order.
    pub types: Vec<String>,
    /// For each fact, such as a lemma with a type, the number of documents that show it.
    pub documents: HashMap<Symbol, u32>,
}

impl Lexicon {
    /// From each document's facts, and the type of each training mention.
    pub fn learn<'a>(facts: &[HashSet<Symbol>], types: impl Iterator<Item = &'a str>) -> Self {
        let mut documents = HashMap::default();
        facts
            .iter()
            .flatten()
            .for_each(|&fact| *documents.entry(fact).or_default() += 1);
        let mut mentions: BTreeMap<&str, usize> = BTreeMap::new();
        types
            .filter(|name| !name.is_empty())
            .for_each(|name| *mentions.entry(name).or_default() += 1);
        let mut types: Vec<&str> = mentions.keys().copied().collect();
        types.sort_by_key(|name| std::cmp::Reverse(mentions[name]));
        types.truncate(MAX_TYPES);
        types.sort_unstable();
        Self {
            types: types.into_iter().map(String::from).collect(),
            documents,
        }
    }

    /// It knows nothing.
    pub fn blank() -> Knowledge<'static> {
        static BLANK: LazyLock<Lexicon> = LazyLock::new(Lexicon::default);
        BLANK.whole()
    }

    /// Without the votes of some of its documents. The list of types stays.
    pub fn less<'a>(&self, facts: impl Iterator<Item = &'a HashSet<Symbol>>) -> Self {
        let mut rest = self.clone();
        for fact in facts.flatten() {
            rest.documents.entry(*fact).and_modify(|votes| *votes -= 1);
        }
        rest
    }

    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        self.types.len() <= MAX_TYPES && self.documents.values().all(|&votes| votes <= MAX_VOTES)
    }

    /// The lexicon as a new text sees it.
    pub fn whole(&self) -> Knowledge<'_> {
        Knowledge {
            lexicon: self,
            own: None,
        }
    }

    /// The lexicon as a training document sees it. Its own votes are left out, since they would give its answers away.
    pub fn without<'a>(&'a self, own: &'a HashSet<Symbol>) -> Knowledge<'a> {
        Knowledge {
            lexicon: self,
            own: Some(own),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    lexicon: &'a Lexicon,
    own: Option<&'a HashSet<Symbol>>,
}

impl<'a> Knowledge<'a> {
    pub fn types(self) -> &'a [String] {
        &self.lexicon.types
    }

    pub fn votes(self, fact: Symbol) -> u32 {
        let is_own = || self.own.is_some_and(|facts| facts.contains(&fact));
        self.lexicon
            .documents
            .get(&fact)
            .map_or(0, |votes| votes - u32::from(is_own()))
    }

    /// The type with the most votes for a lemma; ties go to the first in byte order.
    pub fn class(self, lemma: Symbol) -> Option<&'a str> {
        let voted = self
            .types()
            .iter()
            .rev()
            .map(|name| (self.votes(lemma.and_text(name)), name.as_str()));
        voted
            .filter(|(votes, _)| *votes > 0)
            .max_by_key(|(votes, _)| *votes)
            .map(|(_, name)| name)
    }
}
