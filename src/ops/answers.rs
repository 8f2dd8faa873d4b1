//! What a run gives back.

use std::path::PathBuf;

use super::workspace::Workspace;
use crate::engine::{Lab, exposure};
use crate::error::{Error, Result};
use crate::files::Output;
use crate::store::tables::{DifferenceRow, IntervalRow, RankingRow, RemarkRow, SelectedRow};
use crate::store::{Estimate, RunRecord};
use crate::table::Split;

/// A run that has been stored. [`Workspace::results`] reads what it found.
#[derive(Debug, Clone)]
pub struct Recorded {
    /// Its id in this store.
    pub id: i64,
    /// Notes on the request and its files. The run's own are in [`Results::remarks`].
    pub notes: Vec<String>,
    pub(crate) run: RunRecord,
}

impl From<RunRecord> for Recorded {
    fn from(run: RunRecord) -> Self {
        let (id, notes) = (run.id, Vec::new());
        Self { id, notes, run }
    }
}

impl Recorded {
    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

/// The main results of a finished run. What its kind does not make is empty; [`Workspace::sql`] reads the rest.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Results {
    /// Names the run in any store.
    pub uuid: String,
    /// Is the same for runs with the same results.
    pub digest: String,
    /// The features that a search chose, in order of entry.
    pub selected: Vec<String>,
    /// Features with their scores, the best first.
    pub ranking: Vec<(String, f64)>,
    /// Its scores on rows that no choice behind it has seen.
    pub estimates: Vec<Estimate>,
    /// Whether it descends from a choice that saw test labels.
    pub selected_on_test: bool,
    /// Of a bootstrap or a comparison, one for each run that it reads.
    pub intervals: Vec<Interval>,
    /// Of a comparison, one for each pair of runs.
    pub differences: Vec<Difference>,
    /// The ids of the runs of a sweep, of outer folds or of resamples.
    pub children: Vec<i64>,
    /// What a reader of these results should know.
    pub remarks: Vec<String>,
}

/// A bootstrap percentile interval.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The run whose score it is of.
    pub of_run: i64,
    /// The name of that score.
    pub metric: String,
    /// The score itself.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// The second run's score less the first's, with a paired interval.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The ids of the two runs.
    pub runs: (i64, i64),
    /// The difference itself.
    pub difference: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The two-sided p-value.
    pub p: f64,
    /// The same, with Holm's correction for all the pairs.
    pub p_holm: f64,
}

fn input_id(inputs: &[RunRecord], position: usize) -> Result<i64> {
    let lost = || Error::damaged("a run has lost one of its inputs; run `doctor`");
    Ok(inputs.get(position).ok_or_else(lost)?.id)
}

impl Interval {
    pub(crate) fn all_of(lab: &Lab, run: &RunRecord) -> Result<Vec<(Self, IntervalRow)>> {
        let inputs = lab.store.inputs(run.id)?;
        let interval = |row: IntervalRow| {
            let IntervalRow {
                estimate,
                low,
                high,
                ..
            } = row;
            let of_run = input_id(&inputs, row.input)?;
            Ok((
                Self {
                    of_run,
                    metric: row.metric.clone(),
                    estimate,
                    low,
                    high,
                },
                row,
            ))
        };
        lab.store.rows(run.id)?.into_iter().map(interval).collect()
    }
}

impl Difference {
    pub(crate) fn all_of(lab: &Lab, run: &RunRecord) -> Result<Vec<Self>> {
        let inputs = lab.store.inputs(run.id)?;
        let pair = |row: DifferenceRow| {
            let DifferenceRow {
                difference,
                low,
                high,
                p,
                p_holm,
                ..
            } = row;
            let runs = (
                input_id(&inputs, row.first)?,
                input_id(&inputs, row.second)?,
            );
            Ok(Self {
                runs,
                difference,
                low,
                high,
                p,
                p_holm,
            })
        };
        lab.store.rows(run.id)?.into_iter().map(pair).collect()
    }
}

impl Workspace {
    /// Reads the results of a finished run.
    pub fn results(&self, run: i64) -> Result<Results> {
        let (lab, store, run) = (&self.lab, self.store(), self.finished(run)?);
        let selected = store.rows::<SelectedRow>(run.id)?.into_iter();
        let ranking = store.rows::<RankingRow>(run.id)?.into_iter();
        let remarks = store.rows::<RemarkRow>(run.id)?.into_iter();
        let intervals = Interval::all_of(lab, &run)?.into_iter();
        Ok(Results {
            selected: selected.map(|row| row.feature).collect(),
            ranking: ranking.map(|row| (row.feature, row.score)).collect(),
            estimates: store.estimates(run.id)?,
            selected_on_test: exposure::selected_on_test(lab, &run)?,
            intervals: intervals.map(|(interval, _)| interval).collect(),
            differences: Difference::all_of(lab, &run)?,
            children: store
                .children(run.id)?
                .iter()
                .map(|child| child.id)
                .collect(),
            remarks: remarks.map(|row| row.text).collect(),
            uuid: run.uuid,
            digest: run.digest.unwrap_or_default(),
        })
    }
}

/// What went to a file.
#[derive(Debug, Clone)]
pub struct Written {
    /// The file.
    pub path: PathBuf,
    /// How many rows or documents it holds.
    pub count: usize,
    unit: String,
}

impl Written {
    pub(crate) fn rows(count: usize, output: &Output) -> Self {
        let (path, unit) = (output.path().into(), "rows".to_string());
        Self { path, count, unit }
    }

    /// One text, in which some of the pronouns were replaced.
    pub(crate) fn names(replaced: usize, pronouns: usize, output: &Output) -> Self {
        let unit =
            format!("text, with names for {replaced} of its {pronouns} third-person pronouns,");
        Self {
            unit,
            ..Self::rows(1, output)
        }
    }

    pub(crate) fn texts(count: usize, output: &Output) -> Self {
        let unit = "document(s)".to_string();
        Self {
            unit,
            ..Self::rows(count, output)
        }
    }

    pub(crate) fn documents(count: usize, split: Split, output: &Output) -> Self {
        let unit = format!("{} document(s)", split.name());
        Self {
            unit,
            ..Self::rows(count, output)
        }
    }
}

impl std::fmt::Display for Written {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "Wrote {} {} to {}.",
            self.count,
            self.unit,
            self.path.display()
        )
    }
}
