//! Parquet and Arrow. Levels are strings, whole numbers are integers, and a missing value is null.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_ipc::writer::FileWriter;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::error::{Error, Result};
use crate::table::{Cell, Column};

const ROWS_IN_A_BATCH: u32 = 1 << 16;
/// Up to here a float holds every whole number.
const LARGEST_INTEGER: f64 = (1u64 << 53) as f64;

pub(super) fn parquet(columns: &[&Column], rows: Range<u32>) -> Result<Vec<u8>> {
    let schema = schema(columns);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut writer = ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties.build()))
        .map_err(unwritable)?;
    for batch in batches(&schema, columns, rows) {
        writer.write(&batch?).map_err(unwritable)?;
    }
    writer.into_inner().map_err(unwritable)
}

pub(super) fn arrow(columns: &[&Column], rows: Range<u32>) -> Result<Vec<u8>> {
    let schema = schema(columns);
    let mut writer = FileWriter::try_new(Vec::new(), &schema).map_err(unwritable)?;
    for batch in batches(&schema, columns, rows) {
        writer.write(&batch?).map_err(unwritable)?;
    }
    writer.into_inner().map_err(unwritable)
}

fn unwritable(cause: impl Display) -> Error {
    Error::failed(format!("the table cannot be written: {cause}; try CSV"))
}

fn schema(columns: &[&Column]) -> SchemaRef {
    let is_integer = |number: &f64| number.fract() == 0.0 && number.abs() <= LARGEST_INTEGER;
    let field = |column: &&Column| {
        let kind = match column.is_numeric() {
            false => DataType::Utf8,
            true if column.numbers().iter().all(is_integer) => DataType::Int64,
            true => DataType::Float64,
        };
        Field::new(&column.name, kind, true)
    };
    Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()))
}

fn batches(
    schema: &SchemaRef,
    columns: &[&Column],
    rows: Range<u32>,
) -> impl Iterator<Item = Result<RecordBatch>> {
    let end = rows.end;
    rows.step_by(ROWS_IN_A_BATCH as usize).map(move |start| {
        crate::interrupt::check()?;
        let rows = start..end.min(start + ROWS_IN_A_BATCH);
        let typed = columns.iter().zip(schema.fields());
        let arrays = typed.map(|(column, field)| array(column, field.data_type(), rows.clone()));
        RecordBatch::try_new(schema.clone(), arrays.collect()).map_err(unwritable)
    })
}

fn array(column: &Column, kind: &DataType, rows: Range<u32>) -> ArrayRef {
    let cells = rows.map(|row| column.cell(row as usize));
    let numbers = cells.clone().map(|cell| match cell {
        Cell::Number(number) => Some(number),
        _ => None,
    });
    let levels = cells.map(|cell| match cell {
        Cell::Level(level) => Some(level),
        _ => None,
    });
    match kind {
        DataType::Float64 => Arc::new(Float64Array::from_iter(numbers)),
        DataType::Int64 => {
            let integers = numbers.map(|number| Some(number? as i64));
            Arc::new(Int64Array::from_iter(integers))
        }
        _ => Arc::new(StringArray::from_iter(levels)),
    }
}
