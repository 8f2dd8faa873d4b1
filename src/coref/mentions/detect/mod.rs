//! Finds mentions in dependency trees.
//!
//! One model says which words head a mention. Another picks each edge among the ends of the head's subtrees, so a
//! corpus's own conventions (prepositions, relative clauses, appositions) are learnt and not assumed.

mod features;
mod trees;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use self::trees::{Edge, MentionHead, Trees};
use crate::coref::corpus::example::{Example, learn_lexicon};
use crate::coref::features::analysis::{Knowledge, Lexicon, Syntax};
use crate::coref::features::{learning_table, stack};
use crate::coref::systems::pair_classifier::PairClassifier;
use crate::coref::{Span, Text};
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::table::Column;

/// A part of speech is looked at if one in so many of its words heads a mention.
const RAREST_HEAD: usize = 50;

const BOOST: [(&str, &str); 3] = [("trees", "200"), ("rate", "0.1"), ("patience", "0")];

pub struct Detector {
    /// The parts of speech that head mentions often enough to be looked at.
    pub tags: BTreeSet<String>,
    pub lexicon: Lexicon,
    pub heads: PairClassifier,
    pub edges: PairClassifier,
    /// The least score of a head.
    pub threshold: f64,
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
        .filter(|(_, [words, heads])| heads * RAREST_HEAD >= *words)
        .map(|(tag, _)| tag.to_string())
        .collect()
}

/// The gold mention of each head: of several, the shortest.
fn gold_by_head(syntax: &Syntax, example: &Example) -> HashMap<MentionHead, usize> {
    example
        .spans
        .iter()
        .enumerate()
        .map(|(at, span)| (MentionHead::of(syntax, span), at))
        .collect()
}

/// One document's part of a training table.
struct TrainingRows {
    columns: Vec<Column>,
    /// Each row's document, its group, and whether it is right.
    labels: Vec<(usize, u32, bool)>,
}

/// Each possible head is a group of its own.
fn head_rows(
    document: usize,
    trees: &Trees,
    gold: &HashMap<MentionHead, usize>,
    knowledge: Knowledge,
) -> TrainingRows {
    let label = |(head, group)| (document, group, gold.contains_key(head));
    TrainingRows {
        columns: trees.describe_heads(knowledge),
        labels: trees.heads.iter().zip(0..).map(label).collect(),
    }
}

/// The possible starts of a gold mention are one group, and its ends another. The nearest to the true one is right.
fn edge_rows(
    document: usize,
    trees: &Trees,
    gold: &HashMap<MentionHead, usize>,
    spans: &[Span],
) -> TrainingRows {
    let (mut edges, mut labels) = (Vec::new(), Vec::new());
    for (head, span) in trees
        .heads
        .iter()
        .filter_map(|head| Some((*head, &spans[*gold.get(head)?])))
    {
        for (is_end, true_edge) in [(false, span.first()), (true, span.last())] {
            let (group, choices) = (edges.len() as u32, trees.edges(head, is_end));
            let nearest = choices
                .iter()
                .map(|edge| edge.node)
                .min_by_key(|node| node.abs_diff(true_edge));
            labels.extend(
                choices
                    .iter()
                    .map(|edge| (document, group, Some(edge.node) == nearest)),
            );
            edges.extend(choices);
        }
    }
    TrainingRows {
        columns: trees.describe_edges(&edges),
        labels,
    }
}

impl Detector {
    pub fn learn(examples: &[Example], threshold: f64, seed: u64) -> Result<Self> {
        let tags = frequent_tags(examples);
        let (lexicon, facts) = learn_lexicon(examples, |example| {
            let trees = Trees::new(example.text, &tags);
            let gold = gold_by_head(&trees.syntax, example);
            let label = |head: &MentionHead| if gold.contains_key(head) { "yes" } else { "no" };
            trees
                .heads
                .iter()
                .flat_map(|head| {
                    head.cues(&trees.syntax)
                        .map(|cue| cue.and_text(label(head)))
                })
                .collect()
        });
        let rows_of = |(document, (example, own_facts)): (usize, (&Example, _))| {
            let trees = Trees::new(example.text, &tags);
            let gold = gold_by_head(&trees.syntax, example);
            let heads = head_rows(document, &trees, &gold, lexicon.without(own_facts));
            (heads, edge_rows(document, &trees, &gold, &example.spans))
        };
        let (heads, edges): (Vec<TrainingRows>, Vec<TrainingRows>) = examples
            .par_iter()
            .zip(&facts)
            .enumerate()
            .map(rows_of)
            .unzip();
        let learner = LearnerSpec::new("boost", &BOOST)?;
        let fit = |parts: &[TrainingRows], competing: bool| {
            let labels: Vec<_> = parts
                .iter()
                .flat_map(|part| part.labels.iter().copied())
                .collect();
            let data = learning_table(
                stack(parts.iter().map(|part| part.columns.as_slice())),
                &labels,
            );
            PairClassifier::fit(&learner, &data, &data.features(), competing, seed)
        };
        Ok(Self {
            heads: fit(&heads, false)?,
            edges: fit(&edges, true)?,
            tags,
            lexicon,
            threshold,
        })
    }

    /// The mentions of a text, distinct and in order.
    pub fn detect(&self, text: &Text) -> Result<Vec<Span>> {
        let trees = Trees::new(text, &self.tags);
        let scores = self.heads.classify(
            &trees.describe_heads(self.lexicon.whole()),
            trees.heads.len(),
        )?;
        let heads = trees
            .heads
            .iter()
            .zip(scores)
            .filter(|(_, (_, score))| *score > self.threshold);
        let edges: Vec<Edge> = heads
            .flat_map(|(&head, _)| [false, true].map(|is_end| trees.edges(head, is_end)))
            .flatten()
            .collect();
        let answers = self
            .edges
            .classify(&trees.describe_edges(&edges), edges.len())?;
        let scored: Vec<(&Edge, f64)> = edges
            .iter()
            .zip(answers)
            .map(|(edge, (_, score))| (edge, score))
            .collect();
        let contests = scored.chunk_by(|(a, _), (b, _)| (a.head, a.is_end) == (b.head, b.is_end));
        // Of equal scores, the edge nearest to the head wins.
        let winners =
            contests.filter_map(|contest| contest.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)));
        let best: Vec<usize> = winners.map(|(edge, _)| edge.node).collect();
        let spans: BTreeSet<Span> = best
            .chunks(2)
            .map(|ends| Span::new(ends[0], ends[1]))
            .collect();
        Ok(spans.into_iter().collect())
    }

    /// The examples as a linker will meet them, with the mistakes of detection.
    pub fn with_detected_mentions<'a>(&self, examples: &[Example<'a>]) -> Result<Vec<Example<'a>>> {
        examples
            .par_iter()
            .map(|example| self.relabelled(example))
            .collect()
    }

    /// The example with the mentions found in place of its own, each in the entity of the gold mention with its head.
    fn relabelled<'a>(&self, example: &Example<'a>) -> Result<Example<'a>> {
        let (syntax, spans) = (Syntax::new(example.text), self.detect(example.text)?);
        let gold = gold_by_head(&syntax, example);
        let gold_positions: Vec<Option<usize>> = spans
            .iter()
            .map(|span| gold.get(&MentionHead::of(&syntax, span)).copied())
            .collect();
        Ok(example.with_spans(spans, &gold_positions))
    }
}
