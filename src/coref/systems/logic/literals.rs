//! The background predicates. The literals that are true of a mention B and an earlier mention C are one bit set.

use crate::coref::features::analysis::{Agreement, Kind, Profile};

pub type Literals = u64;

type Unary = (&'static str, fn(&Profile) -> bool);

const UNARY: [Unary; 7] = [
    ("pronoun", |mention| mention.kind == Kind::Pronoun),
    ("name", |mention| mention.kind == Kind::Name),
    ("definite", |mention| {
        mention.definite || mention.demonstrative
    }),
    ("indefinite", |mention| {
        mention
            .determiner
            .is_some_and(|determiner| determiner.has("Definite", "Ind"))
    }),
    ("bare_noun", |mention| {
        mention.kind == Kind::Noun && mention.determiner.is_none() && !mention.definite
    }),
    ("subject", |mention| mention.word.relation == "nsubj"),
    ("object", |mention| mention.word.relation == "obj"),
];

const TRUTH: &[&str] = &["0", "1"];
const AGREEMENT: &[&str] = &["unknown", "1", "0"];

/// A predicate's name, its values, and which of them holds of B and C.
type Binary = (
    &'static str,
    &'static [&'static str],
    fn(&Profile, &Profile) -> usize,
);

const BINARY: [Binary; 11] = [
    ("sent_dist", &["0", "1", "2", "3+"], |b, c| {
        b.word.sentence.abs_diff(c.word.sentence).min(3)
    }),
    ("number_agree", TRUTH, |b, c| b.number_agrees(c).into()),
    ("gender_agree", AGREEMENT, |b, c| {
        b.gender_agreement(c) as usize
    }),
    ("class_agree", AGREEMENT, |b, c| {
        b.class_agreement(c) as usize
    }),
    ("head_match", TRUTH, |b, c| b.same_head(c).into()),
    ("full_match", TRUTH, |b, c| b.same_string(c).into()),
    ("contains", TRUTH, |b, c| c.span.encloses(b.span).into()),
    ("alias", TRUTH, |b, c| b.is_alias(c).into()),
    ("apposition", TRUTH, |b, c| b.is_appositive_of(c).into()),
    ("predicate_nominal", TRUTH, |b, c| {
        b.is_predicate_of(c).into()
    }),
    ("person_agree", AGREEMENT, |b, c| {
        Agreement::between(b.person, c.person) as usize
    }),
];

pub const PREDICATES: usize = UNARY.len() + BINARY.len();
const UNARY_BITS: usize = 2 * UNARY.len();

/// The literals that speak of B alone.
pub const OF_ANAPHOR: Literals = (1 << UNARY_BITS) - 1;

/// The true literals of any two mentions of one text.
pub struct Facts<'a> {
    pub mentions: &'a [Profile<'a>],
    unary: Vec<Literals>,
}

impl<'a> Facts<'a> {
    pub fn new(mentions: &'a [Profile<'a>]) -> Self {
        let unary = |mention| {
            UNARY
                .iter()
                .enumerate()
                .map(|(at, (_, holds))| 1 << (2 * at + usize::from(holds(mention))))
                .sum()
        };
        Self {
            mentions,
            unary: mentions.iter().map(unary).collect(),
        }
    }

    pub fn of(&self, anaphor: usize, earlier: usize) -> Literals {
        let (mut literals, mut first) = (
            self.unary[anaphor] | self.unary[earlier] << UNARY_BITS,
            2 * UNARY_BITS,
        );
        for (_, values, value) in BINARY {
            literals |= 1 << (first + value(&self.mentions[anaphor], &self.mentions[earlier]));
            first += values.len();
        }
        literals
    }
}

/// Every literal in the order of the bits, with `variable` for the earlier mention.
fn names(variable: &str) -> Vec<String> {
    let unary = ["B", variable].into_iter().flat_map(|of| {
        UNARY.iter().flat_map(move |(name, _)| {
            TRUTH
                .iter()
                .map(move |value| format!("{name}({of},{value})"))
        })
    });
    let binary = BINARY.iter().flat_map(|(name, values, _)| {
        values
            .iter()
            .map(move |value| format!("{name}(B,{variable},{value})"))
    });
    unary.chain(binary).collect()
}

/// Whether each bit stands for a literal.
pub fn are_known(literals: Literals) -> bool {
    let binary: usize = BINARY.iter().map(|(_, values, _)| values.len()).sum();
    each(literals).all(|bit| bit < 2 * UNARY_BITS + binary)
}

pub fn each(mut literals: Literals) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (literals != 0).then(|| literals.trailing_zeros() as usize);
        literals &= literals.wrapping_sub(1);
        bit
    })
}

pub fn spell(literals: Literals, variable: &str) -> Vec<String> {
    let names = names(variable);
    each(literals).map(|bit| names[bit].clone()).collect()
}

/// The literals of the given spellings, with C for the earlier mention.
pub fn named(spellings: &[&str]) -> Literals {
    let names = names("C");
    spellings
        .iter()
        .map(|spelling| {
            1 << names
                .iter()
                .position(|name| name == spelling)
                .expect("a known literal")
        })
        .sum()
}
