//! Finds out how a delimited file uses quotation marks: as CSV does, as R does, or not at all.

use std::path::Path;

use super::Quote;
use super::raw_column::Form;
use super::records::{QuoteSigns, Quoting, Records, usual_width};
use crate::error::{Error, Result};

const USUAL_MARK: u8 = b'"';

/// The text of a file whose separator is known.
#[derive(Clone, Copy)]
pub(super) struct Separated<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub separator: u8,
}

/// A way to read the file, and the line and text of a note if it could be read otherwise.
pub(super) type Verdict = (Quoting, Option<(usize, &'static str)>);

/// What comes of reading the whole file in one way.
struct Trial {
    quoting: Quoting,
    signs: QuoteSigns,
    /// How many records are not of the usual width.
    misfits: usize,
    /// The first line with a quotation mark in a field that is not enclosed.
    bare_mark: Option<usize>,
    /// The first line with a field that is one quotation mark.
    lone_mark: Option<usize>,
    has_quoted_header: bool,
}

impl Trial {
    fn fault(&self) -> Option<usize> {
        self.signs.overrun.or(self.signs.unclosed)
    }
}

impl<'a> Separated<'a> {
    pub fn records(self, quoting: Quoting) -> Records<'a> {
        Records::new(self.text, self.separator, quoting)
    }

    /// `None` if quotation marks are text.
    fn mark(self, given: Option<Quote>) -> Result<Option<u8>> {
        match given {
            Some(Quote::None) => Ok(None),
            Some(Quote::Mark(mark)) if mark == self.separator => {
                Err(Error::usage("--quote cannot be the separator"))
            }
            Some(Quote::Mark(mark)) => Ok(Some(mark)),
            None => Ok(Some(USUAL_MARK)),
        }
    }

    /// For some lines of a file: its quoting, if they are records by themselves and nothing in them casts a doubt.
    pub fn plain_quoting(self, given: Option<Quote>) -> Option<Quoting> {
        let Some(mark) = self.mark(given).ok()? else {
            return Some(Quoting::None);
        };
        let has_mark = memchr::memchr(mark, self.text.as_bytes()).is_some();
        (!has_mark || self.is_plainly_csv(mark) && !self.has_two_lone_marks(mark))
            .then_some(Quoting::Doubled(mark))
    }

    pub fn quoting(self, given: Option<Quote>) -> Result<Verdict> {
        let Some(mark) = self.mark(given)? else {
            return Ok((Quoting::None, None));
        };
        if self.is_plainly_csv(mark) {
            return Ok((Quoting::Doubled(mark), None));
        }
        let mut quoted = self.trial(Quoting::Doubled(mark), mark)?;
        if self.text.contains(&format!("\\{}", char::from(mark))) {
            let escaped = self.trial(Quoting::Backslash(mark), mark)?;
            let badness = |trial: &Trial| {
                (
                    trial.fault().is_some(),
                    trial.misfits,
                    trial.signs.spans_lines.is_some(),
                )
            };
            if badness(&escaped) < badness(&quoted) {
                quoted = escaped;
            }
        }
        if given.is_none() && !quoted.has_quoted_header {
            let plain = self.trial(Quoting::None, mark)?;
            if let Some(verdict) = self.weigh(&quoted, &plain) {
                return Ok(verdict);
            }
        }
        self.accept(&quoted)
    }

    /// A quick look at only the records that hold the mark, which settles most files.
    fn is_plainly_csv(self, mark: u8) -> bool {
        let mut records = self.records(Quoting::Doubled(mark));
        while records.next_with(mark).is_some() {
            // TSV often has no quoting, so there any mark calls for a closer look.
            if self.separator == b'\t' {
                return false;
            }
        }
        let signs = records.signs;
        signs
            .unclosed
            .or(signs.overrun)
            .or(signs.spans_lines)
            .is_none()
            && (signs.holds_separator.is_none() || !self.has_two_lone_marks(mark))
    }

    /// Whether `"` may stand alone twice in a line, as a word and its lemma do. CSV takes the two for one field.
    fn has_two_lone_marks(self, mark: u8) -> bool {
        let pair = [mark, self.separator, mark, self.separator].map(char::from);
        self.text.contains(&String::from_iter(pair))
    }

    fn trial(self, quoting: Quoting, mark: u8) -> Result<Trial> {
        let sample = self.records(quoting).sample();
        let width = usual_width(&sample).0;
        let header = sample.iter().find(|record| record.width() + 1 >= width);
        let mut names = header.iter().flat_map(|record| &record.fields);
        let breaks = ['\n', char::from(self.separator)];
        let has_quoted_header =
            names.any(|name| name.form == Form::Quoted && !name.text.contains(breaks));
        let (mut misfits, mut bare_mark, mut lone_mark) = (0, None, None);
        let mut records = self.records(quoting);
        while let Some(record) = records.next() {
            crate::interrupt::check()?;
            misfits += usize::from(record.width() != width);
            for field in record
                .fields
                .iter()
                .filter(|field| field.form == Form::Bare)
            {
                if field.text.as_bytes().contains(&mark) {
                    bare_mark.get_or_insert(record.line);
                }
                if field.text.as_bytes() == [mark] {
                    lone_mark.get_or_insert(record.line);
                }
            }
        }
        Ok(Trial {
            quoting,
            signs: records.signs,
            misfits: misfits + usize::from(records.signs.unclosed.is_some()),
            bare_mark,
            lone_mark,
            has_quoted_header,
        })
    }

    /// A verdict for a file whose lines are all as regular if quotation marks are only text.
    fn weigh(self, quoted: &Trial, plain: &Trial) -> Option<Verdict> {
        const AS_TEXT: &str =
            "quotation marks are read as text; if they enclose fields, add --quote '\"'";
        const JOINS_LINES: &str = "a quote opens here and joins lines that could each be a row; \
                                   if quotation marks are text, add --quote none";
        const DROPPED: &str =
            "quotation marks are taken to enclose a field; if they are text, add --quote none";
        let first_mark = plain.bare_mark?;
        if plain.misfits > quoted.misfits {
            return None;
        }
        let signs = quoted.signs;
        let as_text = Some((Quoting::None, Some((first_mark, AS_TEXT))));
        let swallows = signs
            .unclosed
            .or(signs.spans_lines)
            .or(signs.holds_separator);
        if self.separator == b'\t' {
            // A writer that quotes would leave no mark outside quotes, and tabs within a field are rare.
            return match swallows.or(quoted.bare_mark) {
                Some(_) => as_text,
                None if self.text.contains("\"\"") => None,
                None => Some((quoted.quoting, Some((first_mark, DROPPED)))),
            };
        }
        if swallows.is_some() && plain.lone_mark.is_some() {
            return as_text;
        }
        let joined = signs.spans_lines.filter(|_| quoted.fault().is_none())?;
        Some((quoted.quoting, Some((joined, JOINS_LINES))))
    }

    fn accept(self, quoted: &Trial) -> Result<Verdict> {
        const ADVICE: &str = "close it or, if quotation marks are text, add --quote none";
        const OVERRUN: &str =
            "text follows a closing quote, so the field keeps its quotation marks";
        let signs = quoted.signs;
        // One stray quote pairs up all the later ones wrongly, and the first field to span lines is then the stray.
        let joins_rows = signs
            .spans_lines
            .filter(|&line| signs.overrun.is_some_and(|overrun| overrun >= line));
        if let Some(line) = joins_rows {
            let cause =
                format!("a quote opens here and does not close at the end of a field; {ADVICE}");
            return Err(Error::at_line(self.path, line, cause));
        }
        if let Some(line) = signs.unclosed {
            let cause = format!("a quote opens here and never closes; {ADVICE}");
            return Err(Error::at_line(self.path, line, cause));
        }
        Ok((quoted.quoting, signs.overrun.map(|line| (line, OVERRUN))))
    }
}
