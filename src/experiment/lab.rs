//! What the runs of one command share: the store, loaded data, and work done once.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::de::DeserializeOwned;

use super::RunRef;
use crate::error::{Error, Result};
use crate::store::tables::{ARTIFACTS, REDUCTS, SAVED_MODELS, SELECTED};
use crate::store::{Blob, DataRef, RunRecord, Store};
use crate::table::Dataset;

/// Hears how far the work is. `total` is 0 where it is not known.
pub trait Watcher: Send + Sync {
    fn progress(&self, what: &str, done: usize, total: usize);
}

pub(super) const CHOSEN_FEATURES: &str = "features";

type Slot = Arc<OnceLock<Result<Arc<dyn Any + Send + Sync>>>>;

pub struct Lab {
    pub store: Arc<Store>,
    pub watcher: Arc<dyn Watcher>,
    memory: Mutex<HashMap<String, Slot>>,
    /// Models that a bundle left out, made again by reproducing their runs.
    pub(super) remade: Mutex<HashMap<(i64, String), Blob>>,
}

impl Lab {
    pub fn new(store: Arc<Store>, watcher: Arc<dyn Watcher>) -> Self {
        Self {
            store,
            watcher,
            memory: Mutex::default(),
            remade: Mutex::default(),
        }
    }

    /// The same store and watcher, with nothing remembered.
    pub fn fresh(&self) -> Self {
        Self::new(Arc::clone(&self.store), Arc::clone(&self.watcher))
    }

    /// Computes a value once for all runs of the command. `key` must name everything that it depends on.
    ///
    /// It blocks while another run computes the value, so it is never called inside a parallel iterator.
    pub fn once<T: Any + Send + Sync>(
        &self,
        key: &str,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = format!("{} {key}", std::any::type_name::<T>());
        let slot = Arc::clone(
            self.memory
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(key)
                .or_default(),
        );
        let value = slot
            .get_or_init(|| compute().map(|value| Arc::new(value) as _))
            .clone()?;
        Ok(value.downcast().expect("the key names the type"))
    }

    /// A dataset, corpus or other stored input.
    pub fn load<T: DeserializeOwned + Any + Send + Sync>(&self, data: &DataRef) -> Result<Arc<T>> {
        self.once(&data.hash, || match self.store.blob(&data.hash)? {
            Some(blob) => blob.value(),
            None => Err(self.absent(data)?),
        })
    }

    pub fn dataset(&self, data: &DataRef) -> Result<Arc<Dataset>> {
        self.load(data)
    }

    fn absent(&self, data: &DataRef) -> Result<Error> {
        let lineage = self.store.lineage(data)?;
        let name = lineage.last().map_or(&data.name, |version| &version.name);
        let commands: String = lineage
            .iter()
            .map(|version| format!("\n  {}", version.command))
            .collect();
        let advice = match commands.is_empty() {
            true => "run the same command on your own copy of that file first".to_string(),
            false => format!(
                "make it from your own copy of the data, with the commands that first made it:{commands}"
            ),
        };
        Ok(Error::failed(format!(
            "the content of '{name}' (hash {:.12}) is not in this store; {advice}",
            data.hash
        )))
    }

    pub fn record(&self, run: &RunRef) -> Result<RunRecord> {
        self.store
            .run_with_uuid(&run.uuid)?
            .ok_or_else(|| Error::failed(format!("run {} is not in this store", run.uuid)))
    }

    /// The features that a search chose, in order of entry, or the first reduct that a `reduct` run found.
    pub fn features_of(&self, run: &RunRecord) -> Result<Vec<String>> {
        // A bundle without data leaves out the names of one-hot levels.
        if run.withheld
            && run.kind == "select"
            && let Some(names) = self.saved_model(run, CHOSEN_FEATURES)?
        {
            return Ok(names);
        }
        let reducts = self.store.rows(run.id, REDUCTS)?;
        let reduct = reducts
            .records()
            .filter(|row| row.integer("reduct") == 1)
            .map(|row| row.text("feature").to_string());
        Ok(self
            .store
            .rows(run.id, SELECTED)?
            .texts("feature")
            .into_iter()
            .chain(reduct)
            .collect())
    }

    /// What a run gave to [`super::Run::artifact`].
    pub fn artifact<T: DeserializeOwned>(&self, run: &RunRecord, name: &str) -> Result<Option<T>> {
        let Some(hash) = self.store.named(run.id, ARTIFACTS, name)? else {
            return Ok(None);
        };
        let lost = || Error::failed(format!("run {} has lost its {name}; run `doctor`", run.id));
        self.store.blob(&hash)?.ok_or_else(lost)?.value().map(Some)
    }

    /// What a run gave to [`super::Run::save_model`].
    pub fn saved_model<T: DeserializeOwned>(
        &self,
        run: &RunRecord,
        name: &str,
    ) -> Result<Option<T>> {
        if run.withheld {
            let remade = || {
                self.remade
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .get(&(run.id, name.into()))
                    .cloned()
            };
            if remade().is_none() {
                self.reproduce(run)?;
            }
            return remade().map(|blob| blob.value()).transpose();
        }
        let hash = self.store.named(run.id, SAVED_MODELS, name)?;
        hash.map(|hash| self.store.blob(&hash))
            .transpose()?
            .flatten()
            .map(|blob| blob.value())
            .transpose()
    }
}
