//! The spec of a benchmark, and its run.

use serde::{Deserialize, Serialize};

use super::method::{Entry, Method};
use crate::engine::values::Part;
use crate::engine::words::join_list;
use crate::engine::{Children, CommandLine, Experiment, Job, Lab, Run, Scores, Spec, limits};
use crate::error::{Error, Result};
use crate::ops::sweep::push_new;
use crate::ops::tables::select::spec::Select;
use crate::ops::tables::select::stability::times_chosen;
use crate::ops::tables::training::rows::TrainingData;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::stats::bootstrap::holm;
use crate::stats::over_datasets::{
    Approximate, Test, friedman, mean_ranks, shared_ranks, wilcoxon,
};
use crate::stats::{Metric, mean, stability_index};
use crate::store::tables::{
    BenchmarkRankRow, BenchmarkScoreRow, BenchmarkStabilityRow, BenchmarkTestRow, ModelRow,
};
use crate::store::{DataRef, RunRecord, ScoredSplit, Status};
use crate::table::Split;

pub const FRIEDMAN: &str = "friedman";
pub const WILCOXON: &str = "wilcoxon";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Benchmark {
    pub data: Vec<DataRef>,
    pub methods: Vec<Method>,
    pub metric: String,
    /// Without folds, each dataset's test split is scored.
    pub outer: Option<usize>,
    pub repeats: usize,
    /// The method that each other is tested against. Without one, all pairs are tested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
}

/// An entry with the runs of its folds, repeat by repeat.
pub struct Finished<'a> {
    pub dataset: usize,
    pub method: &'a Method,
    pub runs: &'a [RunRecord],
}

impl Finished<'_> {
    /// Why it has no score, if it was refused or any of its runs failed.
    pub fn failure(&self) -> Option<&str> {
        match &self.method.entries[self.dataset] {
            Entry::Refused(cause) => Some(cause),
            Entry::Run(_) => self.runs.iter().find_map(|run| {
                run.error
                    .as_deref()
                    .or((run.status == Status::Failed).then_some("it failed"))
            }),
        }
    }
}

impl Benchmark {
    fn folds(&self) -> usize {
        self.outer.unwrap_or(1)
    }

    /// Dataset by dataset, each method with its entry's spec if it has one.
    fn entries(&self) -> impl Iterator<Item = (usize, &Method, Option<&Spec>)> {
        let of_dataset = move |dataset: usize| {
            self.methods
                .iter()
                .map(move |method| match method.entries.get(dataset) {
                    Some(Entry::Run(spec)) => (dataset, method, Some(spec)),
                    _ => (dataset, method, None),
                })
        };
        (0..self.data.len()).flat_map(of_dataset)
    }

    pub fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.entries().filter_map(|(_, _, spec)| spec)
    }

    /// A spec as the run of one fold, from 0.
    pub fn in_fold(&self, spec: &Spec, fold: usize) -> Spec {
        spec.in_fold(self.part(fold))
            .unwrap_or_else(|| spec.clone())
    }

    fn part(&self, fold: usize) -> Option<Part> {
        self.outer.map(|of| Part {
            index: fold + 1,
            of,
        })
    }

    /// Divides the children, which are in order, among the entries.
    pub fn divide<'a>(&'a self, mut children: &'a [RunRecord]) -> Vec<Finished<'a>> {
        let mut end = 0;
        let finished = |(dataset, method, spec): (usize, &'a Method, Option<&Spec>)| {
            end += spec.map_or(0, |_| self.repeats * self.folds());
            let runs;
            (runs, children) =
                children.split_at(children.partition_point(|child| child.position < end));
            Finished {
                dataset,
                method,
                runs,
            }
        };
        self.entries().map(finished).collect()
    }

    pub fn split(&self) -> ScoredSplit {
        self.outer.map_or(ScoredSplit::Test, |_| ScoredSplit::Cv)
    }

    /// Whether a fold lacks the positive class or all others, so that a mean over the folds would be wrong for the metric.
    /// In such a fold F is 0 for any model, and leaving it out would hide its false positives.
    pub fn is_biased_by_folds(&self, lab: &Lab, entry: &Finished) -> Result<bool> {
        use Metric::{BalancedAccuracy, F1, Mcc, Npv, PrAuc, Precision, Recall, Specificity};
        let needs_both = matches!(
            Metric::find(&self.metric),
            Some(Precision | Recall | F1 | BalancedAccuracy | Mcc | Specificity | Npv | PrAuc)
        );
        for child in entry
            .runs
            .iter()
            .filter(|_| needs_both && self.outer.is_some())
        {
            let is_zero = |count| {
                Ok::<_, Error>(lab.store.metric(child.id, self.split(), count)? == Some(0.0))
            };
            if (is_zero("tp")? && is_zero("fn")?) || (is_zero("fp")? && is_zero("tn")?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Stores an entry's scores, and gives their mean. That is NaN if it failed, or if the metric is never defined.
    fn emit_scores(&self, run: &Run, entry: &Finished) -> Result<f64> {
        if entry.failure().is_some() {
            return Ok(f64::NAN);
        }
        let (store, mut values) = (&run.lab.store, Vec::new());
        let is_biased = self.is_biased_by_folds(run.lab, entry)?;
        for (at, child) in entry.runs.iter().enumerate() {
            let value = store
                .metric(child.id, self.split(), &self.metric)?
                .filter(|_| !is_biased);
            run.emit(BenchmarkScoreRow {
                dataset: self.data[entry.dataset].name.clone(),
                method: entry.method.name.clone(),
                repeat: at / self.folds() + 1,
                fold: at % self.folds() + 1,
                value: value.unwrap_or(f64::NAN),
                n_features: self.features_used(run.lab, entry, child)?,
            });
            values.extend(value);
        }
        self.emit_stability(run, entry)?;
        Ok(mean(&values))
    }

    /// A bundle without data leaves out the models, and then the benchmark's own row must serve.
    fn features_used(
        &self,
        lab: &Lab,
        entry: &Finished,
        child: &RunRecord,
    ) -> Result<Option<usize>> {
        let Some(parent) = child.parent.filter(|_| child.withheld) else {
            return Ok(lab
                .store
                .row::<ModelRow>(child.id)?
                .map(|model| model.n_features));
        };
        let at = child.position - entry.runs[0].position;
        let is_own = |row: &BenchmarkScoreRow| {
            (&row.dataset, &row.method) == (&self.data[entry.dataset].name, &entry.method.name)
                && (row.repeat, row.fold) == (at / self.folds() + 1, at % self.folds() + 1)
        };
        Ok(lab
            .store
            .rows(parent)?
            .into_iter()
            .find(is_own)
            .and_then(|row| row.n_features))
    }

    /// How far a search's choices agree across the folds.
    fn emit_stability(&self, run: &Run, entry: &Finished) -> Result<()> {
        let Entry::Run(spec) = &entry.method.entries[entry.dataset] else {
            return Ok(());
        };
        let Some(select) = spec.get::<Select>() else {
            return Ok(());
        };
        let times = times_chosen(run.lab, entry.runs)?;
        let rows = TrainingData::new(run.lab, &select.training.data, select.training.one_hot)?;
        let choosable = rows.features_or_all(&select.pool)?.len().max(times.len());
        let counts = Vec::from_iter(times.into_values());
        if let Some(stability) = stability_index(&counts, entry.runs.len(), choosable) {
            run.emit(BenchmarkStabilityRow {
                dataset: self.data[entry.dataset].name.clone(),
                method: entry.method.name.clone(),
                stability,
            });
        }
        Ok(())
    }

    /// `means` has each method's on each dataset. Ranks need a full table, so what has gaps is left out.
    fn emit_tests(&self, run: &Run, means: &[Vec<f64>]) {
        let has_any = |&method: &usize| means.iter().any(|row| !row[method].is_nan());
        let methods = Vec::from_iter((0..self.methods.len()).filter(has_any));
        let is_full = |row: &&Vec<f64>| methods.iter().all(|&method| !row[method].is_nan());
        let losses = |row: &Vec<f64>| {
            Vec::from_iter(
                methods
                    .iter()
                    .map(|&method| Approximate::loss(&self.metric, row[method])),
            )
        };
        let table = Vec::from_iter(means.iter().filter(is_full).map(losses));
        let name = |at: usize| self.methods[methods[at]].name.clone();

        let ranks = Vec::from_iter(table.iter().map(|row| shared_ranks(row)));
        for (at, mean_rank) in mean_ranks(&ranks).into_iter().enumerate() {
            run.emit(BenchmarkRankRow {
                method: name(at),
                mean_rank,
                datasets: table.len(),
            });
        }
        if methods.len() < 2 || table.is_empty() {
            return;
        }
        let row = |position, test: &str, Test { statistic, p }| BenchmarkTestRow {
            position,
            test: test.to_string(),
            method_a: None,
            method_b: None,
            statistic,
            p,
            p_holm: None,
        };
        run.emit(row(0, FRIEDMAN, friedman(&ranks)));
        let count = methods.len();
        let mut pairs =
            Vec::from_iter((0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))));
        if let Some(control) = &self.against {
            let with_control_second = |(a, b)| {
                [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(_, b)| name(b) == *control)
            };
            pairs = pairs.into_iter().filter_map(with_control_second).collect();
        }
        let test = |&(a, b): &(usize, usize)| {
            wilcoxon(&Vec::from_iter(
                table.iter().map(|row| row[a].minus(row[b])),
            ))
        };
        let tests = Vec::from_iter(pairs.iter().map(test));
        let corrected = holm(&Vec::from_iter(tests.iter().map(|test| test.p)));
        for (at, &(a, b)) in pairs.iter().enumerate() {
            run.emit(BenchmarkTestRow {
                method_a: Some(name(a)),
                method_b: Some(name(b)),
                p_holm: Some(corrected[at]),
                ..row(at + 1, WILCOXON, tests[at])
            });
        }
    }
}

impl Experiment for Benchmark {
    fn describe(&self, line: &mut CommandLine) {
        line.data.clone_from(&self.data);
        let names = Vec::from_iter(self.data.iter().map(|data| data.name.clone()));
        line.operand("data", &join_list(&names));
        line.value("metric", &self.metric);
        line.value("outer", &self.outer);
        line.value("repeats", &self.repeats);
        line.texts("against", &self.against);
        let typed = |method: &Method| format!("{}={}", method.name, method.command());
        line.texts("method", &Vec::from_iter(self.methods.iter().map(typed)));
        for child in self
            .specs()
            .map(|spec| Job::new(spec.clone(), 0).command_line())
        {
            line.revisions.add_all(&child.revisions);
            push_new(&mut line.inputs, &child.inputs);
            push_new(&mut line.data, &child.data);
        }
    }

    fn revision(&self) -> u32 {
        2
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        self.specs().flat_map(|spec| spec.labels_used()).collect()
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::FOLDS.check("outer", self.outer)?;
        limits::REPEATS.check("repeats", self.repeats)?;
        limits::allow_sweep(&[
            self.data.len(),
            self.methods.len(),
            self.repeats,
            self.folds(),
        ])?;
        let names = || self.methods.iter().map(|method| &method.name);
        if let Some(control) = self
            .against
            .as_ref()
            .filter(|&control| names().all(|name| name != control))
        {
            return Err(Error::usage(Error::unknown("method", control, names())));
        }
        let is_whole = self
            .methods
            .iter()
            .all(|method| method.entries.len() == self.data.len());
        if !is_whole
            || !self
                .specs()
                .all(|spec| spec.in_fold(self.part(0)).is_some())
        {
            return Err(Error::usage(
                "a benchmark has a fit, a select or a resolve for each method and dataset",
            ));
        }
        self.specs()
            .try_for_each(|spec| self.in_fold(spec, 0).check(lab))
    }

    /// The folds follow from the seed, so each repeat has its own, and all methods share them.
    fn children(&self, seed: u64) -> Result<Children> {
        let (folds, runs) = (self.folds(), self.repeats.saturating_mul(self.folds()));
        let job = |spec, at: usize| {
            Job::new(
                self.in_fold(spec, at % folds),
                seed.wrapping_add((at / folds) as u64),
            )
        };
        let jobs = self
            .specs()
            .flat_map(|spec| (0..runs).map(move |at| job(spec, at)));
        Ok(Children {
            may_fail: true,
            ..Children::parts(jobs)
        })
    }

    fn scores(&self) -> Scores {
        Scores::OfChildren(Some(self.split()))
    }

    fn run(&self, run: &Run) -> Result<()> {
        let children = run.children()?;
        let mut means = vec![Vec::new(); self.data.len()];
        for entry in self.divide(&children) {
            means[entry.dataset].push(self.emit_scores(run, &entry)?);
        }
        self.emit_tests(run, &means);
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, _: &str) -> Result<Vec<Figure>> {
        super::figures::figures(lab, run, self)
    }

    fn contradiction(&self) -> Option<&'static str> {
        let is_consistent = |method: &Method| method.is_consistent(&self.data);
        (!self.methods.iter().all(is_consistent)).then_some("methods")
    }

    fn subject(&self) -> Option<String> {
        (self.data.len() > 1).then(|| format!("{} datasets", self.data.len()))
    }
}
