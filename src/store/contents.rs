//! Datasets, corpora and other blobs, stored once per content.

use rusqlite::{Connection, OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::results::insert_rows;
use super::tables::{self, Table};
use super::{Row, Rows, Store, now, row};
use crate::coref::Corpus;
use crate::error::{Error, Result};
use crate::table::{Dataset, MISSING, Split};

/// What can be stored under a name. Its postcard bytes are what its hash covers.
pub trait Content: Serialize + DeserializeOwned {
    /// `dataset` or `corpus`.
    const KIND: &'static str;

    /// The rows that describe it in SQL.
    fn facts(&self) -> Vec<(&'static Table, Row)>;
}

impl Content for Dataset {
    const KIND: &'static str = "dataset";

    fn facts(&self) -> Vec<(&'static Table, Row)> {
        let features = self.features();
        let [train, dev, test] = self.sizes;
        let whole = row![
            train,
            dev,
            test,
            features.len(),
            &self.label().name,
            self.positive.as_ref()
        ];
        let columns = (1usize..).zip(features).map(|(position, feature)| {
            let column = feature.source(self);
            let missing = column.codes.iter().filter(|&code| code == MISSING).count();
            (
                tables::COLUMN_FACTS,
                row![
                    position,
                    &column.name,
                    column.kind(),
                    column.distinct(),
                    missing
                ],
            )
        });
        columns.chain([(tables::DATASET_FACTS, whole)]).collect()
    }
}

impl Content for Corpus {
    const KIND: &'static str = "corpus";

    fn facts(&self) -> Vec<(&'static Table, Row)> {
        let sizes = Split::ALL
            .into_iter()
            .map(|split| (split.name(), self.size(split)))
            .filter(|(_, size)| size.documents > 0);
        sizes
            .map(|(split, size)| {
                (
                    tables::CORPUS_FACTS,
                    row![
                        split,
                        size.documents,
                        size.words,
                        size.mentions,
                        size.entities
                    ],
                )
            })
            .collect()
    }
}

/// A content as a spec refers to it. The hash decides; the name is what the user called it, or its file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DataRef {
    pub name: String,
    pub hash: String,
}

/// How a named content came to be.
pub struct Lineage<'a> {
    pub command: &'a str,
    pub source: Option<&'a DataRef>,
}

#[derive(Debug, Clone)]
pub struct Version {
    pub kind: String,
    pub name: String,
    pub hash: String,
    pub command: String,
}

/// A value's bytes and their hash.
#[derive(Clone)]
pub struct Blob {
    pub hash: String,
    bytes: Vec<u8>,
}

impl Blob {
    pub fn of(value: &impl Serialize) -> Self {
        let bytes = postcard::to_stdvec(value).expect("stored types have a postcard form");
        Self {
            hash: blake3::hash(&bytes).to_string(),
            bytes,
        }
    }

    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        postcard::from_bytes(&self.bytes).map_err(|_| damaged(&self.hash))
    }

    /// Compresses, which is best done before the write lock is taken.
    pub(super) fn pack(&self) -> Result<Packed> {
        let bytes = zstd::bulk::compress(&self.bytes, 1).map_err(Error::failed)?;
        Ok(Packed {
            hash: self.hash.clone(),
            size: self.bytes.len() as i64,
            bytes,
        })
    }
}

pub(super) struct Packed {
    hash: String,
    size: i64,
    bytes: Vec<u8>,
}

impl Packed {
    pub fn read(connection: &Connection, hash: &str) -> Result<Option<Self>> {
        let mut statement =
            connection.prepare_cached("SELECT size, bytes FROM blobs WHERE hash = ?")?;
        let packed = |row: &rusqlite::Row| {
            Ok(Self {
                hash: hash.to_string(),
                size: row.get(0)?,
                bytes: row.get(1)?,
            })
        };
        Ok(statement.query_row([hash], packed).optional()?)
    }

    /// Storing a content again mends a damaged copy of it.
    pub fn insert(&self, connection: &Connection) -> Result<()> {
        let sql = "INSERT INTO blobs (hash, size, bytes) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET size = excluded.size, bytes = excluded.bytes WHERE bytes != excluded.bytes";
        connection
            .prepare_cached(sql)?
            .execute(params![self.hash, self.size, self.bytes])?;
        Ok(())
    }

    pub fn unpack(&self) -> Result<Blob> {
        let bytes =
            zstd::stream::decode_all(self.bytes.as_slice()).map_err(|_| damaged(&self.hash))?;
        let blob = Blob {
            hash: blake3::hash(&bytes).to_string(),
            bytes,
        };
        if blob.hash == self.hash {
            Ok(blob)
        } else {
            Err(damaged(&self.hash))
        }
    }
}

fn damaged(hash: &str) -> Error {
    Error::damaged(format!(
        "the stored content {hash:.12} is damaged; import it again, or go back to a backup"
    ))
}

impl Store {
    /// Makes `content` the current version of `name`.
    pub fn put<T: Content>(&self, name: &str, content: &T, lineage: Lineage) -> Result<DataRef> {
        if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
            return Err(Error::usage(format!(
                "'{name}' cannot be a name; use letters, digits and underscores"
            )));
        }
        let (packed, facts) = (Blob::of(content).pack()?, content.facts());
        self.write(|connection| {
            packed.insert(connection)?;
            for (table, row) in &facts {
                insert_rows(connection, table, "hash", &packed.hash, [row])?;
            }
            connection.execute("UPDATE versions SET current = 0 WHERE kind = ? AND name = ?", [T::KIND, name])?;
            connection.execute(
                "INSERT INTO versions (kind, name, hash, current, created_at, command, source_hash)
                 VALUES (?, ?, ?, 1, ?, ?, ?) ON CONFLICT (kind, name, hash) DO UPDATE SET current = 1",
                params![T::KIND, name, packed.hash, now(), lineage.command, lineage.source.map(|source| &source.hash)],
            )?;
            Ok(())
        })?;
        Ok(DataRef {
            name: name.to_string(),
            hash: packed.hash,
        })
    }

    /// Stores the content of a file that one run reads, such as `evaluate`'s, under no name.
    pub fn put_unnamed(&self, file: &std::path::Path, content: &impl Serialize) -> Result<DataRef> {
        let packed = Blob::of(content).pack()?;
        self.write(|connection| packed.insert(connection))?;
        Ok(DataRef {
            name: file.display().to_string(),
            hash: packed.hash,
        })
    }

    /// The current version of `name`.
    pub fn find<T: Content>(&self, name: &str) -> Result<DataRef> {
        let rows = self.select(
            "SELECT kind, hash FROM versions WHERE name = ? AND current",
            [name],
        )?;
        if let Some(found) = rows
            .records()
            .find(|version| version.text("kind") == T::KIND)
        {
            return Ok(DataRef {
                name: name.to_string(),
                hash: found.text("hash").to_string(),
            });
        }
        Err(match rows.first().map(|other| other.text("kind")) {
            Some("corpus") => Error::failed(format!(
                "'{name}' is a corpus, and a dataset is needed; make one with `extract {name} --features pronoun --as NAME`"
            )),
            Some(_) => Error::failed(format!(
                "'{name}' is a dataset, and a corpus is needed; see `import-corpus`"
            )),
            None => Error::unknown(T::KIND, name, self.names(T::KIND)?),
        })
    }

    pub fn names(&self, kind: &str) -> Result<Vec<String>> {
        Ok(self
            .select(
                "SELECT name FROM versions WHERE kind = ? AND current ORDER BY name",
                [kind],
            )?
            .texts("name"))
    }

    pub fn has_blob(&self, hash: &str) -> Result<bool> {
        Ok(!self
            .select("SELECT 1 FROM blobs WHERE hash = ?", [hash])?
            .is_empty())
    }

    /// `None` where a bundle left it out.
    pub fn blob(&self, hash: &str) -> Result<Option<Blob>> {
        let packed = Packed::read(&self.connection(), hash)?;
        packed.map(|packed| packed.unpack()).transpose()
    }

    pub fn facts(&self, table: &Table, hash: &str) -> Result<Rows> {
        self.select(&table.select_sql("hash"), [hash])
    }

    /// The versions that led to a content, from its import to itself.
    pub fn lineage(&self, data: &DataRef) -> Result<Vec<Version>> {
        let sql = "SELECT * FROM versions WHERE hash = ?1 ORDER BY name = ?2 DESC, rowid";
        let mut chain: Vec<Version> = Vec::new();
        let (mut next, mut name) = (Some(data.hash.clone()), data.name.as_str());
        while let Some(hash) = next {
            let rows = self.select(sql, [hash.as_str(), std::mem::take(&mut name)])?;
            let is_new = |name: &str| {
                !chain
                    .iter()
                    .any(|seen| seen.hash == hash && seen.name == name)
            };
            let Some(found) = rows.records().find(|version| is_new(version.text("name"))) else {
                break;
            };
            next = found.optional("source_hash");
            let [kind, name, command] =
                ["kind", "name", "command"].map(|column| found.text(column).to_string());
            chain.push(Version {
                kind,
                name,
                hash,
                command,
            });
        }
        chain.reverse();
        Ok(chain)
    }
}
