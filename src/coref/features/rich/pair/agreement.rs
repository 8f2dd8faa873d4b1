//! Whether two mentions agree, in grammar and in meaning.

use super::{Feature, InText, Pair, Section, Single};
use crate::coref::features::Group;
use crate::coref::features::analysis::{Agreement, Symbol};
use crate::coref::features::rich::meaning::{same_type, synonyms};

pub const SECTION: Section<Pair> = Section {
    features: FEATURES,
    words: WORDS,
};

const FEATURES: &[Feature] = &[
    Feature::code(
        "number_agree",
        Group::Agreement,
        "Their numbers",
        Agreement::NAMES,
        |pair| Agreement::between(pair.anaphor.core.number, pair.candidate.core.number) as usize,
    ),
    Feature::code(
        "gender_agree",
        Group::Agreement,
        "Their genders",
        Agreement::NAMES,
        |pair| Agreement::between(pair.anaphor.core.gender, pair.candidate.core.gender) as usize,
    ),
    Feature::code(
        "person_agree",
        Group::Agreement,
        "Their persons",
        Agreement::NAMES,
        |pair| Agreement::between(pair.anaphor.core.person, pair.candidate.core.person) as usize,
    ),
    Feature::share(
        "type_agree",
        Group::Semantics,
        "The chance that they have the same entity type",
        |pair| same_type(&pair.anaphor.meaning.types, &pair.candidate.meaning.types),
    ),
    Feature::count(
        "pronoun_votes_for",
        Group::Semantics,
        "Where one is a third-person pronoun: in how many training documents its like refers to the other's head",
        |pair| pair.pronoun_votes().0 as usize,
    ),
    Feature::count(
        "pronoun_votes_against",
        Group::Semantics,
        "The same count for the other kinds of pronoun",
        |pair| pair.pronoun_votes().1 as usize,
    ),
    Feature::count(
        "synonym_votes",
        Group::Semantics,
        "In how many training documents these two different heads corefer",
        |pair| pair.synonym_votes() as usize,
    ),
];

const WORDS: &[Single] = &[Single::new(
    "kinds",
    "Both mentions at once, each as its pronoun or as its kind and type",
    &[
        "anaph_pronoun",
        "cand_pronoun",
        "anaph_kind",
        "cand_kind",
        "anaph_type",
        "cand_type",
        "type_agree",
    ],
    |pair| Some(in_brief(pair.anaphor).and(in_brief(pair.candidate))),
)];

fn in_brief(mention: &InText) -> Symbol {
    if mention.core.is_pronominal() {
        return mention.core.word.lemma_symbol;
    }
    mention
        .meaning
        .type_symbol()
        .and(Symbol(mention.core.kind as u64))
}

impl Pair<'_> {
    fn synonym_votes(&self) -> u32 {
        let (anaphor, other) = (self.anaphor, self.candidate);
        // An unknown head has no synonym, which saves many look-ups.
        let are_known = anaphor.meaning.familiarity > 0 && other.meaning.familiarity > 0;
        match are_known && self.has_no_pronoun() {
            true => anaphor
                .interpretation
                .knowledge
                .votes(synonyms(anaphor.core, other.core)),
            false => 0,
        }
    }

    /// The votes for the pronoun's class, and those for the other classes.
    fn pronoun_votes(&self) -> (u32, u32) {
        let (class, votes) = match (
            self.anaphor.mention.pronoun_class,
            self.candidate.mention.pronoun_class,
        ) {
            (Some(class), None) => (class, self.candidate.meaning.pronouns),
            (None, Some(class)) => (class, self.anaphor.meaning.pronouns),
            _ => return (0, 0),
        };
        (votes[class], votes.iter().sum::<u32>() - votes[class])
    }
}
