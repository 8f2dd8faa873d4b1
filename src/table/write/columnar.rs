//! Parquet and Arrow. Unless a column has a type, levels are strings and whole numbers integers. A missing value is null.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float32Array, Float64Array, Int64Array, RecordBatch, StringArray,
};
use arrow_ipc::writer::FileWriter;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::ColumnTypes;
use crate::error::{Error, Result};
use crate::table::spelling::meaning;
use crate::table::{Cell, Column, LabelType, ValueType};

const ROWS_IN_A_BATCH: u32 = 1 << 16;
/// Up to here a float holds every whole number.
const LARGEST_INTEGER: f64 = (1u64 << 53) as f64;

pub(super) fn parquet(
    columns: &[&Column],
    types: &ColumnTypes,
    rows: Range<u32>,
) -> Result<Vec<u8>> {
    let schema = schema(columns, types);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut writer = ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties.build()))
        .map_err(unwritable)?;
    for batch in batches(&schema, columns, rows) {
        writer.write(&batch?).map_err(unwritable)?;
    }
    writer.into_inner().map_err(unwritable)
}

pub(super) fn arrow(columns: &[&Column], types: &ColumnTypes, rows: Range<u32>) -> Result<Vec<u8>> {
    let schema = schema(columns, types);
    let mut writer = FileWriter::try_new(Vec::new(), &schema).map_err(unwritable)?;
    for batch in batches(&schema, columns, rows) {
        writer.write(&batch?).map_err(unwritable)?;
    }
    writer.into_inner().map_err(unwritable)
}

fn unwritable(cause: impl Display) -> Error {
    Error::failed(format!("the table cannot be written: {cause}; try CSV"))
}

fn truth(level: &str) -> Option<bool> {
    level.to_lowercase().parse().ok()
}

fn integer(level: &str) -> Option<i64> {
    meaning(level).parse().ok()
}

fn float(level: &str) -> Option<f64> {
    level.parse().ok()
}

/// The `wanted` type, if it can hold all the column's values.
fn data_type(column: &Column, wanted: Option<&LabelType>) -> DataType {
    let is_integer = |number: &f64| number.fract() == 0.0 && number.abs() <= LARGEST_INTEGER;
    let all = |fits: fn(&str) -> bool| column.levels().iter().all(|level| fits(level));
    match wanted.map(|wanted| (wanted.values, wanted.dtype.as_deref())) {
        Some((ValueType::Float, dtype)) if all(|level| float(level).is_some()) => match dtype {
            Some("float32") => DataType::Float32,
            _ => DataType::Float64,
        },
        _ if column.is_numeric() && column.numbers().iter().all(is_integer) => DataType::Int64,
        _ if column.is_numeric() => DataType::Float64,
        Some((ValueType::Bool, _)) if all(|level| truth(level).is_some()) => DataType::Boolean,
        Some((ValueType::Int, _)) if all(|level| integer(level).is_some()) => DataType::Int64,
        _ => DataType::Utf8,
    }
}

fn schema(columns: &[&Column], types: &ColumnTypes) -> SchemaRef {
    let field = |column: &&Column| {
        Field::new(
            &column.name,
            data_type(column, types.get(&column.name)),
            true,
        )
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
        Cell::Level(level) => float(level),
        _ => None,
    });
    let levels = cells.map(|cell| match cell {
        Cell::Level(level) => Some(level),
        _ => None,
    });
    match kind {
        DataType::Float64 => Arc::new(Float64Array::from_iter(numbers)),
        DataType::Float32 => Arc::new(Float32Array::from_iter(
            numbers.map(|number| Some(number? as f32)),
        )),
        DataType::Boolean => Arc::new(BooleanArray::from_iter(levels.map(|level| truth(level?)))),
        DataType::Int64 if !column.is_numeric() => {
            Arc::new(Int64Array::from_iter(levels.map(|level| integer(level?))))
        }
        DataType::Int64 => {
            let integers = numbers.map(|number| Some(number? as i64));
            Arc::new(Int64Array::from_iter(integers))
        }
        _ => Arc::new(StringArray::from_iter(levels)),
    }
}
