//! Spreadsheets: xlsx, xls and ods.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::Path;

use calamine::{Data, DataRef, Dimensions, ExcelDateTime, Reader, SheetType, Sheets};

use super::body::TableBody;
use super::guard::{damaged, guarded};
use super::raw_column::{Field, Form};
use super::raw_table::allow_size;
use super::records::{Record, SAMPLE};
use super::{RawTable, archive, times};
use crate::error::{Error, Result};

const FORMAT: &str = "a workbook";
const MERGED: &str = "only the first of them has the value and the others are read as missing, so unmerge and fill them";

/// A spreadsheet's NaN, which is missing in a column of any kind.
const NOT_AVAILABLE: Field = Field {
    text: Cow::Borrowed("#N/A"),
    form: Form::Number,
};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
/// A row and a column, from 0.
type Position = (u32, u32);

#[derive(Default)]
struct Worksheet {
    name: String,
    /// The filled cells, by row and column.
    rows: BTreeMap<u32, Vec<(u32, Field<'static>)>>,
    formulas: Formulas,
    merged: Vec<Dimensions>,
}

/// A sheet's formulas, by the result that the file holds for them.
#[derive(Default)]
struct Formulas {
    uncalculated: Vec<Position>,
    zeros: Vec<Position>,
    has_other_results: bool,
}

pub(super) fn recognises(bytes: &[u8]) -> bool {
    archive::is_zip(bytes) || bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0])
}

pub(super) fn read(path: &Path, bytes: &[u8], table: &mut RawTable) -> Result<()> {
    let wanted = table.options.worksheet.as_deref();
    let sheet = guarded(path, FORMAT, || {
        if archive::is_zip(bytes) {
            archive::check_workbook(path, bytes)?;
        }
        sheet_with_the_table(path, bytes, wanted)
    })?;
    let cells = sheet.rows.values().flatten();
    let mut used: Vec<u32> = cells.map(|&(column, _)| column).collect();
    used.extend(
        sheet
            .formulas
            .uncalculated
            .iter()
            .map(|&(_, column)| column),
    );
    used.sort_unstable();
    used.dedup();
    allow_size(path, sheet.rows.len(), used.len())?;
    let mut previous = 0;
    let mut records = sheet.rows.into_iter().map(|(row, filled)| {
        let mut fields = vec![Field::EMPTY; used.len()];
        for (column, field) in filled {
            fields[used.partition_point(|&other| other < column)] = field;
        }
        let line = row as usize + 1;
        let after_gap = line > std::mem::replace(&mut previous, line) + 1;
        Record {
            line,
            after_gap,
            fields,
        }
    });
    let sample: Vec<Record> = records.by_ref().take(SAMPLE).collect();
    let mut body = TableBody::open(path, table, &sample)?;
    records.try_for_each(|record| body.push(&[record]))?;
    let lines = body.finish()?;

    let doubts = [
        sheet.formulas.doubt(),
        merged_cells_doubt(&sheet.merged, lines),
    ];
    for remark in doubts.into_iter().flatten() {
        table.note(path, 0, remark);
    }
    if archive::has_ods_cells_merged_down(bytes) {
        table.note(path, 0, format!("has merged cells; {MERGED}"));
    }
    Ok(())
}

/// Titles and footnotes are often merged and lose nothing by it, so only the table's `lines` count.
fn merged_cells_doubt(merged: &[Dimensions], lines: RangeInclusive<usize>) -> Option<String> {
    let is_in_table = |range: &&Dimensions| {
        range.end.0 as usize + 1 >= *lines.start() && (range.start.0 as usize) < *lines.end()
    };
    let first = merged
        .iter()
        .filter(is_in_table)
        .min_by_key(|range| range.start)?;
    let (start, end) = (cell_name(first.start), cell_name(first.end));
    Some(format!("has merged cells, such as {start}:{end}; {MERGED}"))
}

impl Formulas {
    fn add(&mut self, position: Position, result: &DataRef) {
        match *result {
            DataRef::Empty => self.uncalculated.push(position),
            DataRef::Float(0.0) | DataRef::Int(0) => self.zeros.push(position),
            _ => self.has_other_results = true,
        }
    }

    fn doubt(&self) -> Option<String> {
        const ADVICE: &str = "open the workbook in a spreadsheet, recalculate it and save it again";
        if let Some(&first) = self.uncalculated.first() {
            return Some(format!(
                "formulas with no stored result are read as missing: {} in all, the first in {}; {ADVICE}",
                self.uncalculated.len(),
                cell_name(first)
            ));
        }
        // Some programs store 0 for every formula that they write.
        let first = cell_name(*self.zeros.first().filter(|_| !self.has_other_results)?);
        Some(format!(
            "every formula, such as that in {first}, has the stored result 0; if that is wrong, {ADVICE}"
        ))
    }
}

/// The sheet that is wanted, or else the only one that holds a table.
fn sheet_with_the_table(path: &Path, bytes: &[u8], wanted: Option<&str>) -> Result<Worksheet> {
    let damaged = |cause: calamine::Error| damaged(path, FORMAT, cause);
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = book.sheets_metadata().iter();
    let with_cells = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut names: Vec<String> = with_cells.map(|sheet| sheet.name.clone()).collect();
    if let Some(wanted) = wanted {
        let at = crate::table::find_column(&names, wanted)
            .map_err(|_| Error::in_file(path, Error::unknown("sheet", wanted, &names)))?;
        names = vec![names.swap_remove(at)];
    }
    let mut tables = Vec::new();
    for name in &names {
        crate::interrupt::check()?;
        let sheet = Worksheet::read(&mut book, name).map_err(damaged)?;
        if sheet.rows.values().filter(|row| row.len() > 1).count() > 1 || names.len() == 1 {
            tables.push(sheet);
        }
    }
    if tables.len() > 1 {
        let names: Vec<&str> = tables.iter().map(|sheet| sheet.name.as_str()).collect();
        let cause = format!(
            "has tables on the sheets {}; pick one with --sheet",
            names.join(", ")
        );
        return Err(Error::in_file(path, cause));
    }
    Ok(tables.pop().unwrap_or_default())
}

impl Worksheet {
    fn read(book: &mut Workbook, name: &str) -> Result<Self, calamine::Error> {
        let mut sheet = Self {
            name: name.to_string(),
            ..Self::default()
        };
        if let Sheets::Xlsx(book) = book {
            // The cells are streamed, since one stray cell far from the table would make a dense range enormous.
            let mut cells = book.worksheet_cells_reader(name)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata()? {
                if cell.formula.is_some() {
                    sheet.formulas.add(cell.pos, &cell.value);
                }
                sheet.add(cell.pos, &cell.value.into());
            }
        } else {
            let range = book.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or((0, 0));
            for (row, column, value) in range.used_cells() {
                sheet.add((top + row as u32, left + column as u32), value);
            }
        }
        let has_values = |row: &[(u32, Field)]| row.iter().any(|(_, cell)| *cell != NOT_AVAILABLE);
        sheet.rows.retain(|_, row| has_values(row));
        sheet.merged = match book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name)?,
            Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name)?,
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name)?,
            _ => Vec::new(),
        };
        Ok(sheet)
    }

    fn add(&mut self, (row, column): Position, value: &Data) {
        let field = field(value);
        if !field.is_blank() {
            self.rows.entry(row).or_default().push((column, field));
        }
    }
}

fn field(value: &Data) -> Field<'static> {
    match value {
        Data::Int(number) => Field::number(number),
        Data::Float(number) => Field::number(*number),
        Data::Bool(truth) => Field::bare(truth.to_string().to_uppercase()),
        Data::Error(calamine::CellErrorType::NA) => NOT_AVAILABLE,
        Data::DateTime(time) => Field::bare(time_text(time).unwrap_or_else(|| value.to_string())),
        _ => Field::bare(value.to_string()),
    }
}

/// A duration or a time of day gets no date, which would depend on the workbook's epoch.
fn time_text(time: &ExcelDateTime) -> Option<String> {
    match time.is_duration() || time.as_f64() < 1.0 {
        true => time.as_duration().map(times::duration),
        false => time.as_datetime().map(times::moment),
    }
}

/// Such as `AB12`.
fn cell_name((row, column): Position) -> String {
    let mut name = (u64::from(row) + 1).to_string();
    let mut rest = Some(column);
    while let Some(column) = rest {
        name.insert(0, char::from(b'A' + (column % 26) as u8));
        rest = (column / 26).checked_sub(1);
    }
    name
}
