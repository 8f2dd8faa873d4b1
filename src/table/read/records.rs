//! Splits delimited text into records, and tells which fields were quoted.

use std::borrow::Cow;

use super::raw_column::{Field, Form};
use super::raw_table::MAX_COLUMNS;

/// How many records from the top decide the separator and the header.
pub(super) const SAMPLE: usize = 60;
/// The most text from the top that they may take up.
pub(super) const SAMPLE_BYTES: usize = 4 << 20;

/// A row of a text file or a worksheet that has at least one field filled.
#[derive(Debug, Clone, Default)]
pub(super) struct Record<'a> {
    pub line: usize,
    /// Whether an empty line comes before it.
    pub after_gap: bool,
    pub fields: Vec<Field<'a>>,
}

impl Record<'_> {
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| &*field.text)
    }

    /// Empty beyond the last field.
    pub fn text(&self, at: usize) -> &str {
        self.fields.get(at).map_or("", |field| &field.text)
    }

    pub fn to_owned_fields(&self) -> Record<'static> {
        Record {
            fields: self.fields.iter().cloned().map(Field::into_owned).collect(),
            ..*self
        }
    }

    pub fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_blank()).count()
    }
}

/// The commonest width of `records`, the wider on a tie, and how many have it.
pub(super) fn usual_width(records: &[Record]) -> (usize, usize) {
    let mut counts = std::collections::BTreeMap::new();
    for record in records {
        *counts.entry(record.width()).or_insert(0) += 1;
    }
    let commonest = counts
        .into_iter()
        .max_by_key(|&(width, count)| (count, width));
    commonest.unwrap_or((0, 0))
}

/// How a file encloses a field, and writes that mark within one. The mark is ASCII.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    /// A quotation mark is a character like any other, as in plain TSV.
    None,
    /// The mark is written twice, as in CSV.
    Doubled(u8),
    /// A backslash comes before the mark, as R's `write.table` has it.
    Backslash(u8),
}

/// The first line on which each sign of doubtful quoting was met.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct QuoteSigns {
    /// A quote never closes.
    pub unclosed: Option<usize>,
    /// Text follows a closing quote.
    pub overrun: Option<usize>,
    /// A quoted field holds a line break.
    pub spans_lines: Option<usize>,
    /// A quoted field holds the separator.
    pub holds_separator: Option<usize>,
}

/// A bit for each of at most 64 bytes, which is set where the byte is `wanted`.
#[inline(always)]
fn places_of(wanted: u8, bytes: &[u8]) -> u64 {
    let mut padded = [!wanted; 64];
    match bytes.first_chunk() {
        Some(whole) => padded = *whole,
        None => padded[..bytes.len()].copy_from_slice(bytes),
    }
    let flags = padded.map(|byte| u8::from(byte == wanted));
    // The product gathers the lowest bit of each of eight bytes in its highest byte.
    let gather =
        |&eight: &[u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let words = flags
        .as_chunks()
        .0
        .iter()
        .map(gather)
        .zip((0..64).step_by(8));
    words.fold(0, |places, (bits, shift)| places | bits << shift)
}

/// The records that are not blank, with their true line numbers.
pub(super) struct Records<'a> {
    text: &'a str,
    /// ASCII. A space stands for any run of spaces.
    separator: u8,
    quoting: Quoting,
    at: usize,
    line: usize,
    record: Record<'a>,
    ends_in_gap: bool,
    pub signs: QuoteSigns,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8, quoting: Quoting) -> Self {
        Self {
            text,
            separator,
            quoting,
            at: 0,
            line: 1,
            record: Record::default(),
            ends_in_gap: false,
            signs: QuoteSigns::default(),
        }
    }

    pub fn sample(&mut self) -> Vec<Record<'a>> {
        let next = || (self.at < SAMPLE_BYTES).then(|| self.next().cloned())?;
        std::iter::from_fn(next).take(SAMPLE).collect()
    }

    /// The next `most` records, or all that are left.
    pub fn take(&mut self, most: usize) -> Vec<Record<'a>> {
        let next = || {
            let room = Vec::with_capacity(self.next()?.width());
            let fields = std::mem::replace(&mut self.record.fields, room);
            Some(Record {
                fields,
                ..self.record
            })
        };
        std::iter::from_fn(next).take(most).collect()
    }

    /// How many lines have been read, and whether blank ones were the last that a search for a record met.
    pub fn lines_and_gap(&self) -> (usize, bool) {
        (self.line - 1, self.ends_in_gap)
    }

    pub fn next(&mut self) -> Option<&Record<'a>> {
        self.record.after_gap = false;
        while self.at < self.text.len() {
            self.record.line = self.line;
            self.split_record();
            if self.signs.unclosed.is_some() {
                break;
            }
            if self.record.fields.iter().any(|field| !field.is_blank()) {
                self.ends_in_gap = false;
                return Some(&self.record);
            }
            self.record.after_gap = true;
            self.ends_in_gap = true;
        }
        None
    }

    /// The next record that holds `mark`. Line numbers mean nothing after this.
    pub fn next_with(&mut self, mark: u8) -> Option<&Record<'a>> {
        let rest = &self.text[self.at..];
        let before = &rest[..memchr::memchr(mark, rest.as_bytes())?];
        self.at += before.rfind('\n').map_or(0, |end| end + 1);
        self.next()
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    fn ends_field(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    fn end_of_field(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..];
        let length = rest.iter().position(|&byte| self.ends_field(byte));
        from + length.unwrap_or(rest.len())
    }

    fn after_spaces(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().take_while(|&&byte| byte == b' ').count()
    }

    fn split_record(&mut self) {
        self.record.fields.clear();
        let by_spaces = self.separator == b' ';
        if by_spaces {
            self.at = self.after_spaces(self.at);
        }
        loop {
            if !by_spaces && self.record.width() <= MAX_COLUMNS {
                self.plain_fields();
            }
            let field = self.quoted_field().unwrap_or_else(|| self.bare_field());
            // One field past the limit is enough to refuse the record.
            if self.record.width() <= MAX_COLUMNS {
                self.record.fields.push(field);
            }
            let parted = self.byte(self.at) == Some(self.separator);
            if by_spaces {
                self.at = self.after_spaces(self.at);
                if matches!(self.byte(self.at), None | Some(b'\r' | b'\n')) {
                    break;
                }
            } else if parted {
                self.at += 1;
            } else {
                break;
            }
        }
        while self.byte(self.at) == Some(b'\r') {
            self.at += 1;
        }
        if self.byte(self.at) == Some(b'\n') {
            self.at += 1;
            self.line += 1;
        }
    }

    /// The quick way for all fields that a separator ends before the next quote or line break.
    #[inline]
    fn plain_fields(&mut self) {
        let (text, start) = (self.text, self.at);
        let mark = match self.quoting {
            Quoting::Doubled(mark) | Quoting::Backslash(mark) => mark,
            Quoting::None => b'\n',
        };
        let rest = &text.as_bytes()[start..];
        if rest.first() == Some(&mark) {
            return;
        }
        let plain = &rest[..memchr::memchr3(b'\n', b'\r', mark, rest).unwrap_or(rest.len())];
        let (fields, mut from) = (&mut self.record.fields, start);
        for (offset, stretch) in (start..).step_by(64).zip(plain.chunks(64)) {
            let mut found = places_of(self.separator, stretch);
            while found != 0 && fields.len() <= MAX_COLUMNS {
                let end = offset + found.trailing_zeros() as usize;
                fields.push(Field::bare(&text[from..end]));
                (from, found) = (end + 1, found & (found - 1));
            }
        }
        self.at = from;
    }

    #[inline]
    fn bare_field(&mut self) -> Field<'a> {
        let start = self.at;
        self.at = self.end_of_field(start);
        Field::bare(&self.text[start..self.at])
    }

    /// The field that starts here, if it starts with a quote.
    #[inline]
    fn quoted_field(&mut self) -> Option<Field<'a>> {
        let (Quoting::Doubled(mark) | Quoting::Backslash(mark)) = self.quoting else {
            return None;
        };
        let opening = self.after_spaces(self.at);
        if self.byte(opening) != Some(mark) {
            return None;
        }
        self.simply_enclosed(opening, mark)
            .or_else(|| self.enclosed(opening, mark))
    }

    /// The quick way for a field that would have needed no quotes, as most of those that R writes.
    #[inline]
    fn simply_enclosed(&mut self, opening: usize, mark: u8) -> Option<Field<'a>> {
        let rest = &self.text.as_bytes()[opening + 1..];
        let is_special = |&byte: &u8| byte == mark || byte == b'\\' || self.ends_field(byte);
        let closing = opening + 1 + rest.iter().position(is_special)?;
        if self.byte(closing)? != mark || !self.ends_field(self.byte(closing + 1)?) {
            return None;
        }
        self.at = closing + 1;
        Some(Field::new(&self.text[opening + 1..closing], Form::Quoted))
    }

    fn enclosed(&mut self, opening: usize, mark: u8) -> Option<Field<'a>> {
        // After a space, a quote counts only if it encloses the field neatly on one line.
        let is_indented = opening > self.at;
        let Some(closing) = self.closing_quote(opening + 1, mark, is_indented) else {
            if is_indented {
                return None;
            }
            self.signs.unclosed = Some(self.line);
            self.at = self.text.len();
            return Some(Field::EMPTY);
        };
        let (inside, end) = (
            &self.text[opening + 1..closing],
            self.end_of_field(closing + 1),
        );
        let overruns = !self.text[closing + 1..end].trim().is_empty();
        if is_indented && overruns {
            return None;
        }
        let breaks = inside.bytes().filter(|&byte| byte == b'\n').count();
        let signs = [
            (overruns, &mut self.signs.overrun),
            (breaks > 0, &mut self.signs.spans_lines),
            (
                inside.as_bytes().contains(&self.separator),
                &mut self.signs.holds_separator,
            ),
        ];
        for (_, first_line) in signs.into_iter().filter(|(is_met, _)| *is_met) {
            first_line.get_or_insert(self.line);
        }
        self.line += breaks;
        self.at = end;
        Some(match overruns {
            true => Field::bare(&self.text[opening..end]),
            false => Field::new(self.unescaped(inside, mark), Form::Quoted),
        })
    }

    fn closing_quote(&self, mut at: usize, mark: u8, within_line: bool) -> Option<usize> {
        let escape = self.escape(mark);
        loop {
            let byte = self
                .byte(at)
                .filter(|&byte| !within_line || byte != b'\n')?;
            if byte == escape
                && self.byte(at + 1) == Some(mark)
                && !self.is_final_backslash(at, mark)
            {
                at += 2;
            } else if byte == mark {
                return Some(at);
            } else {
                at += 1;
            }
        }
    }

    /// R leaves a backslash as it is, so `\"` also ends a field that ends in one.
    ///
    /// It does if the field could end here, and no later quote on the line would close it.
    fn is_final_backslash(&self, at: usize, mark: u8) -> bool {
        const LOOKAHEAD: usize = 4096;
        if self.byte(at) != Some(b'\\')
            || !self.byte(at + 2).is_none_or(|next| self.ends_field(next))
        {
            return false;
        }
        let rest = &self.text.as_bytes()[at + 1..];
        let pairs = rest.windows(2).take(LOOKAHEAD);
        let pairs = pairs.take_while(|pair| pair[1] != b'\n');
        let mut marks = pairs.filter(|pair| pair[1] == mark);
        // The next mark opens another field if a separator stands before it.
        marks.next().is_none_or(|pair| pair[0] == self.separator)
    }

    fn escape(&self, mark: u8) -> u8 {
        match self.quoting {
            Quoting::Backslash(_) => b'\\',
            _ => mark,
        }
    }

    fn unescaped(&self, inside: &'a str, mark: u8) -> Cow<'a, str> {
        if !inside.as_bytes().contains(&mark) {
            return inside.into();
        }
        let (escape, mark) = (char::from(self.escape(mark)), char::from(mark));
        inside
            .replace(&format!("{escape}{mark}"), &mark.to_string())
            .into()
    }
}
