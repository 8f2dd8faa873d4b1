//! `bundle`: a store for someone else, and an account of what it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Workspace;
use super::output::data_of;
use crate::coref::Corpus;
use crate::error::Result;
use crate::experiment::Spec;
use crate::experiment::steps::PairSource;
use crate::learn::python;
use crate::store::tables::PackageRow;
use crate::store::{BundledData, ContentKind, DataRef, RunRecord};
use crate::table::{Dataset, Role};
use crate::vectors::Vectors;

pub struct Bundled {
    /// With the children and inputs of those that were given.
    pub runs: usize,
    pub contents: Vec<BundledContent>,
    /// The runs that are there only as choosers, and go without their data.
    pub withheld_choosers: Vec<i64>,
    /// The names of the contents that it should hold, and that this store lacks.
    pub absent: Vec<String>,
    /// The Python packages that the runs loaded, with their versions.
    pub packages: BTreeMap<String, String>,
    /// The user's own modules that their estimators need.
    pub local_modules: BTreeSet<String>,
}

pub struct BundledContent {
    pub name: String,
    pub kind: ContentKind,
    /// A dataset's rows, or else documents.
    pub size: usize,
    pub ignored_columns: Vec<String>,
}

impl Workspace {
    pub(crate) fn bundle(&self, ids: &[i64], path: &Path, data: BundledData) -> Result<Bundled> {
        for &id in ids {
            self.finished(id)?;
        }
        let runs = self.store().runs_needed_by(ids)?;
        let withheld_choosers = match data {
            BundledData::Read => self.choosers_of_other_data(ids)?,
            _ => BTreeSet::new(),
        };
        let mut verifiable = runs.clone();
        verifiable.retain(|run| !withheld_choosers.contains(&run.id));
        let mut read = data_of(&verifiable)?;
        let mut packages: BTreeMap<String, String> = BTreeMap::new();
        let mut local_modules = BTreeSet::new();
        for run in &verifiable {
            let spec = Spec::of(run)?;
            read.extend(self.extraction_repeated_by(&spec)?);
            local_modules.extend(spec.estimator().and_then(python::module));
            let rows = self.store().rows(run.id)?.into_iter();
            packages.extend(rows.map(|PackageRow { name, version }| (name, version)));
        }
        // What has a hash for its version is a user's own: a module, or an estimator's `module:callable`.
        let hashed = packages.extract_if(.., |_, version| version.starts_with("sha256:"));
        let modules = hashed.filter(|(name, _)| !name.contains(':'));
        local_modules
            .extend(modules.filter_map(|(name, _)| name.split('.').next().map(String::from)));
        local_modules.retain(|module| !packages.contains_key(module));

        let hashes = read.iter().map(|data| data.hash.clone()).collect();
        let withheld = match data {
            BundledData::None => &runs.iter().map(|run| run.id).collect(),
            _ => &withheld_choosers,
        };
        let held = self.store().bundle(&runs, withheld, hashes, data, path)?;
        let versions = self.store().versions()?.into_iter();
        read.extend(versions.map(|version| version.data));
        let (mut contents, mut absent) = (Vec::new(), Vec::new());
        for (hash, is_held) in held {
            if let Some(data) = read.iter().find(|data| data.hash == hash) {
                contents.extend(self.bundled_content(data)?);
                absent.extend((!is_held).then(|| data.name.clone()));
            }
        }
        contents.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        Ok(Bundled {
            runs: runs.len(),
            contents,
            withheld_choosers: withheld_choosers.into_iter().collect(),
            absent,
            packages,
            local_modules,
        })
    }

    /// These runs, their children and the runs whose results they use, at any depth. A run's choosers are none of those.
    fn runs_used_by(&self, ids: &[i64]) -> Result<Vec<RunRecord>> {
        let (mut used, mut unvisited) = (BTreeMap::new(), ids.to_vec());
        while let Some(id) = unvisited.pop() {
            if used.contains_key(&id) {
                continue;
            }
            let (run, children) = (self.store().run(id)?, self.store().children(id)?);
            let mut inputs = self.store().inputs(id)?;
            // A parent lists its children's inputs too. A run that is also used is listed once more, or by a child.
            for own in children.iter().chain([&run]) {
                for chooser in Spec::of(own)?.choosers() {
                    if let Some(at) = inputs.iter().position(|input| input.uuid == chooser.uuid) {
                        inputs.remove(at);
                    }
                }
            }
            unvisited.extend(children.iter().chain(&inputs).map(|next| next.id));
            used.insert(id, run);
        }
        Ok(used.into_values().collect())
    }

    /// The runs that these need only because of a chooser, and that rest on data which no used run reads.
    pub(super) fn choosers_of_other_data(&self, ids: &[i64]) -> Result<BTreeSet<i64>> {
        let used = self.runs_used_by(ids)?;
        let read = BTreeSet::from_iter(data_of(&used)?.into_iter().map(|data| data.hash));
        let used = BTreeSet::from_iter(used.iter().map(|run| run.id));
        let mut choosers = BTreeSet::new();
        for run in self.store().runs_needed_by(ids)? {
            if !used.contains(&run.id) {
                let own = data_of(&self.runs_used_by(&[run.id])?)?;
                choosers.extend(
                    own.iter()
                        .any(|data| !read.contains(&data.hash))
                        .then_some(run.id),
                );
            }
        }
        Ok(choosers)
    }

    /// Applying a resolver of stored pairs extracts pairs again, and so reads more than its spec names.
    fn extraction_repeated_by(&self, spec: &Spec) -> Result<Vec<DataRef>> {
        let Spec::ApplyDocuments(apply) = spec else {
            return Ok(Vec::new());
        };
        let model = Spec::of(&self.lab.record(&apply.model)?)?;
        let Some(pairs) = model
            .resolver()
            .and_then(|resolver| resolver.pairs.as_ref())
        else {
            return Ok(Vec::new());
        };
        let source = PairSource::of(&self.lab, pairs)?;
        Ok([source.corpus, source.pairs]
            .into_iter()
            .chain(source.extraction.vectors)
            .collect())
    }

    /// A file that one run read has no version to give its kind, so each kind is tried.
    fn bundled_content(&self, data: &DataRef) -> Result<Option<BundledContent>> {
        let Some(blob) = self.store().blob(&data.hash)? else {
            return Ok(None);
        };
        let mut ignored_columns = Vec::new();
        let (kind, size) = if let Ok(dataset) = blob.decode::<Dataset>() {
            let columns = dataset.columns.iter().zip(dataset.roles.iter());
            let ignored = columns.filter(|&(_, &role)| role == Role::Carried);
            ignored_columns.extend(ignored.map(|(column, _)| column.name.clone()));
            (ContentKind::Dataset, dataset.len())
        } else if let Ok(corpus) = blob.decode::<Corpus>() {
            (ContentKind::Corpus, corpus.documents().count())
        } else {
            (ContentKind::Vectors, blob.decode::<Vectors>()?.documents())
        };
        let name = data.name.clone();
        Ok(Some(BundledContent {
            name,
            kind,
            size,
            ignored_columns,
        }))
    }
}
