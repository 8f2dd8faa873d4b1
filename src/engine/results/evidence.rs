//! What a run's score on one split rests on, as counts that can be resampled: rows of a table, or documents.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::held_out::is_averaged;
use super::outcomes::{LabelledOutcomes, Outcomes};
use crate::coref::score::{Counts, mean_metric};
use crate::engine::lab::Lab;
use crate::error::{Error, Result};
use crate::stats::Metric;
use crate::stats::bootstrap::Statistic;
use crate::store::tables::{DocumentCorpusRow, DocumentMetricRow, MetricRow};
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::{Column, Dataset, Role, partition};

/// What a bootstrap draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Unit {
    /// Single rows, each with its copies
    Row,
    /// Whole groups of rows
    Group,
    /// Whole documents
    Document,
    /// Stretches of time, with their groups whole
    Block,
}

impl Unit {
    /// Fails if the rows of `data` cannot be drawn by this unit.
    pub(crate) fn check_in(self, data: &Dataset) -> Result<()> {
        let (role, name) = match self {
            Self::Row => return Ok(()),
            Self::Group => (Role::Group, "group"),
            Self::Document => (Role::Document, "document"),
            Self::Block => (Role::Time, "time"),
        };
        let absent = || {
            Error::failed(format!(
                "these data have no {name}s; import them with --{name} COLUMN"
            ))
        };
        data.with_role(role).map(drop).ok_or_else(absent)
    }

    /// For these rows of `data`.
    pub(crate) fn largest_of(data: &Dataset, rows: &[u32]) -> Self {
        match (data.with_role(Role::Group), data.with_role(Role::Document)) {
            _ if partition::fill_blocks(data, rows) => Self::Block,
            (None, None) => Self::Row,
            (_, None) => Self::Group,
            _ => Self::Document,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["row", "group", "document", "block"][self as usize]
    }
}

pub struct ScoredDocument {
    pub name: String,
    pub genre: String,
    /// Its corpus, in a run that has several.
    pub corpus: Option<String>,
    /// Which term it belongs to, where the score is a mean over corpora. Otherwise 0.
    term: usize,
    pub counts: Counts,
}

pub enum Evidence {
    Rows(Box<LabelledOutcomes>),
    /// In order of name.
    Documents(Vec<ScoredDocument>),
}

impl Evidence {
    /// The best of a run's splits that it did not train on and that can be resampled.
    pub fn held_out_split(lab: &Lab, run: &RunRecord) -> Result<Option<ScoredSplit>> {
        let metrics = lab.store.rows::<MetricRow>(run.id)?;
        for split in [ScoredSplit::Test, ScoredSplit::Cv, ScoredSplit::Dev] {
            let has = |name| MetricRow::find(&metrics, split, name).is_some();
            if has("conll_f")
                || ((has("f1") || has("auc") || has("rmse"))
                    && Outcomes::load(lab, run, split)?.is_some())
            {
                return Ok(Some(split));
            }
        }
        Ok(None)
    }

    pub fn of(lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Self> {
        let rows = lab.store.rows::<DocumentMetricRow>(run.id)?;
        let mut sources = lab.store.rows::<DocumentCorpusRow>(run.id)?;
        sources.retain(|row| row.split == split.name());
        let corpus_of: BTreeMap<&String, &String> = sources
            .iter()
            .map(|row| (&row.document, &row.corpus))
            .collect();
        let averaged = corpus_of.values().filter(|_| is_averaged(split));
        let terms = Vec::from_iter(BTreeSet::from_iter(averaged.copied()));
        let mut documents: BTreeMap<&str, ScoredDocument> = BTreeMap::new();
        for row in rows.iter().filter(|row| row.split == split.name()) {
            let corpus = corpus_of.get(&row.document).copied();
            let new = || ScoredDocument {
                name: row.document.clone(),
                genre: row.genre.clone(),
                corpus: corpus.cloned(),
                term: terms
                    .iter()
                    .position(|&term| Some(term) == corpus)
                    .unwrap_or(0),
                counts: Counts::default(),
            };
            let counts = &mut documents.entry(&row.document).or_insert_with(new).counts;
            counts.add_row(&row.name, row.numerator, row.denominator);
        }
        if !documents.is_empty() {
            return Ok(Self::Documents(documents.into_values().collect()));
        }
        let (_, outcomes) = Outcomes::find(lab, run, Some(split))?;
        let labelled = outcomes.labelled(&outcomes.labels(lab)?);
        if labelled.rows.is_empty() {
            return Err(Error::failed(format!(
                "the {split} rows of run {} have no labels to score",
                run.id
            )));
        }
        Ok(Self::Rows(labelled.into()))
    }

    pub fn row_metrics() -> Vec<String> {
        Metric::ALL.map(|metric| metric.name().to_string()).to_vec()
    }

    pub fn chain_metrics() -> Vec<String> {
        let metrics = Counts::default().metrics().into_iter();
        metrics.map(|(name, _)| name).collect()
    }

    pub fn main_metric(&self) -> &'static str {
        match self {
            Self::Rows(labelled) => {
                // Another tool's scores may come with no classes.
                let usual = Metric::usual(labelled.data.is_regression());
                labelled
                    .scored
                    .value(usual)
                    .map_or(Metric::Auc, |_| usual)
                    .name()
            }
            Self::Documents(_) => "conll_f",
        }
    }

    pub fn largest_unit(&self) -> Unit {
        match self {
            Self::Rows(labelled) => Unit::largest_of(&labelled.data, &labelled.rows),
            Self::Documents(_) => Unit::Document,
        }
    }

    /// Each unit's rows or document, by position.
    pub fn units(&self, unit: Unit) -> Result<Vec<Vec<u32>>> {
        match (self, unit) {
            (Self::Documents(documents), Unit::Document) => {
                Ok((0..documents.len() as u32).map(|at| vec![at]).collect())
            }
            (Self::Documents(_), _) => Err(Error::failed(
                "chain scores can only be resampled with --unit document",
            )),
            (Self::Rows(labelled), _) => {
                let LabelledOutcomes { data, rows, .. } = &**labelled;
                unit.check_in(data)?;
                Ok(match unit {
                    Unit::Row => partition::units(data.copies.as_ref(), rows),
                    Unit::Group => partition::groups(data, rows),
                    Unit::Document => partition::units(data.with_role(Role::Document), rows),
                    Unit::Block => partition::blocks(data, rows).unwrap_or_default(),
                })
            }
        }
    }

    pub fn statistic(&self, metric: &str, unit: Unit) -> Result<Statistic> {
        self.statistic_over(metric, &self.units(unit)?)
    }

    pub fn statistic_over(&self, name: &str, units: &[Vec<u32>]) -> Result<Statistic> {
        match self {
            Self::Rows(labelled) => {
                let (scored, metric) = (&labelled.scored, Metric::named(name)?);
                let undefined = || {
                    Error::failed(format!(
                        "{}; choose another --metric",
                        scored.why_undefined(metric)
                    ))
                };
                scored.statistic(metric, units).ok_or_else(undefined)
            }
            Self::Documents(documents) => chain_statistic(documents, name, units),
        }
    }

    /// Why the two were not scored on the same data, if they were not.
    pub fn mismatch(&self, lab: &Lab, other: &Self) -> Result<Option<String>> {
        Ok(match (self, other) {
            (Self::Rows(one), Self::Rows(other)) => {
                // The features of the same rows of one table need not be read.
                let is_same = (&one.table, &one.rows) == (&other.table, &other.rows);
                let read = |table: &DataRef| {
                    if is_same {
                        lab.labels(table)
                    } else {
                        lab.dataset(table)
                    }
                };
                rows_mismatch(one, other, [&*read(&one.table)?, &*read(&other.table)?])
            }
            (Self::Documents(one), Self::Documents(other)) => documents_mismatch(one, other),
            _ => Some("one has rows of a table, and the other has documents".to_string()),
        })
    }
}

/// Each term of a mean over corpora has its own counts, and its documents are drawn apart.
fn chain_statistic(
    documents: &[ScoredDocument],
    name: &str,
    units: &[Vec<u32>],
) -> Result<Statistic> {
    let total: Counts = documents.iter().map(|document| &document.counts).sum();
    let known = || total.metrics().into_iter().map(|(name, _)| name);
    let name = known()
        .find(|known| known.eq_ignore_ascii_case(name))
        .ok_or_else(|| Error::unknown("metric", name, known()))?;
    let width = total.to_flat().len();
    let placed = |&at: &u32| {
        let ScoredDocument { term, counts, .. } = &documents[at as usize];
        ((term * width) as u32..).zip(counts.to_flat())
    };
    let term_of = |unit: &Vec<u32>| documents[unit[0] as usize].term;
    let terms = documents
        .iter()
        .map(|document| document.term + 1)
        .max()
        .unwrap_or(1);
    let score = move |sums: &[f64]| {
        let corpora = sums.chunks(width).map(Counts::from_flat);
        let drawn = Vec::from_iter(corpora.filter(|counts| *counts != Counts::default()));
        mean_metric(&drawn, &name).unwrap_or(0.0)
    };
    Ok(Statistic {
        width: terms * width,
        units: units
            .iter()
            .map(|unit| unit.iter().flat_map(placed).collect())
            .collect(),
        strata: units.iter().map(term_of).collect(),
        score: Box::new(score),
    })
}

/// Datasets may differ by added columns, so only the labels, the weights and the columns that both have must agree.
fn rows_mismatch(
    one: &LabelledOutcomes,
    other: &LabelledOutcomes,
    [data, other_data]: [&Dataset; 2],
) -> Option<String> {
    if one.rows.len() != other.rows.len() {
        return Some(format!(
            "one has {} rows, and the other {}",
            one.rows.len(),
            other.rows.len()
        ));
    }
    let first_difference = |a: &Column, b: &Column| {
        let differ = |(&x, &y): (&u32, &u32)| {
            let (x, y) = (a.cell(x as usize), b.cell(y as usize));
            x != y && x.to_string() != y.to_string()
        };
        Some(format!(
            "'{}' differs in row {}",
            a.name,
            one.rows.iter().zip(&other.rows).position(differ)? + 1
        ))
    };
    let is_learnt_from = |at: &usize| {
        matches!(
            data.roles[*at],
            Role::Feature | Role::Group | Role::Document
        )
    };
    let theirs: foldhash::HashMap<&str, &Column> = other_data
        .columns
        .iter()
        .map(|c| (c.name.as_str(), c))
        .collect();
    let shared = (0..data.columns.len())
        .filter(is_learnt_from)
        .map(|at| &data.columns[at]);
    let mut pairs = shared.filter_map(|column| Some((column, *theirs.get(column.name.as_str())?)));
    (first_difference(data.label(), other_data.label()))
        .or_else(|| pairs.find_map(|(a, b)| first_difference(a, b)))
        .or_else(|| {
            let [a, b] = [one, other].map(|labelled| labelled.scored.weights());
            let row = (0..one.rows.len()).find(|&at| a.at(at) != b.at(at))?;
            Some(format!("the weight differs in row {}", row + 1))
        })
        .or_else(|| {
            (one.positive() != other.positive())
                .then(|| "their positive classes differ".to_string())
        })
}

fn documents_mismatch(one: &[ScoredDocument], other: &[ScoredDocument]) -> Option<String> {
    if one.len() != other.len() {
        return Some(format!(
            "one has {} documents, and the other {}",
            one.len(),
            other.len()
        ));
    }
    // Recall's denominators count the key's links and mentions, whatever the response is.
    let key_size = |document: &ScoredDocument| -> Vec<f64> {
        document
            .counts
            .rows()
            .filter(|(name, ..)| ["muc_r", "bcub_r"].contains(name))
            .map(|row| row.2)
            .collect()
    };
    one.iter()
        .zip(other)
        .find_map(|(a, b)| match a.name == b.name {
            false => Some(format!(
                "only one has the document '{}'",
                a.name.as_str().min(&b.name)
            )),
            true => (key_size(a) != key_size(b)).then(|| {
                format!(
                    "the key of '{}' differs, as it does with other --singletons",
                    a.name
                )
            }),
        })
}
