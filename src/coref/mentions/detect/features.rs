//! The features of a possible head, and of a possible edge.

use foldhash::{HashMap, HashSet};

use super::trees::{Edge, MentionHead, Trees};
use crate::coref::features::analysis::{Knowledge, Symbol, Word};
use crate::coref::features::{Columns, FeatureSink};
use crate::table::Column;

/// A rate is rounded to this many steps, which keeps its column's values few.
const RATE_STEPS: f64 = 20.0;

impl Edge {
    /// The node just outside it, which the text may not have.
    fn beyond(&self) -> usize {
        match self.is_end {
            true => self.node + 1,
            false => self.node.wrapping_sub(1),
        }
    }
}

impl Trees<'_> {
    fn describe_role(&self, head: MentionHead, row: &mut Columns) {
        let (syntax, word) = (&self.syntax, &self.syntax.words[head.node]);
        row.flag("coordinated", head.coordinated);
        row.level("upos", word.upos);
        row.level("relation", word.deprel);
        row.level(
            "parent_upos",
            syntax.parent(head.node).map_or("", |parent| parent.upos),
        );
        for relation in ["cop", "det", "case", "conj"] {
            row.flag(relation, syntax.child(head.node, relation).is_some());
        }
    }

    pub fn describe_heads(&self, knowledge: Knowledge) -> Vec<Column> {
        let (syntax, words) = (&self.syntax, &self.syntax.words);
        let mut frequency: HashMap<Symbol, usize> = HashMap::default();
        words
            .iter()
            .for_each(|word| *frequency.entry(word.lemma_symbol).or_default() += 1);
        let phrase_heads: HashSet<Symbol> = words
            .iter()
            .filter(|word| word.relation != "compound")
            .map(|word| word.lemma_symbol)
            .collect();
        let mut columns = Columns::of(&self.heads, |&head, row| {
            let (word, parent) = (&words[head.node], syntax.parent(head.node));
            self.describe_role(head, row);
            for (cue, name) in
                head.cues(syntax)
                    .into_iter()
                    .zip(["lemma", "relation", "parent", "preposition"])
            {
                let [yes, no] =
                    ["yes", "no"].map(|label| f64::from(knowledge.votes(cue.and_text(label))));
                row.number(
                    &format!("{name}_rate"),
                    (RATE_STEPS * yes / (yes + no)).round(),
                );
                row.number(&format!("{name}_votes"), yes + no);
            }
            for feature in [
                "PronType", "Number", "Person", "NumType", "VerbForm", "Definite",
            ] {
                row.level(feature, word.feature(feature));
            }
            for relation in [
                "amod", "nmod", "compound", "nummod", "acl", "nsubj", "fixed",
            ] {
                row.flag(relation, syntax.child(head.node, relation).is_some());
            }
            row.level(
                "parent_relation",
                parent.map_or("", |parent| parent.relation),
            );
            row.level(
                "upos_before",
                words
                    .get(head.node.wrapping_sub(1))
                    .map_or("", |word| word.upos),
            );
            row.level(
                "upos_after",
                words.get(head.node + 1).map_or("", |word| word.upos),
            );
            row.flag(
                "capitalised",
                syntax.text.form(head.node).starts_with(char::is_uppercase),
            );
            row.flag("empty_node", syntax.text.is_empty_node(head.node));
            row.flag("heads_elsewhere", phrase_heads.contains(&word.lemma_symbol));
            row.count("frequency", frequency[&word.lemma_symbol]);
            row.count(
                "parent_frequency",
                parent.map_or(0, |parent| frequency[&parent.lemma_symbol]),
            );
            row.count(
                "subtree",
                self.extents[head.node][1] - self.extents[head.node][0],
            );
            row.count(
                "sentence_words",
                syntax.text.sentences()[word.sentence].nodes.len(),
            );
        });
        for attribute in &syntax.text.attributes {
            let values = self
                .heads
                .iter()
                .map(|head| attribute.of_head(syntax, head.node));
            columns.push(attribute.column("head_", values));
        }
        columns
    }

    pub fn describe_edges(&self, edges: &[Edge]) -> Vec<Column> {
        let words = &self.syntax.words;
        let closed_class = |word: &'_ Word| {
            if matches!(word.upos, "PUNCT" | "PART") {
                word.form.clone()
            } else {
                word.upos.into()
            }
        };
        let mut columns = Columns::of(edges, |edge, row| {
            let (inside, outside) = (
                edge.inside.map(|child| &words[child]),
                edge.outside.map(|child| &words[child]),
            );
            let beyond = words.get(edge.beyond());
            let between = edge.node.min(edge.head.node)..=edge.node.max(edge.head.node);
            let holds = |relations: &[&str]| {
                words[between.clone()].iter().any(|word| {
                    word.parent == Some(edge.head.node) && relations.contains(&word.relation)
                })
            };
            self.describe_role(edge.head, row);
            row.flag("is_end", edge.is_end);
            row.level("inside", inside.map_or("", |word| word.deprel));
            row.level("outside", outside.map_or("", |word| word.deprel));
            row.level("inside_upos", inside.map_or("", |word| word.upos));
            row.level("at_edge", &closed_class(&words[edge.node]));
            row.level("beyond_edge", &beyond.map(closed_class).unwrap_or_default());
            row.count("left_out", edge.left_out);
            row.count("distance", edge.node.abs_diff(edge.head.node));
            row.flag("holds_preposition", holds(&["case", "mark", "cc"]));
            row.flag(
                "holds_clause",
                holds(&["cop", "nsubj", "parataxis", "advcl"]),
            );
            row.flag("holds_apposition", holds(&["appos"]));
        });
        for attribute in &self.syntax.text.attributes {
            let values = |node: fn(&Edge) -> usize| {
                edges.iter().map(move |edge| attribute.of_word(node(edge)))
            };
            columns.push(attribute.column("head_", values(|edge| edge.head.node)));
            columns.push(attribute.column("edge_", values(|edge| edge.node)));
            columns.push(attribute.column("beyond_", values(Edge::beyond)));
        }
        columns
    }
}
