//! The places where a text may have a zero, and their features.

use foldhash::HashMap;

use super::Slots;
use crate::coref::Text;
use crate::coref::features::analysis::{Knowledge, Symbol, Syntax, Word};
use crate::coref::features::{Columns, FeatureSink};
use crate::table::Column;

/// A rate is rounded to this many steps, which keeps its column's values few.
const RATE_STEPS: f64 = 20.0;
const CUES: [&str; 4] = ["lemma", "role", "tag", "frame"];
const WORD_FEATURES: [&str; 7] = [
    "VerbForm", "Mood", "Tense", "Voice", "Aspect", "Case", "Animacy",
];
const CHILD_RELATIONS: [&str; 18] = [
    "nsubj", "csubj", "obj", "iobj", "obl", "ccomp", "xcomp", "expl", "cop", "aux", "mark", "cc",
    "conj", "advcl", "nmod", "det", "case", "vocative",
];

/// A word, and a relation in which it may have a zero child.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gap<'a> {
    pub parent: usize,
    pub relation: &'a str,
}

impl Gap<'_> {
    fn universal_relation(&self) -> &str {
        self.relation.split(':').next().unwrap_or_default()
    }

    pub fn is_subject(&self) -> bool {
        self.universal_relation() == "nsubj"
    }
}

/// Each is empty where no word shows it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Agreement<'a> {
    pub person: &'a str,
    pub number: &'a str,
    pub gender: &'a str,
}

impl<'a> Agreement<'a> {
    /// What a predicate's auxiliaries, or else the word itself, say of its subject.
    pub fn of_predicate(syntax: &Syntax<'a>, node: usize) -> Self {
        let value = |name: &str| {
            let words = auxiliaries(syntax, node).chain([&syntax.words[node]]);
            words
                .map(|word| word.feature(name))
                .find(|value| !value.is_empty())
                .unwrap_or_default()
        };
        Self {
            person: value("Person"),
            number: value("Number"),
            gender: value("Gender"),
        }
    }

    fn of_referent(word: &Word<'a>) -> Self {
        Self {
            person: word.feature("Person"),
            number: word.referent_feature("Number"),
            gender: word.referent_feature("Gender"),
        }
    }

    /// The speaker, the hearer or a third party, in the singular or the plural.
    fn party(self) -> (&'a str, &'a str) {
        (
            if self.person.is_empty() {
                "3"
            } else {
                self.person
            },
            self.number,
        )
    }
}

fn auxiliaries<'s, 'a>(syntax: &'s Syntax<'a>, node: usize) -> impl Iterator<Item = &'s Word<'a>> {
    syntax
        .children(node)
        .filter(|child| matches!(child.relation, "aux" | "cop"))
}

/// What a word may be to a zero nearby.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    PredicateWithSubject,
    PredicateWithoutSubject,
    Pronoun,
    Reflexive,
    Noun,
    Vocative,
}

const ROLES: [(Role, &str); 6] = [
    (Role::PredicateWithSubject, "subjects"),
    (Role::PredicateWithoutSubject, "no_subjects"),
    (Role::Pronoun, "pronouns"),
    (Role::Reflexive, "reflexives"),
    (Role::Noun, "nouns"),
    (Role::Vocative, "vocatives"),
];

fn role_of<'a>(syntax: &Syntax<'a>, node: usize) -> Option<(Role, Agreement<'a>)> {
    let word = &syntax.words[node];
    let is_finite = |word: &Word| {
        word.has("VerbForm", "Fin") || word.has("VerbForm", "Part") && word.upos != "ADJ"
    };
    let is_predicate = is_finite(word) || auxiliaries(syntax, node).next().is_some();
    let role = match word.relation {
        "aux" | "cop" | "expl" => return None,
        _ if is_predicate => {
            let has_subject = syntax
                .children(node)
                .any(|child| child.relation.ends_with("subj"));
            let role = if has_subject {
                Role::PredicateWithSubject
            } else {
                Role::PredicateWithoutSubject
            };
            return Some((role, Agreement::of_predicate(syntax, node)));
        }
        "vocative" => Role::Vocative,
        _ if word.has("Reflex", "Yes") => Role::Reflexive,
        _ if word.is_personal_pronoun() => Role::Pronoun,
        _ if word.is_noun() || word.upos == "PRON" => Role::Noun,
        _ => return None,
    };
    Some((role, Agreement::of_referent(word)))
}

/// A role, and the party that a word in it must stand for, if any.
type Company<'a> = (Role, Option<(&'a str, &'a str)>);

pub struct Gaps<'a> {
    pub syntax: Syntax<'a>,
    /// In the order of their words.
    pub all: Vec<Gap<'a>>,
    roles: Vec<Option<Role>>,
    /// The words of each kind, in order. A zero is marked only where it corefers with something.
    company: HashMap<Company<'a>, Vec<usize>>,
}

impl<'a> Gaps<'a> {
    pub fn new(text: &'a Text, slots: &'a Slots) -> Self {
        let syntax = Syntax::new(text);
        let (mut all, mut roles, mut company) =
            (Vec::new(), Vec::new(), HashMap::<_, Vec<usize>>::default());
        for (parent, word) in syntax.words.iter().enumerate() {
            let relations = slots.get(word.upos).into_iter().flatten();
            all.extend(relations.map(|relation| Gap { parent, relation }));
            let role = role_of(&syntax, parent);
            roles.push(role.map(|(role, _)| role));
            if let Some((role, agreement)) = role {
                for party in [None, Some(agreement.party())] {
                    company.entry((role, party)).or_default().push(parent);
                }
            }
        }
        Self {
            syntax,
            all,
            roles,
            company,
        }
    }

    /// What the lexicon counts, in the order of [`CUES`].
    fn cues(&self, gap: Gap) -> [Symbol; 4] {
        let (word, relation) = (&self.syntax.words[gap.parent], Symbol::of(gap.relation));
        let lemma = relation.and(word.lemma_symbol);
        let has = |relation| Symbol(self.syntax.child(gap.parent, relation).is_some().into());
        [
            lemma,
            lemma.and_text(word.relation),
            relation
                .and_text("tag")
                .and_text(word.xpos)
                .and(has("nsubj")),
            lemma
                .and(has("nsubj"))
                .and(has("obj"))
                .and(has("expl"))
                .and(has("xcomp")),
        ]
    }

    pub fn facts(&self, gap: Gap, is_filled: bool) -> [Symbol; 4] {
        self.cues(gap).map(|cue| cue.and(Symbol(is_filled.into())))
    }

    pub fn describe(&self, knowledge: Knowledge) -> Vec<Column> {
        Columns::of(&self.all, |&gap, row| {
            row.level("zero_relation", gap.relation);
            let [filled, empty] = [true, false].map(|is_filled| self.facts(gap, is_filled));
            for (at, name) in CUES.into_iter().enumerate() {
                let [yes, no] =
                    [filled[at], empty[at]].map(|fact| f64::from(knowledge.votes(fact)));
                row.number(
                    &format!("{name}_rate"),
                    (RATE_STEPS * yes / (yes + no)).round(),
                );
                row.number(&format!("{name}_votes"), yes + no);
            }
            let agreement = Agreement::of_predicate(&self.syntax, gap.parent);
            self.describe_word(gap, agreement, row);
            self.describe_parent(gap.parent, agreement, row);
            self.describe_company(gap.parent, agreement, row);
        })
    }

    fn describe_word(&self, gap: Gap, agreement: Agreement, row: &mut Columns) {
        let (syntax, word) = (&self.syntax, &self.syntax.words[gap.parent]);
        row.level("upos", word.upos);
        row.level("relation", word.deprel);
        row.level("person", agreement.person);
        row.level("number", agreement.number);
        row.level("gender", agreement.gender);
        row.flag(
            "lacks_subject",
            self.roles[gap.parent] == Some(Role::PredicateWithoutSubject),
        );
        for feature in WORD_FEATURES {
            row.level(feature, word.feature(feature));
        }
        for relation in CHILD_RELATIONS {
            row.flag(relation, syntax.child(gap.parent, relation).is_some());
        }
        // An enhanced relation may end in a case, as `nmod:gen` does.
        let case = gap.relation.rsplit(':').next().unwrap_or_default();
        let has_case = |child: &Word| child.feature("Case").eq_ignore_ascii_case(case);
        row.flag(
            "has_child_in_case",
            syntax.children(gap.parent).any(has_case),
        );
        row.flag(
            "has_child_in_relation",
            syntax.child(gap.parent, gap.universal_relation()).is_some(),
        );
        row.level(
            "expletive",
            syntax
                .child(gap.parent, "expl")
                .map_or("", |child| child.deprel),
        );
        row.level(
            "marker",
            syntax
                .child(gap.parent, "mark")
                .map_or("", |child| &child.lemma),
        );
        row.count("children", word.children.len());
        row.count("depth", word.depth);
    }

    fn describe_parent(&self, node: usize, agreement: Agreement, row: &mut Columns) {
        let (syntax, parent) = (&self.syntax, self.syntax.words[node].parent);
        let of_parent = parent
            .map(|parent| Agreement::of_predicate(syntax, parent))
            .unwrap_or_default();
        let role = parent.and_then(|parent| self.roles[parent]);
        row.level(
            "parent_upos",
            syntax.parent(node).map_or("", |parent| parent.upos),
        );
        row.level(
            "parent_relation",
            syntax.parent(node).map_or("", |parent| parent.relation),
        );
        row.level("parent_person", of_parent.person);
        row.flag(
            "parent_has_subject",
            role == Some(Role::PredicateWithSubject),
        );
        row.flag(
            "parent_lacks_subject",
            role == Some(Role::PredicateWithoutSubject),
        );
        row.flag("parent_same_party", of_parent.party() == agreement.party());
        row.flag("parent_same_agreement", of_parent == agreement);
        row.flag("parent_before", parent.is_some_and(|parent| parent < node));
    }

    /// How many words of each role stand before and after the word in its sentence, and in the sentence before.
    fn describe_company(&self, node: usize, agreement: Agreement<'a>, row: &mut Columns) {
        let (sentences, sentence_at) = (
            self.syntax.text.sentences(),
            self.syntax.words[node].sentence,
        );
        let (start, end) = (
            sentences[sentence_at].nodes.start,
            sentences[sentence_at].nodes.end,
        );
        let earlier = sentences[sentence_at.saturating_sub(1)].nodes.start;
        let count = |company: Company<'a>, from: usize, to: usize| {
            let words = self.company.get(&company).map_or(&[][..], Vec::as_slice);
            words.partition_point(|&word| word < to) - words.partition_point(|&word| word < from)
        };
        let mut of_same_party = 0;
        for (role, name) in ROLES {
            let agreeing = (role, Some(agreement.party()));
            let [before, after] = [count(agreeing, start, node), count(agreeing, node + 1, end)];
            row.count(&format!("agreeing_{name}_before"), before);
            row.count(&format!("agreeing_{name}_after"), after);
            row.count(
                &format!("agreeing_{name}_earlier"),
                count(agreeing, earlier, start),
            );
            row.count(name, count((role, None), start, end));
            of_same_party += before + after;
        }
        row.count("agreeing_words", of_same_party);
        row.count("words_before", node - start);
        row.count("sentence_words", end - start);
    }
}
