//! CSV, TSV and their relatives.

use std::cmp::Reverse;
use std::path::Path;

use rayon::prelude::*;

use super::blocks::Blocks;
use super::body::TableBody;
use super::quoting::Separated;
use super::raw_table::allow_size;
use super::records::{Quoting, Record, Records, SAMPLE, SAMPLE_BYTES, usual_width};
use super::{Quote, RawTable, ReadOptions};
use crate::error::{Error, Result};
use crate::table::formula;

/// Most telling first: a file of semicolons may hold a comma in every number.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// A longer file is read in blocks, of which the first holds all that decides its dialect.
const HEAD_BYTES: usize = if cfg!(test) {
    1 << 14
} else {
    SAMPLE_BYTES + (1 << 20)
};
const SURVEYED_AT_ONCE: usize = if cfg!(test) { 1 << 10 } else { 1 << 18 };
const LARGEST_BLOCK: usize = 16 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a whole file is to be read, and how large it is.
#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    quoting: Quoting,
    lines: usize,
    bytes: usize,
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

fn separator(text: &str, options: &ReadOptions) -> Result<u8> {
    let top = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    match options.separator {
        Some(given) if given.is_ascii() => Ok(given as u8),
        Some(_) => Err(Error::usage("the separator must be an ASCII character")),
        None => {
            Ok(announced_separator(text).unwrap_or_else(|| guess_separator(top, options.quote)))
        }
    }
}

pub(super) fn read(path: &Path, text: &str, table: &mut RawTable) -> Result<()> {
    let separator = separator(text, &table.options)?;
    let file = Separated {
        path,
        text,
        separator,
    };
    let (quoting, doubt) = file.quoting(table.options.quote)?;
    if let Some((line, remark)) = doubt {
        table.note(path, line, remark);
    }
    let dialect = Dialect {
        separator,
        quoting,
        lines: count_lines(text),
        bytes: text.len(),
    };
    read_head(path, text, dialect, table)?.0.finish().map(drop)
}

/// Reads a file's first lines, which may be all. Also tells how many they were, and whether the last were blank.
fn read_head<'a>(
    path: &'a Path,
    text: &str,
    dialect: Dialect,
    table: &'a mut RawTable,
) -> Result<(TableBody<'a>, (usize, bool))> {
    // A file with too many lines is refused before it is parsed.
    allow_size(
        path,
        dialect.lines.saturating_sub(SAMPLE),
        table.columns.len(),
    )?;
    let mut records = Records::new(text, dialect.separator, dialect.quoting);
    let mut batch = records.sample();
    if announced_separator(text).is_some() && !batch.is_empty() {
        batch.remove(0);
    }
    unescape(&mut batch);
    let mut body = TableBody::open(path, table, &batch)?;
    body.expect(dialect.lines, dialect.bytes);
    let may_have_escapes = may_have_escapes(text);
    loop {
        batch = records.take(body.batch());
        if batch.is_empty() {
            return Ok((body, records.lines_and_gap()));
        }
        if may_have_escapes {
            unescape(&mut batch);
        }
        body.push(&batch)?;
    }
}

/// Takes a file's first block, without its byte-order mark.
fn head(blocks: &mut Blocks) -> std::io::Result<String> {
    let mut head = blocks.next(HEAD_BYTES)?.unwrap_or_default();
    if head.starts_with(BYTE_ORDER_MARK) {
        head.drain(..BYTE_ORDER_MARK.len());
    }
    Ok(head)
}

/// Goes through a file once. `None` unless it is long, delimited UTF-8 text in which each line is a record by itself.
fn survey(path: &Path, table: &RawTable) -> Option<Dialect> {
    let mut blocks = Blocks::open(path).ok()?;
    let head = head(&mut blocks).ok()?;
    if head.len() < HEAD_BYTES / 2 || !head.trim_end().contains('\n') || !table.is_delimited(&head)
    {
        return None;
    }
    let (separator, quote) = (separator(&head, &table.options).ok()?, table.options.quote);
    let examine = |text: &String| {
        let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
        let quoting = Separated {
            path,
            text,
            separator,
        }
        .plain_quoting(quote)?;
        (!has("\0") && !has(BYTE_ORDER_MARK)).then(|| (quoting, count_lines(text), text.len()))
    };
    let (quoting, mut lines, mut bytes) = examine(&head)?;
    loop {
        let wave = blocks
            .wave(SURVEYED_AT_ONCE)
            .ok()
            .filter(|_| !crate::interrupt::raised())?;
        if wave.is_empty() {
            // The records that decide the header must all be in the first block.
            let sample = Records::new(&head, separator, quoting).sample();
            let is_sampled = sample.len() == SAMPLE || head.len() > SAMPLE_BYTES;
            return is_sampled.then_some(Dialect {
                separator,
                quoting,
                lines,
                bytes,
            });
        }
        for (_, more_lines, more_bytes) in
            wave.par_iter().map(examine).collect::<Option<Vec<_>>>()?
        {
            (lines, bytes) = (lines + more_lines, bytes + more_bytes);
        }
    }
}

/// Reads a file in blocks, unless it must be held whole to be understood. Tells whether it did.
pub(super) fn stream(path: &Path, table: &mut RawTable) -> Result<bool> {
    let Some(dialect) = survey(path, table) else {
        return Ok(false);
    };
    let unreadable = |cause| crate::text::unreadable(path, cause);
    let mut blocks = Blocks::open(path)?;
    let head = head(&mut blocks).map_err(unreadable)?;
    let mut bytes = head.len();
    let (mut body, (mut lines, mut has_gap)) = read_head(path, &head, dialect, table)?;
    drop(head);
    let size = (body.batch() * dialect.bytes.div_ceil(dialect.lines))
        .div_ceil(rayon::current_num_threads());
    loop {
        let wave = blocks.wave(size.min(LARGEST_BLOCK)).map_err(unreadable)?;
        if wave.is_empty() {
            break;
        }
        let split = wave.par_iter().map(|text| {
            let mut records = Records::new(text, dialect.separator, dialect.quoting);
            let mut all = records.take(usize::MAX);
            if may_have_escapes(text) {
                unescape(&mut all);
            }
            (all, records.lines_and_gap(), text.len())
        });
        let mut batch = Vec::new();
        for (mut records, (own_lines, ends_in_gap), length) in split.collect::<Vec<_>>() {
            records.iter_mut().for_each(|record| record.line += lines);
            if let Some(first) = records.first_mut() {
                first.after_gap |= has_gap;
            }
            (lines, has_gap, bytes) = (lines + own_lines, ends_in_gap, bytes + length);
            batch.append(&mut records);
        }
        body.push(&batch)?;
    }
    match (lines, bytes) == (dialect.lines, dialect.bytes) {
        true => body.finish().map(|_| true),
        false => Err(Error::in_file(
            path,
            "changed while it was being read; try again",
        )),
    }
}

fn may_have_escapes(text: &str) -> bool {
    memchr::memchr(b'\'', text.as_bytes()).is_some()
}

/// Takes off the apostrophes that kept formulas from running.
fn unescape(records: &mut [Record]) {
    for field in records.iter_mut().flat_map(|record| &mut record.fields) {
        if let Some(text) = formula::unescaped(&field.text) {
            field.text = text.to_string().into();
        }
    }
}

/// Excel's `sep=;` on the first line.
fn announced_separator(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', separator] => Some(*separator),
        _ => None,
    }
}

/// How many records have the usual width, and how early the first of them comes. More is better.
type Merit = (usize, Reverse<usize>);

/// The separator that gives the most rows of one width, from the earliest row on.
fn guess_separator(text: &str, quote: Option<Quote>) -> u8 {
    let merit = |separator| {
        let samples = samples(text, separator, quote);
        samples.into_iter().filter_map(merit).max()
    };
    let by_spaces = || {
        let lines = text.lines().take(SAMPLE).count();
        merit(b' ').filter(|(count, _)| 10 * count >= 7 * lines)
    };
    let candidates = SEPARATORS.into_iter().rev();
    let merits = candidates.filter_map(|separator| Some((merit(separator)?, separator)));
    match merits.max_by_key(|&(merit, _)| merit) {
        Some((_, separator)) => separator,
        None if by_spaces().is_some() => b' ',
        None => b',',
    }
}

/// The top of the file as CSV's quoting splits it and, if that goes badly, as the other kinds do.
fn samples(text: &str, separator: u8, quote: Option<Quote>) -> Vec<Vec<Record<'_>>> {
    let sample = |quoting| Records::new(text, separator, quoting).sample();
    let mark = match quote {
        Some(Quote::None) => return vec![sample(Quoting::None)],
        Some(Quote::Mark(mark)) => mark,
        None => b'"',
    };
    let mut records = Records::new(text, separator, Quoting::Doubled(mark));
    let mut samples = vec![records.sample()];
    let signs = records.signs;
    if signs
        .unclosed
        .or(signs.spans_lines)
        .or(signs.overrun)
        .is_some()
    {
        samples.push(sample(Quoting::Backslash(mark)));
    }
    if quote.is_none() && signs.unclosed.or(signs.spans_lines).is_some() {
        let plain = sample(Quoting::None);
        let is_regular = 10 * usual_width(&plain).1 >= 9 * plain.len();
        samples.extend(is_regular.then_some(plain));
    }
    samples
}

fn merit(mut sample: Vec<Record>) -> Option<Merit> {
    let records = sample.len();
    sample.retain(|record| record.width() > 1);
    let (width, count) = usual_width(&sample);
    let first = sample.iter().find(|record| record.width() == width)?.line;
    let is_regular = 2 * count > records || count > 1 && 2 * sample.len() > records;
    is_regular.then_some((count, Reverse(first)))
}
