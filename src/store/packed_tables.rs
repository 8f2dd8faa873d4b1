//! A dataset in its packed form. The first chunk is its outline, and each part starts a new one.

use std::borrow::Cow;
use std::sync::Arc;

use super::Store;
use super::blobs::{CHUNK_SIZE, PackedBlob, damaged, forms_of, newer};
use super::records::Record;
use crate::error::Result;
use crate::table::Dataset;
use crate::table::packed::{self, Heading, Outline};

/// Version 1 is the record itself, whose bytes the hash covers.
const PACKED: u32 = 2;

/// Whether a content of these forms is a packed table.
pub(super) fn is_packed_table(hash: &str, forms: &[(String, u32)]) -> Result<bool> {
    match forms.iter().find(|(tag, _)| tag == Dataset::TAG) {
        Some(&(_, version)) if version > PACKED => Err(newer(Dataset::TAG, hash)),
        form => Ok(form.is_some_and(|&(_, version)| version == PACKED)),
    }
}

/// The `chosen` columns. `chunk` gives the chunk of a number, and is asked only for those that are needed.
fn unpack<'a>(
    hash: &str,
    wanted: impl Fn(usize, &Heading) -> bool,
    mut chunk: impl FnMut(usize) -> Result<Option<Cow<'a, [u8]>>>,
) -> Result<Dataset> {
    let mut chunk = |number| chunk(number)?.ok_or_else(|| damaged(hash));
    let outline = Outline::read(&chunk(0)?).ok_or_else(|| damaged(hash))?;
    let (chosen, mut parts, mut next) = (outline.choose(wanted), Vec::new(), 1usize);
    for (size, chosen) in outline.part_sizes().zip(&chosen) {
        let (first, mut part) = (next, Cow::default());
        next = next.saturating_add(size.div_ceil(CHUNK_SIZE));
        if chosen.contains(&true) {
            part = chunk(first)?;
            for number in first.saturating_add(1)..next {
                part.to_mut().extend_from_slice(&chunk(number)?);
            }
        }
        parts.push(part);
    }
    outline.unpack(parts, &chosen).ok_or_else(|| damaged(hash))
}

/// Hands each chunk but the first to `keep`, and gives the first.
pub(super) fn pack(data: &Dataset, mut keep: impl FnMut(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
    packed::pack(data, |part| part.chunks(CHUNK_SIZE).try_for_each(&mut keep))
}

impl PackedBlob {
    fn for_table(
        data: &Dataset,
        chunks: Vec<Vec<u8>>,
        pending: Option<Arc<Dataset>>,
    ) -> Result<Self> {
        let (hash, size) = data.hash()?;
        Ok(Self {
            hash,
            size,
            chunks,
            pending,
            forms: vec![(Dataset::TAG.to_string(), PACKED)],
        })
    }

    pub(super) fn of_table(data: &Dataset) -> Result<Self> {
        let mut chunks = vec![Vec::new()];
        chunks[0] = pack(data, |chunk| {
            chunks.push(chunk.to_vec());
            Ok(())
        })?;
        Self::for_table(data, chunks, None)
    }

    /// For a table that is packed while it is inserted, so that its chunks are never all in memory.
    pub fn of_shared_table(data: &Arc<Dataset>) -> Result<Self> {
        Self::for_table(data, vec![Vec::new()], Some(Arc::clone(data)))
    }

    /// The whole of a packed table, held to its hash. Each chunk is freed once it is unpacked.
    pub(super) fn into_table(mut self) -> Result<Dataset> {
        let chunk = |number: usize| {
            Ok(self
                .chunks
                .get_mut(number)
                .map(std::mem::take)
                .map(Cow::from))
        };
        let data = unpack(&self.hash, |_, _| true, chunk)?;
        // Hashing takes time for each cell, even of a sparse column.
        let is_bounded = crate::table::read::is_within_limits(data.len(), data.columns.len());
        match is_bounded && data.hash()? == (self.hash.clone(), self.size) {
            true => Ok(data),
            false => Err(damaged(&self.hash)),
        }
    }
}

impl Store {
    fn is_packed_table(&self, hash: &str) -> Result<bool> {
        is_packed_table(hash, &forms_of(&self.connection(), hash)?)
    }

    fn chunk(&self, hash: &str, number: usize) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM blobs WHERE hash = ?1 AND ?2 = 0
                   UNION ALL SELECT bytes FROM blob_chunks WHERE hash = ?1 AND part = ?2";
        Ok(self.column(sql, (hash, number as i64))?.pop())
    }

    /// Those of a dataset's columns, or `None` unless it is stored packed.
    pub fn headings(&self, hash: &str) -> Result<Option<Vec<Heading>>> {
        if !self.is_packed_table(hash)? {
            return Ok(None);
        }
        let outline = self.chunk(hash, 0)?.and_then(|bytes| Outline::read(&bytes));
        Ok(Some(outline.ok_or_else(|| damaged(hash))?.into_headings()))
    }

    /// A dataset with only its label, its units and the `wanted` columns, or `None` unless it is stored packed.
    ///
    /// The parts that are read are held to their checksums. Only the whole can be held to the hash.
    pub fn some_columns(
        &self,
        hash: &str,
        wanted: impl Fn(usize, &Heading) -> bool,
    ) -> Result<Option<Dataset>> {
        if !self.is_packed_table(hash)? {
            return Ok(None);
        }
        let chunk = |number| Ok(self.chunk(hash, number)?.map(Cow::from));
        unpack(hash, wanted, chunk).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Blob, Content};
    use crate::table::synthetic::{self, Shape};

    #[test]
    fn either_form_of_a_table_is_read_and_the_packed_one_also_in_part() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("s.db")).unwrap();
        let (rows, widths) = (30_000, &[3, 100_000][..]);
        let data = synthetic::table(
            1,
            Shape {
                rows,
                widths,
                ..Shape::default()
            },
        );
        let (flat, packed) = (Blob::of(&data).pack().unwrap(), data.pack().unwrap());
        assert!(packed.chunks.iter().any(|chunk| chunk.len() == CHUNK_SIZE));
        let second = || store.some_columns(&flat.hash, |at, _| at == 1).unwrap();
        let shared = PackedBlob::of_shared_table(&Arc::new(data.clone())).unwrap();
        for (form, is_packed) in [(&packed, true), (&flat, false), (&shared, true)] {
            store.restore(form).unwrap();
            assert_eq!(second().is_some(), is_packed);
            assert!(store.content(&flat.hash).unwrap().as_ref() == Some(&data));
        }
        assert!(second().unwrap().columns == [data.columns[1].clone(), data.label().clone()]);
    }

    #[test]
    fn a_table_under_the_hash_of_another_is_refused() {
        let [mut forged, other] =
            [1, 2].map(|seed| synthetic::table(seed, Shape::default()).pack().unwrap());
        (forged.hash, forged.size) = (other.hash, other.size);
        assert!(
            forged
                .into_table()
                .unwrap_err()
                .to_string()
                .contains("damaged")
        );
    }
}
