//! From a typed method and the name of a dataset to the spec of that entry.

use std::str::FromStr;

use clap::{Args, Command, FromArgMatches};

use super::spec::Benchmark;
use crate::engine::words::split_words;
use crate::engine::{Job, Spec};
use crate::error::{Error, Result};
use crate::ops::coref::resolve::ResolveRequest;
use crate::ops::flags::misuse;
use crate::ops::tables::fit::FitRequest;
use crate::ops::tables::select::SelectRequest;
use crate::ops::tables::select::spec::On;
use crate::ops::tables::training::TrainingRequest;
use crate::ops::workspace::{Workspace, specs_of};
use crate::stats::Metric;

/// One method of a benchmark. It is parsed from a name and a command without its data, as in `near=fit --learner knn`.
#[derive(Debug, Clone)]
pub struct MethodRequest {
    pub(super) name: String,
    /// As it was typed, which is how a method that runs nowhere is stored.
    pub(super) command: String,
    pub(super) model: MethodKind,
}

#[derive(Debug, Clone)]
pub(super) enum MethodKind {
    Fit(Box<FitRequest>),
    Select(Box<SelectRequest>),
    Resolve(Box<ResolveRequest>),
}

/// Reads flags as those of `command`, with a name in the place of its data.
fn parse<T: Args + FromArgMatches>(
    command: &'static str,
    flags: &[String],
) -> Result<T, clap::Error> {
    let words = [command, "DATA"]
        .into_iter()
        .chain(flags.iter().map(String::as_str));
    T::from_arg_matches(&T::augment_args(Command::new(command)).try_get_matches_from(words)?)
}

impl FromStr for MethodRequest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || {
            Error::usage(
                "--method takes a name and a fit, select or resolve without its data, as in \"near=fit --learner knn\"",
            )
        };
        let (name, command) = text.split_once('=').ok_or_else(malformed)?;
        let (name, command) = (name.trim().to_string(), command.trim().to_string());
        let words = split_words(&command)
            .filter(|_| !name.is_empty())
            .ok_or_else(malformed)?;
        let model = match words
            .split_first()
            .map(|(first, flags)| (first.as_str(), flags))
        {
            Some(("fit", flags)) => parse("fit", flags).map(MethodKind::Fit),
            Some(("select", flags)) => parse("select", flags).map(MethodKind::Select),
            Some(("resolve", flags)) => parse("resolve", flags).map(MethodKind::Resolve),
            _ => return Err(malformed()),
        };
        // The parser's advice on usage would be about another command.
        let complaint = |fault| {
            misuse(&fault)
                .to_string()
                .split("\n\nUsage")
                .next()
                .map(String::from)
                .unwrap_or_default()
        };
        let model = model.map_err(|fault| {
            Error::usage(format!("in the method '{name}': {}", complaint(fault)))
        })?;
        Ok(Self {
            name,
            command,
            model,
        })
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

/// The spec of one method on one dataset, once it is known to be able to begin.
pub(super) fn entry_spec(
    workspace: &Workspace,
    benchmark: &Benchmark,
    model: MethodKind,
    data: &str,
) -> Result<Spec> {
    let metric = Metric::find(&benchmark.metric);
    let specs = match model {
        MethodKind::Fit(mut fit) => {
            for_dataset(&mut fit.training, data, metric)?;
            specs_of(fit.fits(workspace)?.0)
        }
        MethodKind::Select(select)
            if select.on == Some(On::Test)
                || select.metric_of_chains().is_some()
                || select.resamples.is_some() =>
        {
            return Err(Error::usage(
                "a search here cannot have --on test, --resamples or a metric of chains",
            ));
        }
        MethodKind::Select(mut select) => {
            for_dataset(&mut select.training, data, metric)?;
            specs_of(select.selects(workspace)?.0)
        }
        MethodKind::Resolve(resolve)
            if resolve.out.is_some()
                || resolve.dev_out.is_some()
                || resolve.test_on.is_some()
                || resolve.outer.is_some()
                || resolve.hold_out.is_some()
                || resolve.on.is_some() =>
        {
            return Err(Error::usage(
                "a resolver here cannot have --out, --dev-out, --on, --outer or --test-on",
            ));
        }
        MethodKind::Resolve(mut resolve) => {
            resolve.corpus = data.to_string();
            specs_of(resolve.resolvers(workspace)?.0)
        }
    };
    let [spec] = specs.try_into().map_err(|_| {
        Error::usage("a method has one value for each setting; give each value its own --method")
    })?;
    let recognised = spec.choosers();
    if let Some(chooser) = recognised.first().filter(|_| benchmark.outer.is_some()) {
        let id = workspace.lab.record(chooser)?.id;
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
    benchmark.in_fold(&spec, 0).check(&workspace.lab)?;
    Ok(spec)
}
