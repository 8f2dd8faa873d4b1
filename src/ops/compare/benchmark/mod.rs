//! `benchmark`: several methods on several datasets, in the same folds, with tests over the datasets.

pub mod entries;
mod figures;
pub mod method;
mod page;
pub mod spec;

use clap::Args;

use crate::engine::limits;
use crate::engine::results::evidence::Evidence;
use crate::error::{Error, Result};
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::stats::Metric;
use crate::store::{ContentKind, DataRef};
use crate::table::{Role, Split};
use entries::{MethodKind, MethodRequest, entry_spec};
use method::{Entry, Method};
use spec::Benchmark;

const USUAL_REPEATS: usize = 1;

/// Compare methods on several datasets or corpora, with ranks and tests
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "What an earlier benchmark has run is not run again.\n\nExample:\n  \
                        benchmark pairs --outer 3 --method 'few=select --top 3' --method all=fit"
)]
#[non_exhaustive]
pub struct BenchmarkRequest {
    /// A comma list
    #[arg(value_name = "DATASET|CORPUS", value_parser = names)]
    pub data: Names,
    /// A name, and a fit, select or resolve with its flags; repeat it for each method
    #[arg(long = "method", value_name = "NAME=COMMAND", required = true)]
    pub methods: Vec<MethodRequest>,
    /// It also steers each method that has none of its own
    #[arg(long, usual("f1, rmse or conll_f"))]
    pub metric: Option<String>,
    /// Score in N stratified folds of the training split, which keep groups and documents whole
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS), usual("on the test split"))]
    pub outer: Option<usize>,
    /// Do it all N times, each with the next seed and so with other folds
    #[arg(long, value_name = "N", value_parser = within(limits::REPEATS), usual(USUAL_REPEATS))]
    pub repeats: Option<usize>,
    /// Test each method against this one alone, which needs fewer datasets
    #[arg(long, value_name = "NAME", usual("test all pairs"))]
    pub against: Option<String>,
}

requires!(BenchmarkRequest { data: Vec<String>, methods: Vec<MethodRequest> });

impl Operation for BenchmarkRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        workspace.seed()?;
        check_distinct("dataset", self.data.iter())?;
        check_distinct("method", self.methods.iter().map(|method| &method.name))?;
        let (data, kind) = self.benchmarked_data(workspace)?;
        if kind == ContentKind::Dataset && self.outer.is_some() && self.repeats > Some(1) {
            for source in &data {
                if workspace
                    .lab
                    .dataset(source)?
                    .with_role(Role::Time)
                    .is_some()
                {
                    return Err(Error::usage(format!(
                        "the folds of '{}' follow its time, so each repeat would count the same ones again; leave out --repeats",
                        source.name
                    )));
                }
            }
        }
        let mut spec = Benchmark {
            metric: self.benchmark_metric(workspace, &data[0], kind)?,
            methods: Vec::new(),
            outer: self.outer,
            repeats: self.repeats.unwrap_or(USUAL_REPEATS),
            against: self.against.clone(),
            data,
        };
        for MethodRequest {
            name,
            command,
            model,
        } in &self.methods
        {
            if matches!(model, MethodKind::Resolve(_)) != (kind == ContentKind::Corpus) {
                return Err(Error::usage(format!(
                    "the method '{name}' does not suit its data: a dataset needs fit or select, and a corpus resolve"
                )));
            }
            let entry =
                |data: &DataRef| match entry_spec(workspace, &spec, model.clone(), &data.name) {
                    Ok(entry) => Ok(Entry::Run(entry)),
                    Err(Error::Usage(cause)) => {
                        Err(Error::usage(format!("in the method '{name}': {cause}")))
                    }
                    Err(stop @ (Error::Interrupted | Error::Store(_))) => Err(stop),
                    Err(cause) => Ok(Entry::Refused(cause.to_string())),
                };
            let entries = spec.data.iter().map(entry).collect::<Result<_>>()?;
            spec.methods.push(Method::new(name, command, entries));
        }
        let first = spec
            .methods
            .first()
            .ok_or_else(|| Error::usage("give a --method"))?;
        if let (None, Some(Entry::Refused(cause))) = (spec.specs().next(), first.entries.first()) {
            return Err(Error::failed(format!(
                "no method can run on any of the data: {cause}"
            )));
        }
        let rules = spec.specs().filter_map(|spec| spec.scores().rules());
        let rules = Vec::from_iter(
            rules.map(|rules| (rules.matching, rules.heads_read(), rules.singletons)),
        );
        if rules.iter().any(|other| *other != rules[0]) {
            return Err(Error::usage(
                "chain scores by different rules cannot be ranked together; give all methods the same --match, --singletons and --heads",
            ));
        }
        workspace.launch_one(spec)
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

impl BenchmarkRequest {
    fn benchmarked_data(&self, workspace: &Workspace) -> Result<(Vec<DataRef>, ContentKind)> {
        let versions = self
            .data
            .iter()
            .map(|name| workspace.store().find_either(name));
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
        for data in versions
            .iter()
            .map(|version| &version.data)
            .filter(|_| self.outer.is_none())
        {
            let name = &data.name;
            let (has_test, advice) = match kind {
                ContentKind::Corpus => (
                    !workspace.lab.corpus(data)?.split(Split::Test).is_empty(),
                    "add --outer 5, or import it with --split 70,15,15",
                ),
                _ => (
                    !workspace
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
        workspace: &Workspace,
        first: &DataRef,
        kind: ContentKind,
    ) -> Result<String> {
        let (known, usual) = match kind {
            ContentKind::Corpus => (Evidence::chain_metrics(), "conll_f"),
            _ => (
                Evidence::row_metrics(),
                Metric::usual(workspace.lab.dataset(first)?.is_regression()).name(),
            ),
        };
        let metric = Metric::stored_name(self.metric.as_deref().unwrap_or(usual));
        match known.contains(&metric) {
            true => Ok(metric),
            false => Err(Error::usage(Error::unknown("metric", &metric, known))),
        }
    }
}

fn check_distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    match names.into_iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(Error::usage(format!("the {what} '{name}' is given twice"))),
        None => Ok(()),
    }
}
