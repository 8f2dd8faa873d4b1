//! A vector for each node of a text.

use super::Syntax;
use crate::vectors::{Shape, WordVectors};

pub struct NodeVectors<'a> {
    vectors: &'a WordVectors,
    /// By node: the word whose vector it has. An empty node has its governor's, if that is a word.
    words: Vec<Option<usize>>,
}

impl<'a> NodeVectors<'a> {
    /// `None` for a text that was given no vectors.
    pub fn new(syntax: &Syntax<'a>) -> Option<Self> {
        let (text, vectors) = (syntax.text, syntax.text.vectors.as_ref()?);
        let mut word_of_node = vec![None; text.nodes().len()];
        for (word, node) in text.words().enumerate() {
            word_of_node[node] = Some(word);
        }
        let word_of =
            |node: usize| word_of_node[node].or_else(|| word_of_node[syntax.words[node].parent?]);
        let words = (0..word_of_node.len()).map(word_of).collect();
        Some(Self { vectors, words })
    }

    pub fn shape(&self) -> Shape {
        self.vectors.shape
    }

    /// Adds `weight` times a node's vector to `sum`.
    #[inline(always)]
    pub fn add_to(&self, node: usize, weight: f32, sum: &mut [f32]) {
        if let Some(word) = self.words[node] {
            self.vectors.add_to(word, weight, sum);
        }
    }
}
