//! The words of a text that may head a mention, and the places where each mention may start and end.

use std::collections::BTreeSet;

use crate::coref::features::analysis::{Symbol, Syntax, Word};
use crate::coref::format::MAX_NESTING;
use crate::coref::{Span, Text};

/// How far an edge may lie from its head, which keeps the mentions found within the limit on nesting.
const REACH: usize = MAX_NESTING / 4 - 1;

/// A word that may head a mention: alone, or with its conjuncts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MentionHead {
    pub node: usize,
    pub coordinated: bool,
}

impl MentionHead {
    pub fn of(syntax: &Syntax, span: &Span) -> Self {
        let head = syntax.head(span);
        let is_conjunct = |&child: &usize| {
            child > head && syntax.words[child].relation == "conj" && span.contains(child)
        };
        Self {
            node: head,
            coordinated: syntax.words[head].children.iter().any(is_conjunct),
        }
    }

    /// What the lexicon counts: the lemma alone, in its relation, under its parent and after its preposition.
    pub fn cues(self, syntax: &Syntax) -> [Symbol; 4] {
        let word = &syntax.words[self.node];
        let lemma = word
            .lemma_symbol
            .and_text(word.upos)
            .and(Symbol(self.coordinated.into()));
        let with = |role: &str, other: Option<&Word>| {
            lemma
                .and_text(role)
                .and(other.map(|word| word.lemma_symbol).unwrap_or_default())
        };
        [
            lemma,
            lemma.and_text(word.deprel),
            with("under", syntax.parent(self.node)),
            with("after", syntax.child(self.node, "case")),
        ]
    }
}

/// One place where a mention may start or end.
pub struct Edge {
    pub head: MentionHead,
    pub is_end: bool,
    pub node: usize,
    /// The outermost child taken in, the first one left out, and how many are left out.
    pub inside: Option<usize>,
    pub outside: Option<usize>,
    pub left_out: usize,
}

pub struct Trees<'a> {
    pub syntax: Syntax<'a>,
    pub heads: Vec<MentionHead>,
    /// The first and last node of each word's subtree.
    pub extents: Vec<[usize; 2]>,
}

impl<'a> Trees<'a> {
    pub fn new(text: &'a Text, tags: &BTreeSet<String>) -> Self {
        let syntax = Syntax::new(text);
        let words = &syntax.words;
        let mut extents: Vec<[usize; 2]> = (0..words.len()).map(|node| [node, node]).collect();
        let mut deepest_first: Vec<usize> = (0..words.len()).collect();
        deepest_first.sort_by_key(|&node| std::cmp::Reverse(words[node].depth));
        for (node, parent) in deepest_first
            .into_iter()
            .filter_map(|node| Some((node, words[node].parent?)))
        {
            extents[parent] = [
                extents[parent][0].min(extents[node][0]),
                extents[parent][1].max(extents[node][1]),
            ];
        }
        let mut heads = Vec::new();
        for node in (0..words.len()).filter(|&node| tags.contains(words[node].upos)) {
            heads.push(MentionHead {
                node,
                coordinated: false,
            });
            heads.extend(syntax.child(node, "conj").map(|_| MentionHead {
                node,
                coordinated: true,
            }));
        }
        Self {
            syntax,
            heads,
            extents,
        }
    }

    /// Where a head's mention may start, or end, from the head outward.
    pub fn edges(&self, head: MentionHead, is_end: bool) -> Vec<Edge> {
        let words = &self.syntax.words;
        let mut children: Vec<usize> = words[head.node]
            .children
            .iter()
            .copied()
            .filter(|&child| (child > head.node) == is_end)
            .collect();
        children.sort_by_key(|child| child.abs_diff(head.node));
        let conjunct = children
            .iter()
            .position(|&child| is_end && words[child].relation == "conj");
        let taken = match conjunct {
            Some(at) if head.coordinated => at + 1..=children.len(),
            _ => 0..=conjunct.unwrap_or(children.len()),
        };
        let edge = |taken: usize| {
            let inside = taken.checked_sub(1).map(|at| children[at]);
            let mut node =
                inside.map_or(head.node, |child| self.extents[child][usize::from(is_end)]);
            node = node.clamp(head.node.saturating_sub(REACH), head.node + REACH);
            while node != head.node
                && [",", ".", ";", ":", "-", "–", "—"].contains(&words[node].form.as_str())
            {
                node = if node > head.node { node - 1 } else { node + 1 };
            }
            Edge {
                head,
                is_end,
                node,
                inside,
                outside: children.get(taken).copied(),
                left_out: children.len() - taken,
            }
        };
        let mut edges: Vec<Edge> = taken.take(REACH).map(edge).collect();
        edges.dedup_by_key(|edge| edge.node);
        edges
    }
}
