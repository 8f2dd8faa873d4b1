//! CSV. Each distinct value is spelt and quoted once.

use std::ops::Range;

use crate::error::Result;
use crate::table::read::is_default_missing_word;
use crate::table::{Codes, Column, formula};

/// A column as it will stand in the file.
pub struct CsvColumn {
    pub name: String,
    /// One for each code.
    fields: Vec<String>,
    codes: Codes,
}

impl CsvColumn {
    /// `values` has the text of each code from 1 up, and whether it is known to be no missing value.
    pub fn new<S: AsRef<str>>(
        name: &str,
        values: impl Iterator<Item = (S, bool)>,
        codes: &Codes,
    ) -> Self {
        let spelt = values.map(|(text, is_value)| field(text.as_ref(), is_value));
        Self {
            name: name.to_string(),
            fields: [String::new()].into_iter().chain(spelt).collect(),
            codes: codes.clone(),
        }
    }

    pub fn of(column: &Column) -> Self {
        let codes = 1..=column.distinct() as u32;
        let values = codes.map(|code| (column.value(code).to_string(), true));
        Self::new(&column.name, values, &column.codes)
    }
}

/// A level such as `NA` is quoted, which tells it from a missing value.
fn field(text: &str, is_value: bool) -> String {
    let text = &*formula::escaped(text);
    match text.contains([',', '"', '\r', '\n']) || is_value && is_default_missing_word(text) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.to_string(),
    }
}

pub fn csv<'a>(
    columns: impl IntoIterator<Item = &'a CsvColumn>,
    rows: Range<u32>,
) -> Result<Vec<u8>> {
    let columns: Vec<&CsvColumn> = columns.into_iter().collect();
    let mut content = Vec::new();
    let headings: Vec<String> = columns
        .iter()
        .map(|column| field(&column.name, false))
        .collect();
    write_line(&mut content, headings.iter());
    for row in rows {
        crate::interrupt::check()?;
        let field =
            |column: &&'a CsvColumn| &column.fields[column.codes.get(row as usize) as usize];
        write_line(&mut content, columns.iter().map(field));
    }
    Ok(content)
}

fn write_line<'a>(content: &mut Vec<u8>, fields: impl Iterator<Item = &'a String>) {
    let start = content.len();
    for (at, field) in fields.enumerate() {
        if at > 0 {
            content.push(b',');
        }
        content.extend_from_slice(field.as_bytes());
    }
    // An empty line would be no row.
    if content.len() == start {
        content.extend_from_slice(b"\"\"");
    }
    content.push(b'\n');
}
