//! Names the formats that cannot be read, so that nobody hunts for an encoding or a separator in vain.

const AS_CSV: &str = "save the table as CSV or Parquet";
const UNPACK: &str = "unpack it first, or pack it with gzip";
const AS_CORPUS: &str = "for documents, and not a table, use `import-corpus`";
const CONVERT_CORPUS: &str = "convert it to CoNLL-U, and use `import-corpus`";

/// Where the signature stands, the signature, the format, and what to do.
const BINARY: [(usize, &[u8], &str, &str); 31] = [
    (
        0,
        b"MATLAB 7.3",
        "a MATLAB 7.3 file, which is HDF5",
        "save it again with save(name, 'X', 'Y', '-v7')",
    ),
    (0, b"\x89HDF\r\n", "an HDF5 file", AS_CSV),
    (0, b"CDF\x01", "a NetCDF file", AS_CSV),
    (0, b"$FL2", "an SPSS file", AS_CSV),
    (0, b"$FL3", "an SPSS file", AS_CSV),
    (0, b"<stata_dta>", "a Stata file", AS_CSV),
    (0, b"\x72\x02\x01\x00", "a Stata file", AS_CSV),
    (0, b"\x73\x02\x01\x00", "a Stata file", AS_CSV),
    (
        12,
        b"\xc2\xea\x81\x60\xb3\x14\x11\xcf",
        "a SAS file",
        AS_CSV,
    ),
    (
        0,
        b"HEADER RECORD*******LIB",
        "a SAS transport file",
        AS_CSV,
    ),
    (0, b"X\n\0\0\0", "an RDS file of R", AS_CSV),
    (0, b"RDX", "an RData file of R", AS_CSV),
    (0, b"\x93NUMPY", "a NumPy array", AS_CSV),
    (0, b"\x80\x02", "a Python pickle", AS_CSV),
    (0, b"\x80\x03", "a Python pickle", AS_CSV),
    (0, b"\x80\x04", "a Python pickle", AS_CSV),
    (0, b"\x80\x05", "a Python pickle", AS_CSV),
    (0, b"SQLite format 3\0", "an SQLite database", AS_CSV),
    (8, b"DUCK", "a DuckDB database", AS_CSV),
    (0, b"ORC", "an ORC file", AS_CSV),
    (0, b"Obj\x01", "an Avro file", AS_CSV),
    (
        0,
        b"FEA1",
        "a Feather file of version 1",
        "save it as version 2, or as Parquet",
    ),
    (0, b"%PDF-", "a PDF document", AS_CSV),
    (0, b"\x89PNG", "a PNG image", AS_CSV),
    (0, b"\xff\xd8\xff", "a JPEG image", AS_CSV),
    (0, b"BZh", "packed with bzip2", UNPACK),
    (0, b"\xfd7zXZ", "packed with xz", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (0, b"Rar!\x1a", "a RAR archive", UNPACK),
    (257, b"ustar", "a tar archive", UNPACK),
];

/// How the text starts, in lower case, the format, and what to do.
const TEXTUAL: [(&str, &str, &str); 16] = [
    ("<?xml", "XML", AS_CSV),
    (
        "<!doctype html",
        "a web page",
        "download the raw file, or save the table as CSV",
    ),
    (
        "<html",
        "a web page",
        "download the raw file, or save the table as CSV",
    ),
    ("<table", "an HTML table", AS_CSV),
    ("%pdf-", "a PDF document", AS_CSV),
    ("{\\rtf", "an RTF document", AS_CSV),
    (
        "%%matrixmarket",
        "a Matrix Market file",
        "save it as libsvm or CSV",
    ),
    (
        "# created by octave",
        "a text file of Octave",
        "save it again with save -v7",
    ),
    (
        "version https://git-lfs",
        "a Git LFS pointer",
        "fetch the file itself with `git lfs pull`",
    ),
    ("#format=webanno", "a corpus in WebAnno TSV", CONVERT_CORPUS),
    ("#begin document", "a corpus in CoNLL columns", AS_CORPUS),
    ("# newdoc", "a corpus in CoNLL-U", AS_CORPUS),
    ("# sent_id =", "a corpus in CoNLL-U", AS_CORPUS),
    ("# text =", "a corpus in CoNLL-U", AS_CORPUS),
    ("# global.entity", "a corpus in CoNLL-U", AS_CORPUS),
    ("# global.columns", "a corpus in CoNLL-U", AS_CORPUS),
];

/// How much of a file's top is examined.
pub(super) const TOP: usize = 4096;

pub(super) fn refusal(format: &str, advice: &str) -> String {
    format!("is {format}, and cannot be read as a table; {advice}")
}

/// Whether the bytes cannot be UTF-8 text. A header such as `PAR1,PAR2` starts as a binary format does.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let top = &bytes[..bytes.len().min(TOP)];
    top.contains(&0) || str::from_utf8(top).is_err_and(|fault| fault.error_len().is_some())
}

/// The refusal of a binary format that is known by its signature.
pub(super) fn binary_format(bytes: &[u8]) -> Option<String> {
    let top = &bytes[..bytes.len().min(TOP)];
    let has_controls = top.iter().any(|&byte| byte < b'\t');
    let matches = |start: usize, signature: &[u8]| {
        // Text in a legacy encoding is no UTF-8 either, and may start with any letters.
        let is_telling = has_controls || !signature.is_ascii();
        is_telling
            && top
                .get(start..)
                .is_some_and(|rest| rest.starts_with(signature))
    };
    let (.., format, advice) = BINARY
        .iter()
        .find(|(start, signature, ..)| matches(*start, signature))?;
    Some(refusal(format, advice))
}

/// Why bytes with a zero among them are no text, and the line to blame or else 0.
pub(super) fn why_not_text(bytes: &[u8]) -> (usize, String) {
    if let Some(encoding) = likely_utf16(&bytes[..bytes.len().min(TOP)]) {
        return (
            0,
            format!("is not UTF-8 text; if it is UTF-16, say so with --encoding {encoding}"),
        );
    }
    let before = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    match str::from_utf8(before).map(|text| text.matches('\n').count()) {
        Ok(breaks @ 1..) => (
            breaks + 1,
            "holds a zero byte (NUL), which text never does; remove it".into(),
        ),
        _ => (
            0,
            format!("is not text, and no workbook, Parquet, Arrow or MATLAB 5 file; {AS_CSV}"),
        ),
    }
}

/// A hint for the message alone. In UTF-16, an ASCII character has a zero byte, always on the same side.
fn likely_utf16(top: &[u8]) -> Option<&'static str> {
    let (pairs, _) = top.as_chunks::<2>();
    let is_ascii = |code: u16| matches!(code, 0x09..=0x0d | 0x20..=0x7e);
    let fits = |code_of: fn([u8; 2]) -> u16| {
        let codes = || pairs.iter().map(|&pair| code_of(pair));
        codes().all(|code| code >= 0x09)
            && 4 * codes().filter(|&code| is_ascii(code)).count() > pairs.len()
    };
    let little = fits(u16::from_le_bytes).then_some("utf-16le");
    little.or(fits(u16::from_be_bytes).then_some("utf-16be"))
}

/// The refusal of a text format that is no table.
pub(super) fn text_format(text: &str) -> Option<String> {
    let top = text[..text.floor_char_boundary(TOP)]
        .trim_start()
        .to_lowercase();
    if let Some((_, format, advice)) = TEXTUAL.iter().find(|(start, ..)| top.starts_with(start)) {
        return Some(refusal(format, advice));
    }
    let mut marks = top.chars().filter(|letter| !letter.is_whitespace());
    let is_json = matches!(
        (marks.next()?, marks.next()?),
        ('{', '"') | ('[', '{' | '[')
    );
    is_json.then(|| refusal("JSON", &format!("{AS_CSV} or, {AS_CORPUS}")))
}
