//! `benchmark`: from typed methods and the names of datasets to the spec of every entry.

use super::resolve::ResolveRequest;
use super::{FitRequest, Recorded, SelectRequest, TrainingRequest, Workspace};
use crate::error::{Error, Result};
use crate::experiment::benchmark::{Benchmark, Entry, Method};
use crate::experiment::evidence::Evidence;
use crate::experiment::select::On;
use crate::experiment::{Job, Spec};
use crate::stats::Metric;
use crate::store::{ContentKind, DataRef};
use crate::table::Split;

#[derive(Clone)]
pub enum ModelRequest {
    Fit(FitRequest),
    Select(SelectRequest),
    Resolve(ResolveRequest),
}

pub struct MethodRequest {
    pub name: String,
    /// As it was typed.
    pub command: String,
    /// Without its data.
    pub model: ModelRequest,
}

/// What is left empty has its default.
pub struct BenchmarkRequest {
    pub data: Vec<String>,
    pub methods: Vec<MethodRequest>,
    pub metric: Option<String>,
    pub outer: Option<usize>,
    pub repeats: Option<usize>,
    pub against: Option<String>,
}

fn check_distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    match names.into_iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(Error::usage(format!("the {what} '{name}' is given twice"))),
        None => Ok(()),
    }
}

/// A method that chose its own rows would not meet the same folds as the others.
fn for_dataset(training: &mut TrainingRequest, name: &str, metric: Option<Metric>) -> Result<()> {
    let own_rows = [
        (
            "outer",
            training.outer.is_some() || training.hold_out.is_some(),
        ),
        (
            "train-fraction",
            !training.train_fractions.is_empty() || training.resample.is_some(),
        ),
        ("test-on", training.test_on.is_some()),
    ];
    if let Some((flag, _)) = own_rows.into_iter().find(|&(_, is_given)| is_given) {
        return Err(Error::usage(format!(
            "all methods meet the same rows, so none can have --{flag}"
        )));
    }
    training.dataset = name.to_string();
    training.metric = training.metric.or(metric);
    Ok(())
}

impl Workspace {
    pub(crate) fn benchmark(&self, request: &BenchmarkRequest) -> Result<Recorded> {
        self.seed()?;
        check_distinct("dataset", request.data.iter())?;
        check_distinct("method", request.methods.iter().map(|method| &method.name))?;
        let (data, kind) = self.benchmarked_data(request)?;
        let mut spec = Benchmark {
            metric: self.benchmark_metric(request, &data[0], kind)?,
            methods: Vec::new(),
            outer: request.outer,
            repeats: request.repeats.unwrap_or(1),
            against: request.against.clone(),
            data,
        };
        for MethodRequest {
            name,
            command,
            model,
        } in &request.methods
        {
            if matches!(model, ModelRequest::Resolve(_)) != (kind == ContentKind::Corpus) {
                return Err(Error::usage(format!(
                    "the method '{name}' does not suit its data: a dataset needs fit or select, and a corpus resolve"
                )));
            }
            let entry = |data: &DataRef| match self.entry(&spec, model.clone(), &data.name) {
                Ok(own) => Ok(Entry::Run(Box::new(own))),
                Err(Error::Usage(cause)) => {
                    Err(Error::usage(format!("in the method '{name}': {cause}")))
                }
                Err(stop @ (Error::Interrupted | Error::Store(_))) => Err(stop),
                Err(cause) => Ok(Entry::Refused(cause.to_string())),
            };
            let entries = spec.data.iter().map(entry).collect::<Result<_>>()?;
            spec.methods.push(Method::new(name, command, entries));
        }
        if let (true, Some(Entry::Refused(cause))) =
            (spec.children(0).is_empty(), spec.methods[0].entries.first())
        {
            return Err(Error::failed(format!(
                "no method can run on any of the data: {cause}"
            )));
        }
        self.launch_one(spec)
    }

    fn benchmarked_data(&self, request: &BenchmarkRequest) -> Result<(Vec<DataRef>, ContentKind)> {
        let versions = request
            .data
            .iter()
            .map(|name| self.store().find_either(name));
        let versions: Vec<_> = versions.collect::<Result<_>>()?;
        let kind = versions
            .first()
            .ok_or_else(|| Error::usage("name the datasets, as in sonar,colon"))?
            .kind;
        if versions.iter().any(|version| version.kind != kind) {
            return Err(Error::usage(
                "a benchmark is of datasets or of corpora, and not of both",
            ));
        }
        if kind == ContentKind::Corpus && request.outer.is_some() {
            return Err(Error::usage(
                "a corpus is scored on its test documents; leave out --outer, and use --repeats for several seeds",
            ));
        }
        for data in versions
            .iter()
            .map(|version| &version.data)
            .filter(|_| request.outer.is_none())
        {
            let name = &data.name;
            let (has_test, advice) = match kind {
                ContentKind::Corpus => (
                    !self.lab.corpus(data)?.split(Split::Test).is_empty(),
                    "import it with --split 70,15,15",
                ),
                _ => (
                    !self
                        .lab
                        .dataset(data)?
                        .labelled_rows(Split::Test)
                        .is_empty(),
                    "add --outer 5",
                ),
            };
            if !has_test {
                return Err(Error::failed(format!(
                    "'{name}' has no test split to score; {advice}"
                )));
            }
        }
        Ok((
            versions.into_iter().map(|version| version.data).collect(),
            kind,
        ))
    }

    fn benchmark_metric(
        &self,
        request: &BenchmarkRequest,
        first: &DataRef,
        kind: ContentKind,
    ) -> Result<String> {
        let (known, usual) = match kind {
            ContentKind::Corpus => (Evidence::chain_metrics(), "conll_f"),
            _ => (
                Evidence::row_metrics(),
                Metric::usual(self.lab.dataset(first)?.is_regression()).name(),
            ),
        };
        let metric = request.metric.as_deref().unwrap_or(usual).to_lowercase();
        match known.contains(&metric) {
            true => Ok(metric),
            false => Err(Error::usage(Error::unknown("metric", &metric, known))),
        }
    }

    /// The spec of one method on one dataset, once it is known to be able to begin.
    fn entry(&self, benchmark: &Benchmark, model: ModelRequest, data: &str) -> Result<Spec> {
        fn all<S: Into<Spec>>(specs: Vec<S>) -> Vec<Spec> {
            specs.into_iter().map(Into::into).collect()
        }
        let metric = Metric::find(&benchmark.metric);
        let specs = match model {
            ModelRequest::Fit(mut fit) => {
                for_dataset(&mut fit.training, data, metric)?;
                all(self.fits(&fit)?.0)
            }
            ModelRequest::Select(select)
                if select.on == Some(On::Test)
                    || select.chain_metric.is_some()
                    || select.resamples.is_some() =>
            {
                return Err(Error::usage(
                    "a search here cannot have --on test, --resamples or a metric of chains",
                ));
            }
            ModelRequest::Select(mut select) => {
                for_dataset(&mut select.training, data, metric)?;
                all(self.selects(&select)?.0)
            }
            ModelRequest::Resolve(resolve)
                if resolve.out.is_some()
                    || resolve.dev_out.is_some()
                    || resolve.test_on.is_some()
                    || resolve.on.is_some() =>
            {
                return Err(Error::usage(
                    "a resolver here cannot have --out, --dev-out, --on or --test-on",
                ));
            }
            ModelRequest::Resolve(mut resolve) => {
                resolve.corpus = data.to_string();
                resolve.check()?;
                all(self.resolvers(&resolve)?.0)
            }
        };
        let [spec] = specs.try_into().map_err(|_| {
            Error::usage(
                "a method has one value for each setting; give each value its own --method",
            )
        })?;
        let recognised = spec.choosers();
        if let Some(chooser) = recognised.first().filter(|_| benchmark.outer.is_some()) {
            let id = self.lab.record(chooser)?.id;
            return Err(Error::usage(format!(
                "its features are those that run {id} chose, which has seen the folds; make the search itself \
                 the method or, if you picked them without that run, give the method --chosen-by none"
            )));
        }
        if Job::new(spec.clone(), 0).command_line().inputs.len() > recognised.len() {
            return Err(Error::usage(
                "a method cannot take its features from a run, which has seen the folds; make the search itself the method",
            ));
        }
        benchmark.in_fold(&spec, 0).check(&self.lab)?;
        Ok(spec)
    }
}
