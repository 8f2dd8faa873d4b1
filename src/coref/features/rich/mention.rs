//! A text's mentions in their discourse, and the features of one mention.

use std::ops::Range;

use foldhash::HashMap;

use super::meaning::{Meaning, PRONOUN_CLASSES, ending, pronoun_class};
use crate::coref::Span;
use crate::coref::analysis::{Kind, Knowledge, Profile, Symbol, Syntax, Word, participant, voices};
use crate::coref::features::FeatureSink;

/// The most words of a mention that are compared with those of another.
const COMPARED_WORDS: usize = 24;
const SIBLINGS_SEEN: usize = 20;
/// Deeper nesting counts as this.
const DEEPEST_NESTING: usize = 4;

/// Where a mention stands among those that share something with it.
#[derive(Clone, Copy, Default)]
pub struct Repetition {
    pub earlier: usize,
    pub later: usize,
    pub previous: Option<usize>,
}

fn repetitions(keys: impl Iterator<Item = Symbol>) -> Vec<Repetition> {
    let mut latest: HashMap<Symbol, usize> = HashMap::default();
    let mut all: Vec<Repetition> = Vec::new();
    for (at, key) in keys.enumerate() {
        let previous = latest.insert(key, at);
        all.push(Repetition {
            earlier: previous.map_or(0, |previous| all[previous].earlier + 1),
            later: 0,
            previous,
        });
    }
    for at in (0..all.len()).rev() {
        if let Some(previous) = all[at].previous {
            all[previous].later = all[at].later + 1;
        }
    }
    all
}

fn lemma_set<'a>(words: impl Iterator<Item = &'a Word<'a>>) -> Vec<Symbol> {
    let mut lemmas: Vec<Symbol> = words
        .map(|word| word.lemma_symbol)
        .take(COMPARED_WORDS)
        .collect();
    lemmas.sort_unstable();
    lemmas.dedup();
    lemmas
}

pub struct Mention<'a> {
    pub core: Profile<'a>,
    pub meaning: Meaning,
    pub pronoun_class: Option<usize>,
    /// Every form, in order.
    pub exact: Option<Symbol>,
    /// The lemmas of the content words, of those that modify the head directly, and of proper nouns and numbers.
    pub content: Vec<Symbol>,
    pub modifiers: Vec<Symbol>,
    pub proper: Vec<Symbol>,
    pub numbers: Vec<Symbol>,
    /// The three-letter sequences of the head's lemma.
    pub trigrams: Vec<Symbol>,
    pub possessor: Option<&'a Word<'a>>,
    pub speaker: Option<Symbol>,
    pub addressee: Option<Symbol>,
    /// How many quotation marks come before it in the document, and whether one of its paragraph is open.
    pub quotation: (usize, bool),
    pub paragraph: usize,
    /// How many times the speaker has changed.
    pub turn: usize,
    pub same_head: Repetition,
    pub same_string: Repetition,
    /// The smallest mention around it.
    pub outer: Option<usize>,
}

pub struct Discourse<'a> {
    pub syntax: &'a Syntax<'a>,
    pub knowledge: Knowledge<'a>,
    pub mentions: Vec<Mention<'a>>,
    pub voices: Vec<Option<Symbol>>,
    /// The lemmas of each sentence's nouns and verbs.
    pub topics: Vec<Vec<Symbol>>,
}

impl<'a> Discourse<'a> {
    pub fn new(syntax: &'a Syntax<'a>, spans: &'a [Span], knowledge: Knowledge<'a>) -> Self {
        let (mut quotations, mut places) = (Vec::new(), Vec::new());
        let (mut quotation, mut paragraph, mut turn, mut speaker) = ((0, false), 0, 0, "");
        for sentence in syntax.text.sentences() {
            paragraph += usize::from(sentence.starts_paragraph);
            turn +=
                usize::from(std::mem::replace(&mut speaker, &sentence.speaker) != sentence.speaker);
            quotation.1 &= !sentence.starts_paragraph;
            places.push((
                paragraph,
                turn,
                participant(speaker),
                participant(&sentence.addressee),
            ));
            for word in &syntax.words[sentence.nodes.clone()] {
                if ["\"", "“", "”", "„", "«", "»", "``", "''"].contains(&word.form.as_str())
                {
                    quotation = (quotation.0 + 1, !quotation.1);
                }
                quotations.push(quotation);
            }
        }
        let topic = |nodes: &Range<usize>| {
            lemma_set(
                syntax.words[nodes.clone()]
                    .iter()
                    .filter(|word| word.is_noun() || word.upos == "VERB"),
            )
        };
        let topics = syntax
            .text
            .sentences()
            .iter()
            .map(|sentence| topic(&sentence.nodes))
            .collect();
        let profiles = Profile::all(syntax, spans, knowledge);
        let heads = repetitions(profiles.iter().map(|core| core.word.lemma_symbol));
        let strings = repetitions(
            profiles
                .iter()
                .map(|core| core.string.unwrap_or(core.word.form_symbol)),
        );
        let mut around: Vec<usize> = Vec::new();
        let mentions = profiles.into_iter().enumerate().map(|(at, core)| {
            around.retain(|&outer| spans[outer].last() >= core.span.first());
            let outer = around
                .iter()
                .copied()
                .rfind(|&outer| spans[outer].encloses(core.span));
            around.push(at);
            let (paragraph, turn, speaker, addressee) = places[core.word.sentence];
            let words = || core.span.nodes().map(|node| &syntax.words[node]);
            let lemmas =
                |wanted: &dyn Fn(&Word) -> bool| lemma_set(words().filter(|word| wanted(word)));
            let is_content = |word: &Word| {
                matches!(
                    word.upos,
                    "NOUN" | "PROPN" | "ADJ" | "NUM" | "VERB" | "X" | "SYM"
                )
            };
            let letters: Vec<u64> = format!(" {} ", core.word.lemma)
                .chars()
                .take(COMPARED_WORDS)
                .map(u64::from)
                .collect();
            // A character takes 21 bits, so three fit one symbol.
            let mut trigrams: Vec<Symbol> = letters
                .windows(3)
                .map(|three| Symbol(three[0] << 42 | three[1] << 21 | three[2]))
                .collect();
            trigrams.sort_unstable();
            Mention {
                meaning: Meaning::new(syntax, &core, knowledge),
                pronoun_class: pronoun_class(&core),
                exact: Symbol::sequence(words().map(|word| word.form_symbol)),
                content: lemmas(&is_content),
                modifiers: lemmas(&|word| is_content(word) && word.parent == Some(core.head)),
                proper: lemmas(&|word| word.upos == "PROPN"),
                numbers: lemmas(&|word| word.upos == "NUM" || word.has("NumType", "Ord")),
                trigrams,
                possessor: syntax
                    .children(core.head)
                    .find(|child| child.deprel.ends_with("poss") || child.has("Poss", "Yes")),
                speaker,
                addressee,
                quotation: quotations[core.head],
                paragraph,
                turn,
                same_head: heads[at],
                same_string: strings[at],
                outer,
                core,
            }
        });
        Self {
            syntax,
            knowledge,
            mentions: mentions.collect(),
            voices: voices(syntax, spans),
            topics,
        }
    }

    pub fn describe_mention(&self, at: usize, row: &mut impl FeatureSink) {
        self.describe_form(&self.mentions[at], row);
        self.describe_place(at, row);
        self.describe_meaning(&self.mentions[at].meaning, row);
    }

    fn describe_form(&self, mention: &Mention, row: &mut impl FeatureSink) {
        let (core, words) = (&mention.core, &self.syntax.words);
        let has = |relation: &str| {
            core.word
                .children
                .iter()
                .any(|&child| words[child].relation == relation && core.span.contains(child))
        };
        let kind = match core.kind {
            _ if self.syntax.text.is_empty_node(core.head) => "zero",
            Kind::Pronoun => "pronoun",
            Kind::OtherPronoun => "other_pronoun",
            Kind::Name => "name",
            Kind::Noun => "noun",
            Kind::Clause => "clause",
            Kind::Other => "other",
        };
        let determination = match core.determiner {
            _ if core.demonstrative => "demonstrative",
            _ if core.definite => "definite",
            _ if mention.possessor.is_some() => "possessed",
            Some(determiner) if determiner.has("PronType", "Art") => "indefinite",
            Some(_) => "quantified",
            None => "bare",
        };
        row.level("kind", kind);
        row.level(
            "pronoun",
            if core.is_pronominal() {
                &core.word.lemma
            } else {
                ""
            },
        );
        row.level("pos", core.word.upos);
        row.level("determination", determination);
        row.level("pron_type", core.word.feature("PronType"));
        row.count("number", core.number.into());
        row.count("gender", core.gender.into());
        row.count("person", core.person.into());
        row.flag("reflexive", core.word.has("Reflex", "Yes"));
        row.flag(
            "capitalised",
            self.syntax
                .text
                .form(core.head)
                .starts_with(char::is_uppercase),
        );
        row.count("length", core.span.size());
        row.count("modifiers", mention.modifiers.len());
        row.count("proper_words", mention.proper.len());
        row.flag("coordinated", core.coordinated);
        for (name, relation) in [
            ("has_clause", "acl"),
            ("has_nmod", "nmod"),
            ("has_number", "nummod"),
            ("has_adjective", "amod"),
        ] {
            row.flag(name, has(relation));
        }
        row.word(
            "head",
            if core.is_pronominal() {
                core.word.form_symbol
            } else {
                core.word.lemma_symbol
            },
        );
        row.word("ending", Symbol::of(ending(&core.word.lemma)));
        row.word("xpos", Symbol::of(core.word.xpos));
        row.word(
            "case",
            Symbol::of(core.word.feature("Case")).and_text(core.word.feature("Animacy")),
        );
        row.word("first", words[core.span.first()].lemma_symbol);
        let before_head = core
            .head
            .checked_sub(1)
            .filter(|&node| core.span.contains(node));
        row.word(
            "before_head",
            before_head
                .map(|node| words[node].lemma_symbol)
                .unwrap_or_default(),
        );
    }

    fn describe_place(&self, at: usize, row: &mut impl FeatureSink) {
        let (syntax, mention) = (self.syntax, &self.mentions[at]);
        let (core, parent) = (&mention.core, syntax.parent(mention.core.head));
        let sentence = &syntax.text.sentences()[core.word.sentence].nodes;
        let neighbour = |node: usize| syntax.words.get(node).filter(|_| sentence.contains(&node));
        let (before, after) = (
            neighbour(core.span.first().wrapping_sub(1)),
            neighbour(core.span.last() + 1),
        );
        let lemma = |word: Option<&Word>| word.map(|word| word.lemma_symbol).unwrap_or_default();
        let has_sibling = |relations: &[&str]| {
            core.word.parent.is_some_and(|parent| {
                syntax
                    .children(parent)
                    .take(SIBLINGS_SEEN)
                    .any(|child| relations.contains(&child.relation))
            })
        };
        row.level("relation", core.word.deprel);
        row.level("parent_upos", parent.map_or("", |parent| parent.upos));
        row.level("clause_relation", syntax.words[core.word.clause].relation);
        row.flag("predicate", core.predicate);
        row.flag("has_appositive", syntax.child(core.head, "appos").is_some());
        row.flag("beside_clause", has_sibling(&["csubj", "ccomp", "xcomp"]));
        row.count("depth", core.word.depth);
        row.count(
            "nesting",
            std::iter::successors(mention.outer, |&outer| self.mentions[outer].outer)
                .take(DEEPEST_NESTING)
                .count(),
        );
        row.count("position", core.span.first() - sentence.start);
        row.count("sentence_words", sentence.len());
        row.count("sentence", core.word.sentence);
        row.flag("in_heading", syntax.words[sentence.end - 1].upos != "PUNCT");
        row.flag("quoted", mention.quotation.1);
        row.count(
            "participants",
            usize::from(mention.speaker.is_some()) + usize::from(mention.addressee.is_some()),
        );
        row.count("head_earlier", mention.same_head.earlier);
        row.count("head_later", mention.same_head.later);
        row.count(
            "head_gap",
            mention
                .same_head
                .previous
                .map_or(0, |previous| at - previous),
        );
        row.count("string_earlier", mention.same_string.earlier);
        row.count("string_later", mention.same_string.later);
        row.word("before", lemma(before));
        row.word(
            "before_two",
            lemma(before).and(lemma(neighbour(core.span.first().wrapping_sub(2)))),
        );
        row.word(
            "governor_form",
            Symbol::of(parent.map_or("", |parent| parent.xpos)).and_text(core.word.relation),
        );
        row.word(
            "auxiliary",
            lemma(
                core.word
                    .parent
                    .and_then(|parent| syntax.child(parent, "aux")),
            ),
        );
        row.word(
            "subordinator",
            lemma(syntax.child(core.word.clause, "mark")),
        );
        row.word(
            "reporting_verb",
            lemma(
                syntax
                    .parent(core.word.clause)
                    .filter(|_| syntax.words[core.word.clause].relation == "ccomp"),
            ),
        );
        row.word("after", lemma(after));
        row.word(
            "tags_around",
            Symbol::of(before.map_or("", |word| word.upos))
                .and_text(after.map_or("", |word| word.upos)),
        );
        row.word("role", lemma(parent).and_text(core.word.relation));
        row.word("preposition", lemma(syntax.child(core.head, "case")));
        row.word("sentence_end", syntax.words[sentence.end - 1].form_symbol);
    }

    fn describe_meaning(&self, meaning: &Meaning, row: &mut impl FeatureSink) {
        let pronouns = meaning
            .pronouns
            .iter()
            .zip(PRONOUN_CLASSES)
            .filter(|(votes, _)| **votes > 0);
        row.level(
            "type",
            meaning
                .likeliest
                .map_or("", |at| &self.knowledge.types()[at]),
        );
        row.share(
            "type_share",
            meaning.likeliest.map_or(0.0, |at| meaning.types[at]),
        );
        row.level(
            "usual_pronoun",
            pronouns
                .max_by_key(|(votes, _)| **votes)
                .map_or("", |(_, class)| class),
        );
        row.count("familiarity", meaning.familiarity as usize);
        row.share("first_use_refers", meaning.habits[0]);
        row.share("repeated_use_refers", meaning.habits[1]);
    }
}
