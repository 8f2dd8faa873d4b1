//! Reads a user's file as text.

use std::io::{BufRead, Read, Write};
use std::path::Path;

use encoding_rs::Encoding;

use crate::error::{Error, Result};
use crate::ram;

/// A packed file may unpack to this many bytes, or to [`GREATEST_RATIO`] times its size. More is taken for a bomb.
const ALWAYS_UNPACKED: u64 = 2 << 30;
const GREATEST_RATIO: u64 = 100;
/// A gzip file that unpacks to more than this is measured before it is held in memory.
const UNPACKED_ON_TRUST: u64 = 128 << 20;
/// How much is unpacked between two looks at the stop flag.
const UNPACKED_AT_ONCE: u64 = 4 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The names that Python and R give to encodings which the web's standard calls otherwise.
const ENCODING_ALIASES: [(&str, &str); 8] = [
    ("utf8sig", "utf-8"),
    ("utf8bom", "utf-8"),
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("macroman", "macintosh"),
];

/// Reads a plain or gzipped file. A byte-order mark decides the encoding, else `encoding`, else UTF-8.
pub fn read(path: &Path, encoding: Option<&str>) -> Result<String> {
    decode(path, &read_bytes(path)?, encoding)
}

/// Reads a plain or gzipped file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| unreadable(path, cause);
    let file = crate::files::open(path)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let mut bytes = room_for(path, size)?;
    // A pipe states no size, and may never end.
    let most = size.max(ram::limit() / 4);
    file.take(most + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() as u64 > most {
        let cause = "is too long to be held in memory; save it to a file, and name that";
        return Err(Error::in_file(path, cause));
    }
    match bytes.starts_with(&GZIP_MAGIC) {
        true => gunzip(path, &bytes),
        false => Ok(bytes),
    }
}

/// The first bytes of a file that can be read again, as they are stored.
pub fn top(path: &Path, length: usize) -> Result<Vec<u8>> {
    let (mut file, mut top) = (crate::files::open(path)?.take(length as u64), Vec::new());
    file.read_to_end(&mut top)
        .map_err(|cause| unreadable(path, cause))?;
    Ok(top)
}

/// The content of such a file, plain or gzipped, and how many bytes it may have.
pub fn stream(path: &Path) -> Result<(Box<dyn Read + Send>, u64)> {
    let file = crate::files::open(path)?;
    let size = file
        .metadata()
        .map_err(|cause| unreadable(path, cause))?
        .len();
    Ok(match top(path, GZIP_MAGIC.len())? == GZIP_MAGIC {
        true => (
            Box::new(flate2::read::MultiGzDecoder::new(file)),
            Unpacking::of(path, size).left,
        ),
        false => (Box::new(file), u64::MAX),
    })
}

/// Keeps count of what a packed file unpacks to, and refuses what is out of all proportion.
pub struct Unpacking<'a> {
    path: &'a Path,
    left: u64,
}

impl<'a> Unpacking<'a> {
    pub fn of(path: &'a Path, size: u64) -> Self {
        let left = size.saturating_mul(GREATEST_RATIO).max(ALWAYS_UNPACKED);
        Self { path, left }
    }

    /// Whether so many more bytes could follow.
    pub fn allow(&self, bytes: u64) -> Result<()> {
        if bytes > self.left {
            let cause = format!(
                "unpacks to more than the limit of 2 GiB and of {GREATEST_RATIO} times its size; save it uncompressed"
            );
            return Err(Error::in_file(self.path, cause));
        }
        Ok(())
    }

    pub fn add(&mut self, bytes: u64) -> Result<()> {
        self.allow(bytes).map(|()| self.left -= bytes)
    }

    /// Adds what `source` gives without keeping it, and tells how many bytes those were.
    pub fn measure(&mut self, source: impl Read) -> Result<u64> {
        let size = copy_up_to(self.path, source, &mut std::io::sink(), self.left)?;
        self.add(size)?;
        allow_in_memory(self.path, size).map(|()| size)
    }
}

fn allow_in_memory(path: &Path, size: u64) -> Result<()> {
    let refusal = |shortage| {
        Error::in_file(
            path,
            format!("must be read whole, which {shortage}; save it as plain CSV or Parquet"),
        )
    };
    ram::shortage(size).map(refusal).map_or(Ok(()), Err)
}

/// Copies `source` until it ends or has given more than `limit` bytes, and tells how many it gave.
pub fn copy_up_to(
    path: &Path,
    mut source: impl Read,
    sink: &mut impl Write,
    limit: u64,
) -> Result<u64> {
    let mut copied = 0;
    while copied <= limit {
        crate::interrupt::check()?;
        let mut piece = source.by_ref().take(UNPACKED_AT_ONCE);
        match std::io::copy(&mut piece, sink) {
            Ok(0) => break,
            Ok(bytes) => copied += bytes,
            Err(cause) => {
                let cause = format!("is damaged or cut short, and cannot be unpacked: {cause}");
                return Err(Error::in_file(path, cause));
            }
        }
    }
    Ok(copied)
}

pub fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    Error::in_file(path, format!("cannot be read: {cause}"))
}

fn room_for(path: &Path, size: u64) -> Result<Vec<u8>> {
    allow_in_memory(path, size)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size as usize + 1)
        .map_err(|cause| unreadable(path, cause.into()))?;
    Ok(bytes)
}

fn gunzip(path: &Path, packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if gunzip_into(path, packed, &mut bytes, UNPACKED_ON_TRUST)? <= UNPACKED_ON_TRUST {
        return Ok(bytes);
    }
    drop(bytes);
    let unpacking = Unpacking::of(path, packed.len() as u64);
    let size = gunzip_into(path, packed, &mut std::io::sink(), unpacking.left)?;
    unpacking.allow(size)?;
    let mut bytes = room_for(path, size)?;
    gunzip_into(path, packed, &mut bytes, size)?;
    Ok(bytes)
}

/// Unpacks each of the joined members, and skips the zeros that pad them, as `gzip` does.
fn gunzip_into(path: &Path, mut packed: &[u8], sink: &mut impl Write, limit: u64) -> Result<u64> {
    let mut size = 0;
    while !packed.is_empty() && size <= limit {
        let member = flate2::bufread::GzDecoder::new(&mut packed);
        size += copy_up_to(path, member, sink, limit - size)?;
        let padding = packed.iter().take_while(|&&byte| byte == 0).count();
        packed.consume(padding);
    }
    Ok(size)
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let dashed = name.to_lowercase().replace(['_', ' '], "-");
    let joined = dashed.replace('-', "");
    let alias = ENCODING_ALIASES.iter().find(|(alias, _)| *alias == joined);
    let utf = joined.replace("utf", "utf-");
    [name, &dashed, &joined, &utf]
        .into_iter()
        .chain(alias.map(|(_, label)| *label))
        .find_map(|label| Encoding::for_label(label.as_bytes()))
        .ok_or_else(|| {
            Error::usage(format!(
                "no encoding named '{name}'; try utf-8, utf-16le, windows-1250, latin2 or gbk"
            ))
        })
}

/// A byte-order mark decides the encoding, else `encoding`, else UTF-8.
pub fn decode(path: &Path, bytes: &[u8], encoding: Option<&str>) -> Result<String> {
    let (text, used, malformed) = encoding_named(encoding.unwrap_or("utf-8"))?.decode(bytes);
    if malformed {
        let sound = text.split('\u{fffd}').next().unwrap_or("");
        let cause = format!(
            "is not {} text; name its encoding, as in --encoding windows-1252",
            used.name()
        );
        return Err(Error::at_line(path, sound.matches('\n').count() + 1, cause));
    }
    Ok(text.into_owned())
}

/// The inverse of [`read`]: `text` in the encoding of the file at `path`, after its byte-order mark if it has one.
pub fn encode_like(path: &Path, text: &str, encoding: Option<&str>) -> Result<Vec<u8>> {
    // A pipe cannot be read again.
    let mut bytes = if path.is_file() {
        top(path, 3)?
    } else {
        Vec::new()
    };
    let named = encoding_named(encoding.unwrap_or("utf-8"))?;
    let (used, mark) = Encoding::for_bom(&bytes).unwrap_or((named, 0));
    bytes.truncate(mark);
    match used.name() {
        "UTF-16LE" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(&*used.encode(text).0),
    }
    Ok(bytes)
}

/// Ends the lines in LF if they end in CR alone, as old Macs wrote them. One LF at the very end is no evidence.
pub fn with_line_feeds(text: String) -> String {
    match text.trim_end().contains('\n') {
        true => text,
        false => text.replace("\r\n", "\n").replace('\r', "\n"),
    }
}

/// The items of a comma list, of one line or several. An item in double quotes may hold commas.
pub fn split_list(list: &str) -> Vec<String> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(list.as_bytes());
    let lines: Vec<csv::StringRecord> = reader.into_records().flatten().collect();
    lines
        .iter()
        .flatten()
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_string)
        .collect()
}

/// The same for the names of columns, which tabs or semicolons may also part.
pub fn split_names(list: &str) -> Vec<String> {
    let between_quotes = list.split('"').enumerate();
    let with_commas = |(at, text): (usize, &str)| match at % 2 {
        0 => text.replace(['\t', ';'], ","),
        _ => text.to_string(),
    };
    split_list(&Vec::from_iter(between_quotes.map(with_commas)).join("\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gzip(content: &[u8]) -> Vec<u8> {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(content).unwrap();
        packer.finish().unwrap()
    }

    #[test]
    fn gzip_members_are_joined_and_their_padding_is_skipped() {
        let packed = [gzip(b"one "), vec![0; 7], gzip(b"two"), vec![0; 512]].concat();
        assert_eq!(gunzip(Path::new("t"), &packed).unwrap(), b"one two");
    }

    #[test]
    fn a_gzip_file_that_is_cut_short_or_followed_by_other_bytes_is_refused() {
        let packed = gzip(b"one two three");
        for damaged in [
            &packed[..packed.len() - 3],
            &[&packed[..], b"junk"].concat(),
        ] {
            let complaint = gunzip(Path::new("t"), damaged).unwrap_err().to_string();
            assert!(complaint.contains("damaged or cut short"), "{complaint}");
        }
    }

    #[test]
    fn unpacking_stops_soon_after_the_limit() {
        let endless = std::io::repeat(0);
        let copied = copy_up_to(Path::new("t"), endless, &mut std::io::sink(), 10);
        assert_eq!(copied, Ok(UNPACKED_AT_ONCE));
    }

    #[test]
    fn encodings_answer_to_the_names_that_python_and_r_use() {
        let names = [
            ("latin-1", "windows-1252"),
            ("Latin_2", "ISO-8859-2"),
            ("iso8859_2", "ISO-8859-2"),
            ("utf-8-sig", "UTF-8"),
            ("UTF-8-BOM", "UTF-8"),
            ("utf_16_be", "UTF-16BE"),
            ("euc_jp", "EUC-JP"),
            ("cp932", "Shift_JIS"),
            ("mac_roman", "macintosh"),
        ];
        for (given, standard) in names {
            assert_eq!(encoding_named(given).unwrap().name(), standard);
        }
        assert!(encoding_named("latin-99").is_err());
    }

    #[test]
    fn carriage_returns_end_lines_only_where_no_line_feed_does() {
        assert_eq!(with_line_feeds("a\rb\r\n".into()), "a\nb\n");
        assert_eq!(with_line_feeds("a\rb\nc".into()), "a\rb\nc");
    }
}
