//! A model alone, as a file: `export RUN --out F.model`.
//!
//! The file is [`MAGIC`], a byte for the version, and the packed record in postcard. Its parts are the very records that
//! a run saves, so they are checked and upgraded as those are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::blobs::{Blob, PackedBlob};
use super::contents::{Content, ContentKind, Facts};
use super::records::Record;
use crate::error::{Error, Result};

const MAGIC: &[u8] = b"coreflab model\n";

/// This is also its frozen form.
#[derive(Serialize, Deserialize)]
pub struct ModelFile {
    /// What kind of model it is, and what it asks of its input, as JSON.
    pub header: String,
    pub parts: BTreeMap<String, Blob>,
}

/// The hash, the size and the chunks of the record.
type Packed = (String, usize, Vec<ByteBuf>);

impl Record for ModelFile {
    const TAG: &'static str = "model";
}

impl Content for ModelFile {
    const KIND: ContentKind = ContentKind::Model;

    fn facts(&self) -> Facts {
        Vec::new()
    }
}

impl ModelFile {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let blob = self.pack()?;
        let chunks = blob.chunks.into_iter().map(ByteBuf::from).collect();
        let packed: Packed = (blob.hash, blob.size, chunks);
        let start = [MAGIC, &[Self::VERSION as u8]].concat();
        postcard::to_extend(&packed, start).map_err(Error::failed)
    }

    /// The bytes may come from anyone. An error is worded to follow the file's name.
    pub fn read(mut source: impl std::io::Read) -> Result<Self> {
        let (mut magic, mut bytes) = ([0; MAGIC.len()], Vec::new());
        let unreadable = |cause| Error::failed(format!("cannot be read: {cause}"));
        match source.read_exact(&mut magic) {
            Err(cause) if cause.kind() != std::io::ErrorKind::UnexpectedEof => {
                Err(unreadable(cause))
            }
            Ok(()) if magic == MAGIC => source.read_to_end(&mut bytes).map_err(unreadable),
            _ => Err(Error::failed(
                "is not a coreflab model; one is written by `export RUN --out F.model`",
            )),
        }?;
        let damaged = || Error::damaged("is damaged or cut short; copy or export it again");
        let (&version, packed) = bytes.split_first().ok_or_else(damaged)?;
        if u32::from(version) > Self::VERSION {
            return Err(Error::failed(
                "was written by a newer coreflab; upgrade coreflab",
            ));
        }
        let Ok(((hash, size, chunks), [])) = postcard::take_from_bytes::<Packed>(packed) else {
            return Err(damaged());
        };
        let blob = PackedBlob {
            hash,
            size,
            chunks: chunks.into_iter().map(ByteBuf::into_vec).collect(),
            pending: None,
            forms: vec![(Self::TAG.to_string(), version.into())],
        };
        Self::unpack(blob).map_err(|_| damaged())
    }

    pub fn part<R: Record>(&self, name: &str) -> Result<Option<R>> {
        let explained = |fault| match fault {
            Error::Damaged(_) => Error::damaged(format!(
                "the {name} in the model's file is damaged; export it again"
            )),
            newer => newer,
        };
        self.parts
            .get(name)
            .map(|blob| blob.decode().map_err(explained))
            .transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::records::HashRecord;

    fn part_of(bytes: &[u8]) -> Result<String> {
        let part = ModelFile::read(bytes)?.part::<HashRecord>("a")?;
        Ok(part.unwrap().0)
    }

    #[test]
    fn a_file_that_is_cut_or_changed_anywhere_is_refused_or_means_the_same() {
        let parts = [("a".to_string(), Blob::of(&HashRecord("kept".into())))].into();
        let header = "{}".to_string();
        let bytes = ModelFile { header, parts }.to_bytes().unwrap();
        assert_eq!(part_of(&bytes).unwrap(), "kept");
        for at in 0..bytes.len() {
            assert!(part_of(&bytes[..at]).is_err());
            for bit in 0..8 {
                let mut changed = bytes.clone();
                changed[at] ^= 1 << bit;
                assert!(part_of(&changed).ok().is_none_or(|part| part == "kept"));
            }
        }
        let mut newer = bytes;
        newer[MAGIC.len()] += 1;
        assert!(part_of(&newer).unwrap_err().to_string().contains("newer"));
    }
}
