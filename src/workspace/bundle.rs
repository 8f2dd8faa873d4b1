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
use crate::store::{BundledData, ContentKind, DataRef};
use crate::table::{Dataset, Role};
use crate::vectors::Vectors;

pub struct Bundled {
    /// With the children and inputs of those that were given.
    pub runs: usize,
    pub contents: Vec<BundledContent>,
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
        let mut read = data_of(&runs)?;
        let mut packages: BTreeMap<String, String> = BTreeMap::new();
        let mut local_modules = BTreeSet::new();
        for run in &runs {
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
        let held = self.store().bundle(&runs, hashes, data, path)?;
        let versions = self.store().versions()?.into_iter();
        read.extend(versions.map(|version| version.data));
        let mut contents = Vec::new();
        for hash in held {
            if let Some(data) = read.iter().find(|data| data.hash == hash) {
                contents.extend(self.bundled_content(data)?);
            }
        }
        contents.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        Ok(Bundled {
            runs: runs.len(),
            contents,
            packages,
            local_modules,
        })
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
