//! The flags of `fit` and of `resolve` together, for a command that runs whichever suits its data.
//!
//! They are taken from those two requests, so a new flag of either arrives here too.

use clap::parser::ValueSource;
use clap::{Arg, ArgGroup, ArgMatches, Args, Command, FromArgMatches, ValueEnum};

use crate::coref::features::FeatureSet;
use crate::error::{Error, Result};
use crate::ops::coref::resolve::ResolveRequest;
use crate::ops::flags::name_of;
use crate::ops::tables::features::Features;
use crate::ops::tables::fit::FitRequest;

/// The ids of the arguments that an ablation sets itself, or that make sense only for a single run.
/// A resolver's feature set is read from the `--features` of a fit.
const NOT_PASSED_ON: [&str; 9] = [
    "dataset",
    "corpus",
    "metric",
    "on",
    "out",
    "dev_out",
    "hold_out",
    "resample",
    "feature_set",
];

/// The model that is ablated. Of the two requests, only that which suits the data is read, and not the name in it.
#[derive(Debug, Clone, Default)]
pub struct FullModel {
    /// For a dataset.
    pub fit: FitRequest,
    /// For a corpus.
    pub resolve: ResolveRequest,
    /// The flags that were typed.
    given: Vec<String>,
}

fn flags_of<T: Args>() -> Vec<Arg> {
    T::augment_args(Command::new("model"))
        .get_arguments()
        .cloned()
        .collect()
}

fn flags_of_both() -> Vec<Arg> {
    let under = |heading: &'static str, arg: Arg| match arg.get_help_heading() {
        Some(_) => arg,
        None => arg.help_heading(heading),
    };
    let is_passed_on = |arg: &Arg| !NOT_PASSED_ON.contains(&arg.get_id().as_str());
    let (mut of_fit, mut flags) = (flags_of::<FitRequest>(), Vec::new());
    of_fit.retain(is_passed_on);
    for arg in flags_of::<ResolveRequest>() {
        let twin = of_fit
            .iter()
            .position(|other| other.get_long() == arg.get_long());
        flags.extend(match twin.map(|at| of_fit.remove(at)) {
            None => is_passed_on(&arg).then(|| under("For a corpus, as in resolve", arg)),
            Some(twin) if twin.get_help() == arg.get_help() => Some(twin),
            Some(twin) => Some(under("For either", twin.help("As in resolve or fit"))),
        });
    }
    flags.extend(
        of_fit
            .into_iter()
            .map(|arg| under("For a dataset, as in fit", arg)),
    );
    flags
}

impl FullModel {
    /// Refuses a flag that only the other command has.
    fn check_suits<T: Args>(&self, command: &str, name: &str) -> Result<()> {
        let known = flags_of::<T>();
        match self
            .given
            .iter()
            .find(|long| known.iter().all(|arg| arg.get_long() != Some(long)))
        {
            Some(long) => Err(Error::usage(format!(
                "'{name}' is ablated with `{command}`, which has no --{long}"
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn on_dataset(&self, name: &str) -> Result<FitRequest> {
        self.check_suits::<FitRequest>("fit", name)?;
        let mut fit = self.fit.clone();
        fit.training.dataset = name.to_string();
        Ok(fit)
    }

    pub(super) fn on_corpus(&self, name: &str) -> Result<ResolveRequest> {
        self.check_suits::<ResolveRequest>("resolve", name)?;
        let mut resolve = self.resolve.clone();
        resolve.corpus = name.to_string();
        if let Features::Named(words) = &self.fit.features
            && !self.given.is_empty()
        {
            let (word, known) = (
                words.join(","),
                FeatureSet::value_variants().iter().map(name_of),
            );
            let unknown = |_| Error::usage(Error::unknown("feature set", &word, known));
            resolve.features = Some(FeatureSet::from_str(&word, true).map_err(unknown)?);
        }
        Ok(resolve)
    }
}

impl FromArgMatches for FullModel {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut model = Self::default();
        model.update_from_arg_matches(matches).map(|()| model)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let is_given = |arg: &Arg| {
            matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let given = flags_of_both().into_iter().filter(is_given);
        self.given = given
            .filter_map(|arg| arg.get_long().map(String::from))
            .collect();
        self.fit.update_from_arg_matches(matches)?;
        self.resolve.update_from_arg_matches(matches)
    }
}

impl Args for FullModel {
    fn augment_args(command: Command) -> Command {
        // An empty group lets the two requests ask for an argument that cannot be typed.
        command
            .args(flags_of_both())
            .groups(NOT_PASSED_ON.map(ArgGroup::new))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
