//! Columns of text, gathered from one or more files before their kinds are known.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::{Decimal, Options};
use crate::error::{Error, Result};
use crate::table::{Codes, MISSING};

const MAX_COLUMNS: usize = 100_000;
const MAX_ROWS: usize = 50_000_000;
const MAX_CELLS: usize = 2_000_000_000;
const MAX_FIELD_BYTES: usize = 1 << 20;
const UNSEEN: u32 = u32::MAX;

/// What a file's own header says of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Declared {
    #[default]
    Nothing,
    Numeric,
    Categorical,
    Label,
    Skipped,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    file: u32,
    line: u32,
}

pub(super) struct TextColumn {
    pub name: String,
    pub declared: Declared,
    pub codes: Codes,
    /// Each spelling met, with its code and the place where it first stood.
    pub spellings: HashMap<Box<str>, (u32, Place)>,
    /// One-byte cells skip the hash map: most features are flags and small counts.
    short: Vec<u32>,
}

impl TextColumn {
    /// Whether it has digits that a number would not keep, as in `007`.
    pub fn holds_ids(&self) -> bool {
        let is_id = |text: &str| text.len() > 15 || (text.len() > 1 && text.starts_with('0'));
        self.spellings
            .keys()
            .any(|text| is_id(text) && text.bytes().all(|byte| byte.is_ascii_digit()))
    }

    #[inline]
    fn push(&mut self, cell: &str, place: Place, missing: &[String]) {
        let code = match cell.as_bytes() {
            &[byte] if self.short[byte as usize] != UNSEEN => self.short[byte as usize],
            _ => self.code(cell, place, missing),
        };
        self.codes.push(code);
    }

    fn code(&mut self, cell: &str, place: Place, missing: &[String]) -> u32 {
        if let Some(&(code, _)) = self.spellings.get(cell) {
            return code;
        }
        let mut code = MISSING;
        if !matches!(cell.trim(), "" | "?" | "NA")
            && !missing.iter().any(|word| word == cell.trim())
        {
            code = self.spellings.len() as u32 + 1;
            self.spellings.insert(cell.into(), (code, place));
        }
        if let &[byte] = cell.as_bytes() {
            self.short[byte as usize] = code;
        }
        code
    }
}

pub(super) fn allow_width(path: &Path, line: usize, columns: usize) -> Result<()> {
    match columns {
        ..=MAX_COLUMNS => Ok(()),
        _ => Err(Error::at_line(
            path,
            line,
            format!("has {columns} columns, over the limit of {MAX_COLUMNS}; keep fewer"),
        )),
    }
}

pub struct Sheet {
    options: Options,
    files: Vec<PathBuf>,
    pub(super) columns: Vec<TextColumn>,
    /// For each field of the file being read, its column.
    targets: Vec<usize>,
    rows: usize,
    /// What was taken for granted, for the user to check.
    pub notes: Vec<String>,
}

impl Sheet {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            files: Vec::new(),
            columns: Vec::new(),
            targets: Vec::new(),
            rows: 0,
            notes: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn locate(&self, place: Place) -> (&Path, usize) {
        (&self.files[place.file as usize], place.line as usize)
    }

    /// Starts a file. A later file has the first one's columns, in any order and letter case.
    pub(super) fn begin(
        &mut self,
        path: &Path,
        line: usize,
        header: Vec<(String, Declared)>,
    ) -> Result<()> {
        let fault = |cause: String| Error::at_line(path, line, cause);
        allow_width(path, line, header.len())?;
        let mut positions: HashMap<&str, usize> = HashMap::default();
        for (at, (name, _)) in header
            .iter()
            .enumerate()
            .filter(|(_, (name, _))| !name.is_empty())
        {
            if let Some(first) = positions.insert(name, at) {
                return Err(fault(format!(
                    "columns {} and {} are both named '{name}'; rename one or, if the file has no header, give --names",
                    first + 1,
                    at + 1
                )));
            }
        }
        self.files.push(path.to_path_buf());
        if self.files.len() > 1 {
            self.targets = self.align(&header).map_err(fault)?;
            return Ok(());
        }
        self.targets = (0..header.len()).collect();
        let column = |(name, declared)| TextColumn {
            name,
            declared,
            codes: Codes::default(),
            spellings: HashMap::default(),
            short: vec![UNSEEN; 128],
        };
        self.columns = header.into_iter().map(column).collect();
        Ok(())
    }

    fn align(&self, header: &[(String, Declared)]) -> Result<Vec<usize>, String> {
        let named = || {
            self.columns
                .iter()
                .enumerate()
                .filter(|(_, column)| !column.name.is_empty())
        };
        let mut known: HashMap<String, usize> = named()
            .map(|(at, column)| (column.name.to_lowercase(), at))
            .collect();
        known.extend(named().map(|(at, column)| (column.name.clone(), at)));
        let mut unnamed = (0..self.columns.len()).filter(|&at| self.columns[at].name.is_empty());
        let first = self.files[0].display();
        let mut taken = vec![false; self.columns.len()];
        let mut targets = Vec::new();
        for (name, _) in header {
            let target = match known.get(name).or_else(|| known.get(&name.to_lowercase())) {
                Some(&at) if !taken[at] => at,
                None if name.is_empty() => unnamed.next().unwrap_or(usize::MAX),
                _ => {
                    return Err(format!(
                        "has a column '{name}' that {first} lacks; all splits need the same columns"
                    ));
                }
            };
            if let Some(taken) = taken.get_mut(target) {
                *taken = true;
            }
            targets.push(target);
        }
        match named().find(|(at, _)| !taken[*at]) {
            Some((_, column)) => Err(format!(
                "lacks the column '{}' of {first}; all splits need it",
                column.name
            )),
            None => Ok(targets),
        }
    }

    /// Adds a row of exactly the header's width.
    pub(super) fn push<'a>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let place = Place {
            file: self.files.len() as u32 - 1,
            line: line as u32,
        };
        let path = &self.files[place.file as usize];
        let mut filled = 0;
        for (cell, &target) in cells.zip(&self.targets) {
            if cell.len() > MAX_FIELD_BYTES {
                return Err(Error::at_line(
                    path,
                    line,
                    "a field is over the limit of 1 MiB; is a quote left open?",
                ));
            }
            if let Some(column) = self.columns.get_mut(target) {
                column.push(cell, place, &self.options.missing);
                filled += 1;
            } else if !cell.trim().is_empty() {
                return Err(Error::at_line(
                    path,
                    line,
                    format!("'{cell}' stands in a column that has no name"),
                ));
            }
        }
        self.rows += 1;
        if filled < self.columns.len() {
            let rows = self.rows;
            self.columns
                .iter_mut()
                .filter(|column| column.codes.len() < rows)
                .for_each(|c| c.codes.push(MISSING));
        }
        if self.rows.is_multiple_of(4096) {
            crate::interrupt::check()?;
        }
        self.allow(path, self.rows)
    }

    /// Whether the rows from `first` on add up to `total` in one field of the file being read.
    pub(super) fn sums_to(&self, field: usize, first: usize, total: &str) -> bool {
        let Some(column) = self.targets.get(field).and_then(|&at| self.columns.get(at)) else {
            return false;
        };
        let adds_up = |decimal: Decimal| {
            let mut numbers = vec![0.0; column.spellings.len() + 1];
            column.spellings.iter().for_each(|(text, &(code, _))| {
                numbers[code as usize] = decimal.parse(text).unwrap_or(0.0)
            });
            let terms = column
                .codes
                .iter()
                .skip(first)
                .map(|code| numbers[code as usize])
                .filter(|&number| number != 0.0);
            let (count, sum) =
                terms.fold((0, 0.0), |(count, sum), number| (count + 1, sum + number));
            count > 1
                && decimal
                    .parse(total)
                    .is_some_and(|total| total != 0.0 && (sum / total - 1.0).abs() < 1e-6)
        };
        adds_up(Decimal::Point) || adds_up(Decimal::Comma)
    }

    /// Refuses a table of `rows` rows if it is over a limit.
    pub(super) fn allow(&self, path: &Path, rows: usize) -> Result<()> {
        if rows > MAX_ROWS || rows.saturating_mul(self.columns.len()) > MAX_CELLS {
            let cause =
                format!("is over the limit of {MAX_ROWS} rows or {MAX_CELLS} cells; take a sample");
            return Err(Error::in_file(path, cause));
        }
        Ok(())
    }
}
