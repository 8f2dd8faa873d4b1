//! Every operation, as a typed request and a typed answer. Defaults and presets live here.
//!
//! The public methods are the library's API. The others serve the command line.

pub mod ablate;
mod answers;
pub mod apply;
mod apply_documents;
pub mod benchmark;
pub mod bundle;
mod chains_table;
mod choosers;
mod corpus_list;
pub mod data;
pub mod demo;
pub mod disagreements;
pub mod errors;
pub mod export;
mod feature_groups;
mod features;
pub mod history;
mod import;
mod labels;
mod learn;
mod learners;
pub mod links;
mod new_table;
mod output;
mod prediction_rows;
pub mod predictions;
pub mod proof;
pub mod queries;
pub mod reduct;
pub mod resolve;
mod responses;
mod select;
mod sql;
mod statistics;
pub mod studies;
pub mod systems;
pub mod upkeep;
pub mod vectors;
mod virtual_tables;

use std::path::Path;
use std::sync::Arc;

pub use answers::{Difference, Interval, Recorded, Results};
pub use features::Features;
pub use import::{ImportRequest, Imported};
pub use learn::{FitRequest, RankRequest, TrainingRequest};
pub use learners::Learners;
pub use select::SelectRequest;
pub use sql::is_whole_statement;
pub use statistics::{BootstrapRequest, CompareRequest, ResamplingRequest};

use crate::error::{Error, Result};
use crate::experiment::flags::Part;
use crate::experiment::limits::allow_sweep;
use crate::experiment::sweep::{Lists, Sweep};
use crate::experiment::{Job, Lab, Progress, Spec, thread_pool};
use crate::interrupt::CancelToken;
use crate::learn::python::Python;
use crate::store::{RunRecord, Store};

pub const DEFAULT_SEED: u64 = 1;

/// One store, and the settings under which operations on it run.
///
/// Every operation is recorded just as its command would record it, so the command line and SQL see its results.
/// A clone shares the store, and can be given other settings or be sent to another thread.
pub struct Workspace {
    lab: Lab,
    settings: Settings,
    /// Whether this is the copy that one operation works on, on its own threads.
    is_at_work: bool,
}

#[derive(Clone)]
struct Settings {
    seeds: Vec<u64>,
    threads: usize,
    shard: Option<Part>,
    cancel: CancelToken,
    /// Whether Python code that the store holds may run.
    trusts_stored_code: bool,
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self {
            lab: self.lab.fresh(),
            settings: self.settings.clone(),
            is_at_work: false,
        }
    }
}

impl std::fmt::Debug for Workspace {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Workspace").field(&self.path()).finish()
    }
}

impl Workspace {
    /// Opens a store. A new file is created, and a store of an older format is backed up and upgraded.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        crate::simd::Simd::chosen()?;
        let store = Arc::new(Store::open(path.as_ref())?);
        let settings = Settings {
            seeds: vec![DEFAULT_SEED],
            threads: 0,
            shard: None,
            cancel: CancelToken::default(),
            trusts_stored_code: false,
        };
        Ok(Self {
            lab: Lab::new(store, Arc::new(|_| {})),
            settings,
            is_at_work: false,
        })
    }

    /// The store's file.
    pub fn path(&self) -> &Path {
        self.lab.store.path()
    }

    /// Sets the seed, which is 1 at first. With several, each run becomes a sweep.
    #[must_use]
    pub fn with_seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        self.settings.seeds = or_default(&Vec::from_iter(seeds), DEFAULT_SEED);
        self
    }

    /// Sets how many threads an operation uses. With 0, as at first, it is one for each core. No result depends on it.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Has `watcher` called as long operations advance. It may be called often, and from any thread.
    #[must_use]
    pub fn with_progress(mut self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.lab.watcher = Arc::new(watcher);
        self
    }

    /// Makes operations stop with [`Error::Interrupted`] or [`Error::RunInterrupted`] once `token` is cancelled.
    #[must_use]
    pub fn with_cancel_token(mut self, token: CancelToken) -> Self {
        self.settings.cancel = token;
        self
    }

    pub(crate) fn with_trust(mut self, trusts_stored_code: bool) -> Self {
        self.settings.trusts_stored_code = trusts_stored_code;
        self
    }

    pub(crate) fn with_shard(mut self, shard: Option<Part>) -> Self {
        self.settings.shard = shard;
        self
    }

    /// Does one operation. It gets threads that heed the token, and what it loads is dropped when it ends.
    pub(crate) fn perform<T: Send>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        if self.is_at_work {
            return work(self);
        }
        if self.settings.cancel.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let at_work = Self {
            is_at_work: true,
            ..self.clone()
        };
        let pool = thread_pool(
            self.settings.threads,
            self.settings.cancel.clone(),
            Python::new(self.settings.trusts_stored_code),
        )?;
        pool.install(|| {
            self.lab.store.mark_abandoned_runs()?;
            work(&at_work)
        })
    }

    /// What pages and figures read stored results through.
    pub(crate) fn lab(&self) -> &Lab {
        &self.lab
    }

    fn store(&self) -> &Store {
        &self.lab.store
    }

    /// For an operation that cannot be swept.
    fn seed(&self) -> Result<u64> {
        match self.settings.seeds[..] {
            [seed] => Ok(seed),
            _ => Err(Error::usage("this command takes one --seed, not a list")),
        }
    }

    /// The id of the run that `reference` names: an id, the start of a UUID, `last`, `last~2`, `@name`, or `9/3` for a child.
    pub fn find_run(&self, reference: &str) -> Result<i64> {
        Ok(self.run(reference)?.id)
    }

    pub(crate) fn run(&self, reference: &str) -> Result<RunRecord> {
        self.store().find_run(reference)
    }

    fn finished(&self, run: i64) -> Result<RunRecord> {
        self.store().run(run)?.finished()
    }

    fn launch_one(&self, spec: impl Into<Spec>) -> Result<Recorded> {
        self.launch([spec], Lists::default())
    }

    /// Records one run or, for several specs or seeds, a sweep. `lists` are those that the specs were made from.
    fn launch<S: Into<Spec>>(
        &self,
        specs: impl IntoIterator<Item = S>,
        lists: Lists,
    ) -> Result<Recorded> {
        let specs: Vec<Spec> = specs.into_iter().map(Into::into).collect();
        let Settings { seeds, shard, .. } = &self.settings;
        allow_sweep(&[specs.len(), seeds.len()])?;
        let mut jobs = Vec::new();
        for spec in specs {
            jobs.extend(seeds.iter().map(|&seed| Job::new(spec.clone(), seed)));
        }
        let job = match jobs.len() {
            1 => jobs.remove(0),
            _ => Job::new(Sweep::of(jobs, lists.with("seed", seeds)), seeds[0]),
        };
        if shard.is_some() && !job.spec.can_be_sharded() {
            return Err(Error::usage(
                "--shard needs a study, an ablation, a benchmark or a sweep, such as --cp 0.01,0.001",
            ));
        }
        Ok(self.lab.launch(&job, *shard)?.into())
    }
}

/// The values of a sweep, or once the default.
fn or_default<T: Clone>(values: &[T], default: T) -> Vec<T> {
    match values.is_empty() {
        true => vec![default],
        false => values.to_vec(),
    }
}

/// The same, for a setting that may have no value.
fn or_optional<T: Copy>(values: &[T], default: Option<T>) -> Vec<Option<T>> {
    or_default(&Vec::from_iter(values.iter().copied().map(Some)), default)
}
