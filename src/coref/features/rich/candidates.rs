//! The earlier mentions that a mention is compared with. Their number is bounded, so a long text takes linear time.

use foldhash::HashMap;

use super::mention::{Discourse, Mention};
use crate::coref::analysis::{FIRST_PERSON, Kind, SECOND_PERSON, Symbol};

/// The mentions just before, which are always candidates.
const NEAREST: usize = 24;

/// Earlier mentions are filed under keys, such as their head or their number.
///
/// A mention takes the latest few under each key that it seeks, and is then filed under each key that it joins.
struct Keys {
    /// Each with how many mentions are taken.
    sought: Vec<(Symbol, usize)>,
    joined: Vec<Symbol>,
}

impl Keys {
    fn of(mention: &Mention) -> Self {
        let core = &mention.core;
        let mut keys = Self {
            sought: Vec::new(),
            joined: Vec::new(),
        };
        let key = |index: &str, value: Symbol| value.and_text(index);
        let number = Symbol(u64::from(core.is_plural()));
        keys.share(key("head", core.word.lemma_symbol), 8);
        keys.share(
            key("string", core.string.unwrap_or(core.word.form_symbol)),
            3,
        );
        for (party, person) in [
            (mention.speaker, FIRST_PERSON),
            (mention.addressee, SECOND_PERSON),
        ] {
            if core.kind == Kind::Pronoun && core.person == person {
                keys.share(key("party", party.unwrap_or_default().and(number)), 3);
                keys.sought
                    .push((key("name", party.unwrap_or_default()), 2));
            }
        }
        let likeliest = Symbol(mention.meaning.likeliest.unwrap_or(0) as u64);
        if core.is_pronominal() {
            keys.sought.extend([
                (key("number", number), 24),
                (key("type", likeliest.and(number)), 6),
            ]);
            return keys;
        }
        keys.joined.push(key("number", number));
        keys.share(key("type", likeliest.and(number)), 10);
        keys.share(
            key(
                "stem",
                Symbol::of(&core.word.lemma.chars().take(4).collect::<String>()),
            ),
            2,
        );
        keys.share(
            key(
                "ending",
                Symbol::of(&core.word.lemma.chars().rev().take(5).collect::<String>()),
            ),
            1,
        );
        for &word in mention.content.iter().take(8) {
            keys.share(key("content", word), 2);
        }
        if !core.name.is_empty() {
            keys.joined
                .extend([key("names", likeliest), key("name", core.whole_name)]);
            keys.share(key("initials", core.initials.unwrap_or(core.name[0])), 2);
            keys.sought
                .push((key("party", core.whole_name.and(number)), 2));
        }
        keys.sought.push((key("names", likeliest), 5));
        keys
    }

    /// Both seeks and joins a key.
    fn share(&mut self, key: Symbol, latest: usize) {
        self.sought.push((key, latest));
        self.joined.push(key);
    }
}

/// Pairs of anaphor and candidate, with the closest candidate first.
pub fn pairs(discourse: &Discourse) -> Vec<(u32, u32)> {
    let mut indexes: HashMap<Symbol, Vec<u32>> = HashMap::default();
    let mut pairs = Vec::new();
    for (mention, anaphor) in discourse.mentions.iter().zip(0u32..) {
        let keys = Keys::of(mention);
        let mut found: Vec<u32> = (0..anaphor).rev().take(NEAREST).collect();
        for (key, latest) in keys.sought {
            found.extend(
                indexes
                    .get(&key)
                    .into_iter()
                    .flat_map(|index| index.iter().rev().take(latest)),
            );
        }
        found.sort_unstable();
        found.dedup();
        pairs.extend(
            found
                .into_iter()
                .rev()
                .map(|candidate| (anaphor, candidate)),
        );
        keys.joined
            .into_iter()
            .for_each(|key| indexes.entry(key).or_default().push(anaphor));
    }
    pairs
}
