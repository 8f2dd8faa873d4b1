//! Dušek's task: a third-person pronoun against the nouns and pronouns before it, in its sentence and the last.
//!
//! The columns have his names. Where his come from tectogrammatical trees, ours are stand-ins from UD.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::rows::{Columns, FeatureSink, Pairs};
use crate::coref::analysis::{Symbol, Syntax, Word};
use crate::coref::{Document, Span};

/// A text with no sentence breaks must not pair everything with everything.
const MAX_CANDIDATES: usize = 100;
const NAMED_PREPOSITIONS: usize = 10;
/// A longer tag is taken to be positional.
const LONGEST_PLAIN_TAG: usize = 8;

/// The prepositions that get a level of their own: the ten most frequent in training.
pub fn frequent_prepositions(train: &[Document]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for document in train {
        let words = Syntax::new(&document.text).words.into_iter();
        words
            .filter(|word| word.relation == "case")
            .for_each(|word| *counts.entry(word.lemma).or_default() += 1);
    }
    let mut lemmas: Vec<&String> = counts.keys().collect();
    lemmas.sort_by_key(|lemma| std::cmp::Reverse(counts[*lemma]));
    lemmas
        .into_iter()
        .take(NAMED_PREPOSITIONS)
        .cloned()
        .collect()
}

fn is_anaphor(word: &Word) -> bool {
    word.is_personal_pronoun()
        && word.relation != "expl"
        && !word.has("Person", "1")
        && !word.has("Person", "2")
}

/// The words that stand as mentions, each as a span, and their pairs.
pub fn describe(syntax: &Syntax, prepositions: &[String]) -> (Vec<Span>, Pairs) {
    let words = &syntax.words;
    let is_nominal =
        |word: &Word| word.is_noun() || word.upos == "PRON" || word.is_personal_pronoun();
    let nodes: Vec<usize> = (0..words.len())
        .filter(|&node| is_nominal(&words[node]))
        .collect();
    let mut pairs = Vec::new();
    for (anaphor, &node) in nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| is_anaphor(&words[**node]))
    {
        let near = (0..anaphor)
            .rev()
            .take_while(|&at| words[nodes[at]].sentence + 1 >= words[node].sentence);
        pairs.extend(
            near.take(MAX_CANDIDATES)
                .map(|candidate| (anaphor as u32, candidate as u32)),
        );
    }
    let context = Context::new(syntax, &nodes);
    let mut columns = Pairs::spread(
        &pairs,
        &Columns::of(&nodes, |&node, row| {
            describe_word(syntax, node, prepositions, row)
        }),
    );
    columns.extend(Columns::of(&pairs, |&(anaphor, candidate), row| {
        context.describe_pair(
            nodes[anaphor as usize],
            nodes[candidate as usize],
            (anaphor - candidate) as usize,
            row,
        );
    }));
    (
        nodes.iter().map(|&node| Span::new(node, node)).collect(),
        Pairs { pairs, columns },
    )
}

/// Whether the words of each pair head mentions of one entity.
pub fn labels(
    syntax: &Syntax,
    document: &Document,
    words: &[Span],
    pairs: &[(u32, u32)],
) -> Vec<bool> {
    let mut entities = vec![Vec::new(); syntax.words.len()];
    document
        .mentions
        .iter()
        .for_each(|mention| entities[syntax.head(&mention.span)].push(mention.entity));
    let of = |at: u32| &entities[words[at as usize].first()];
    pairs
        .iter()
        .map(|&(anaphor, candidate)| {
            of(anaphor)
                .iter()
                .any(|entity| of(candidate).contains(entity))
        })
        .collect()
}

fn is_subject(word: &Word) -> bool {
    word.relation == "nsubj"
}

fn is_core_argument(word: &Word) -> bool {
    matches!(word.relation, "nsubj" | "obj" | "iobj")
}

/// Before the head of its clause, where the topic usually stands.
fn is_topic(syntax: &Syntax, node: usize) -> bool {
    node < syntax.words[node].clause
}

fn describe_word(syntax: &Syntax, node: usize, prepositions: &[String], row: &mut Columns) {
    let (word, parent) = (&syntax.words[node], syntax.parent(node));
    // A positional tag, such as Czech has, gives the detailed part of speech in its first two letters.
    let tag = word
        .xpos
        .get(..2)
        .filter(|_| word.xpos.len() > LONGEST_PLAIN_TAG)
        .unwrap_or(word.xpos);
    let preposition = syntax.child(node, "case").map(|case| &case.lemma);
    let mut definiteness = [word]
        .into_iter()
        .chain(syntax.child(node, "det"))
        .map(|own| own.feature("Definite"));
    row.level("gen", word.referent_feature("Gender"));
    row.level("num", word.referent_feature("Number"));
    row.level("fun", word.relation);
    row.level("afun", word.deprel);
    row.level("apos", word.upos);
    row.level("asubpos", &format!("t{tag}"));
    row.level("acase", word.feature("Case"));
    row.level(
        "apers",
        &format!(
            "p{}",
            Some(word.feature("Person"))
                .filter(|own| !own.is_empty())
                .unwrap_or("undef")
        ),
    );
    row.level("aposs", word.feature("Poss"));
    row.level("tfa", if is_topic(syntax, node) { "t" } else { "f" });
    row.level("epar_fun", parent.map_or("", |parent| parent.relation));
    row.level("epar_pos", parent.map_or("", |parent| parent.upos));
    row.level("clause_fun", syntax.words[word.clause].relation);
    row.level(
        "prep",
        preposition.map_or("none", |lemma| {
            if prepositions.contains(lemma) {
                lemma
            } else {
                "other"
            }
        }),
    );
    row.level(
        "def",
        definiteness
            .find(|value| !value.is_empty())
            .unwrap_or("bare"),
    );
    row.flag("subj", is_subject(word));
    row.flag("akt", is_core_argument(word));
    row.count("depth", word.depth);
}

struct Context<'a> {
    syntax: &'a Syntax<'a>,
    /// How many heads of clauses come before each node.
    clauses_before: Vec<usize>,
    frequency: HashMap<Symbol, usize>,
    /// Each lemma with each role that it fills in the document.
    collocations: HashSet<(Symbol, Option<Symbol>)>,
}

/// The word's relation to the lemma of its parent.
fn role(syntax: &Syntax, node: usize) -> Option<Symbol> {
    syntax
        .parent(node)
        .map(|parent| parent.lemma_symbol.and_text(syntax.words[node].relation))
}

impl<'a> Context<'a> {
    fn new(syntax: &'a Syntax<'a>, nodes: &[usize]) -> Self {
        let mut frequency = HashMap::default();
        syntax
            .words
            .iter()
            .for_each(|word| *frequency.entry(word.lemma_symbol).or_default() += 1);
        let running = syntax.words.iter().scan(0, |seen, word| {
            Some(std::mem::replace(
                seen,
                *seen + usize::from(word.heads_clause()),
            ))
        });
        Self {
            syntax,
            clauses_before: running.collect(),
            frequency,
            collocations: nodes
                .iter()
                .map(|&node| (syntax.words[node].lemma_symbol, role(syntax, node)))
                .collect(),
        }
    }

    fn describe_pair(&self, anaphor: usize, candidate: usize, rank: usize, row: &mut Columns) {
        let syntax = self.syntax;
        let (own, other) = (&syntax.words[anaphor], &syntax.words[candidate]);
        let agrees = |name: &str| {
            let (own, other) = (own.referent_feature(name), other.referent_feature(name));
            own.is_empty()
                || other.is_empty()
                || own
                    .split(',')
                    .any(|value| other.split(',').any(|its| its == value))
        };
        let parents = syntax.parent(anaphor).zip(syntax.parent(candidate));
        let coordinated = |node: usize| {
            syntax.words[node].relation == "conj" || syntax.child(node, "conj").is_some()
        };
        let first_conjunct = |node: usize| {
            syntax.words[node]
                .parent
                .filter(|_| syntax.words[node].relation == "conj")
                .unwrap_or(node)
        };
        let in_own_coordination = coordinated(candidate)
            && syntax
                .ancestry(anaphor)
                .any(|above| first_conjunct(above) == first_conjunct(candidate));
        let role = role(syntax, anaphor);
        row.flag("gen_agree", agrees("Gender"));
        row.flag("num_agree", agrees("Number"));
        row.flag("lemma_agree", own.lemma_symbol == other.lemma_symbol);
        row.flag("fun_agree", own.relation == other.relation);
        row.flag(
            "akt_agree",
            is_core_argument(own) && is_core_argument(other),
        );
        row.flag("subj_agree", is_subject(own) && is_subject(other));
        row.flag(
            "tfa_agree",
            is_topic(syntax, anaphor) == is_topic(syntax, candidate),
        );
        row.flag(
            "epar_fun_agree",
            parents.is_some_and(|(own, other)| own.relation == other.relation),
        );
        row.flag(
            "epar_lemma_agree",
            parents.is_some_and(|(own, other)| own.lemma_symbol == other.lemma_symbol),
        );
        row.flag("sibl", own.parent.is_some() && own.parent == other.parent);
        row.flag("cand_coord", coordinated(candidate));
        row.flag("app_in_coord", in_own_coordination);
        row.count("sent_dist", own.sentence - other.sentence);
        row.count("cand_ord", rank);
        row.count("file_deepord_dist", anaphor - candidate);
        row.count(
            "clause_dist",
            self.clauses_before[own.clause].abs_diff(self.clauses_before[other.clause]),
        );
        row.flag(
            "coll",
            role.is_some() && self.collocations.contains(&(other.lemma_symbol, role)),
        );
        row.count("cand_freq", self.frequency[&other.lemma_symbol]);
    }
}
