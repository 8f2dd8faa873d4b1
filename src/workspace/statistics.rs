//! `bootstrap` and `compare`.

use super::{Recorded, Workspace};
use crate::coref::score::{Heads, Matching};
use crate::error::{Error, Result};
use crate::experiment::bootstrap::{Bootstrap, Resampling, USUAL_LEVEL, USUAL_REPS};
use crate::experiment::compare::Compare;
use crate::experiment::evidence::{Evidence, Unit};
use crate::experiment::{Spec, chains};
use crate::store::RunRecord;

/// How scores are resampled. What is left empty has its default.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ResamplingRequest {
    /// The default is `f1`, or `rmse` in regression, or `conll_f` for chains.
    pub metric: Option<String>,
    /// The default is `test`, else `cv`, else `dev`.
    pub split: Option<String>,
    /// The default is the largest that the data have.
    pub unit: Option<Unit>,
    /// How many times to resample. The default is 10,000.
    pub reps: Option<usize>,
    /// The interval's confidence. The default is 0.95.
    pub level: Option<f64>,
}

/// A request to put an interval on a run's score.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct BootstrapRequest {
    /// The run's id.
    pub run: i64,
    /// How it is resampled.
    pub resampling: ResamplingRequest,
    /// How many units each replicate draws. The default is as many as there are.
    pub size: Option<usize>,
}

/// A request for the paired differences between runs that were scored on the same data.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CompareRequest {
    /// The ids of two or more runs.
    pub runs: Vec<i64>,
    /// How they are resampled.
    pub resampling: ResamplingRequest,
}

impl BootstrapRequest {
    /// With every default.
    pub fn new(run: i64) -> Self {
        Self {
            run,
            ..Self::default()
        }
    }
}

impl CompareRequest {
    /// With every default.
    pub fn new(runs: impl IntoIterator<Item = i64>) -> Self {
        let runs = runs.into_iter().collect();
        Self {
            runs,
            ..Self::default()
        }
    }
}

impl Workspace {
    /// Puts a bootstrap percentile interval on a run's score.
    pub fn bootstrap(&self, request: &BootstrapRequest) -> Result<Recorded> {
        self.perform(|workspace| {
            let runs = [workspace.finished(request.run)?];
            workspace.launch_one(Bootstrap {
                of: (&runs[0]).into(),
                resampling: workspace.resampling(&request.resampling, &runs)?,
                size: request.size,
            })
        })
    }

    /// Tests the differences between runs by a paired bootstrap.
    pub fn compare(&self, request: &CompareRequest) -> Result<Recorded> {
        self.perform(|workspace| {
            let runs = request.runs.iter().map(|&run| workspace.finished(run));
            let runs: Vec<RunRecord> = runs.collect::<Result<_>>()?;
            check_same_matching(&runs)?;
            workspace.launch_one(Compare {
                runs: runs.iter().map(Into::into).collect(),
                resampling: workspace.resampling(&request.resampling, &runs)?,
            })
        })
    }

    fn resampling(&self, request: &ResamplingRequest, runs: &[RunRecord]) -> Result<Resampling> {
        let first = runs
            .first()
            .ok_or_else(|| Error::usage("give the runs to resample"))?;
        let split = self.held_out_split(first, request.split.as_deref())?;
        let usual = runs
            .iter()
            .map(|run| Resampling::usual(&self.lab, run, &split));
        let usual: Vec<Resampling> = usual.collect::<Result<_>>()?;
        let largest_unit = usual.iter().map(|usual| usual.unit).max();
        Ok(Resampling {
            metric: request
                .metric
                .as_ref()
                .unwrap_or(&usual[0].metric)
                .to_lowercase(),
            split,
            unit: request.unit.or(largest_unit).unwrap_or(Unit::Row),
            reps: request.reps.unwrap_or(USUAL_REPS),
            level: request.level.unwrap_or(USUAL_LEVEL),
        })
    }

    /// The split that was asked for, or else the best that the run did not train on.
    pub(crate) fn held_out_split(&self, run: &RunRecord, asked: Option<&str>) -> Result<String> {
        if let Some(split) = asked.map_or_else(
            || Evidence::held_out_split(&self.lab, run),
            |asked| Ok(Some(asked)),
        )? {
            return Ok(split.to_string());
        }
        let advice = match Spec::of(run)?.can_be_sharded() {
            true => format!("give one of its runs, from `runs --parent {}`", run.id),
            false => "use data with a test split, or --outer 5".to_string(),
        };
        Err(Error::failed(format!(
            "run {} ({}) has no scored test predictions; {advice}",
            run.id, run.kind
        )))
    }
}

/// A difference between scores under two rules of matching says nothing about the systems.
pub(super) fn check_same_matching(runs: &[RunRecord]) -> Result<()> {
    let mut first: Option<(i64, (Matching, Option<Heads>))> = None;
    for run in runs {
        let Some(rules) = chains::rules_of(&Spec::of(run)?) else {
            continue;
        };
        let matching = (
            rules.matching,
            (rules.matching != Matching::Exact).then_some(rules.heads),
        );
        let (first_id, first_matching) = *first.get_or_insert((run.id, matching));
        if matching != first_matching {
            return Err(Error::failed(format!(
                "runs {first_id} and {} cannot be compared, since they match mentions by different rules; \
                 score both with the same --match and --heads",
                run.id
            )));
        }
    }
    Ok(())
}
