//! What the runs of one command share: the store, loaded data, and work done once.

use std::any::Any;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::spec::{RunRef, Spec};
use crate::coref::Corpus;
use crate::error::{Error, Result};
use crate::store::records::{PICKLED, Record};
use crate::store::tables::{ArtifactRow, SavedModelRow};
use crate::store::{Blob, Content, DataRef, PackedBlob, RunRecord, Store};
use crate::table::Dataset;
use crate::table::packed::Heading;

/// How far a long operation has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done or counted, such as `training` or `steps`.
    pub what: &'a str,
    /// How many are done.
    pub done: usize,
    /// How many there are, where that is known.
    pub total: Option<usize>,
    /// Whether `what` is a sentence that the user should see once, such as the size of a download.
    pub is_notice: bool,
}

pub type Watcher = Arc<dyn Fn(Progress) + Send + Sync>;

type Slot = Arc<OnceLock<Result<Arc<dyn Any + Send + Sync>>>>;

pub struct Lab {
    pub store: Arc<Store>,
    pub watcher: Watcher,
    memory: Mutex<HashMap<String, Slot>>,
    /// The contents of files, which are stored together with the run that reads them.
    offered: Mutex<Vec<PackedBlob>>,
    /// Models that a bundle left out, made again by reproducing their runs.
    remade: Mutex<HashMap<(i64, String), Blob>>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Lab {
    pub fn new(store: Arc<Store>, watcher: Watcher) -> Self {
        Self {
            store,
            watcher,
            memory: Mutex::default(),
            offered: Mutex::default(),
            remade: Mutex::default(),
        }
    }

    /// The same store and watcher, with nothing remembered.
    pub fn fresh(&self) -> Self {
        Self::new(Arc::clone(&self.store), Arc::clone(&self.watcher))
    }

    /// Tells the user of work whose length is not known.
    pub fn announce(&self, what: &str) {
        self.progress(what, 0, None);
    }

    pub fn progress(&self, what: &str, done: usize, total: Option<usize>) {
        let is_notice = false;
        (self.watcher)(Progress {
            what,
            done,
            total,
            is_notice,
        });
    }

    /// Tells the user something before the answer is ready.
    pub fn tell(&self, notice: &str) {
        (self.watcher)(Progress {
            what: notice,
            done: 0,
            total: None,
            is_notice: true,
        });
    }

    /// Computes a value once for all runs of the command. `key` must name everything that it depends on.
    ///
    /// It blocks while another run computes the value, so it is never called inside a parallel iterator.
    pub fn once<T: Any + Send + Sync>(
        &self,
        key: &str,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let slot = self.slot::<T>(key);
        let value = slot.get_or_init(|| compute().map(|value| Arc::new(value) as _));
        Ok(value.clone()?.downcast().expect("the key names the type"))
    }

    fn slot<T>(&self, key: &str) -> Slot {
        let key = format!("{} {key}", std::any::type_name::<T>());
        Arc::clone(locked(&self.memory).entry(key).or_default())
    }

    pub fn load<T: Content>(&self, data: &DataRef) -> Result<Arc<T>> {
        self.once(&data.hash, || match self.store.content(&data.hash)? {
            Some(content) => Ok(content),
            None => Err(self.absent(data)?),
        })
    }

    pub fn dataset(&self, data: &DataRef) -> Result<Arc<Dataset>> {
        self.load(data)
    }

    /// A dataset with its label, its units, the `wanted` columns, and perhaps others. Only names find them.
    pub fn some_columns(
        &self,
        data: &DataRef,
        wanted: impl Fn(usize, &Heading) -> bool,
    ) -> Result<Arc<Dataset>> {
        if self.slot::<Dataset>(&data.hash).get().is_none()
            && let Some(narrowed) = self.store.some_columns(&data.hash, wanted)?
        {
            return Ok(Arc::new(narrowed));
        }
        self.dataset(data)
    }

    /// The same with no column wanted.
    pub fn labels(&self, data: &DataRef) -> Result<Arc<Dataset>> {
        let labels = self.once(&format!("labels {}", data.hash), || {
            self.some_columns(data, |_, _| false)
        })?;
        Ok(Arc::clone(&*labels))
    }

    /// What a dataset's columns are, mostly without reading any.
    pub fn headings(&self, data: &DataRef) -> Result<Arc<Vec<Heading>>> {
        self.once(&data.hash, || {
            if let Some(headings) = self.store.headings(&data.hash)? {
                return Ok(headings);
            }
            let data = self.dataset(data)?;
            let columns = data.columns.iter().zip(&data.roles);
            Ok(columns
                .map(|(column, &role)| Heading::of(column, role))
                .collect())
        })
    }

    pub fn corpus(&self, data: &DataRef) -> Result<Arc<Corpus>> {
        self.load(data)
    }

    /// Lets the next run read the content of a file. Nothing is stored unless that run begins.
    pub fn offer<T: Content>(&self, file: &Path, content: T) -> Result<DataRef> {
        Ok(self.offer_packed(file, content.pack()?, Arc::new(content)))
    }

    /// The same for a table that the caller still needs.
    pub fn offer_table(&self, file: &Path, data: &Arc<Dataset>) -> Result<DataRef> {
        Ok(self.offer_packed(file, PackedBlob::of_shared_table(data)?, Arc::clone(data)))
    }

    fn offer_packed<T: Content>(
        &self,
        file: &Path,
        packed: PackedBlob,
        content: Arc<T>,
    ) -> DataRef {
        let (name, hash) = (file.display().to_string(), packed.hash.clone());
        self.slot::<T>(&hash).get_or_init(|| Ok(content));
        locked(&self.offered).push(packed);
        DataRef { name, hash }
    }

    pub fn take_offered(&self) -> Vec<PackedBlob> {
        std::mem::take(&mut locked(&self.offered))
    }

    fn absent(&self, data: &DataRef) -> Result<Error> {
        let lineage = self.lineage(data)?;
        let name = lineage
            .last()
            .map_or(&data.name, |last| &last.version.data.name);
        let line = |made| Ok(format!("\n  {}", self.command_for_today(made)?));
        let commands: String = lineage.iter().map(line).collect::<Result<_>>()?;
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
        let absent = || Error::failed(format!("run {} is not in this store", run.uuid));
        self.store.run_with_uuid(&run.uuid)?.ok_or_else(absent)
    }

    /// The features that a search chose, in order of entry; a `rank` run's ranking; or a `reduct` run's first reduct.
    pub fn features_of(&self, run: &RunRecord) -> Result<Vec<String>> {
        Ok(Spec::of(run)?
            .chosen_features(self, run)?
            .unwrap_or_default())
    }

    /// Refuses a spec that credits `names` to a run which chose others.
    pub fn check_chosen(&self, names: &[String], chosen_by: &Option<RunRef>) -> Result<()> {
        let Some(chooser) = chosen_by else {
            return Ok(());
        };
        let chooser = self.record(chooser)?;
        let chosen = self.features_of(&chooser)?;
        // A bundle without data leaves out a ranking of one-hot levels.
        if chosen != names && !(chooser.withheld && chosen.is_empty()) {
            return Err(Error::damaged(format!(
                "run {} chose other features",
                chooser.id
            )));
        }
        Ok(())
    }

    /// What a run gave to [`super::Run::artifact`].
    pub fn artifact<R: Record>(&self, run: &RunRecord, name: &str) -> Result<Option<R>> {
        let mut artifacts = self.store.rows::<ArtifactRow>(run.id)?.into_iter();
        let found = artifacts.find(|artifact| artifact.name == name);
        found
            .map(|artifact| self.kept(run, name, &artifact.hash)?.decode())
            .transpose()
    }

    /// What a run gave to [`super::Run::save_model`].
    pub fn saved_model<R: Record>(&self, run: &RunRecord, name: &str) -> Result<Option<R>> {
        self.saved_blob(run, name)?
            .map(|blob| blob.decode())
            .transpose()
    }

    /// The same, as it is stored.
    pub fn saved_blob(&self, run: &RunRecord, name: &str) -> Result<Option<Blob>> {
        if run.withheld {
            let remade = || {
                locked(&self.remade)
                    .get(&(run.id, name.to_string()))
                    .cloned()
            };
            if remade().is_none() {
                self.reproduce(run)?.or_fail()?;
            }
            return Ok(remade());
        }
        let mut models = self.store.rows::<SavedModelRow>(run.id)?.into_iter();
        let found = models.find(|model| model.name.trim_end_matches(PICKLED) == name);
        found
            .map(|model| self.kept(run, name, &model.hash))
            .transpose()
    }

    pub fn remember_remade(&self, run: &RunRecord, name: &str, model: Blob) {
        locked(&self.remade).insert((run.id, name.to_string()), model);
    }

    fn kept(&self, run: &RunRecord, name: &str, hash: &str) -> Result<Blob> {
        let lost = || Error::damaged(format!("run {} has lost its {name}; run `doctor`", run.id));
        self.store.blob(hash)?.ok_or_else(lost)
    }
}
