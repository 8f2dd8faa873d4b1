//! A system that was run with several seeds, as one score whose interval covers the seeds as well as the data.

use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::sweep::Sweep;
use crate::stats::bootstrap::{Interval, Statistic, percentile_interval, replicates};
use crate::stats::mean;
use crate::stats::welch::Measured;
use crate::store::RunRecord;

/// The runs that a run stands for: the children of a sweep over nothing but seeds, or else itself.
pub fn seeded_runs(lab: &Lab, run: &RunRecord) -> Result<Vec<RunRecord>> {
    if run.kind != "sweep" || !Spec::of(run)?.get().is_some_and(Sweep::is_over_seeds) {
        return Ok(vec![run.clone()]);
    }
    let mut children = lab.store.children(run.id)?;
    // A seed that was typed twice tells nothing new.
    children.sort_by_key(|child| child.seed);
    children.dedup_by_key(|child| child.seed);
    Ok(children)
}

/// The same for each of several runs.
pub fn seeded_runs_of_each(lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Vec<RunRecord>>> {
    runs.iter().map(|run| seeded_runs(lab, run)).collect()
}

/// One system's score, in the data and in each draw from them.
pub struct Resampled {
    seeds: Vec<u64>,
    /// One for each seed.
    estimates: Vec<f64>,
    /// Each is the mean over the seeds.
    pub replicates: Vec<f64>,
    units: usize,
}

impl Resampled {
    /// `statistics` are those of each system's runs in turn. All see the same `reps` draws of `size` units.
    pub fn all(
        systems: &[Vec<RunRecord>],
        statistics: &[Statistic],
        (reps, size): (usize, usize),
        seed: u64,
    ) -> Result<Vec<Self>> {
        let mut drawn = statistics
            .iter()
            .zip(replicates(statistics, reps, size, seed)?);
        let of_system = |runs: &Vec<RunRecord>| {
            let (of_seeds, drawn): (Vec<&Statistic>, Vec<_>) =
                drawn.by_ref().take(runs.len()).unzip();
            let mean_in =
                |rep| drawn.iter().map(|values| values[rep]).sum::<f64>() / runs.len() as f64;
            Self {
                seeds: runs.iter().map(|run| run.seed).collect(),
                estimates: of_seeds.into_iter().map(Statistic::estimate).collect(),
                replicates: (0..reps).map(mean_in).collect(),
                units: statistics[0].units.len(),
            }
        };
        Ok(systems.iter().map(of_system).collect())
    }

    pub fn has_seeds(&self) -> bool {
        self.seeds.len() > 1
    }

    pub fn estimate(&self) -> f64 {
        mean(&self.estimates)
    }

    /// A percentile interval, or over seeds a t interval.
    pub fn interval(&self, level: f64) -> Interval {
        if !self.has_seeds() {
            return percentile_interval(&self.replicates, level);
        }
        let measured = Measured::resampled(self.estimate(), &self.replicates, self.units);
        let (low, high) = measured.over_seeds(&self.estimates).interval(level);
        Interval {
            low,
            high,
            at_extreme: false,
        }
    }

    /// Seeds are paired where both have the same, since one seed gives one set of folds.
    pub fn less(&self, other: &Self) -> Measured {
        let less = |ours: &[f64], theirs: &[f64]| {
            Vec::from_iter(ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs))
        };
        let drawn = less(&self.replicates, &other.replicates);
        let measured = Measured::resampled(self.estimate() - other.estimate(), &drawn, self.units);
        match self.seeds == other.seeds {
            true => measured.over_seeds(&less(&self.estimates, &other.estimates)),
            false => measured
                .over_seeds(&self.estimates)
                .over_seeds(&other.estimates),
        }
    }
}
