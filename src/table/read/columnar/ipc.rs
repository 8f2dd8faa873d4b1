//! Walks the messages of an Arrow file or stream.
//!
//! The library's own readers allocate whatever size a message states, which ends the process if that size is damaged.
//! So each message is measured here, and only then decoded by the library.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::{Message, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;

use super::ARROW;
use crate::error::{Error, Result};
use crate::table::read::guard::damaged;
use crate::text::Unpacking;

pub(super) const FILE_MAGIC: &[u8] = b"ARROW1";
/// What stands before the length of each message.
pub(super) const CONTINUATION: [u8; 4] = [0xff; 4];

pub(super) struct IpcFile<'a> {
    path: &'a Path,
    bytes: Buffer,
    pub schema: SchemaRef,
    /// Where the messages that are still to be read start.
    starts: std::vec::IntoIter<usize>,
    dictionaries: HashMap<i64, ArrayRef>,
    unpacking: Unpacking<'a>,
}

/// A message's description, and where its body lies.
struct Framed<'a> {
    message: Message<'a>,
    body: std::ops::Range<usize>,
}

/// A file's schema, and the start of each dictionary and batch.
type Layout = (SchemaRef, Vec<usize>);

impl<'a> IpcFile<'a> {
    pub fn open(path: &'a Path, bytes: Vec<u8>) -> Result<Self> {
        let layout = match bytes.starts_with(FILE_MAGIC) {
            true => layout_of_file(&bytes),
            false => layout_of_stream(&bytes),
        };
        let (schema, starts) =
            layout.ok_or_else(|| damaged(path, ARROW, "its list of contents is not whole"))?;
        Ok(Self {
            path,
            unpacking: Unpacking::of(path, bytes.len() as u64),
            bytes: Buffer::from_vec(bytes),
            schema,
            starts: starts.into_iter(),
            dictionaries: HashMap::new(),
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let path = self.path;
        let broken = || damaged(path, ARROW, "a batch of rows is not whole");
        let refused = |cause| -> Error { damaged(path, ARROW, cause) };
        for start in self.starts.by_ref() {
            let Framed { message, body } = framed(&self.bytes, start).ok_or_else(broken)?;
            let body = self.bytes.slice_with_length(body.start, body.len());
            let (dictionary, version) = (message.header_as_dictionary_batch(), message.version());
            let batch = message
                .header_as_record_batch()
                .or_else(|| dictionary?.data());
            let batch = batch.ok_or_else(broken)?;
            let size = unpacked_size(batch, &body).ok_or_else(broken)?;
            self.unpacking.add(size)?;
            if let Some(dictionary) = dictionary {
                read_dictionary(
                    &body,
                    dictionary,
                    &self.schema,
                    &mut self.dictionaries,
                    &version,
                )
                .map_err(refused)?;
                continue;
            }
            let batch = read_record_batch(
                &body,
                batch,
                self.schema.clone(),
                &self.dictionaries,
                None,
                &version,
            );
            return batch.map(Some).map_err(refused);
        }
        Ok(None)
    }
}

fn layout_of_file(bytes: &[u8]) -> Option<Layout> {
    let (rest, trailer) = bytes.split_last_chunk()?;
    let footer_start = rest.len().checked_sub(read_footer_length(*trailer).ok()?)?;
    let footer = root_as_footer(&rest[footer_start..]).ok()?;
    let blocks = [footer.dictionaries(), footer.recordBatches()]
        .into_iter()
        .flatten()
        .flatten();
    let starts = blocks.map(|block| usize::try_from(block.offset()).ok());
    Some((schema_of(footer.schema()?)?, starts.collect::<Option<_>>()?))
}

fn layout_of_stream(bytes: &[u8]) -> Option<Layout> {
    const END: &[u8] = b"\xff\xff\xff\xff\0\0\0\0";
    let first = framed(bytes, 0)?;
    let (mut starts, mut at) = (Vec::new(), first.body.end);
    while at < bytes.len() && bytes[at..] != *END {
        starts.push(at);
        at = framed(bytes, at)?.body.end;
    }
    Some((schema_of(first.message.header_as_schema()?)?, starts))
}

fn schema_of(stored: arrow_ipc::Schema) -> Option<SchemaRef> {
    let is_native = stored.endianness().equals_to_target_endianness();
    try_fb_to_schema(stored)
        .ok()
        .filter(|_| is_native)
        .map(Arc::new)
}

fn framed(bytes: &[u8], start: usize) -> Option<Framed<'_>> {
    let rest = bytes.get(start..)?;
    let (length, rest) = rest
        .strip_prefix(&CONTINUATION)
        .unwrap_or(rest)
        .split_first_chunk()?;
    let (description, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let message = root_as_message(description).ok()?;
    let size = usize::try_from(message.bodyLength())
        .ok()
        .filter(|&size| size <= rest.len())?;
    let start = bytes.len() - rest.len();
    Some(Framed {
        message,
        body: start..start + size,
    })
}

/// The bytes that a batch's buffers take once decompressed, or `None` if one lies outside the body.
fn unpacked_size(batch: arrow_ipc::RecordBatch, body: &[u8]) -> Option<u64> {
    let mut total: u64 = 0;
    for buffer in batch.buffers()? {
        let stored = body.get(usize::try_from(buffer.offset()).ok()?..)?;
        let stored = stored.get(..usize::try_from(buffer.length()).ok()?)?;
        // A compressed buffer starts with its full size, which is -1 if it was left as it is.
        let stated = stored
            .first_chunk()
            .filter(|_| batch.compression().is_some());
        let stated = stated.and_then(|size| u64::try_from(i64::from_le_bytes(*size)).ok());
        total = total.saturating_add(stated.unwrap_or(stored.len() as u64));
    }
    Some(total)
}
