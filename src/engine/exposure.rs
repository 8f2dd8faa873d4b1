//! Which labels the choices behind a run have seen, and which of its scores are therefore no estimates.
//!
//! What a run has seen is inherited by every run that reads it.

use std::collections::BTreeSet;

use super::lab::Lab;
use super::memory;
use super::run::Run;
use super::spec::Job;
use crate::coref::Document;
use crate::coref::corpus::leaks;
use crate::error::Result;
use crate::store::tables::{CaveatRow, ColumnFactsRow, LabelsSeenRow};
use crate::store::{ContentKind, DataRef, RunRecord, ScoredSplit};
use crate::table::Split;
use crate::table::overlap::RowComparison;

/// Why a held-out score is too high.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caveat {
    /// The run, or one that it reads, chose by test labels.
    SelectedOnTest,
    /// The run's own search maximised this very score.
    Searched,
    /// A cutoff or a stopping point was chosen on these rows.
    Tuned,
    /// These rows are among those that an earlier run, or the training, has seen.
    SeenBefore,
    /// These rows or documents are largely copies of the training ones.
    Copies,
    /// Their subjects are in the training rows too, and fix the label.
    Subjects,
    /// The model reads a row counter, and the order of the rows tells of the label.
    RowOrder,
    /// The model has learnt from rows that are not earlier than these.
    Future,
}

impl Caveat {
    const ALL: [Self; 8] = [
        Self::SelectedOnTest,
        Self::Searched,
        Self::Tuned,
        Self::SeenBefore,
        Self::Copies,
        Self::Subjects,
        Self::RowOrder,
        Self::Future,
    ];

    /// As the table `caveats` holds it.
    fn name(self) -> &'static str {
        match self {
            Self::SelectedOnTest => "selected on test",
            Self::Searched => "searched",
            Self::Tuned => "tuned",
            Self::SeenBefore => "seen before",
            Self::Copies => "copies",
            Self::Subjects => "subjects",
            Self::RowOrder => "row order",
            Self::Future => "future",
        }
    }

    /// A run's caveats, each with its split.
    pub fn all_of(lab: &Lab, run: &RunRecord) -> Result<Vec<(ScoredSplit, Self)>> {
        let read = |row: CaveatRow| {
            let known = Self::ALL
                .into_iter()
                .find(|caveat| caveat.name() == row.reason);
            Some((
                ScoredSplit::named(&row.split)?,
                known.unwrap_or(Self::SeenBefore),
            ))
        };
        Ok(lab
            .store
            .rows(run.id)?
            .into_iter()
            .filter_map(read)
            .collect())
    }

    /// A later caveat on a split replaces an earlier one.
    pub fn emit(self, run: &Run, split: impl Into<ScoredSplit>) {
        let (split, reason) = (split.into().to_string(), self.name().to_string());
        run.emit(CaveatRow { split, reason });
    }
}

/// Pairs of a content's hash and one of its splits.
pub type Seen = BTreeSet<(String, Split)>;

/// All that a run has seen, itself or through those that it reads.
pub fn labels_seen(lab: &Lab, run: &RunRecord) -> Result<Seen> {
    let read = |row: LabelsSeenRow| Some((row.hash, ScoredSplit::named(&row.split)?.of_data()?));
    Ok(lab
        .store
        .rows(run.id)?
        .into_iter()
        .filter_map(read)
        .collect())
}

fn used_by(job: &Job) -> Seen {
    let used = job.spec.labels_used().into_iter();
    used.map(|(data, split)| (data.hash.clone(), split))
        .collect()
}

fn inherited(lab: &Lab, job: &Job) -> Result<Seen> {
    let mut seen = Seen::new();
    for input in job.command_line().inputs {
        seen.extend(labels_seen(lab, &lab.record(&input)?)?);
    }
    Ok(seen)
}

fn has_test(seen: &Seen) -> bool {
    seen.iter().any(|&(_, split)| split == Split::Test)
}

/// Whether the run descends from a choice that saw test labels.
pub fn selected_on_test(lab: &Lab, run: &RunRecord) -> Result<bool> {
    Ok(has_test(&labels_seen(lab, run)?))
}

pub fn emit_labels_seen(run: &Run) -> Result<()> {
    let seen = &used_by(run.job) | &inherited(run.lab, run.job)?;
    if has_test(&seen) {
        Caveat::SelectedOnTest.emit(run, Split::Test);
    }
    for (hash, split) in seen {
        let split = split.name().to_string();
        run.emit(LabelsSeenRow { hash, split });
    }
    Ok(())
}

/// Whether a finished run bears the mark of a choice on test, if its spec or its inputs call for one.
pub fn is_rightly_marked(lab: &Lab, run: &RunRecord, job: &Job) -> Result<bool> {
    if run.digest.is_none() {
        return Ok(true);
    }
    let mut is_due = has_test(&used_by(job));
    for input in lab.store.inputs(run.id)? {
        is_due |= selected_on_test(lab, &input)?;
    }
    let caveats = Caveat::all_of(lab, run)?;
    let has_caveat = caveats.iter().any(|&(split, _)| split == ScoredSplit::Test);
    Ok(!is_due || (selected_on_test(lab, run)? && has_caveat))
}

/// What may have seen the rows of `scored`. A run keeps its own data's held-out rows from its own training.
fn suspects(run: &Run, scored: &DataRef, is_own_data: bool) -> Result<Vec<(DataRef, Split)>> {
    let mut seen = inherited(run.lab, run.job)?;
    if !is_own_data {
        seen.extend(used_by(run.job));
    }
    let suspect = |(hash, split): (String, Split)| {
        let name = scored.name.clone();
        (DataRef { name, hash }, split)
    };
    Ok(seen.into_iter().map(suspect).collect())
}

/// Whether nothing needs to be looked for: caveats are not rerun, and a choice on test already has its own.
fn is_settled(run: &Run, split: ScoredSplit) -> Result<bool> {
    let seen = &used_by(run.job) | &inherited(run.lab, run.job)?;
    Ok(!run.is_recorded() || (split == ScoredSplit::Test && has_test(&seen)))
}

/// The kind of a content, and the hash of the import that it descends from. `None` if it is not here.
fn descent(lab: &Lab, data: &DataRef) -> Result<Option<(ContentKind, String)>> {
    if !lab.store.has_blob(&data.hash)? {
        return Ok(None);
    }
    let lineage = lab.lineage(data)?;
    let ends = lineage.first().zip(lineage.last());
    Ok(ends.map(|(import, last)| (last.version.kind, import.version.data.hash.clone())))
}

/// Adds a caveat on `split` if something behind the run has seen these `rows` of the table `scored`.
pub fn examine_rows(
    run: &Run,
    split: ScoredSplit,
    scored: &DataRef,
    rows: &[u32],
    is_own_data: bool,
) -> Result<()> {
    if rows.is_empty() || is_settled(run, split)? {
        return Ok(());
    }
    if let Some(part) = split.of_data().filter(|_| is_own_data) {
        memory::examine_split(run, scored, part)?;
    }
    let (lab, data) = (run.lab, run.lab.dataset(scored)?);
    for (seen, seen_split) in suspects(run, scored, is_own_data)? {
        let is_same_split = rows.iter().any(|row| data.range(seen_split).contains(row));
        let is_seen = match descent(lab, &seen)? {
            _ if seen.hash == scored.hash => is_same_split,
            Some((ContentKind::Dataset, import)) => {
                // Deriving and subsetting keep each row in its split.
                let is_related = descent(lab, scored)?.is_some_and(|(_, origin)| origin == import);
                if !is_related {
                    memory::examine_other_table(run, split, (&seen, seen_split), &data, rows)?;
                }
                let features = lab.store.facts::<ColumnFactsRow>(&seen.hash)?.into_iter();
                let names = Vec::from_iter(features.map(|feature| feature.name));
                let comparison = RowComparison::new(&names, &data, |names| {
                    lab.some_columns(&seen, |_, heading| names.contains(&&heading.name))
                })?;
                let found = comparison.overlap(seen_split, rows);
                match is_related {
                    true => is_same_split && (found.is_total() || found.exceeds_chance()),
                    false => {
                        found.exceeds_chance() || comparison.sources(rows).contains(&seen_split)
                    }
                }
            }
            _ => false,
        };
        if is_seen {
            Caveat::SeenBefore.emit(run, split);
        }
    }
    Ok(())
}

/// The same for `documents` of the corpus `scored`.
pub fn examine_documents(
    run: &Run,
    split: ScoredSplit,
    scored: &DataRef,
    documents: &[&Document],
    is_own_data: bool,
) -> Result<()> {
    if is_settled(run, split)? {
        return Ok(());
    }
    for (seen, seen_split) in suspects(run, scored, is_own_data)? {
        // A table of pairs has seen the documents of the corpus that it was extracted from.
        let mut lineage = run.lab.lineage(&seen)?.into_iter().map(|made| made.version);
        let Some(corpus) = lineage.rfind(|version| version.kind == ContentKind::Corpus) else {
            continue;
        };
        if !run.lab.store.has_blob(&corpus.data.hash)? {
            continue;
        }
        let corpus = run.lab.corpus(&corpus.data)?;
        let found = leaks::leaks(&Vec::from_iter(corpus.split(seen_split)), documents);
        if !found.is_empty() {
            Caveat::SeenBefore.emit(run, split);
        }
    }
    Ok(())
}
