//! Datasets, corpora and word vectors under their names, with the step that made each version.

use std::path::PathBuf;

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::blobs::PackedBlob;
use super::packed_tables::is_packed_table;
use super::records::Record;
use super::results::insert_rows;
use super::tables::{ColumnFactsRow, CorpusFactsRow, DatasetFactsRow, FACTS, VectorFactsRow};
use super::{Blob, Row, SqlTable, Store, TableRow, now, query};
use crate::coref::Corpus;
use crate::error::{Error, Result};
use crate::table::{Dataset, Split};
use crate::vectors::Vectors;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ContentKind {
    Dataset,
    Corpus,
    Vectors,
    /// A model's file that a run has read. It has no name.
    Model,
}

impl ContentKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dataset => Dataset::TAG,
            Self::Corpus => Corpus::TAG,
            Self::Vectors => Vectors::TAG,
            Self::Model => super::ModelFile::TAG,
        }
    }
}

/// The rows that describe a content in SQL.
pub(super) type Facts = Vec<(&'static SqlTable, Row)>;

fn fact<R: TableRow>(row: R) -> (&'static SqlTable, Row) {
    (R::TABLE, row.into_values())
}

/// What can be stored under a name.
pub trait Content: Record + Send + Sync + 'static {
    const KIND: ContentKind;

    /// In the order of [`FACTS`] and of each table's keys.
    fn facts(&self) -> Facts;

    fn pack(&self) -> Result<PackedBlob> {
        Blob::of(self).pack()
    }

    fn unpack(packed: PackedBlob) -> Result<Self> {
        packed.unpack()?.decode()
    }
}

impl Content for Dataset {
    const KIND: ContentKind = ContentKind::Dataset;

    fn pack(&self) -> Result<PackedBlob> {
        PackedBlob::of_table(self)
    }

    fn unpack(packed: PackedBlob) -> Result<Self> {
        match is_packed_table(&packed.hash, &packed.forms)? {
            true => packed.into_table(),
            false => packed.unpack()?.decode(),
        }
    }

    fn facts(&self) -> Facts {
        let features = self.features();
        let [n_train, n_dev, n_test] = self.sizes;
        let whole = fact(DatasetFactsRow {
            n_train,
            n_dev,
            n_test,
            n_features: features.len(),
            label: self.label().name.clone(),
            positive: self.positive.clone(),
        });
        let columns = (1..).zip(features).map(|(position, feature)| {
            let column = feature.source(self);
            fact(ColumnFactsRow {
                position,
                name: column.name.clone(),
                kind: column.kind().to_string(),
                levels: column.distinct(),
                missing: column.codes.missing(),
            })
        });
        [whole].into_iter().chain(columns).collect()
    }
}

impl Content for Corpus {
    const KIND: ContentKind = ContentKind::Corpus;

    fn facts(&self) -> Facts {
        let mut splits = Split::ALL;
        splits.sort_by_key(|split| split.name());
        let rows = splits.map(|split| {
            let size = self.size(split);
            CorpusFactsRow {
                split: split.name().to_string(),
                documents: size.documents,
                words: size.words,
                mentions: size.mentions,
                entities: size.entities,
            }
        });
        let filled = rows.into_iter().filter(|row| row.documents > 0);
        filled.map(fact).collect()
    }
}

impl Content for Vectors {
    const KIND: ContentKind = ContentKind::Vectors;

    fn facts(&self) -> Facts {
        let encoding = self.encoding.as_ref();
        vec![fact(VectorFactsRow {
            documents: self.documents(),
            words: self.words(),
            dimensions: self.shape().width(),
            model: encoding.map(|encoding| encoding.options.model.clone()),
            weights: encoding.map(|encoding| encoding.weights.clone()),
        })]
    }
}

/// A dataset, a corpus or vectors, as a spec refers to it. The hash decides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DataRef {
    /// What the user called it, or its file.
    pub name: String,
    /// Identifies it in any store.
    pub hash: String,
}

/// How a version came to be.
#[derive(Debug, Clone)]
pub struct Origin {
    /// The step, as JSON. Format 1 stored only the command.
    pub step: Option<String>,
    pub command: String,
    pub source_hash: Option<String>,
}

/// A content that a name has had.
#[derive(Debug, Clone)]
pub struct Version {
    pub kind: ContentKind,
    pub data: DataRef,
    pub origin: Origin,
    pub(super) created_at: String,
}

impl Version {
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let kind: String = row.get("kind")?;
        let mut others = [Corpus::KIND, Vectors::KIND].into_iter();
        Ok(Self {
            kind: others
                .find(|other| other.name() == kind)
                .unwrap_or(Dataset::KIND),
            data: DataRef {
                name: row.get("name")?,
                hash: row.get("hash")?,
            },
            origin: Origin {
                step: row.get("step")?,
                command: row.get("command")?,
                source_hash: row.get("source_hash")?,
            },
            created_at: row.get("created_at")?,
        })
    }

    /// Adds the version unless it is there, and tells whether it was new. It becomes the current one if its name has none.
    pub(super) fn insert(&self, connection: &Connection) -> Result<bool> {
        let (kind, DataRef { name, hash }, origin) = (self.kind.name(), &self.data, &self.origin);
        let sql = "INSERT OR IGNORE INTO versions (kind, name, hash, created_at, command, source_hash, current)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6,
                           NOT EXISTS (SELECT 1 FROM versions WHERE kind = ?1 AND name = ?2 AND current))";
        let values = params![
            kind,
            name,
            hash,
            self.created_at,
            origin.command,
            origin.source_hash
        ];
        match connection.execute(sql, values)? {
            0 => Ok(false),
            _ => self.insert_step(connection).map(|()| true),
        }
    }

    fn insert_step(&self, connection: &Connection) -> Result<()> {
        let (kind, DataRef { name, hash }) = (self.kind.name(), &self.data);
        if let Some(step) = &self.origin.step {
            let sql = "INSERT OR REPLACE INTO data_steps VALUES (?, ?, ?, ?)";
            connection.execute(sql, [kind, name, hash, step])?;
        }
        Ok(())
    }
}

/// A content that is ready to become the current version of its name.
pub struct NewVersion {
    version: Version,
    packed: PackedBlob,
    facts: Facts,
    source_paths: Vec<String>,
}

impl NewVersion {
    pub fn new<T: Content>(
        name: &str,
        content: &T,
        packed: PackedBlob,
        origin: Origin,
    ) -> Result<Self> {
        Self::check_name(name)?;
        let data = DataRef {
            name: name.to_string(),
            hash: packed.hash.clone(),
        };
        let version = Version {
            kind: T::KIND,
            data,
            origin,
            created_at: now(),
        };
        Ok(Self {
            version,
            packed,
            facts: content.facts(),
            source_paths: Vec::new(),
        })
    }

    /// Notes where the files are that it was read from.
    pub fn read_from(mut self, paths: &[PathBuf]) -> Self {
        let resolved = |path: &PathBuf| Some(path.canonicalize().ok()?.to_str()?.to_string());
        self.source_paths = paths.iter().filter_map(resolved).collect();
        self
    }

    pub fn check_name(name: &str) -> Result<()> {
        if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
            return Err(Error::usage(format!(
                "'{name}' cannot be a name; use letters, digits and underscores"
            )));
        }
        Ok(())
    }

    pub fn data(&self) -> &DataRef {
        &self.version.data
    }

    pub(super) fn insert(&self, connection: &Connection) -> Result<()> {
        let (kind, DataRef { name, hash }) = (self.version.kind.name(), self.data());
        self.packed.insert(connection)?;
        insert_source_paths(connection, hash, &self.source_paths)?;
        for rows in self.facts.chunk_by(|a, b| a.0.name == b.0.name) {
            let values = rows.iter().map(|(_, row)| row);
            insert_rows(connection, rows[0].0, "hash", hash, values)?;
        }
        let sql = "UPDATE versions SET current = 0 WHERE kind = ? AND name = ?";
        connection.execute(sql, [kind, name])?;
        self.version.insert(connection)?;
        let sql = "UPDATE versions SET current = 1 WHERE kind = ? AND name = ? AND hash = ?";
        connection.execute(sql, [kind, name, hash])?;
        Ok(())
    }
}

pub(super) fn insert_source_paths(
    connection: &Connection,
    hash: &str,
    paths: &[String],
) -> Result<()> {
    for path in paths {
        connection.execute(
            "INSERT OR IGNORE INTO source_paths VALUES (?, ?)",
            [hash, path],
        )?;
    }
    Ok(())
}

impl Store {
    /// Every file or folder that a content has been read from.
    pub fn source_paths(&self, hash: &str) -> Result<Vec<String>> {
        self.column("SELECT path FROM source_paths WHERE hash = ?", [hash])
    }

    /// The same for all datasets.
    pub fn source_paths_of_datasets(&self) -> Result<Vec<String>> {
        self.column(
            "SELECT DISTINCT path FROM source_paths JOIN dataset_facts USING (hash)",
            [],
        )
    }

    /// Makes a content the current version of its name.
    pub fn put(&self, new: &NewVersion) -> Result<()> {
        self.write(|connection| new.insert(connection))
    }

    /// Replaces the JSON of a version's step with one that gives the same command.
    pub fn replace_step(&self, mut version: Version, step: String) -> Result<()> {
        version.origin.step = Some(step);
        self.write(|connection| version.insert_step(connection))
    }

    /// `clauses` follows the word WHERE.
    pub(super) fn versions_where(
        &self,
        clauses: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<Version>> {
        let sql = format!(
            "SELECT * FROM versions LEFT JOIN data_steps USING (kind, name, hash) WHERE {clauses}"
        );
        query(&self.connection(), &sql, params, Version::read)
    }

    /// Every version of every name, the current and the newest first.
    pub fn versions(&self) -> Result<Vec<Version>> {
        self.versions_where("1 ORDER BY current DESC, versions.rowid DESC", [])
    }

    /// What has this name now: a dataset first, then a corpus, then vectors.
    pub fn named(&self, name: &str) -> Result<Vec<Version>> {
        let mut named = self.versions_where("name = ? AND current", [name])?;
        named.sort_by_key(|version| version.kind);
        Ok(named)
    }

    /// The current version of `name`.
    pub fn find<T: Content>(&self, name: &str) -> Result<DataRef> {
        let named = self.named(name)?;
        if let Some(found) = named.iter().find(|version| version.kind == T::KIND) {
            return Ok(found.data.clone());
        }
        Err(match named.first().map(|other| other.kind) {
            _ if T::KIND == ContentKind::Vectors => Error::failed(format!(
                "{}. Vectors are made by `embed` or `import-vectors`",
                Error::unknown("vectors", name, self.names(T::KIND)?)
            )),
            Some(ContentKind::Vectors) => Error::failed(format!(
                "'{name}' names word vectors, and a {} is needed; give them with --vectors",
                T::TAG
            )),
            Some(ContentKind::Corpus) => Error::failed(format!(
                "'{name}' is a corpus, and a dataset is needed; make one with `extract {name} --features pronoun --as NAME`"
            )),
            Some(ContentKind::Dataset) => Error::failed(format!(
                "'{name}' is a dataset, and a corpus is needed; see `import-corpus`"
            )),
            Some(ContentKind::Model) | None => Error::unknown(T::TAG, name, self.names(T::KIND)?),
        })
    }

    /// The current dataset of this name, or else the corpus.
    pub fn find_either(&self, name: &str) -> Result<Version> {
        let mut named = self.named(name)?.into_iter();
        if let Some(found) = named.find(|version| version.kind != ContentKind::Vectors) {
            return Ok(found);
        }
        let known = [self.names(Dataset::KIND)?, self.names(Corpus::KIND)?].concat();
        Err(Error::unknown("dataset or corpus", name, known))
    }

    /// An ancestor that a bundle left out has no facts, and is not listed.
    pub fn names(&self, kind: ContentKind) -> Result<Vec<String>> {
        let sql = "SELECT name FROM versions WHERE kind = ? AND current AND hash IN (
                       SELECT hash FROM dataset_facts UNION SELECT hash FROM corpus_facts UNION SELECT hash FROM vector_facts
                   ) ORDER BY name";
        self.column(sql, [kind.name()])
    }

    /// Of a dataset, which is not loaded.
    pub fn column_names(&self, dataset: &str) -> Result<Vec<String>> {
        let hash = self.find::<crate::table::Dataset>(dataset)?.hash;
        let columns = self.facts::<super::tables::ColumnFactsRow>(&hash)?;
        Ok(columns.into_iter().map(|column| column.name).collect())
    }

    /// A content's rows in one table of facts.
    pub fn facts<R: TableRow>(&self, hash: &str) -> Result<Vec<R>> {
        let rows = self.select(&R::TABLE.select_sql("hash"), [hash])?.rows;
        Ok(rows.into_iter().map(R::from_values).collect())
    }

    /// Whether what SQL says of a content is true of it.
    pub fn has_true_facts(&self, hash: &str, content: &impl Content) -> Result<bool> {
        let mut stored = Vec::new();
        for table in FACTS {
            stored.extend(self.select(&table.select_sql("hash"), [hash])?.rows);
        }
        let true_rows = content.facts().into_iter().map(|(_, row)| row);
        Ok(true_rows.eq(stored))
    }

    /// The versions that have this content: first the one of this name, then the oldest.
    pub fn versions_of(&self, data: &DataRef) -> Result<Vec<Version>> {
        let clauses = "hash = ?1 ORDER BY name = ?2 DESC, versions.rowid";
        self.versions_where(clauses, [&data.hash, &data.name])
    }

    /// Takes the name off a content, which stays for as long as a run needs it.
    pub fn forget(&self, name: &str) -> Result<()> {
        if self.named(name)?.is_empty() {
            self.find_either(name)?;
        }
        let sql = "UPDATE versions SET current = 0 WHERE name = ?";
        self.write(|connection| Ok(connection.execute(sql, [name]).map(drop)?))
    }
}

#[cfg(test)]
impl Version {
    /// A dataset as format 1 stored it.
    pub fn for_test(name: &str, command: &str) -> Self {
        let (name, hash) = (name.to_string(), String::new());
        let origin = Origin {
            step: None,
            command: command.to_string(),
            source_hash: None,
        };
        Self {
            kind: ContentKind::Dataset,
            data: DataRef { name, hash },
            origin,
            created_at: now(),
        }
    }
}
