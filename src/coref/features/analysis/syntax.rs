//! A text's words as dependency trees. A text with no syntax gets guessed tags and no edges.

use std::cell::LazyCell;

use super::Symbol;
use super::guess::Guesser;
use crate::coref::corpus::text::Field;
use crate::coref::{Span, Text};

/// Features look no further than this, so that a very deep or very flat tree takes linear time.
const ANCESTORS_SEEN: usize = 12;
const CHILDREN_SEEN: usize = 64;

pub struct Word<'a> {
    /// In lower case.
    pub form: String,
    /// In lower case; the form, if the text has no lemmas.
    pub lemma: String,
    pub form_symbol: Symbol,
    pub lemma_symbol: Symbol,
    pub upos: &'a str,
    pub xpos: &'a str,
    feats: &'a str,
    pub deprel: &'a str,
    /// The universal part of `deprel`.
    pub relation: &'a str,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub depth: usize,
    /// The head of the clause that the word is in.
    pub clause: usize,
    pub sentence: usize,
}

impl<'a> Word<'a> {
    /// The value of a morphological feature, or nothing.
    pub fn feature(&self, name: &str) -> &'a str {
        self.feats
            .split('|')
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
            .unwrap_or_default()
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.feature(name).split(',').any(|listed| listed == value)
    }

    /// Gender or Number of what the word refers to, which for a possessive is the possessor.
    pub fn referent_feature(&self, name: &str) -> &'a str {
        let is_possessive =
            self.upos == "DET" && self.has("Poss", "Yes") || self.feats.contains("[psor]");
        if is_possessive && !self.is_noun() {
            self.feature(&format!("{name}[psor]"))
        } else {
            self.feature(name)
        }
    }

    pub fn is_noun(&self) -> bool {
        matches!(self.upos, "NOUN" | "PROPN")
    }

    /// Personal, possessive or reflexive.
    pub fn is_personal_pronoun(&self) -> bool {
        let unmarked = self.feature("PronType").is_empty()
            && (self.feats.is_empty() || !self.feature("Person").is_empty());
        matches!(self.upos, "PRON" | "DET") && self.has("PronType", "Prs")
            || self.upos == "PRON" && unmarked
    }

    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.parent.is_some() && self.parent == other.parent
    }

    pub fn heads_clause(&self) -> bool {
        matches!(
            self.relation,
            "root" | "ccomp" | "advcl" | "acl" | "csubj" | "parataxis"
        ) || self.relation == "conj" && self.upos == "VERB"
    }
}

pub struct Syntax<'a> {
    pub text: &'a Text,
    pub words: Vec<Word<'a>>,
    /// Whether any word has a parent.
    pub parsed: bool,
}

impl<'a> Syntax<'a> {
    pub fn new(text: &'a Text) -> Self {
        let guesser = LazyCell::new(|| Guesser::new(text));
        let words = (0..text.nodes().len()).map(|node| {
            let form = text.form(node).to_lowercase();
            let lemma =
                Some(text.get(node, Field::Lemma).to_lowercase()).filter(|lemma| !lemma.is_empty());
            let lemma = lemma.unwrap_or_else(|| form.clone());
            let (upos, feats) = match (text.get(node, Field::Upos), text.get(node, Field::Feats)) {
                ("", "") => guesser.tags(text, node, &form),
                (upos @ ("PRON" | "DET"), "") => (upos, guesser.tags(text, node, &form).1),
                tags => tags,
            };
            let (parent, deprel) = attachment(text, node);
            Word {
                form_symbol: Symbol::of(&form),
                lemma_symbol: Symbol::of(&lemma),
                form,
                lemma,
                upos,
                xpos: text.get(node, Field::Xpos),
                feats,
                deprel,
                relation: deprel.split(':').next().unwrap_or_default(),
                parent,
                children: Vec::new(),
                depth: 0,
                clause: node,
                sentence: text.nodes()[node].sentence as usize,
            }
        });
        let mut words: Vec<Word> = words.collect();
        grow_trees(&mut words);
        Self {
            text,
            parsed: words.iter().any(|word| word.parent.is_some()),
            words,
        }
    }

    pub fn parent(&self, node: usize) -> Option<&Word<'a>> {
        self.words[node].parent.map(|parent| &self.words[parent])
    }

    /// The node and those above it, as far as features look.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.words[node].parent).take(ANCESTORS_SEEN)
    }

    /// The first children, as far as features look.
    pub fn children(&self, node: usize) -> impl Iterator<Item = &Word<'a>> {
        self.words[node]
            .children
            .iter()
            .take(CHILDREN_SEEN)
            .map(|&child| &self.words[child])
    }

    /// The first child with the given universal relation.
    pub fn child(&self, node: usize, relation: &str) -> Option<&Word<'a>> {
        self.children(node).find(|child| child.relation == relation)
    }

    /// The first word, punctuation apart, whose parent lies outside the span. Without a tree: the last word before
    /// a preposition, a relative pronoun or a comma.
    pub fn head(&self, span: &Span) -> usize {
        let is_word = |node: &usize| self.words[*node].upos != "PUNCT";
        if self.parsed {
            let is_top = |node: &usize| {
                self.words[*node]
                    .parent
                    .is_none_or(|parent| !span.contains(parent))
            };
            return span
                .nodes()
                .filter(is_word)
                .find(is_top)
                .unwrap_or(span.first());
        }
        let ends_core =
            |word: &Word| word.upos == "ADP" || word.has("PronType", "Rel") || word.form == ",";
        let core = span
            .nodes()
            .take_while(|&node| node == span.first() || !ends_core(&self.words[node]));
        core.filter(is_word)
            .filter(|&node| self.words[node].upos != "PART")
            .last()
            .unwrap_or(span.first())
    }
}

/// A node's parent and relation: from HEAD for a word, and from the first of DEPS for an empty node.
fn attachment(text: &Text, node: usize) -> (Option<usize>, &str) {
    let token = text.nodes()[node];
    let (id, deprel) = if text.is_empty_node(node) {
        let link = text
            .get(node, Field::Deps)
            .split('|')
            .next()
            .and_then(|link| link.split_once(':'));
        let (parent, deprel) = link.unwrap_or_default();
        let (word, empty) = parent.split_once('.').unwrap_or((parent, "0"));
        (
            (word.parse().unwrap_or(0), empty.parse().unwrap_or(0)),
            deprel,
        )
    } else {
        ((token.head, 0), text.get(node, Field::Deprel))
    };
    let sentence = &text.sentences()[token.sentence as usize].nodes;
    let found =
        text.nodes()[sentence.clone()].binary_search_by_key(&id, |node| (node.word, node.empty));
    (found.ok().map(|at| sentence.start + at), deprel)
}

/// Fills in children, depths and clauses from the roots down. Words in a cycle, or under one, become roots.
fn grow_trees(words: &mut [Word]) {
    let mut children = vec![Vec::new(); words.len()];
    for (node, word) in words.iter().enumerate() {
        word.parent
            .into_iter()
            .for_each(|parent| children[parent].push(node));
    }
    let mut waiting: Vec<usize> = (0..words.len())
        .filter(|&node| words[node].parent.is_none())
        .collect();
    while let Some(node) = waiting.pop() {
        for &child in &children[node] {
            words[child].depth = words[node].depth + 1;
            words[child].clause = if words[child].heads_clause() {
                child
            } else {
                words[node].clause
            };
            waiting.push(child);
        }
        words[node].children = std::mem::take(&mut children[node]);
    }
    words
        .iter_mut()
        .filter(|word| word.depth == 0)
        .for_each(|word| word.parent = None);
}
