//! CSV and JSON.

use serde_json::{Map, Value};

use super::Style;
use crate::render::page::{Block, Cell, Page, Table};
use crate::table::formula;

/// A page's tables, parted by an empty line; a page without tables gives its fields as one row.
pub fn csv(page: &Page, style: &Style) -> String {
    let (columns, values) = page.fields.iter().cloned().unzip();
    let fields = Table {
        columns,
        rows: vec![values],
        ..Table::new("", "", &[])
    };
    let mut tables: Vec<&Table> = page.tables().collect();
    if tables.is_empty() && !page.fields.is_empty() {
        tables.push(&fields);
    }
    let field = |text: &str| formula::escaped(text).into_owned();
    let written = |table: &Table| -> Option<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer
            .write_record(table.columns.iter().map(|name| field(name)))
            .ok()?;
        for row in &table.rows {
            writer
                .write_record(row.iter().map(|cell| field(&style.text(cell))))
                .ok()?;
        }
        String::from_utf8(writer.into_inner().ok()?).ok()
    };
    tables
        .into_iter()
        .filter_map(written)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn json(page: &Page, style: &Style) -> String {
    let value = |cell: &Cell| match cell {
        Cell::Empty => Value::Null,
        Cell::Text(text) => text.as_str().into(),
        Cell::Integer(number) => (*number).into(),
        Cell::Result(_) => style.text(cell).into(),
        Cell::Score(_) | Cell::Amount(_) => style.text(cell).parse::<f64>().ok().into(),
        &Cell::Interval(low, high) => [low, high]
            .map(|end| style.text(&end.into()).parse::<f64>().ok())
            .to_vec()
            .into(),
        Cell::List(items) => items.as_slice().into(),
    };
    let objects = |table: &Table| -> Vec<Value> {
        let mut names: Vec<String> = Vec::new();
        for name in &table.columns {
            // Two columns of a join may share a name, and an object would keep only one.
            let mut candidates =
                std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}_{n}")));
            names.extend(candidates.find(|name| !names.contains(name)));
        }
        table
            .rows
            .iter()
            .map(|row| names.iter().cloned().zip(row.iter().map(value)).collect())
            .collect()
    };
    if let ([Block::Table(table)], []) = (page.blocks.as_slice(), page.fields.as_slice()) {
        let lines: Vec<String> = objects(table).iter().map(Value::to_string).collect();
        return format!("[{}]\n", lines.join(",\n "));
    }
    let mut object: Map<String, Value> = page
        .fields
        .iter()
        .map(|(name, cell)| (name.clone(), value(cell)))
        .collect();
    for table in page.tables() {
        object
            .entry(&table.key)
            .or_insert_with(|| objects(table).into());
    }
    if object.is_empty() {
        String::new()
    } else {
        format!("{}\n", Value::Object(object))
    }
}
