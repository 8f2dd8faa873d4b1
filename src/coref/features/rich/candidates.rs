//! The earlier mentions that a mention is compared with. Their number is bounded, so a long text takes linear time.
//!
//! Earlier mentions are filed under keys, such as their head or their number. A mention takes the latest few under
//! each key that it seeks, and is then filed under each key that it joins.

use foldhash::HashMap;

use super::mention::InText;
use super::vectors;
use crate::coref::features::analysis::{FIRST_PERSON, Kind, SECOND_PERSON, Symbol};
use crate::coref::features::{Source, Usage, own};

/// The mentions just before, which are always candidates.
pub const NEAREST: usize = 24;
const CONTENT_WORDS: usize = 8;
/// How many mentions are sought that have the same value of a user's attribute.
const WITH_OWN_VALUE: usize = 4;

/// One way to find candidates further back.
struct Search {
    source: Source,
    keys: fn(&InText, &mut Keys),
}

const fn search(
    meaning: &'static str,
    features: &'static [&'static str],
    keys: fn(&InText, &mut Keys),
) -> Search {
    Search {
        source: Source { meaning, features },
        keys,
    }
}

const SEARCHES: &[Search] = &[
    search(
        "Mentions with the same head",
        &["head_match"],
        |mention, keys| keys.share("head", mention.core.word.lemma_symbol, 8),
    ),
    search(
        "Mentions with the same words",
        &["string_match"],
        |mention, keys| {
            keys.share(
                "string",
                mention.core.string.unwrap_or(mention.core.word.form_symbol),
                3,
            )
        },
    ),
    search(
        "Pronouns for the same participant",
        &["same_party"],
        |mention, keys| {
            for party in parties(mention) {
                keys.share("party", party.and(keys.number), 3);
            }
        },
    ),
    search(
        "A participant's name for a pronoun, and the reverse",
        &["names_party"],
        |mention, keys| {
            for party in parties(mention) {
                keys.seek("name", party, 2);
                keys.join("named party", party.and(keys.number));
            }
            if is_name(mention) {
                keys.join("name", mention.core.whole_name);
                keys.seek("named party", mention.core.whole_name.and(keys.number), 2);
            }
        },
    ),
    search(
        "For a pronoun, full mentions of its number. Other searches keep to a number only with this",
        &["number_agree"],
        |mention, keys| match mention.core.is_pronominal() {
            true => keys.seek("number", keys.number, 24),
            false => keys.join("number", keys.number),
        },
    ),
    search(
        "Full mentions of the same likely type",
        &["type_agree"],
        |mention, keys| {
            let key = mention.meaning.type_symbol().and(keys.number);
            match mention.core.is_pronominal() {
                true => keys.seek("type", key, 6),
                false => keys.share("type", key, 10),
            }
        },
    ),
    search(
        "Heads that start alike",
        &["head_spelling"],
        |mention, keys| {
            if !mention.core.is_pronominal() {
                let stem: String = mention.core.word.lemma.chars().take(4).collect();
                keys.share("stem", Symbol::of(&stem), 2);
            }
        },
    ),
    search(
        "Heads that end alike",
        &["head_compound"],
        |mention, keys| {
            if !mention.core.is_pronominal() {
                let ending: String = mention.core.word.lemma.chars().rev().take(5).collect();
                keys.share("ending", Symbol::of(&ending), 1);
            }
        },
    ),
    search(
        "Mentions that share a content word",
        &["shared_words"],
        |mention, keys| {
            if !mention.core.is_pronominal() {
                let words = mention.mention.content.words().iter().take(CONTENT_WORDS);
                words.for_each(|&word| keys.share("content", word, 2));
            }
        },
    ),
    search(
        "Names with the same initials",
        &["acronym"],
        |mention, keys| {
            if is_name(mention) {
                keys.share(
                    "initials",
                    mention.core.initials.unwrap_or(mention.core.name[0]),
                    2,
                );
            }
        },
    ),
    search(
        "Names of the same likely type",
        &["type_agree", "cand_proper_words"],
        |mention, keys| {
            if is_name(mention) {
                keys.join("names", mention.meaning.type_symbol());
            }
            if !mention.core.is_pronominal() {
                keys.seek("names", mention.meaning.type_symbol(), 5);
            }
        },
    ),
];

pub fn sources() -> impl Iterator<Item = Source> {
    SEARCHES.iter().map(|search| search.source)
}

fn is_name(mention: &InText) -> bool {
    !mention.core.is_pronominal() && !mention.core.name.is_empty()
}

/// The participant that a mention stands for. Participants with no name count as one.
fn parties(mention: &InText) -> impl Iterator<Item = Symbol> {
    let party = match mention.core.person {
        _ if mention.mention.anchor.is_some() => Some(mention.mention.anchor),
        _ if mention.core.kind != Kind::Pronoun => None,
        FIRST_PERSON => Some(mention.mention.setting.speaker),
        SECOND_PERSON => Some(mention.mention.setting.addressee),
        _ => None,
    };
    party.map(Option::unwrap_or_default).into_iter()
}

/// Those of one mention.
#[derive(Default)]
struct Keys {
    /// The part of a key that tells singular from plural.
    number: Symbol,
    /// Each with how many mentions are taken.
    sought: Vec<(Symbol, usize)>,
    joined: Vec<Symbol>,
}

impl Keys {
    fn seek(&mut self, index: &str, key: Symbol, latest: usize) {
        self.sought.push((key.and_text(index), latest));
    }

    fn join(&mut self, index: &str, key: Symbol) {
        self.joined.push(key.and_text(index));
    }

    fn share(&mut self, index: &str, key: Symbol, latest: usize) {
        self.seek(index, key, latest);
        self.join(index, key);
    }
}

/// The searches whose features are in use.
pub struct Searches {
    allowed: Vec<&'static Search>,
    tells_number: bool,
    /// The user's attributes whose agreement is in use.
    attributes: Vec<String>,
    /// Whether each search by vectors is allowed.
    by_vectors: [bool; vectors::SEARCHES.len()],
}

impl Searches {
    pub fn new(usage: &Usage) -> Self {
        Self {
            allowed: SEARCHES
                .iter()
                .filter(|search| usage.allows(search.source))
                .collect(),
            tells_number: usage.has("number_agree"),
            attributes: usage.attributes(own::AGREE),
            by_vectors: vectors::SEARCHES.map(|(_, source)| usage.allows(source)),
        }
    }

    /// Pairs of anaphor and candidate, with the closest candidate first.
    pub fn pairs(&self, mentions: &[InText]) -> Vec<(u32, u32)> {
        let mut indexes: HashMap<Symbol, Vec<u32>> = HashMap::default();
        let (mut pairs, mut keys, mut further) = (Vec::new(), Keys::default(), Vec::new());
        for (mention, anaphor) in mentions.iter().zip(0u32..) {
            keys.number = Symbol(u64::from(self.tells_number && mention.core.is_plural()));
            self.allowed
                .iter()
                .for_each(|search| (search.keys)(mention, &mut keys));
            for attribute in &self.attributes {
                if let Some(value) = mention.own(attribute) {
                    keys.share("own", value.key().and_text(attribute), WITH_OWN_VALUE);
                }
            }
            let nearest = anaphor.saturating_sub(NEAREST as u32)..anaphor;
            for (key, latest) in keys.sought.drain(..) {
                let filed = indexes.get(&key).map_or(&[][..], Vec::as_slice);
                further.extend(
                    filed
                        .iter()
                        .rev()
                        .take(latest)
                        .filter(|&&at| at < nearest.start),
                );
            }
            if let Some(vectors) = &mention.interpretation.discourse.vectors {
                let allowed = vectors
                    .alike
                    .iter()
                    .zip(self.by_vectors)
                    .filter(|aspect| aspect.1);
                further.extend(allowed.flat_map(|(found, _)| &found[mention.at]));
            }
            further.sort_unstable();
            further.dedup();
            // The "I" of a quotation is linked along with its speech tag, which must find who they both are.
            let dialogue = mention.interpretation.discourse.dialogue;
            let is_apart = |&candidate: &u32| {
                let tie = dialogue.map(|dialogue| dialogue.ties[candidate as usize]);
                let bound = tie.filter(|tie| tie.is_bound_to_later(candidate as usize));
                bound
                    .and_then(|tie| tie.anchor)
                    .is_none_or(|anchor| anchor.mention != mention.at)
            };
            let candidates = further.drain(..).chain(nearest).rev().filter(is_apart);
            pairs.extend(candidates.map(|candidate| (anaphor, candidate)));
            for key in keys.joined.drain(..) {
                indexes.entry(key).or_default().push(anaphor);
            }
        }
        pairs
    }
}
