//! What a command has to work with.

use std::path::Path;

use super::arguments::{Names, allow_sweep};
use super::grammar::Globals;
use crate::error::{Error, Result};
use crate::experiment::sweep::Sweep;
use crate::experiment::{Job, Lab, Spec};
use crate::files::Output;
use crate::report::format::{Format, Style};
use crate::report::{Page, views};
use crate::store::{DataRef, Lineage, RunRecord, Store};
use crate::table::Dataset;

const ROWS_IN_A_TERMINAL: usize = 100;

pub struct Context {
    pub lab: Lab,
    pub globals: Globals,
    pub style: Style,
    /// The command as it was typed, without the flags that only choose the store or the look of the output.
    pub typed: String,
}

impl Context {
    pub fn store(&self) -> &Store {
        &self.lab.store
    }

    /// For a command that is not a run, and so cannot be swept.
    pub fn seed(&self) -> Result<u64> {
        match self.globals.seed.as_deref() {
            None => Ok(1),
            Some(&[seed]) => Ok(seed),
            Some(_) => Err(Error::usage("this command takes one --seed, not a list")),
        }
    }

    /// How many rows of a table will be printed.
    pub fn row_limit(&self) -> Option<usize> {
        self.globals
            .limit
            .or((self.style.format == Format::Table).then_some(ROWS_IN_A_TERMINAL))
            .filter(|&rows| rows > 0)
    }

    pub fn lineage<'a>(&'a self, source: Option<&'a DataRef>) -> Lineage<'a> {
        Lineage {
            command: &self.typed,
            source,
        }
    }

    pub fn dataset(&self, name: &str) -> Result<DataRef> {
        self.store().find::<Dataset>(name)
    }

    pub fn finished_run(&self, reference: &str) -> Result<RunRecord> {
        self.store().find_run(reference)?.finished()
    }

    /// A list of names or, where its one word is no feature and is a selection or reduct run, that run's features.
    pub fn feature_names(
        &self,
        list: &Option<Names>,
        is_feature: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let names = super::arguments::names(list);
        let [word] = names.as_slice() else {
            return Ok(names);
        };
        let may_be_run = word.starts_with("last")
            || word
                .chars()
                .all(|letter| letter.is_ascii_hexdigit() || "-/".contains(letter));
        let is_too_short = word.len() < 4 && word.parse::<u32>().is_err();
        if is_feature(word) || !may_be_run || is_too_short {
            return Ok(names);
        }
        let run = match self.store().find_run(word) {
            Err(_) if word.parse::<u32>().is_err() => return Ok(names),
            found => found?.finished()?,
        };
        let none = || {
            Error::failed(format!(
                "run {} ({}) chose no features; give a select or reduct run, or names",
                run.id, run.kind
            ))
        };
        Some(self.lab.features_of(&run)?)
            .filter(|features| !features.is_empty())
            .ok_or_else(none)
    }

    /// Records one run or, for several specs or seeds, a sweep.
    pub fn launch<S: Into<Spec>>(&self, specs: impl IntoIterator<Item = S>) -> Result<RunRecord> {
        let specs: Vec<Spec> = specs.into_iter().map(Into::into).collect();
        let seeds = self.globals.seed.clone().unwrap_or(vec![1]);
        allow_sweep(&[specs.len(), seeds.len()])?;
        let mut jobs: Vec<Job> = specs
            .iter()
            .flat_map(|spec| seeds.iter().map(|&seed| Job::new(spec.clone(), seed)))
            .collect();
        let job = if jobs.len() == 1 {
            jobs.remove(0)
        } else {
            Job::new(Sweep::of(jobs), seeds[0])
        };
        if self.globals.shard.is_some() && !["sweep", "study"].contains(&job.spec.kind()) {
            return Err(Error::usage(
                "--shard needs a study or a sweep, such as --cp 0.01,0.001",
            ));
        }
        self.lab.launch(&job, self.globals.shard)
    }

    /// Launches, and gives the run's page.
    pub fn record<S: Into<Spec>>(&self, specs: impl IntoIterator<Item = S>) -> Result<Page> {
        views::of_run(&self.lab, &self.launch(specs)?)
    }

    /// Refuses, before any long work, a file that cannot be written or must not be.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        Output::new(path, &[]).map(drop)
    }

    pub fn write_file(&self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        Output::new(path, &[])?.write(content)
    }
}
