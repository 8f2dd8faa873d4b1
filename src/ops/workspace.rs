//! A store, and the settings under which operations on it run.

use std::path::Path;
use std::sync::Arc;

use super::answers::Recorded;
use super::flags::RunName;
use super::sweep::{Lists, Sweep, push_new};
use crate::engine::Placement;
use crate::engine::limits::allow_sweep;

use crate::engine::{Job, Lab, Progress, Spec, thread_pool};
use crate::error::{Error, Result};
use crate::interrupt::CancelToken;
use crate::learn::python::Python;
use crate::store::{RunRecord, Store};

pub const DEFAULT_SEED: u64 = 1;

/// One store, and the settings under which operations on it run.
///
/// Every operation is recorded just as its command would record it, so the command line and SQL see its results.
/// A clone shares the store, and can be given other settings or be sent to another thread.
pub struct Workspace {
    pub(super) lab: Lab,
    settings: Settings,
    /// Whether this is the copy that one operation works on, on its own threads.
    is_at_work: bool,
}

type Task<'a> = Box<dyn FnOnce(&Workspace) -> Result<()> + Send + 'a>;

#[derive(Clone)]
struct Settings {
    seeds: Vec<u64>,
    threads: usize,
    placement: Placement,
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
            placement: Placement::Here,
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

    /// Lets Python code that the store holds run, as a stored estimator needs. It could do anything on this machine.
    #[must_use]
    pub fn with_trust(mut self, trusts_stored_code: bool) -> Self {
        self.settings.trusts_stored_code = trusts_stored_code;
        self
    }

    pub(crate) fn with_placement(mut self, placement: Placement) -> Self {
        self.settings.placement = placement;
        self
    }

    pub(super) fn placement(&self) -> &Placement {
        &self.settings.placement
    }

    /// Does one operation. It gets threads that heed the token, and what it loads is dropped when it ends.
    pub(crate) fn perform<T: Send>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        let mut answer = None;
        self.on_own_threads(Box::new(|workspace| {
            work(workspace).map(|done| answer = Some(done))
        }))?;
        Ok(answer.expect("work that succeeds gives an answer"))
    }

    /// It is not generic, so that it is compiled once and not for each operation.
    fn on_own_threads(&self, work: Task<'_>) -> Result<()> {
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
        let python = Python::new(self.settings.trusts_stored_code);
        thread_pool(self.settings.threads, self.settings.cancel.clone(), python)?.install(|| {
            self.lab.store.mark_abandoned_runs()?;
            work(&at_work)
        })
    }

    /// What pages and figures read stored results through.
    pub(crate) fn lab(&self) -> &Lab {
        &self.lab
    }

    pub(super) fn trusts_stored_code(&self) -> bool {
        self.settings.trusts_stored_code
    }

    pub(super) fn store(&self) -> &Store {
        &self.lab.store
    }

    /// For an operation that cannot be swept.
    pub(super) fn seed(&self) -> Result<u64> {
        match self.settings.seeds[..] {
            [seed] => Ok(seed),
            _ => Err(Error::usage("this command takes one --seed, not a list")),
        }
    }

    /// A list of seeds is no fault in a step that draws nothing.
    pub(super) fn seed_if(&self, draws: bool) -> Result<u64> {
        match draws {
            true => self.seed(),
            false => Ok(self.settings.seeds[0]),
        }
    }

    /// The id of the run that `reference` names: an id, the start of a UUID, `last`, `last~2`, `@name`, or `9/3` for a child.
    pub fn find_run(&self, reference: &str) -> Result<i64> {
        Ok(self.store().find_run(reference)?.id)
    }

    pub(super) fn run(&self, name: &RunName) -> Result<RunRecord> {
        match name {
            RunName::Id(id) => self.store().run(*id),
            RunName::Reference(reference) => self.store().find_run(reference),
        }
    }

    pub(super) fn ids(&self, names: &[RunName]) -> Result<Vec<i64>> {
        names.iter().map(|name| Ok(self.run(name)?.id)).collect()
    }

    pub(super) fn finished(&self, run: impl Into<RunName>) -> Result<RunRecord> {
        self.run(&run.into())?.finished()
    }

    pub(super) fn launch_one(&self, spec: impl Into<Spec>) -> Result<Recorded> {
        self.launch(vec![spec.into()], Lists::default())
    }

    /// Records one run or, for several specs or seeds, a sweep. `lists` are those that the specs were made from.
    pub(super) fn launch(&self, specs: Vec<Spec>, lists: Lists) -> Result<Recorded> {
        let seeds = &self.settings.seeds;
        allow_sweep(&[specs.len(), seeds.len()])?;
        let mut jobs = Vec::new();
        for spec in specs {
            jobs.extend(seeds.iter().map(|&seed| Job::new(spec.clone(), seed)));
        }
        let job = match jobs.len() {
            1 => jobs.remove(0),
            _ => Job::new(Sweep::of(jobs, lists.with("seed", seeds)), seeds[0]),
        };
        self.launch_job(&job)
    }

    /// Each once, for an operation that pools them itself.
    pub(super) fn distinct_seeds(&self) -> Vec<u64> {
        let mut seeds = Vec::new();
        push_new(&mut seeds, &self.settings.seeds);
        seeds
    }

    pub(super) fn launch_job(&self, job: &Job) -> Result<Recorded> {
        let placement = &self.settings.placement;
        let flag = match placement {
            Placement::Shard(_) if !job.spec.can_be_sharded()? => "--shard",
            Placement::Cluster(cluster)
                if cluster.insists() && job.spec.children(0)?.jobs.is_empty() =>
            {
                "--cluster"
            }
            _ => return Ok(self.lab.launch(job, placement)?.into()),
        };
        Err(Error::usage(format!(
            "{flag} needs a study, an ablation, a benchmark or a sweep, such as --cp 0.01,0.001"
        )))
    }
}

pub fn specs_of(specs: impl IntoIterator<Item = impl Into<Spec>>) -> Vec<Spec> {
    specs.into_iter().map(Into::into).collect()
}

/// The values of a sweep, or once the default.
pub fn or_default<T: Clone>(values: &[T], default: T) -> Vec<T> {
    match values.is_empty() {
        true => vec![default],
        false => values.to_vec(),
    }
}

/// The same, for a setting that may have no value.
pub fn or_optional<T: Copy>(values: &[T], default: Option<T>) -> Vec<Option<T>> {
    or_default(&Vec::from_iter(values.iter().copied().map(Some)), default)
}
