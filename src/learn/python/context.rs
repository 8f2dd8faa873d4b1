//! What one operation knows of Python: which code may run, and the processes that wait for work.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::worker::Worker;
use crate::error::{Error, Result};

/// Clones share their processes, which end with the last clone. Nothing may run under the default.
#[derive(Clone, Default)]
pub struct Python(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    trusts_stored_code: bool,
    /// The estimators that the user named in this operation.
    allowed: Vec<String>,
    idle: Vec<Worker>,
    packages: BTreeMap<String, String>,
}

thread_local! {
    /// Each operation has threads of its own, so the learners need not be handed this.
    static IN_USE: OnceCell<Python> = const { OnceCell::new() };
}

impl Python {
    pub fn new(trusts_stored_code: bool) -> Self {
        Self(Arc::new(Mutex::new(State {
            trusts_stored_code,
            ..State::default()
        })))
    }

    pub fn use_on_this_thread(&self) {
        IN_USE.with(|in_use| drop(in_use.set(self.clone())));
    }

    pub fn of_this_thread() -> Self {
        IN_USE.with(|in_use| in_use.get().cloned().unwrap_or_default())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn allow(&self, definition: String) {
        self.state().allowed.push(definition);
    }

    /// `None` stands for a fitted estimator from the store, which only trust allows.
    pub(super) fn check_allowed(&self, definition: Option<&str>) -> Result<()> {
        let state = self.state();
        if state.trusts_stored_code
            || state
                .allowed
                .iter()
                .any(|allowed| Some(allowed.as_str()) == definition)
        {
            return Ok(());
        }
        Err(Error::failed(
            "this needs Python code that the store holds, which could do anything on this machine; \
             if you trust whoever made the run, add --trust",
        ))
    }

    pub fn package_count(&self) -> usize {
        self.state().packages.len()
    }

    /// The version of each package that the processes have loaded so far. A user's own module has its hash for one.
    pub fn packages(&self) -> BTreeMap<String, String> {
        self.state().packages.clone()
    }

    pub(super) fn note_packages(&self, packages: BTreeMap<String, String>) {
        self.state().packages.extend(packages);
    }

    /// Lends a process to `work`. A thread waits for its own, so there are never more than threads.
    pub(super) fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> Result<T>) -> Result<T> {
        let idle = self.state().idle.pop();
        let mut worker = idle.map_or_else(Worker::start, Ok)?;
        // A process that has failed is dropped, which ends it.
        let outcome = work(&mut worker)?;
        self.state().idle.push(worker);
        Ok(outcome)
    }
}
