//! Dušek's features of a pronoun and a candidate together.

use foldhash::{HashMap, HashSet};

use super::word::Nominal;
use crate::coref::features::Group;
use crate::coref::features::analysis::{Symbol, Syntax, Word};
use crate::coref::features::declaration::{Declared, Subject};

/// What is counted once for a document.
pub struct Context {
    /// How many heads of clauses come before each node.
    clauses_before: Vec<usize>,
    frequency: HashMap<Symbol, usize>,
    /// Each lemma with each role that it fills in the document.
    collocations: HashSet<(Symbol, Option<Symbol>)>,
}

impl Context {
    pub fn new(syntax: &Syntax, nominals: &[Nominal]) -> Self {
        let (mut frequency, mut clauses_before, mut clauses) = (HashMap::default(), Vec::new(), 0);
        for word in &syntax.words {
            *frequency.entry(word.lemma_symbol).or_default() += 1;
            clauses_before.push(clauses);
            clauses += usize::from(word.heads_clause());
        }
        let collocation = |nominal: &Nominal| (nominal.word.lemma_symbol, nominal.role());
        Self {
            clauses_before,
            frequency,
            collocations: nominals.iter().map(collocation).collect(),
        }
    }
}

pub struct Pair<'a> {
    pub context: &'a Context,
    pub anaphor: &'a Nominal<'a>,
    pub candidate: &'a Nominal<'a>,
    /// The closest candidate has 1.
    pub rank: usize,
}

impl Subject for Pair<'static> {
    type Of<'a> = Pair<'a>;
}

type Feature = Declared<Pair<'static>>;

pub const FEATURES: &[Feature] = &[
    Feature::flag(
        "gen_agree",
        Group::Agreement,
        "They agree in gender; an unknown one agrees",
        |pair| pair.agrees_in("Gender"),
    ),
    Feature::flag(
        "num_agree",
        Group::Agreement,
        "They agree in number; an unknown one agrees",
        |pair| pair.agrees_in("Number"),
    ),
    Feature::flag(
        "lemma_agree",
        Group::Strings,
        "They have the same lemma",
        |pair| pair.anaphor.word.lemma_symbol == pair.candidate.word.lemma_symbol,
    ),
    Feature::flag(
        "fun_agree",
        Group::Roles,
        "They have the same relation",
        |pair| pair.anaphor.word.relation == pair.candidate.word.relation,
    ),
    Feature::flag(
        "akt_agree",
        Group::Roles,
        "Both are subjects or objects",
        |pair| pair.anaphor.is_core_argument() && pair.candidate.is_core_argument(),
    ),
    Feature::flag("subj_agree", Group::Roles, "Both are subjects", |pair| {
        pair.anaphor.is_subject() && pair.candidate.is_subject()
    }),
    Feature::flag(
        "tfa_agree",
        Group::Context,
        "Both are topics, or neither is",
        |pair| pair.anaphor.is_topic() == pair.candidate.is_topic(),
    ),
    Feature::flag(
        "epar_fun_agree",
        Group::Roles,
        "Their parents have the same relation",
        |pair| {
            pair.parents()
                .is_some_and(|(first, other)| first.relation == other.relation)
        },
    ),
    Feature::flag(
        "epar_lemma_agree",
        Group::Roles,
        "Their parents have the same lemma",
        |pair| {
            pair.parents()
                .is_some_and(|(first, other)| first.lemma_symbol == other.lemma_symbol)
        },
    ),
    Feature::flag("sibl", Group::Syntax, "They have the same parent", |pair| {
        pair.anaphor.word.is_sibling_of(pair.candidate.word)
    }),
    Feature::flag(
        "cand_coord",
        Group::Syntax,
        "The candidate is a conjunct",
        |pair| pair.candidate.is_coordinated(),
    ),
    Feature::flag(
        "app_in_coord",
        Group::Syntax,
        "The anaphor lies within the candidate's coordination",
        |pair| pair.is_in_own_coordination(),
    ),
    Feature::count(
        "sent_dist",
        Group::Distance,
        "How many sentences back the candidate is",
        |pair| pair.anaphor.word.sentence - pair.candidate.word.sentence,
    ),
    Feature::count(
        "cand_ord",
        Group::Distance,
        "How many nouns and pronouns back the candidate is",
        |pair| pair.rank,
    ),
    Feature::count(
        "file_deepord_dist",
        Group::Distance,
        "How many words back the candidate is",
        |pair| pair.anaphor.node - pair.candidate.node,
    ),
    Feature::count(
        "clause_dist",
        Group::Distance,
        "How many clauses apart they are",
        |pair| {
            let place = |nominal: &Nominal| pair.context.clauses_before[nominal.word.clause];
            place(pair.anaphor).abs_diff(place(pair.candidate))
        },
    ),
    Feature::flag(
        "coll",
        Group::Lexical,
        "Somewhere in the document, the candidate's lemma fills the anaphor's role under the same lemma",
        |pair| {
            let (lemma, role) = (pair.candidate.word.lemma_symbol, pair.anaphor.role());
            role.is_some() && pair.context.collocations.contains(&(lemma, role))
        },
    ),
    Feature::count(
        "cand_freq",
        Group::Lexical,
        "How often the candidate's lemma occurs in the document",
        |pair| pair.context.frequency[&pair.candidate.word.lemma_symbol],
    ),
];

impl<'a> Pair<'a> {
    fn agrees_in(&self, feature: &str) -> bool {
        let [of_anaphor, other] =
            [self.anaphor, self.candidate].map(|nominal| nominal.word.referent_feature(feature));
        let is_shared = |value: &str| other.split(',').any(|its| its == value);
        of_anaphor.is_empty() || other.is_empty() || of_anaphor.split(',').any(is_shared)
    }

    fn parents(&self) -> Option<(&'a Word<'a>, &'a Word<'a>)> {
        self.anaphor.parent().zip(self.candidate.parent())
    }

    fn is_in_own_coordination(&self) -> bool {
        let syntax = self.anaphor.syntax;
        let first_conjunct = |node: usize| {
            let word = &syntax.words[node];
            word.parent
                .filter(|_| word.relation == "conj")
                .unwrap_or(node)
        };
        let coordination = first_conjunct(self.candidate.node);
        let mut ancestry = syntax.ancestry(self.anaphor.node);
        self.candidate.is_coordinated()
            && ancestry.any(|above| first_conjunct(above) == coordination)
    }
}
