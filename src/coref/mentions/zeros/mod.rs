//! Predicts the dropped pronouns of a parsed text, and inserts them as empty nodes.
//!
//! A classifier says whether a word has a zero child in a relation. The zero goes just before that word, and looks
//! as such zeros most often do in training.

mod documents;
mod features;
mod looks;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use rayon::prelude::*;

pub use documents::{check_zeros, with_zeros, without_zeros};
pub(in crate::coref) use looks::{Look, Looks};

use self::features::{Gap, Gaps};
use crate::coref::features::analysis::{Knowledge, Lexicon, Symbol, Syntax};
use crate::coref::features::{learning_table, stack};
use crate::coref::format::conllu::MAX_EMPTY_NODES;
use crate::coref::{Document, Format, PairClassifier, Resolver, Text};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::table::Column;

/// Raised when the predictor is corrected.
pub const REVISION: u32 = 1;

/// Only the most frequent kinds of place are looked at, and only those that hold one in so many of the zeros.
const MOST_SLOTS: usize = 32;
const RAREST_SLOT: usize = 200;
/// The linker learns from zeros that were predicted without their own document, by one of so many classifiers.
const FOLDS: usize = 4;
const BOOST: [(&str, &str); 5] = [
    ("trees", "200"),
    ("rate", "0.05"),
    ("leaves", "15"),
    ("column-share", "0.5"),
    ("patience", "0"),
];

/// An empty node to be put into a text that has none.
#[derive(Debug, Clone, PartialEq)]
pub struct Zero {
    /// The word that it depends on, counted from 0 through the document.
    pub(in crate::coref) parent: usize,
    pub(in crate::coref) relation: String,
    pub(in crate::coref) look: Look,
}

/// For each part of speech, the relations in which it may have a zero child.
pub(in crate::coref) type Slots = BTreeMap<String, BTreeSet<String>>;

pub struct ZeroPredictor {
    pub(in crate::coref) slots: Slots,
    pub(in crate::coref) lexicon: Lexicon,
    pub(in crate::coref) classifier: PairClassifier,
    pub(in crate::coref) looks: Looks,
    /// The least score of a zero.
    pub(in crate::coref) threshold: f64,
}

/// A training document without its empty nodes, and those of them that are mentions.
struct ZeroExample {
    document: Document,
    /// Each with its entity.
    zeros: Vec<(Zero, u32)>,
}

impl ZeroExample {
    fn new(document: &Document) -> Self {
        let (text, syntax) = (&document.text, Syntax::new(&document.text));
        let words: Vec<usize> = text.words().collect();
        let zeros = document.distinct_mentions().filter_map(|mention| {
            let head = syntax.head(&mention.span);
            let node = Some(&syntax.words[head]).filter(|_| text.is_empty_node(head))?;
            let zero = Zero {
                parent: words.binary_search(&node.parent?).ok()?,
                relation: node.deprel.to_string(),
                look: Look::of(text, head),
            };
            Some((zero, mention.entity))
        });
        Self {
            zeros: zeros.collect(),
            document: without_zeros(document),
        }
    }

    fn filled(&self) -> HashSet<Gap<'_>> {
        self.zeros.iter().map(|(zero, _)| zero.gap()).collect()
    }

    /// Each cue of each gap, with whether that gap is filled.
    fn facts(&self, slots: &Slots) -> HashSet<Symbol> {
        let (gaps, filled) = (Gaps::new(&self.document.text, slots), self.filled());
        let facts = gaps
            .all
            .iter()
            .flat_map(|&gap| gaps.facts(gap, filled.contains(&gap)));
        facts.collect()
    }

    fn rows(&self, slots: &Slots, knowledge: Knowledge) -> Rows {
        let (gaps, filled) = (Gaps::new(&self.document.text, slots), self.filled());
        Rows {
            columns: gaps.describe(knowledge),
            is_filled: gaps.all.iter().map(|gap| filled.contains(gap)).collect(),
        }
    }

    /// The document with these zeros. Each is in the entity of the true zero that the scorer would pair it with.
    fn with_predicted(&self, predicted: &[Zero]) -> Document {
        let mut free: BTreeMap<usize, Vec<&(Zero, u32)>> = BTreeMap::new();
        for own in &self.zeros {
            free.entry(own.0.parent).or_default().push(own);
        }
        let mut entities = vec![None; predicted.len()];
        for needs_relation in [true, false] {
            for (zero, entity) in predicted
                .iter()
                .zip(&mut entities)
                .filter(|(_, entity)| entity.is_none())
            {
                let rivals = free.entry(zero.parent).or_default();
                let fits =
                    |gold: &&(Zero, u32)| !needs_relation || gold.0.relation == zero.relation;
                *entity = rivals.iter().position(fits).map(|at| rivals.remove(at).1);
            }
        }
        documents::with_zeros_in(&self.document, predicted, &entities)
    }
}

/// One document's part of the training table.
struct Rows {
    columns: Vec<Column>,
    is_filled: Vec<bool>,
}

impl Zero {
    fn gap(&self) -> Gap<'_> {
        Gap {
            parent: self.parent,
            relation: &self.relation,
        }
    }
}

fn frequent_slots(examples: &[ZeroExample]) -> Slots {
    let mut counts: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for example in examples {
        let words = Syntax::new(&example.document.text).words;
        for (zero, _) in &example.zeros {
            *counts
                .entry((words[zero.parent].upos, &zero.relation))
                .or_default() += 1;
        }
    }
    let zeros: usize = counts.values().sum();
    let mut frequent = Vec::from_iter(
        counts
            .into_iter()
            .filter(|(_, count)| count * RAREST_SLOT >= zeros),
    );
    frequent.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut slots = Slots::new();
    for ((tag, relation), _) in frequent.into_iter().take(MOST_SLOTS) {
        slots
            .entry(tag.to_string())
            .or_default()
            .insert(relation.to_string());
    }
    slots
}

/// `None` unless some of the gaps are filled and some are not.
fn fit(parts: &[&Rows], seed: u64) -> Result<Option<PairClassifier>> {
    let labels = parts.iter().enumerate().flat_map(|(document, rows)| {
        (0..)
            .zip(&rows.is_filled)
            .map(move |(gap, &is_filled)| (document, gap, is_filled))
    });
    let labels: Vec<(usize, u32, bool)> = labels.collect();
    if labels.iter().all(|label| label.2 == labels[0].2) {
        return Ok(None);
    }
    let data = learning_table(
        stack(parts.iter().map(|rows| rows.columns.as_slice())),
        &labels,
    );
    let learner = LearnerSpec::new("boost", &BOOST)?;
    PairClassifier::fit(&learner, &data, &data.features(), false, seed).map(Some)
}

impl ZeroPredictor {
    /// Refuses a document into which no zero could be put.
    pub fn check_document(document: &Document) -> Result<()> {
        if document.format == Format::Conllu && Resolver::check_trees(document).is_ok() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "zeros are predicted in CoNLL-U with dependency trees, and '{}' is not that; parse it with UDPipe or Stanza",
            document.id
        )))
    }

    /// Refuses training documents that have no zero to learn from.
    pub fn check_training(documents: &[&Document]) -> Result<()> {
        let has_zeros = |document: &&Document| !ZeroExample::new(document).zeros.is_empty();
        documents
            .iter()
            .any(has_zeros)
            .then_some(())
            .ok_or_else(nothing_to_learn)
    }

    /// Also gives the documents as a resolver will meet them, with the mistakes of prediction.
    pub fn learn(
        documents: &[&Document],
        threshold: f64,
        seed: u64,
    ) -> Result<(Self, Vec<Document>)> {
        let examples: Vec<ZeroExample> = documents
            .par_iter()
            .map(|document| ZeroExample::new(document))
            .collect();
        let slots = frequent_slots(&examples);
        let facts: Vec<HashSet<Symbol>> = examples
            .par_iter()
            .map(|example| example.facts(&slots))
            .collect();
        let lexicon = Lexicon::learn(&facts, std::iter::empty());
        let rows_of = |(example, own_facts): (&ZeroExample, _)| {
            example.rows(&slots, lexicon.without(own_facts))
        };
        let rows: Vec<Rows> = examples.par_iter().zip(&facts).map(rows_of).collect();
        let predictor = Self {
            classifier: fit(&Vec::from_iter(&rows), seed)?.ok_or_else(nothing_to_learn)?,
            looks: Looks::learn(&examples),
            slots,
            lexicon,
            threshold,
        };
        let without_fold = |fold: usize| {
            let others = rows.iter().enumerate().filter(|(at, _)| at % FOLDS != fold);
            fit(&others.map(|(_, rows)| rows).collect::<Vec<_>>(), seed)
        };
        let of_folds: Vec<Option<PairClassifier>> =
            (0..FOLDS).map(without_fold).collect::<Result<_>>()?;
        let as_met = |(at, example): (usize, &ZeroExample)| {
            let classifier = of_folds[at % FOLDS]
                .as_ref()
                .unwrap_or(&predictor.classifier);
            let gaps = Gaps::new(&example.document.text, &predictor.slots);
            let zeros = predictor.choose(classifier, &gaps, &rows[at].columns)?;
            Ok(example.with_predicted(&zeros))
        };
        let documents = examples
            .par_iter()
            .enumerate()
            .map(as_met)
            .collect::<Result<_>>()?;
        Ok((predictor, documents))
    }

    /// The zeros of a text that has been through [`without_zeros`], in order.
    pub fn predict(&self, text: &Text) -> Result<Vec<Zero>> {
        let gaps = Gaps::new(text, &self.slots);
        self.choose(
            &self.classifier,
            &gaps,
            &gaps.describe(self.lexicon.whole()),
        )
    }

    fn choose(
        &self,
        classifier: &PairClassifier,
        gaps: &Gaps,
        columns: &[Column],
    ) -> Result<Vec<Zero>> {
        let answers = classifier.classify(columns, gaps.all.len())?;
        let scored = gaps.all.iter().zip(answers);
        let chosen = scored.filter(|(_, (_, score))| *score > self.threshold);
        let chosen: Vec<Gap> = chosen.map(|(&gap, _)| gap).collect();
        let sentence = |gap: &Gap| gaps.syntax.words[gap.parent].sentence;
        let sentences = chosen.chunk_by(|a, b| sentence(a) == sentence(b));
        let zero = |&gap: &Gap| Zero {
            parent: gap.parent,
            relation: gap.relation.to_string(),
            look: self.looks.get(&gaps.syntax, gap),
        };
        Ok(sentences
            .flat_map(|gaps| gaps.iter().take(MAX_EMPTY_NODES))
            .map(zero)
            .collect())
    }
}

fn nothing_to_learn() -> Error {
    Error::failed(
        "the training documents have too few zeros to learn from: a zero is an empty node that heads a mention \
         and has a parent in DEPS; leave out --zeros predict",
    )
}
