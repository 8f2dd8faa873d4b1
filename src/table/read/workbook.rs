//! Spreadsheets: xlsx, xls and ods.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, Sheets};

use super::grid::{Grid, Row, SAMPLE};
use super::{Options, Sheet};
use crate::error::{Error, Result};

type Book<'a> = Sheets<Cursor<&'a [u8]>>;
/// The filled cells, by row and column.
type Cells = BTreeMap<u32, Vec<(u32, String)>>;

pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0])
}

pub(super) fn read(
    path: &Path,
    bytes: Vec<u8>,
    options: &Options,
    sheet: &mut Sheet,
) -> Result<()> {
    let damaged = |cause: calamine::Error| {
        Error::in_file(path, format!("is not a workbook that can be read: {cause}"))
    };
    let mut book =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())).map_err(damaged)?;
    let mut names = book.sheet_names();
    if let Some(wanted) = &options.worksheet {
        let found = names.iter().find(|name| name.eq_ignore_ascii_case(wanted));
        names = vec![
            found
                .ok_or_else(|| Error::in_file(path, Error::unknown("sheet", wanted, &names)))?
                .clone(),
        ];
    }
    let mut tables = Vec::new();
    for name in &names {
        let cells = filled_cells(&mut book, name).map_err(damaged)?;
        if cells.values().filter(|row| row.len() > 1).count() > 1 || names.len() == 1 {
            tables.push((name.as_str(), cells));
        }
    }
    if tables.len() > 1 {
        let names: Vec<&str> = tables.iter().map(|(name, _)| *name).collect();
        return Err(Error::in_file(
            path,
            format!(
                "has tables on the sheets {}; pick one with --sheet",
                names.join(", ")
            ),
        ));
    }
    let cells = tables.pop().map(|(_, cells)| cells).unwrap_or_default();
    let mut used: Vec<u32> = cells
        .values()
        .flatten()
        .map(|&(column, _)| column)
        .collect();
    used.sort_unstable();
    used.dedup();
    let mut previous = 0;
    let mut rows = cells.into_iter().map(|(at, filled)| {
        let text = |column| {
            filled
                .binary_search_by_key(column, |cell| cell.0)
                .map_or("", |found| &filled[found].1)
        };
        let line = at as usize + 1;
        let after_gap = line > std::mem::replace(&mut previous, line) + 1;
        Row {
            line,
            after_gap,
            cells: used.iter().map(text).collect(),
        }
    });
    let mut grid = Grid::open(path, sheet, options, rows.by_ref().take(SAMPLE).collect())?;
    rows.try_for_each(|row| grid.push(&row))?;
    grid.finish()
}

fn filled_cells(book: &mut Book, name: &str) -> Result<Cells, calamine::Error> {
    let mut cells = Cells::new();
    let mut add = |(row, column): (u32, u32), value: &Data| {
        let text = spelling(value);
        if !text.trim().is_empty() {
            cells.entry(row).or_default().push((column, text));
        }
    };
    if let Sheets::Xlsx(book) = book {
        // Streamed, since one stray cell far from the table would make a dense range enormous.
        let mut reader = book.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell()? {
            add(cell.get_position(), &cell.get_value().clone().into());
        }
    } else {
        let range = book.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or((0, 0));
        range
            .used_cells()
            .for_each(|(row, column, value)| add((top + row as u32, left + column as u32), value));
    }
    cells
        .values_mut()
        .for_each(|row| row.sort_by_key(|cell| cell.0));
    Ok(cells)
}

fn spelling(value: &Data) -> String {
    match value {
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::Error(calamine::CellErrorType::NA) => "NA".to_string(),
        Data::DateTime(time) => match time.as_datetime() {
            Some(time) if time.time() == chrono::NaiveTime::MIN => time.date().to_string(),
            Some(time) => time.to_string(),
            None => value.to_string(),
        },
        _ => value.to_string(),
    }
}
