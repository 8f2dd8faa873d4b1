//! A large text file as blocks of whole lines, so that it need not be held in memory.

use std::io::{self, Read};
use std::path::Path;

use crate::error::Result;
use crate::text;

/// A file with a longer line is read whole.
const LONGEST_LINE: usize = 64 << 20;

pub(super) struct Blocks {
    source: Box<dyn Read + Send>,
    /// The start of the next line.
    rest: Vec<u8>,
    /// How many more bytes the file may give.
    allowed: u64,
}

impl Blocks {
    pub fn open(path: &Path) -> Result<Self> {
        let (source, allowed) = text::stream(path)?;
        Ok(Self {
            source,
            rest: Vec::new(),
            allowed,
        })
    }

    /// A block for each thread. There are none at the end of the file.
    pub fn wave(&mut self, size: usize) -> io::Result<Vec<String>> {
        let blocks = std::iter::from_fn(|| self.next(size).transpose());
        blocks.take(rayon::current_num_threads()).collect()
    }

    /// The lines that end within the next `size` bytes, or else the next one. They must be UTF-8.
    pub fn next(&mut self, size: usize) -> io::Result<Option<String>> {
        let mut bytes = std::mem::take(&mut self.rest);
        loop {
            let start = bytes.len();
            bytes.reserve(size);
            let read = (&mut self.source)
                .take(size as u64)
                .read_to_end(&mut bytes)?;
            self.allowed = (self.allowed.checked_sub(read as u64))
                .filter(|_| start <= LONGEST_LINE)
                .ok_or(io::ErrorKind::FileTooLarge)?;
            if read < size {
                break;
            }
            if let Some(end) = memchr::memrchr(b'\n', &bytes[start..]) {
                self.rest = bytes.split_off(start + end + 1);
                break;
            }
        }
        let lines = String::from_utf8(bytes).map_err(io::Error::other)?;
        Ok(Some(lines).filter(|lines| !lines.is_empty()))
    }
}
