//! Columns of text, gathered from one or more files before their kinds are known.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::raw_column::{Declared, Field, Form, Place, RawColumn};
use super::rseslib::RseslibHeader;
use super::{Decimal, ReadOptions};
use crate::error::{Error, Result};
use crate::table::NameIndex;
use crate::table::spelling::composed;
use crate::text;

pub(super) const MAX_COLUMNS: usize = 200_000;
const MAX_ROWS: usize = 50_000_000;
const MAX_CELLS: usize = 2_000_000_000;
pub(super) const MAX_FIELD_BYTES: usize = 1 << 20;
/// The target of a field that has no column.
const NO_COLUMN: usize = usize::MAX;

/// Each column's name, and what the file declares of it.
pub(super) type Header = Vec<(String, Declared)>;

pub(super) struct SourceFile {
    pub path: PathBuf,
    /// Whether any filled field is without quotes. If none is, quotes say nothing of a field.
    pub has_bare_fields: bool,
}

/// An error at a line, or in the whole file if its format has no lines.
pub(super) fn fault_at(path: &Path, line: usize, cause: impl std::fmt::Display) -> Error {
    match line {
        0 => Error::in_file(path, cause),
        _ => Error::at_line(path, line, cause),
    }
}

pub(super) fn allow_width(path: &Path, line: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        let cause = format!("is over the limit of {MAX_COLUMNS} columns; keep fewer");
        return Err(fault_at(path, line, cause));
    }
    Ok(())
}

pub(super) fn allow_size(path: &Path, rows: usize, columns: usize) -> Result<()> {
    if rows > MAX_ROWS || rows.saturating_mul(columns) > MAX_CELLS {
        let cause =
            format!("is over the limit of {MAX_ROWS} rows or {MAX_CELLS} cells; take a sample");
        return Err(Error::in_file(path, cause));
    }
    Ok(())
}

pub struct RawTable {
    /// The names of `names_file` have been read into `names`.
    pub(super) options: ReadOptions,
    pub(super) rseslib_header: Option<RseslibHeader>,
    /// The columns that a model will look for, which a sparse file need not mention.
    pub(super) expected: Vec<String>,
    pub(super) files: Vec<SourceFile>,
    pub(super) columns: Vec<RawColumn>,
    /// For each field of the file being read, its column.
    targets: Vec<usize>,
    rows: usize,
    /// What was taken for granted, for the user to check.
    pub(super) notes: Vec<String>,
}

impl RawTable {
    pub fn new(options: &ReadOptions) -> Result<Self> {
        let (mut options, mut rseslib_header) = (options.clone(), None);
        if let Some(file) = &options.names_file {
            let listed = text::with_line_feeds(text::read(file, options.encoding.as_deref())?);
            options.names = text::split_names(&listed);
            rseslib_header = RseslibHeader::alone(&listed).filter(|_| listed.contains('\n'));
        }
        Ok(Self {
            options,
            rseslib_header,
            expected: Vec::new(),
            files: Vec::new(),
            columns: Vec::new(),
            targets: Vec::new(),
            rows: 0,
            notes: Vec::new(),
        })
    }

    /// Names columns that are wanted. In a sparse format, one that is never mentioned is then all zeros.
    pub fn expect_columns<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.expected = names.map(str::to_string).collect();
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// Notes what was taken for granted at a line, or in the whole file for line 0.
    pub(super) fn note(&mut self, path: &Path, line: usize, remark: impl std::fmt::Display) {
        self.notes.push(fault_at(path, line, remark).to_string());
    }

    /// Starts a file. A later file has the first one's columns, in any order and letter case.
    pub(super) fn begin(&mut self, path: &Path, line: usize, mut header: Header) -> Result<()> {
        let fault = |cause: String| fault_at(path, line, cause);
        allow_width(path, line, header.len())?;
        for (name, _) in &mut header {
            *name = composed(name).into_owned();
        }
        check_distinct_names(&header).map_err(fault)?;
        self.files.push(SourceFile {
            path: path.to_path_buf(),
            has_bare_fields: false,
        });
        if self.files.len() > 1 {
            self.targets = self.align(&header).map_err(fault)?;
            // A column that was empty so far may have had no type.
            for ((_, declared), &at) in header.iter().zip(&self.targets) {
                if let Some(column) = self.columns.get_mut(at)
                    && (column.declared, *declared) == (Declared::Nothing, Declared::Categorical)
                    && column.distinct() == 0
                {
                    column.declared = Declared::Categorical;
                }
            }
            return Ok(());
        }
        self.targets = (0..header.len()).collect();
        let column = |(name, declared)| RawColumn::new(name, declared);
        self.columns = header.into_iter().map(column).collect();
        Ok(())
    }

    /// Gives the earlier files the columns of `header` that they lack, filled with `absent`.
    pub(super) fn widen(&mut self, header: &Header, absent: &Field) {
        let names: HashSet<&String> = header.iter().map(|(name, _)| name).collect();
        if self.files.is_empty()
            || self
                .columns
                .iter()
                .any(|column| !names.contains(&column.name))
        {
            return;
        }
        let old = self.columns.drain(..);
        let mut old: HashMap<String, RawColumn> =
            old.map(|column| (column.name.clone(), column)).collect();
        for (name, declared) in header {
            let new = || RawColumn::new(name.clone(), *declared);
            let mut column = old.remove(name).unwrap_or_else(new);
            column.fill_to(self.rows, absent, Place { file: 0, line: 0 });
            self.columns.push(column);
        }
    }

    fn align(&self, header: &Header) -> Result<Vec<usize>, String> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let known = NameIndex::new(names());
        let mut unnamed = (0..self.columns.len()).filter(|&at| self.columns[at].name.is_empty());
        let first = self.files[0].path.display();
        let mut taken = vec![false; self.columns.len()];
        let mut targets = Vec::new();
        for (name, _) in header {
            if name.is_empty() {
                targets.push(unnamed.next().unwrap_or(NO_COLUMN));
                continue;
            }
            let Some(at) = known.position(name).filter(|&at| !taken[at]) else {
                return Err(format!(
                    "has a column '{name}' that {first} lacks; all splits need the same columns"
                ));
            };
            taken[at] = true;
            targets.push(at);
        }
        let mut uses = names().zip(taken);
        match uses.find(|(name, taken)| !name.is_empty() && !taken) {
            Some((name, _)) => Err(format!(
                "lacks the column '{name}' of {first}; all splits need it"
            )),
            None => Ok(targets),
        }
    }

    /// A place in the file being read.
    pub(super) fn place(&self, line: usize) -> Place {
        Place {
            file: self.files.len() as u32 - 1,
            line: line as u32,
        }
    }

    /// Adds a row of at most the header's width.
    pub(super) fn push_row(&mut self, line: usize, fields: &[Field]) -> Result<()> {
        let place = self.place(line);
        let file = &mut self.files[place.file as usize];
        let is_bare = |field: &Field| field.form == Form::Bare && !field.is_blank();
        file.has_bare_fields = file.has_bare_fields || fields.iter().any(is_bare);
        let mut filled = 0;
        for (field, &target) in fields.iter().zip(&self.targets) {
            if field.text.len() > MAX_FIELD_BYTES {
                let cause = "a field is over the limit of 1 MiB; is a quote left open?";
                return Err(Error::at_line(&file.path, line, cause));
            }
            if let Some(column) = self.columns.get_mut(target) {
                column.push(field, place);
                filled += 1;
            } else if !field.is_blank() {
                let cause = format!("'{}' stands in a column that has no name", field.text);
                return Err(Error::at_line(&file.path, line, cause));
            }
        }
        self.rows += 1;
        if filled < self.columns.len() {
            for column in &mut self.columns {
                column.fill_to(self.rows, &Field::EMPTY, place);
            }
        }
        crate::interrupt::check()?;
        allow_size(&file.path, self.rows, self.columns.len())
    }

    /// Adds `rows` rows, a column at a time. `fill` is given a position in the header, and that column to add to.
    pub(super) fn push_columns(
        &mut self,
        rows: usize,
        fill: impl Fn(usize, &mut RawColumn) -> Result<()> + Sync,
    ) -> Result<()> {
        let (place, total) = (self.place(0), self.rows.saturating_add(rows));
        let path = &self.files[place.file as usize].path;
        allow_size(path, total, self.columns.len())?;
        let mut positions = vec![None; self.columns.len()];
        for (position, &target) in self.targets.iter().enumerate() {
            if let Some(own) = positions.get_mut(target) {
                *own = Some(position);
            }
        }
        let fill_one = |(column, position): (&mut RawColumn, Option<usize>)| {
            crate::interrupt::check()?;
            position.map_or(Ok(()), |position| fill(position, column))?;
            column.fill_to(total, &Field::EMPTY, place);
            match column.codes.len() == total {
                true => Ok(()),
                false => Err(Error::in_file(path, "is damaged: a column is too long")),
            }
        };
        let columns = self.columns.par_iter_mut().zip(positions);
        let outcomes: Vec<Result<()>> = columns.map(fill_one).collect();
        self.rows = total;
        outcomes.into_iter().collect()
    }

    /// Whether the rows from `first` on add up to `total` in one field of the file being read.
    pub(super) fn sums_to(&self, position: usize, first: usize, total: &Field) -> bool {
        let target = self.targets.get(position);
        let Some(column) = target.and_then(|&at| self.columns.get(at)) else {
            return false;
        };
        let adds_up = |decimal: Decimal| {
            let mut numbers = vec![0.0; column.distinct() + 1];
            for (code, text, form) in column.spellings() {
                numbers[code as usize] = decimal.read(text, form).unwrap_or(0.0);
            }
            let codes = column.codes.iter().skip(first);
            let terms = codes.map(|code| numbers[code as usize]);
            let terms: Vec<f64> = terms.filter(|&number| number != 0.0).collect();
            let is_sum = |total: f64| (terms.iter().sum::<f64>() / total - 1.0).abs() < 1e-6;
            terms.len() > 1 && decimal.read(&total.text, total.form).is_some_and(is_sum)
        };
        adds_up(Decimal::Point) || adds_up(Decimal::Comma)
    }
}

fn check_distinct_names(header: &Header) -> Result<(), String> {
    let mut positions: HashMap<&str, usize> = HashMap::default();
    for (number, (name, _)) in (1..).zip(header) {
        if let Some(first) = positions.insert(name, number).filter(|_| !name.is_empty()) {
            return Err(format!(
                "columns {first} and {number} are both named '{name}'; \
                 rename one or, if the file has no header, give --names"
            ));
        }
    }
    Ok(())
}
