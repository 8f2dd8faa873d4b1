//! Reads a user's file as text.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

/// The largest input file, after decompression.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// Reads a plain or gzipped file. A byte-order mark decides the encoding, else `encoding`, else UTF-8.
pub fn read(path: &Path, encoding: Option<&str>) -> Result<String> {
    decode(path, &read_bytes(path)?, encoding)
}

/// Reads a plain or gzipped file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable =
        |cause: std::io::Error| Error::in_file(path, format!("cannot be read: {cause}"));
    let too_large = || {
        Error::in_file(
            path,
            "is larger than the limit of 2 GiB; split it, or take a sample",
        )
    };
    let file = crate::files::open(path)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size as usize + 1)
        .map_err(|cause| unreadable(cause.into()))?;
    file.take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut bytes);
        let unpacker = flate2::read::MultiGzDecoder::new(packed.as_slice());
        unpacker
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
    }
    if bytes.len() as u64 > MAX_FILE_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

pub fn decode(path: &Path, bytes: &[u8], encoding: Option<&str>) -> Result<String> {
    let label = encoding.unwrap_or("utf-8");
    let named = encoding_rs::Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        Error::usage(format!(
            "no encoding named '{label}'; try utf-8, utf-16le, windows-1250, latin2 or gbk"
        ))
    })?;
    let (text, used, malformed) = named.decode(bytes);
    if malformed {
        let line = text
            .split('\u{fffd}')
            .next()
            .unwrap_or("")
            .matches('\n')
            .count()
            + 1;
        let cause = format!(
            "is not {} text; name its encoding, as in --encoding windows-1252",
            used.name()
        );
        return Err(Error::at_line(path, line, cause));
    }
    Ok(text.into_owned())
}
