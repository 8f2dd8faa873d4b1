//! Dušek's task: a third-person pronoun against the nouns and pronouns before it, in its sentence and the last.
//!
//! The columns have his names. Where his come from tectogrammatical trees, ours are stand-ins from UD.

mod pair;
mod word;

use std::collections::BTreeMap;

use self::pair::{Context, Pair};
use self::word::Nominal;
use super::analysis::{NodeVectors, Syntax, Word};
use super::declaration::{Side, sides, spread};
use super::similarity::{Directions, OF_HEADS};
use super::{Entry, FeatureSet, Pairs, Usage};
use crate::coref::{Document, Span};

/// A text with no sentence breaks must not pair everything with everything.
const MAX_CANDIDATES: usize = 100;
const NAMED_PREPOSITIONS: usize = 10;

pub fn entries() -> Vec<Entry> {
    let of_words = [Side::CANDIDATE, Side::ANAPHOR].map(|side| side.entries(word::FEATURES));
    [of_words.concat(), Side::PAIR.entries(pair::FEATURES)].concat()
}

pub fn vector_entries() -> Vec<Entry> {
    Side::PAIR.entries(OF_HEADS)
}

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
    let usage = Usage::all(FeatureSet::PronounWithVectors);
    let nominal = |&node: &usize| Nominal {
        syntax,
        node,
        word: &words[node],
        prepositions,
    };
    let nominals: Vec<Nominal> = nodes.iter().map(nominal).collect();
    let mut columns = Vec::new();
    for (side, rows) in sides(&pairs) {
        columns.extend(spread(
            side.columns(word::FEATURES, &usage, &nominals),
            &rows,
        ));
    }
    let context = Context::new(syntax, &nominals);
    let subject = |&(anaphor, candidate): &(u32, u32)| Pair {
        context: &context,
        anaphor: &nominals[anaphor as usize],
        candidate: &nominals[candidate as usize],
        rank: (anaphor - candidate) as usize,
    };
    let subjects: Vec<Pair> = pairs.iter().map(subject).collect();
    columns.extend(Side::PAIR.columns(pair::FEATURES, &usage, &subjects));
    let spans = Vec::from_iter(nodes.iter().map(|&node| Span::new(node, node)));
    if let Some(vectors) = NodeVectors::new(syntax) {
        let directions = Directions::new(syntax, &vectors, &spans);
        columns.extend(Side::PAIR.columns(OF_HEADS, &usage, &directions.compared(&pairs)));
    }
    (spans, Pairs { pairs, columns })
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
