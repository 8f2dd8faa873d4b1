//! Finds mentions in dependency trees.
//!
//! One model says which words head a mention. Another picks each edge among the ends of the head's subtrees, so a
//! corpus's own conventions (prepositions, relative clauses, appositions) are learnt and not assumed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::analysis::{Knowledge, Lexicon, Symbol, Syntax, Word};
use super::example::{Example, learn_lexicon};
use super::features::{Columns, Row, learning_table, stack};
use super::format::MAX_NESTING;
use super::pair_classifier::PairClassifier;
use super::{Span, Text};
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::table::Column;

/// How far an edge may lie from its head, which keeps the mentions found within the limit on nesting.
const REACH: usize = MAX_NESTING / 4 - 1;

const BOOST: [(&str, &str); 3] = [("trees", "200"), ("rate", "0.1"), ("patience", "0")];

/// A word that may head a mention: alone, or with its conjuncts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Seat {
    head: usize,
    coordinated: bool,
}

impl Seat {
    fn of(syntax: &Syntax, span: &Span) -> Self {
        let head = syntax.head(span);
        let is_conjunct = |&child: &usize| {
            child > head && syntax.words[child].relation == "conj" && span.contains(child)
        };
        Self {
            head,
            coordinated: syntax.words[head].children.iter().any(is_conjunct),
        }
    }

    /// What the lexicon counts: the lemma alone, in its relation, under its parent and after its preposition.
    fn cues(self, syntax: &Syntax) -> [Symbol; 4] {
        let word = &syntax.words[self.head];
        let lemma = word
            .lemma_symbol
            .and_text(word.upos)
            .and(Symbol(self.coordinated.into()));
        let with = |role: &str, other: Option<&Word>| {
            lemma
                .and_text(role)
                .and(other.map(|own| own.lemma_symbol).unwrap_or_default())
        };
        [
            lemma,
            lemma.and_text(word.deprel),
            with("under", syntax.parent(self.head)),
            with("after", syntax.child(self.head, "case")),
        ]
    }
}

/// One place where a mention may start or end.
struct Edge {
    seat: Seat,
    is_end: bool,
    node: usize,
    /// The outermost child taken in, the first one left out, and how many are left out.
    inside: Option<usize>,
    outside: Option<usize>,
    left_out: usize,
}

struct Trees<'a> {
    syntax: Syntax<'a>,
    seats: Vec<Seat>,
    /// The first and last node of each word's subtree.
    extents: Vec<[usize; 2]>,
}

impl<'a> Trees<'a> {
    fn new(text: &'a Text, tags: &BTreeSet<String>) -> Self {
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
        let mut seats = Vec::new();
        for head in (0..words.len()).filter(|&node| tags.contains(words[node].upos)) {
            seats.push(Seat {
                head,
                coordinated: false,
            });
            seats.extend(syntax.child(head, "conj").map(|_| Seat {
                head,
                coordinated: true,
            }));
        }
        Self {
            syntax,
            seats,
            extents,
        }
    }

    /// The possible starts of a seat, or its ends, from the head outward.
    fn edges(&self, seat: Seat, is_end: bool) -> Vec<Edge> {
        let words = &self.syntax.words;
        let mut children: Vec<usize> = words[seat.head]
            .children
            .iter()
            .copied()
            .filter(|&child| (child > seat.head) == is_end)
            .collect();
        children.sort_by_key(|child| child.abs_diff(seat.head));
        let conjunct = children
            .iter()
            .position(|&child| is_end && words[child].relation == "conj");
        let taken = match conjunct {
            Some(at) if seat.coordinated => at + 1..=children.len(),
            _ => 0..=conjunct.unwrap_or(children.len()),
        };
        let edge = |taken: usize| {
            let inside = taken.checked_sub(1).map(|at| children[at]);
            let mut node =
                inside.map_or(seat.head, |child| self.extents[child][usize::from(is_end)]);
            node = node.clamp(seat.head.saturating_sub(REACH), seat.head + REACH);
            while node != seat.head
                && [",", ".", ";", ":", "-", "–", "—"].contains(&words[node].form.as_str())
            {
                node = if node > seat.head { node - 1 } else { node + 1 };
            }
            Edge {
                seat,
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

    fn describe_head(&self, seat: Seat, row: &mut Columns) {
        let (syntax, word) = (&self.syntax, &self.syntax.words[seat.head]);
        row.flag("coordinated", seat.coordinated);
        row.level("upos", word.upos);
        row.level("relation", word.deprel);
        row.level(
            "parent_upos",
            syntax.parent(seat.head).map_or("", |parent| parent.upos),
        );
        for relation in ["cop", "det", "case", "conj"] {
            row.flag(relation, syntax.child(seat.head, relation).is_some());
        }
    }

    fn describe_seats(&self, knowledge: Knowledge) -> Vec<Column> {
        let (syntax, words) = (&self.syntax, &self.syntax.words);
        let mut frequency: HashMap<Symbol, usize> = HashMap::default();
        words
            .iter()
            .for_each(|word| *frequency.entry(word.lemma_symbol).or_default() += 1);
        let heads: HashSet<Symbol> = words
            .iter()
            .filter(|word| word.relation != "compound")
            .map(|word| word.lemma_symbol)
            .collect();
        Columns::of(&self.seats, |&seat, row| {
            let (word, parent) = (&words[seat.head], syntax.parent(seat.head));
            self.describe_head(seat, row);
            for (cue, name) in
                seat.cues(syntax)
                    .into_iter()
                    .zip(["lemma", "relation", "parent", "preposition"])
            {
                let [yes, no] =
                    ["yes", "no"].map(|label| f64::from(knowledge.votes(cue.and_text(label))));
                row.number(&format!("{name}_rate"), (20.0 * yes / (yes + no)).round());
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
                row.flag(relation, syntax.child(seat.head, relation).is_some());
            }
            row.level(
                "parent_relation",
                parent.map_or("", |parent| parent.relation),
            );
            row.level(
                "upos_before",
                words
                    .get(seat.head.wrapping_sub(1))
                    .map_or("", |word| word.upos),
            );
            row.level(
                "upos_after",
                words.get(seat.head + 1).map_or("", |word| word.upos),
            );
            row.flag(
                "capitalised",
                syntax.text.form(seat.head).starts_with(char::is_uppercase),
            );
            row.flag("empty_node", syntax.text.is_empty_node(seat.head));
            row.flag("heads_elsewhere", heads.contains(&word.lemma_symbol));
            row.count("frequency", frequency[&word.lemma_symbol]);
            row.count(
                "parent_frequency",
                parent.map_or(0, |parent| frequency[&parent.lemma_symbol]),
            );
            row.count(
                "subtree",
                self.extents[seat.head][1] - self.extents[seat.head][0],
            );
            row.count(
                "sentence_words",
                syntax.text.sentences()[word.sentence].nodes.len(),
            );
        })
    }

    fn describe_edges(&self, edges: &[Edge]) -> Vec<Column> {
        let words = &self.syntax.words;
        let closed_class = |word: &'_ Word| {
            if matches!(word.upos, "PUNCT" | "PART") {
                word.form.clone()
            } else {
                word.upos.into()
            }
        };
        Columns::of(edges, |edge, row| {
            let (inside, outside) = (
                edge.inside.map(|child| &words[child]),
                edge.outside.map(|child| &words[child]),
            );
            let beyond = words.get(if edge.is_end {
                edge.node + 1
            } else {
                edge.node.wrapping_sub(1)
            });
            let between = edge.node.min(edge.seat.head)..=edge.node.max(edge.seat.head);
            let holds = |relations: &[&str]| {
                words[between.clone()].iter().any(|word| {
                    word.parent == Some(edge.seat.head) && relations.contains(&word.relation)
                })
            };
            self.describe_head(edge.seat, row);
            row.flag("is_end", edge.is_end);
            row.level("inside", inside.map_or("", |word| word.deprel));
            row.level("outside", outside.map_or("", |word| word.deprel));
            row.level("inside_upos", inside.map_or("", |word| word.upos));
            row.level("at_edge", &closed_class(&words[edge.node]));
            row.level("beyond_edge", &beyond.map(closed_class).unwrap_or_default());
            row.count("left_out", edge.left_out);
            row.count("distance", edge.node.abs_diff(edge.seat.head));
            row.flag("holds_preposition", holds(&["case", "mark", "cc"]));
            row.flag(
                "holds_clause",
                holds(&["cop", "nsubj", "parataxis", "advcl"]),
            );
            row.flag("holds_apposition", holds(&["appos"]));
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Detector {
    /// The parts of speech that head mentions often enough to be looked at.
    tags: BTreeSet<String>,
    lexicon: Lexicon,
    heads: PairClassifier,
    edges: PairClassifier,
    /// The least score of a head.
    threshold: f64,
}

fn frequent_tags(examples: &[Example]) -> BTreeSet<String> {
    let mut counts: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for example in examples {
        let syntax = Syntax::new(example.text);
        syntax
            .words
            .iter()
            .for_each(|word| counts.entry(word.upos).or_default()[0] += 1);
        example.spans.iter().for_each(|span| {
            counts
                .entry(syntax.words[syntax.head(span)].upos)
                .or_default()[1] += 1
        });
    }
    counts
        .into_iter()
        .filter(|(_, [words, heads])| heads * 50 >= *words)
        .map(|(tag, _)| tag.to_string())
        .collect()
}

/// The gold mention in each seat: of several, the shortest.
fn gold_seats(syntax: &Syntax, example: &Example) -> HashMap<Seat, usize> {
    example
        .spans
        .iter()
        .enumerate()
        .map(|(at, span)| (Seat::of(syntax, span), at))
        .collect()
}

impl Detector {
    pub fn learn(examples: &[Example], threshold: f64, seed: u64) -> Result<Self> {
        let tags = frequent_tags(examples);
        let (lexicon, facts) = learn_lexicon(examples, |example| {
            let trees = Trees::new(example.text, &tags);
            let gold = gold_seats(&trees.syntax, example);
            let label = |seat: &Seat| if gold.contains_key(seat) { "yes" } else { "no" };
            trees
                .seats
                .iter()
                .flat_map(|seat| {
                    seat.cues(&trees.syntax)
                        .map(|cue| cue.and_text(label(seat)))
                })
                .collect()
        });
        let tables =
            examples
                .par_iter()
                .zip(&facts)
                .enumerate()
                .map(|(document, (example, own))| {
                    let trees = Trees::new(example.text, &tags);
                    let gold = gold_seats(&trees.syntax, example);
                    let seat_rows = trees
                        .seats
                        .iter()
                        .zip(0..)
                        .map(|(seat, at)| (document, at, gold.contains_key(seat)));
                    let (mut edges, mut edge_rows) = (Vec::new(), Vec::new());
                    for (seat, span) in trees
                        .seats
                        .iter()
                        .filter_map(|seat| Some((*seat, &example.spans[*gold.get(seat)?])))
                    {
                        for (is_end, right) in [(false, span.first()), (true, span.last())] {
                            let (group, choices) = (edges.len() as u32, trees.edges(seat, is_end));
                            let nearest = choices
                                .iter()
                                .map(|edge| edge.node)
                                .min_by_key(|node| node.abs_diff(right));
                            edge_rows.extend(
                                choices
                                    .iter()
                                    .map(|edge| (document, group, Some(edge.node) == nearest)),
                            );
                            edges.extend(choices);
                        }
                    }
                    [
                        (
                            trees.describe_seats(lexicon.without(own)),
                            seat_rows.collect(),
                        ),
                        (trees.describe_edges(&edges), edge_rows),
                    ]
                });
        let tables: Vec<[(Vec<Column>, Vec<_>); 2]> = tables.collect();
        let learner = LearnerSpec::new("boost", &BOOST)?;
        let fit = |which: usize| {
            let rows: Vec<_> = tables
                .iter()
                .flat_map(|table| table[which].1.iter().copied())
                .collect();
            let data = learning_table(
                stack(tables.iter().map(|table| table[which].0.as_slice())),
                &rows,
            );
            PairClassifier::fit(&learner, &data, &data.features(), which == 1, seed)
        };
        Ok(Self {
            heads: fit(0)?,
            edges: fit(1)?,
            tags,
            lexicon,
            threshold,
        })
    }

    /// The mentions of a text, distinct and in order.
    pub fn detect(&self, text: &Text) -> Result<Vec<Span>> {
        let trees = Trees::new(text, &self.tags);
        let scores = self.heads.classify(
            &trees.describe_seats(self.lexicon.whole()),
            trees.seats.len(),
        )?;
        let seats = trees
            .seats
            .iter()
            .zip(scores)
            .filter(|(_, (_, score))| *score > self.threshold);
        let edges: Vec<Edge> = seats
            .flat_map(|(&seat, _)| [false, true].map(|is_end| trees.edges(seat, is_end)))
            .flatten()
            .collect();
        let scored: Vec<_> = edges
            .iter()
            .zip(
                self.edges
                    .classify(&trees.describe_edges(&edges), edges.len())?,
            )
            .collect();
        let choices = scored.chunk_by(|a, b| (a.0.seat, a.0.is_end) == (b.0.seat, b.0.is_end));
        let best: Vec<usize> = choices
            .filter_map(|own| {
                Some(
                    own.iter()
                        .rev()
                        .max_by(|a, b| a.1.1.total_cmp(&b.1.1))?
                        .0
                        .node,
                )
            })
            .collect();
        let spans: BTreeSet<Span> = best
            .chunks(2)
            .map(|ends| Span::new(ends[0], ends[1]))
            .collect();
        Ok(spans.into_iter().collect())
    }

    pub fn redo_all<'a>(&self, examples: &[Example<'a>]) -> Result<Vec<Example<'a>>> {
        examples
            .par_iter()
            .map(|example| self.redo(example))
            .collect()
    }

    /// The example with the mentions found in place of its own, each in the entity of the gold mention in its seat.
    fn redo<'a>(&self, example: &Example<'a>) -> Result<Example<'a>> {
        let (syntax, spans) = (Syntax::new(example.text), self.detect(example.text)?);
        let gold = gold_seats(&syntax, example);
        let own: Vec<Option<usize>> = spans
            .iter()
            .map(|span| gold.get(&Seat::of(&syntax, span)).copied())
            .collect();
        let first_unused = example.entities.iter().max().map_or(0, |last| last + 1);
        let entities = own
            .iter()
            .zip(first_unused..)
            .map(|(own, fresh)| own.map_or(fresh, |at| example.entities[at]));
        let types = own
            .iter()
            .map(|own| own.map_or("", |at| example.types[at]))
            .collect();
        Ok(Example {
            text: example.text,
            spans,
            entities: entities.collect(),
            types,
        })
    }
}
