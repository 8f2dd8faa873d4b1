//! `bundle`: a store for someone else, and an account of what it holds.

pub mod needs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::Args;

use crate::engine::Spec;
use crate::error::Result;
use crate::learn::python;
use crate::ops::apply::model_file::Header;
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::output::data_of;
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::tables::PackageRow;
use crate::store::{BundledData, ContentKind, DataRef, ModelFile, row};
use crate::table::Role;
use crate::vectors::Vectors;
use needs::{choosers_of_other_data, extraction_repeated_by};

/// Write a store with just these runs and what they need, for someone else to reproduce
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  bundle 12 15 --out paper.db")]
#[non_exhaustive]
pub struct BundleRequest {
    /// Finished runs
    #[arg(value_name = "RUN", required = true)]
    pub runs: Vec<RunName>,
    /// A new file
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Leave out the data, and every model and name that could quote them
    #[arg(long)]
    pub without_data: bool,
    /// Also hold what the data were made from, with the rows that a subset left out
    #[arg(long, conflicts_with = "without_data")]
    pub with_ancestors: bool,
}

requires!(BundleRequest { runs: Vec<RunName>, out: PathBuf });

/// What a bundle holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Bundled {
    /// With the children and inputs of those that were given.
    pub runs: usize,
    /// Its data.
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

/// A dataset, a corpus, vectors or a model's file in a bundle.
#[derive(Debug, Clone)]
pub struct BundledContent {
    /// Its name, or that of its file.
    pub name: String,
    /// A dataset's rows, or else documents. A model has none.
    pub size: usize,
    /// Those that it holds though no run learns from them.
    pub ignored_columns: Vec<String>,
    kind: ContentKind,
}

impl Operation for BundleRequest {
    type Answer = Bundled;

    fn perform(&self, workspace: &Workspace) -> Result<Bundled> {
        let (ids, path) = (&workspace.ids(&self.runs)?, &self.out);
        let data = match (self.without_data, self.with_ancestors) {
            (true, _) => BundledData::None,
            (_, true) => BundledData::WithAncestors,
            _ => BundledData::Read,
        };
        for &id in ids {
            workspace.finished(id)?;
        }
        let runs = workspace.store().runs_needed_by(ids)?;
        let withheld_choosers = match data {
            BundledData::Read => choosers_of_other_data(workspace, ids)?,
            _ => BTreeSet::new(),
        };
        let mut verifiable = runs.clone();
        verifiable.retain(|run| !withheld_choosers.contains(&run.id));
        let mut read = data_of(&verifiable)?;
        let mut packages: BTreeMap<String, String> = BTreeMap::new();
        let mut local_modules = BTreeSet::new();
        for run in &verifiable {
            let spec = Spec::of(run)?;
            read.extend(extraction_repeated_by(workspace, &spec)?);
            local_modules.extend(
                spec.python_objects()
                    .filter_map(|object| python::module(&object)),
            );
            let rows = workspace.store().rows(run.id)?.into_iter();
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
        let held = workspace
            .store()
            .bundle(&runs, withheld, hashes, data, path)?;
        let versions = workspace.store().versions()?.into_iter();
        read.extend(versions.map(|version| version.data));
        let (mut contents, mut absent) = (Vec::new(), Vec::new());
        for (hash, is_held) in held {
            if let Some(data) = read.iter().find(|data| data.hash == hash) {
                contents.extend(bundled_content(workspace, data)?);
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

    fn page(&self, bundled: Bundled, _: &Context) -> Result<Page> {
        Ok(account(&self.out, bundled))
    }
}

/// A file that one run read has no version to give its kind, so each kind is tried.
fn bundled_content(workspace: &Workspace, data: &DataRef) -> Result<Option<BundledContent>> {
    if !workspace.store().check_blob(&data.hash)? {
        return Ok(None);
    }
    let lab = workspace.lab.fresh();
    let mut ignored_columns = Vec::new();
    let (kind, size) = if lab
        .load::<ModelFile>(data)
        .is_ok_and(|file| Header::of(&file).is_ok())
    {
        (ContentKind::Model, 0)
    } else if let Ok(dataset) = lab.dataset(data) {
        let columns = dataset.columns.iter().zip(dataset.roles.iter());
        let ignored = columns.filter(|&(_, &role)| role == Role::Carried);
        ignored_columns.extend(ignored.map(|(column, _)| column.name.clone()));
        (ContentKind::Dataset, dataset.len())
    } else if let Ok(corpus) = lab.corpus(data) {
        (ContentKind::Corpus, corpus.documents().count())
    } else {
        (ContentKind::Vectors, lab.load::<Vectors>(data)?.documents())
    };
    let name = data.name.clone();
    Ok(Some(BundledContent {
        name,
        kind,
        size,
        ignored_columns,
    }))
}
fn account(path: &Path, bundled: Bundled) -> Page {
    let (path, runs) = (path.display().to_string(), bundled.runs);
    let first = match bundled.contents.is_empty() {
        true => "Once the same data are imported there, verify",
        false => "Verify",
    };
    let has_python = !bundled.packages.is_empty();
    let trust = if has_python { " --trust" } else { "" };
    let title = format!(
        "Wrote {runs} runs to {path}. {first} them with:\n  coreflab --db {path} reproduce --all{trust}"
    );
    let mut page = Page::titled(title).field("out", path).field("runs", runs);
    let columns = ["name", "kind", "rows", "documents", "ignored_columns"];
    let mut table = Table::new("contents", "The data that it holds", &columns);
    for content in bundled.contents {
        let is_dataset = content.kind == ContentKind::Dataset;
        let has_documents = !is_dataset && content.kind != ContentKind::Model;
        let [rows, documents] = [is_dataset, has_documents].map(|has| has.then_some(content.size));
        let ignored = Some(content.ignored_columns).filter(|columns| !columns.is_empty());
        table.rows.push(row![
            content.name,
            content.kind.name(),
            rows,
            documents,
            ignored
        ]);
    }
    page.table(table.without_empty_columns());
    if has_python {
        let packages = bundled
            .packages
            .iter()
            .map(|(name, version)| format!("{name} {version}"));
        page.paragraph(format!(
            "Its estimators ran with {}.",
            Vec::from_iter(packages).join(", ")
        ));
    }
    if !bundled.withheld_choosers.is_empty() {
        let ids = Vec::from_iter(bundled.withheld_choosers.iter().map(i64::to_string)).join(", ");
        page.paragraph(format!(
            "It holds run {ids} only for having chosen features, and so without data; --with-ancestors adds those."
        ));
    }
    for name in bundled.absent {
        page.warnings.push(format!(
            "the bundle lacks the content of '{name}', since this store does too"
        ));
    }
    for module in bundled.local_modules {
        page.warnings.push(format!(
            "an estimator needs the Python module '{module}', which the bundle does not hold; send it along"
        ));
    }
    page
}
