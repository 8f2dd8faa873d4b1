//! Columns of text, gathered from one or more files before their kinds are known.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::raw_column::{Declared, Field, Form, Place, RawColumn};
use super::records::Record;
use super::rseslib::RseslibHeader;
use super::transpose::GctSizes;
use super::{Decimal, ReadOptions};
use crate::error::{Error, Result};
use crate::table::NameIndex;
use crate::table::numeral::Numeral;
use crate::table::spelling::composed;
use crate::text;

pub(super) const MAX_COLUMNS: usize = 200_000;
const MAX_ROWS: usize = 50_000_000;
const MAX_CELLS: usize = 2_000_000_000;
/// The cells that a sparse file leaves out take no memory, but the hash covers them.
const MAX_SPARSE_CELLS: usize = 100_000_000_000;
/// Fewer cells are not worth handing to another thread.
const CELLS_IN_A_TASK: usize = 4096;
pub(super) const MAX_FIELD_BYTES: usize = 1 << 20;
/// The target of a field that has no column.
const NO_COLUMN: usize = usize::MAX;

/// Each column's name, and what the file declares of it.
pub(super) type Header = Vec<(String, Declared)>;

pub(super) struct SourceFile {
    pub path: PathBuf,
    /// The table's rows before it.
    pub earlier_rows: usize,
    /// Whether any filled field is without quotes. If none is, quotes say nothing of a field.
    pub has_bare_fields: bool,
}

impl SourceFile {
    /// For a file that adds columns, and no rows.
    pub fn beside_the_rows(self) -> Self {
        Self {
            earlier_rows: usize::MAX,
            ..self
        }
    }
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
    allow_sparse_size(path, rows, columns, rows.saturating_mul(columns))
}

/// The same for a table of which only so many cells are `listed`.
pub(super) fn allow_sparse_size(
    path: &Path,
    rows: usize,
    columns: usize,
    listed: usize,
) -> Result<()> {
    let limit = if rows > MAX_ROWS || listed > MAX_CELLS {
        format!("{MAX_ROWS} rows or {MAX_CELLS} cells")
    } else if !is_within_limits(rows, columns) {
        format!("{MAX_SPARSE_CELLS} cells for a sparse table")
    } else {
        return Ok(());
    };
    Err(Error::in_file(
        path,
        format!("is over the limit of {limit}; take a sample"),
    ))
}

/// Whether a table may have so many rows and columns, however sparse it is.
pub fn is_within_limits(rows: usize, columns: usize) -> bool {
    rows.saturating_mul(columns) <= MAX_SPARSE_CELLS
}

pub struct RawTable {
    /// The names of `names_file` have been read into `names`.
    pub(super) options: ReadOptions,
    pub(super) rseslib_header: Option<RseslibHeader>,
    /// The columns that a model will look for, which a sparse file need not mention.
    pub(super) expected: Vec<String>,
    /// Whether it holds a matrix as it lies in its file, which is yet to be transposed.
    pub(super) is_matrix: bool,
    pub(super) gct: Option<GctSizes>,
    /// Whether its rows were a file's columns.
    pub(super) is_transposed: bool,
    pub(super) files: Vec<SourceFile>,
    pub(super) columns: Vec<RawColumn>,
    /// For each field of the file being read, its column.
    targets: Vec<usize>,
    /// For each column, its field in that file.
    positions: Vec<Option<usize>>,
    rows: usize,
    /// The cells that sparse files have left out.
    unlisted: usize,
    missing_numbers: Arc<[f64]>,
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
        let missing = options
            .missing
            .iter()
            .chain(options.missing_only.iter().flatten());
        // A typed file spells a tiny number with more zeros than a numeral has.
        let number = |word: &String| {
            word.parse()
                .ok()
                .or(Numeral::parse(word).map(|numeral| numeral.value))
        };
        Ok(Self {
            missing_numbers: missing.filter_map(number).collect(),
            options,
            rseslib_header,
            expected: Vec::new(),
            is_matrix: false,
            gct: None,
            is_transposed: false,
            files: Vec::new(),
            columns: Vec::new(),
            targets: Vec::new(),
            positions: Vec::new(),
            rows: 0,
            unlisted: 0,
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
            earlier_rows: self.rows,
            has_bare_fields: false,
        });
        if self.files.len() > 1 {
            self.aim_at(self.align(&header).map_err(fault)?);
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
        let column = |(name, declared)| self.new_column(name, declared);
        self.columns = header.into_iter().map(column).collect();
        self.aim_at((0..self.columns.len()).collect());
        Ok(())
    }

    fn new_column(&self, name: String, declared: Declared) -> RawColumn {
        let mut column = RawColumn::new(name, declared);
        column.missing_numbers = Arc::clone(&self.missing_numbers);
        column
    }

    fn aim_at(&mut self, targets: Vec<usize>) {
        self.positions = vec![None; self.columns.len()];
        for (position, &target) in targets.iter().enumerate() {
            if let Some(slot) = self.positions.get_mut(target) {
                *slot = Some(position);
            }
        }
        self.targets = targets;
    }

    /// Says that about so many more rows will come, so that no column need grow by steps.
    pub(super) fn expect_rows(&mut self, rows: usize) {
        for column in &mut self.columns {
            column.expected_rows = self.rows + rows;
        }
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
            let new = || self.new_column(name.clone(), *declared);
            let mut column = old.remove(name).unwrap_or_else(new);
            self.unlisted += self.rows - column.codes.len();
            column.skip_to(self.rows, absent, Place { file: 0, line: 0 });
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

    fn path(&self) -> &Path {
        &self.files[self.files.len() - 1].path
    }

    /// Counts so many more rows, in which a sparse file leaves out `unlisted` cells.
    fn grow(&mut self, rows: usize, unlisted: usize) -> Result<()> {
        crate::interrupt::check()?;
        self.rows = self.rows.saturating_add(rows);
        self.unlisted = self.unlisted.saturating_add(unlisted);
        let listed = self
            .rows
            .saturating_mul(self.columns.len())
            .saturating_sub(self.unlisted);
        allow_sparse_size(self.path(), self.rows, self.columns.len(), listed)
    }

    /// Checks a field at a position of the header.
    #[inline]
    fn allow_field(&self, line: usize, position: usize, field: &Field) -> Result<()> {
        let cause = if field.text.len() > MAX_FIELD_BYTES {
            "a field is over the limit of 1 MiB; is a quote left open?".to_string()
        } else if self.targets.get(position) == Some(&NO_COLUMN) && !field.is_blank() {
            format!("'{}' stands in a column that has no name", field.text)
        } else {
            return Ok(());
        };
        Err(Error::at_line(self.path(), line, cause))
    }

    /// Adds rows, of which no field is read beyond the header's width.
    pub(super) fn push_rows(&mut self, rows: &[&Record]) -> Result<()> {
        let (width, place) = (self.targets.len(), self.place(0));
        let allow_row = |row: &&Record| {
            let mut fields = row.fields.iter().take(width).enumerate();
            fields
                .try_for_each(|(position, field)| self.allow_field(row.line, position, field))
                .err()
        };
        let checked = rows
            .par_iter()
            .with_min_len(CELLS_IN_A_TASK.div_ceil(width.max(1)));
        checked.find_map_first(allow_row).map_or(Ok(()), Err)?;
        self.grow(rows.len(), 0)?;
        let file = &mut self.files[place.file as usize];
        let is_bare = |field: &Field| field.form == Form::Bare && !field.is_blank();
        file.has_bare_fields =
            file.has_bare_fields || rows.iter().any(|row| row.fields.iter().any(is_bare));
        let columns = self.columns.par_iter_mut().zip(&self.positions);
        let columns = columns.with_min_len(CELLS_IN_A_TASK.div_ceil(rows.len().max(1)));
        columns.for_each(|(column, &position)| column.push_rows(rows, position, place.file));
        Ok(())
    }

    /// Adds a row that lists some fields, each once and with its position. `absent` has what the others mean.
    ///
    /// A column is filled only when it is next listed, so [`Self::end_sparse_rows`] must follow the last row.
    pub(super) fn push_sparse_row(
        &mut self,
        line: usize,
        listed: &[(usize, Field)],
        absent: &[Field],
    ) -> Result<()> {
        let (row, place) = (self.rows, self.place(line));
        self.grow(1, absent.len() - listed.len())?;
        for (position, field) in listed {
            self.allow_field(line, *position, field)?;
            if let Some(column) = self.columns.get_mut(self.targets[*position]) {
                column.skip_to(row, &absent[*position], place);
                column.push(field, place);
            }
        }
        Ok(())
    }

    pub(super) fn end_sparse_rows(&mut self, absent: &[Field]) -> Result<()> {
        let (rows, place) = (self.rows, self.place(0));
        self.push_columns(0, 0, |position, column| {
            column.skip_to(rows, &absent[position], place);
            Ok(())
        })
    }

    /// Adds `rows` rows, a column at a time. `fill` is given a position in the header, and that column to add to.
    ///
    /// It skips `unlisted` cells in all.
    pub(super) fn push_columns(
        &mut self,
        rows: usize,
        unlisted: usize,
        fill: impl Fn(usize, &mut RawColumn) -> Result<()> + Sync,
    ) -> Result<()> {
        self.push_groups(rows, unlisted, 1, |group| {
            group
                .iter_mut()
                .try_for_each(|(position, column)| fill(*position, column))
        })
    }

    /// The same, where `fill` is given up to `width` columns at a time, in the order of their positions.
    pub(super) fn push_groups(
        &mut self,
        rows: usize,
        unlisted: usize,
        width: usize,
        fill: impl Fn(&mut [(usize, &mut RawColumn)]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.grow(rows, unlisted)?;
        let placed = self.positions.iter().zip(&mut self.columns);
        let mut placed =
            Vec::from_iter(placed.filter_map(|(position, column)| Some(((*position)?, column))));
        placed.sort_unstable_by_key(|&(position, _)| position);
        let fill = |group: &mut _| crate::interrupt::check().and_then(|()| fill(group)).err();
        placed
            .par_chunks_mut(width)
            .find_map_first(fill)
            .map_or(Ok(()), Err)?;
        let (place, total) = (self.place(0), self.rows);
        for column in &mut self.columns {
            column.fill_to(total, &Field::EMPTY, place);
        }
        match self
            .columns
            .iter()
            .all(|column| column.codes.len() == total)
        {
            true => Ok(()),
            false => Err(Error::in_file(
                self.path(),
                "is damaged: a column is too long",
            )),
        }
    }

    /// Whether the rows from `first` on add up to `total` in one field of the file being read.
    pub(super) fn sums_to(&self, position: usize, first: usize, total: &Field) -> bool {
        let target = self.targets.get(position);
        let Some(column) = target.and_then(|&at| self.columns.get(at)) else {
            return false;
        };
        let adds_up = |decimal: Decimal| {
            let mut terms = column.numbers_from(first, decimal);
            terms.retain(|&number| number != 0.0);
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
