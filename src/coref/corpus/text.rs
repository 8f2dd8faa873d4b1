//! A document's words, sentences and syntax: all that a resolver may read.

use std::ops::Range;

use super::attribute::WordValues;
use crate::coref::Span;
use crate::vectors::WordVectors;

/// The columns that are kept of each node.
#[derive(Debug, Clone, Copy)]
pub enum Field {
    Form,
    Lemma,
    Upos,
    Xpos,
    Feats,
    Deprel,
    Deps,
}

impl Field {
    pub const ALL: [Self; FIELDS] = [
        Self::Form,
        Self::Lemma,
        Self::Upos,
        Self::Xpos,
        Self::Feats,
        Self::Deprel,
        Self::Deps,
    ];
}

const FIELDS: usize = Field::Deps as usize + 1;

/// A word, or in CoNLL-U an empty node.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node {
    pub sentence: u32,
    /// The word's number in its sentence, from 1; for an empty node, that of the word before it.
    pub word: u32,
    /// The number after the point in an empty node's ID, and 0 for a word.
    pub empty: u32,
    /// The HEAD column, unchecked: the scorers do not need a valid tree. 0 is the root, or none.
    pub head: u32,
}

impl Node {
    /// Whether an ID, as a word and an empty node, may come next in a sentence. The first comes after (0, 0).
    pub fn may_follow(before: (u32, u32), (word, empty): (u32, u32)) -> bool {
        (word, empty) == (before.0 + 1, 0) || word == before.0 && empty > before.1
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sentence {
    pub nodes: Range<usize>,
    pub id: String,
    pub speaker: String,
    pub addressee: String,
    pub starts_paragraph: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    pub(in crate::coref) nodes: Vec<Node>,
    pub(in crate::coref) sentences: Vec<Sentence>,
    /// Every field of every node, end to end, and where each ends.
    pub(in crate::coref) fields: String,
    pub(in crate::coref) ends: Vec<u32>,
    /// Those that a run was given. They are no part of a stored corpus.
    pub(in crate::coref) vectors: Option<WordVectors>,
    /// The same holds for these, which a run reads from the document's lines.
    pub(in crate::coref) attributes: Vec<WordValues>,
}

impl Text {
    /// A text with no nodes, to be given the same words. It keeps their vectors.
    pub(in crate::coref) fn emptied(&self) -> Self {
        Self {
            vectors: self.vectors.clone(),
            ..Self::default()
        }
    }

    /// Adds a node to the open sentence. `fields` are in the order of [`Field`], and empty where unknown.
    pub fn push(&mut self, (word, empty): (u32, u32), head: u32, fields: [&str; FIELDS]) {
        self.nodes.push(Node {
            sentence: self.sentences.len() as u32,
            word,
            empty,
            head,
        });
        for field in fields {
            self.fields.push_str(field);
            self.ends.push(self.fields.len() as u32);
        }
    }

    /// Adds an empty node to the open sentence, with the next free ID.
    pub fn push_empty_node(&mut self, fields: [&str; FIELDS]) {
        let before = self.nodes[self.open_sentence()].last();
        let (word, empty) = before.map_or((0, 0), |node| (node.word, node.empty));
        self.push((word, empty.saturating_add(1)), 0, fields);
    }

    /// Adds a word that has no syntax.
    pub fn push_word(&mut self, form: &str, tag: &str) {
        self.push(
            (self.open_sentence().len() as u32 + 1, 0),
            0,
            [form, "", "", tag, "", "", ""],
        );
    }

    /// Whether a sentence ends after this word, where a file does not say.
    pub fn ends_sentence(form: &str) -> bool {
        [".", "!", "?"].contains(&form)
    }

    /// The nodes that no sentence holds yet.
    pub fn open_sentence(&self) -> Range<usize> {
        self.sentences
            .last()
            .map_or(0, |sentence| sentence.nodes.end)..self.nodes.len()
    }

    /// Closes the open sentence, if it has a node, with the attributes of `sentence`.
    pub fn end_sentence(&mut self, sentence: Sentence) {
        let nodes = self.open_sentence();
        if !nodes.is_empty() {
            self.sentences.push(Sentence { nodes, ..sentence });
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn sentences(&self) -> &[Sentence] {
        &self.sentences
    }

    pub fn get(&self, node: usize, field: Field) -> &str {
        self.field_at(node * FIELDS + field as usize)
    }

    /// In the order of [`Field`].
    pub fn fields_of(&self, node: usize) -> [&str; FIELDS] {
        std::array::from_fn(|field| self.field_at(node * FIELDS + field))
    }

    fn field_at(&self, at: usize) -> &str {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.fields[start as usize..self.ends[at] as usize]
    }

    pub fn form(&self, node: usize) -> &str {
        self.get(node, Field::Form)
    }

    pub fn is_empty_node(&self, node: usize) -> bool {
        self.nodes[node].empty > 0
    }

    pub fn has_trees(&self) -> bool {
        self.nodes.iter().any(|node| node.head > 0)
    }

    pub fn has_vectors(&self) -> bool {
        self.vectors.is_some()
    }

    /// The nodes that are words.
    pub fn words(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.nodes.len()).filter(|&node| !self.is_empty_node(node))
    }

    /// The forms of the nodes, with spaces between them.
    pub fn join(&self, nodes: impl Iterator<Item = usize>) -> String {
        nodes
            .map(|node| self.form(node))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The span in square brackets, with a few words on either side.
    pub fn context(&self, span: &Span) -> String {
        const WORDS: usize = 6;
        let before = self.join(span.first().saturating_sub(WORDS)..span.first());
        let after = self.join(span.last() + 1..self.nodes.len().min(span.last() + 1 + WORDS));
        format!("{before} [{}] {after}", self.join(span.nodes()))
            .trim()
            .to_string()
    }

    /// Where a node is, for a message.
    pub fn place(&self, node: usize) -> String {
        let Node { sentence, word, .. } = self.nodes[node];
        let sentence = match self.sentences[sentence as usize].id.as_str() {
            "" => (sentence + 1).to_string(),
            id => id.to_string(),
        };
        format!("sentence {sentence}, word {word} ('{}')", self.form(node))
    }
}
