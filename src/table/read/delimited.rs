//! CSV, TSV and their relatives.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::Path;

use super::body::TableBody;
use super::quoting::Separated;
use super::raw_table::allow_size;
use super::records::{Quoting, Record, Records, SAMPLE, SAMPLE_BYTES, usual_width};
use super::{Quote, RawTable};
use crate::error::{Error, Result};
use crate::table::formula;

/// Most telling first: a file of semicolons may hold a comma in every number.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

pub(super) fn read(path: &Path, text: &str, table: &mut RawTable) -> Result<()> {
    // Counting lines is quick, so a file with too many is refused before it is parsed.
    let lines = text.bytes().filter(|&byte| byte == b'\n').count();
    allow_size(path, lines.saturating_sub(SAMPLE), table.columns.len())?;
    let (announced, quote) = (announced_separator(text), table.options.quote);
    let top = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let separator = match table.options.separator {
        Some(given) if given.is_ascii() => given as u8,
        Some(_) => return Err(Error::usage("the separator must be an ASCII character")),
        None => announced.unwrap_or_else(|| guess_separator(top, quote)),
    };
    let file = Separated {
        path,
        text,
        separator,
    };
    let (quoting, doubt) = file.quoting(quote)?;
    if let Some((line, remark)) = doubt {
        table.note(path, line, remark);
    }
    let mut records = file.records(quoting);
    let mut sample = records.sample();
    if announced.is_some() && !sample.is_empty() {
        sample.remove(0);
    }
    let sample = Vec::from_iter(sample.iter().map(unescaped).map(Cow::into_owned));
    let mut body = TableBody::open(path, table, &sample)?;
    let may_have_escapes = text.contains('\'');
    while let Some(record) = records.next() {
        match may_have_escapes {
            true => body.push(&unescaped(record))?,
            false => body.push(record)?,
        }
    }
    body.finish().map(drop)
}

/// The record without the apostrophes that kept formulas from running.
fn unescaped<'r, 'text>(record: &'r Record<'text>) -> Cow<'r, Record<'text>> {
    let mut plain = Cow::Borrowed(record);
    for (at, field) in record.texts().enumerate() {
        if let Some(text) = formula::unescaped(field) {
            plain.to_mut().fields[at].text = text.to_string().into();
        }
    }
    plain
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
