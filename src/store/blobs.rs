//! Records as bytes: hashed, compressed, and stored once in chunks.

use std::io::Read;
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, params};

use super::packed_tables::{self, is_packed_table};
use super::records::Record;
use super::{Content, Store, query};
use crate::error::{Error, Result};
use crate::table::Dataset;

/// The plain bytes in one chunk. Each chunk is a zstd frame of its own.
pub(super) const CHUNK_SIZE: usize = if cfg!(test) { 1 << 16 } else { 1 << 26 };
/// A content may unpack to this many bytes, and to [`GREATEST_RATIO`] times its packed size on top.
const ALWAYS_UNPACKED: usize = if cfg!(test) { 1 << 18 } else { 1 << 28 };
const GREATEST_RATIO: usize = 1000;
/// The start of a frame that zstd passes over.
const SKIPPED_FRAME: [u8; 4] = [0x50, 0x2a, 0x4d, 0x18];

/// A record's tag and version.
type Form = (String, u32);

/// A record's bytes and their hash. A model's file holds its parts in this layout, which is therefore frozen.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Blob {
    pub hash: String,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    /// The same bytes can be records of several kinds, such as two empty lists.
    forms: Vec<Form>,
}

impl Blob {
    pub fn of<R: Record>(record: &R) -> Self {
        let bytes = postcard::to_stdvec(record).expect("records have a postcard form");
        Self {
            hash: blake3::hash(&bytes).to_string(),
            bytes,
            forms: vec![(R::TAG.to_string(), R::VERSION)],
        }
    }

    pub fn decode<R: Record>(&self) -> Result<R> {
        let form = self.forms.iter().find(|(tag, _)| tag == R::TAG);
        let version = form.map_or(1, |&(_, version)| version);
        if version > R::VERSION {
            return Err(newer(R::TAG, &self.hash));
        }
        let record = match version == R::VERSION {
            true => postcard::from_bytes(&self.bytes).ok(),
            false => R::upgrade(version, &self.bytes),
        };
        let sound = record.filter(R::is_sound);
        sound.ok_or_else(|| damaged(&self.hash))
    }

    /// Compresses, which is best done before the write lock is taken.
    pub fn pack(&self) -> Result<PackedBlob> {
        let compress = |plain: &[u8]| zstd::bulk::compress(plain, 1).map_err(Error::failed);
        let chunks = self.bytes.chunks(CHUNK_SIZE).map(compress);
        let mut chunks: Vec<Vec<u8>> = chunks.collect::<Result<_>>()?;
        // Our own contents must never look like a bomb, however well they compress.
        let least_packed = least_packed_size(self.bytes.len());
        if packed_size(&chunks) < least_packed {
            let length = (least_packed as u32).to_le_bytes();
            chunks.push([&SKIPPED_FRAME[..], &length, &vec![0; least_packed]].concat());
        }
        Ok(PackedBlob {
            hash: self.hash.clone(),
            size: self.bytes.len(),
            chunks,
            pending: None,
            forms: self.forms.clone(),
        })
    }
}

fn packed_size(chunks: &[Vec<u8>]) -> usize {
    chunks.iter().map(Vec::len).sum()
}

fn least_packed_size(plain_size: usize) -> usize {
    let excess = plain_size.saturating_sub(ALWAYS_UNPACKED);
    excess.div_ceil(GREATEST_RATIO)
}

#[derive(Clone)]
pub struct PackedBlob {
    pub hash: String,
    /// Of the bytes that the hash covers.
    pub(super) size: usize,
    /// At least one, since no record is without bytes.
    pub(super) chunks: Vec<Vec<u8>>,
    /// A table whose chunks are still to be made.
    pub(super) pending: Option<Arc<Dataset>>,
    pub(super) forms: Vec<Form>,
}

impl PackedBlob {
    pub(super) fn read(connection: &Connection, hash: &str) -> Result<Option<Self>> {
        let mut statement =
            connection.prepare_cached("SELECT size, bytes FROM blobs WHERE hash = ?")?;
        let found = statement
            .query_row([hash], |row| row.try_into())
            .optional()?;
        let Some((size, first)): Option<(i64, Vec<u8>)> = found else {
            return Ok(None);
        };
        let sql = "SELECT bytes FROM blob_chunks WHERE hash = ? ORDER BY part";
        let mut chunks = query(connection, sql, [hash], |row| row.get(0))?;
        chunks.insert(0, first);
        Ok(Some(Self {
            hash: hash.to_string(),
            size: usize::try_from(size).map_err(|_| damaged(hash))?,
            chunks,
            pending: None,
            forms: forms_of(connection, hash)?,
        }))
    }

    /// Storing a content again mends a damaged copy of it.
    pub(super) fn insert(&self, connection: &Connection) -> Result<()> {
        let sql = "INSERT INTO blobs (hash, size, bytes) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET size = excluded.size, bytes = excluded.bytes
                   WHERE bytes != excluded.bytes OR size != excluded.size";
        let put_first = |chunk: &[u8]| {
            connection
                .prepare_cached(sql)?
                .execute(params![self.hash, self.size as i64, chunk])
        };
        put_first(&self.chunks[0])?;
        let sql = "DELETE FROM blob_chunks WHERE hash = ?";
        connection.prepare_cached(sql)?.execute([&self.hash])?;
        let mut parts = 1i64..;
        let mut add = |chunk: &[u8]| {
            let sql = "INSERT INTO blob_chunks VALUES (?, ?, ?)";
            connection
                .prepare_cached(sql)?
                .execute(params![self.hash, parts.next(), chunk])?;
            Ok(())
        };
        self.chunks[1..].iter().try_for_each(|chunk| add(chunk))?;
        if let Some(data) = &self.pending {
            put_first(&packed_tables::pack(data, add)?)?;
        }
        for (tag, version) in &self.forms {
            let sql = "INSERT OR REPLACE INTO blob_forms VALUES (?, ?, ?)";
            let form = params![self.hash, tag, version];
            connection.prepare_cached(sql)?.execute(form)?;
        }
        Ok(())
    }

    /// Fails unless it is what its hash says.
    pub(super) fn check(self) -> Result<()> {
        match is_packed_table(&self.hash, &self.forms)? {
            true => self.into_table().map(drop),
            false => self.unpack().map(drop),
        }
    }

    /// Never unpacks more than the stated size, and refuses a size out of all proportion.
    pub(super) fn unpack(&self) -> Result<Blob> {
        let (hash, size, packed) = (&self.hash, self.size, packed_size(&self.chunks));
        if packed < least_packed_size(size) {
            return Err(Error::damaged(format!(
                "the stored content {hash:.12} would unpack from {packed} to {size} bytes, \
                 which is over the limit; import it again"
            )));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size).map_err(|_| {
            Error::failed(format!(
                "the stored content {hash:.12} needs {size} bytes of memory, and there is not so much"
            ))
        })?;
        for chunk in &self.chunks {
            let room = size.saturating_sub(bytes.len()) as u64;
            let decoder = zstd::Decoder::with_buffer(chunk.as_slice());
            let read = decoder.and_then(|plain| plain.take(room).read_to_end(&mut bytes));
            read.map_err(|_| damaged(hash))?;
        }
        if bytes.len() != size || blake3::hash(&bytes).to_string() != *hash {
            return Err(damaged(hash));
        }
        Ok(Blob {
            hash: hash.clone(),
            bytes,
            forms: self.forms.clone(),
        })
    }
}

pub(super) fn forms_of(connection: &Connection, hash: &str) -> Result<Vec<Form>> {
    let sql = "SELECT tag, version FROM blob_forms WHERE hash = ?";
    query(connection, sql, [hash], |row| row.try_into())
}

pub(super) fn newer(tag: &str, hash: &str) -> Error {
    Error::failed(format!(
        "the stored {tag} {hash:.12} was written by a newer coreflab; upgrade"
    ))
}

pub(super) fn damaged(hash: &str) -> Error {
    Error::damaged(format!(
        "the stored content {hash:.12} is damaged; import it again, or go back to a backup"
    ))
}

pub(super) fn has_blob(connection: &Connection, hash: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM blobs WHERE hash = ?";
    Ok(connection.prepare_cached(sql)?.exists([hash])?)
}

impl Store {
    pub fn has_blob(&self, hash: &str) -> Result<bool> {
        has_blob(&self.connection(), hash)
    }

    /// Tells whether it is here, and fails if it is damaged.
    pub fn check_blob(&self, hash: &str) -> Result<bool> {
        let packed = PackedBlob::read(&self.connection(), hash)?;
        Ok(packed.map(PackedBlob::check).transpose()?.is_some())
    }

    /// `None` where a bundle left it out.
    pub fn content<T: Content>(&self, hash: &str) -> Result<Option<T>> {
        let packed = PackedBlob::read(&self.connection(), hash)?;
        packed.map(T::unpack).transpose()
    }

    /// The same for a record that is no [`Content`].
    pub fn blob(&self, hash: &str) -> Result<Option<Blob>> {
        let packed = PackedBlob::read(&self.connection(), hash)?;
        packed.map(|packed| packed.unpack()).transpose()
    }

    /// Puts back a content that a bundle left out, and that its runs or names still refer to.
    pub fn restore(&self, packed: &PackedBlob) -> Result<()> {
        self.write(|connection| packed.insert(connection))
    }

    pub fn blob_hashes(&self) -> Result<Vec<String>> {
        self.column("SELECT hash FROM blobs", [])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::store::records::{FeaturesRecord, HashRecord};

    fn stored_and_read(text: String) -> (i64, String) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("s.db")).unwrap();
        let blob = Blob::of(&HashRecord(text));
        store.restore(&blob.pack().unwrap()).unwrap();
        let chunks = store
            .column("SELECT count(*) FROM blob_chunks", [])
            .unwrap()[0];
        let read: HashRecord = store.blob(&blob.hash).unwrap().unwrap().decode().unwrap();
        (chunks, read.0)
    }

    #[test]
    fn a_large_content_is_stored_in_chunks_and_read_back_whole() {
        let mut random = Random::new(1, "chunks", 0);
        let letters = (0..3 * CHUNK_SIZE).map(|_| char::from(b'a' + random.below(26) as u8));
        let text: String = letters.collect();
        assert_eq!(stored_and_read(text.clone()), (3, text));
    }

    #[test]
    fn our_own_content_is_read_however_well_it_compresses() {
        let text = "0".repeat(40 * ALWAYS_UNPACKED);
        assert!(stored_and_read(text.clone()).1 == text);
    }

    #[test]
    fn a_content_that_unpacks_out_of_proportion_is_refused() {
        let blob = Blob::of(&HashRecord("0".repeat(40 * ALWAYS_UNPACKED)));
        let mut bomb = blob.pack().unwrap();
        bomb.chunks.pop();
        let refusal = bomb.unpack().err().unwrap().to_string();
        assert!(refusal.contains("over the limit"), "{refusal}");
    }

    #[test]
    fn a_record_of_a_newer_version_asks_for_an_upgrade() {
        let mut blob = Blob::of(&FeaturesRecord(vec!["a".into()]));
        blob.forms[0].1 = 2;
        let refusal = blob.decode::<FeaturesRecord>().err().unwrap().to_string();
        assert!(refusal.contains("newer coreflab"), "{refusal}");
    }
}
