//! Parquet and Arrow. Unless a column has a type, levels are strings and whole numbers integers. A missing value is null.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float32Array, Float64Array, Int32RunArray, Int64Array,
    RecordBatch, StringArray, TimestampMicrosecondArray,
};
use arrow_ipc::writer::FileWriter;
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;

use super::{ColumnTypes, Sink};
use crate::error::{Error, Result};
use crate::table::spelling::meaning;
use crate::table::{Cell, Codes, Column, LabelType, Sparse, ValueType, dates};

const ROWS_IN_A_BATCH: usize = 1 << 16;
/// A wide table's batches have fewer rows, and a Parquet file's groups of rows are held until they are whole.
const CELLS_IN_A_BATCH: usize = 1 << 22;
const BYTES_IN_A_ROW_GROUP: usize = 64 << 20;
/// Up to here a float holds every whole number.
const LARGEST_INTEGER: f64 = (1u64 << 53) as f64;

pub(super) fn parquet(
    columns: &[&Column],
    types: &ColumnTypes,
    rows: Range<u32>,
    sink: Sink,
) -> Result<()> {
    let schema = schema(columns, types, false);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut writer =
        ArrowWriter::try_new(sink, schema.clone(), Some(properties.build())).map_err(unwritable)?;
    for batch in batches(&schema, columns, rows) {
        writer.write(&batch?).map_err(unwritable)?;
        if writer.in_progress_size() > BYTES_IN_A_ROW_GROUP {
            writer.flush().map_err(unwritable)?;
        }
    }
    writer.close().map(drop).map_err(unwritable)
}

pub(super) fn arrow(
    columns: &[&Column],
    types: &ColumnTypes,
    rows: Range<u32>,
    sink: Sink,
) -> Result<()> {
    let schema = schema(columns, types, true);
    let mut writer = FileWriter::try_new_buffered(sink, &schema).map_err(unwritable)?;
    for batch in batches(&schema, columns, rows) {
        writer.write(&batch?).map_err(unwritable)?;
    }
    writer.finish().map_err(unwritable)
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
        _ if column.is_date && !column.has_fractions() => DataType::Date32,
        _ if column.is_date => DataType::Timestamp(TimeUnit::Microsecond, None),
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

/// Where the format `has_runs`, a sparse column goes as runs of equal values.
fn schema(columns: &[&Column], types: &ColumnTypes, has_runs: bool) -> SchemaRef {
    let field = |column: &&Column| {
        let mut kind = data_type(column, types.get(&column.name));
        if has_runs && column.codes.as_sparse().is_some() {
            let ends = Field::new("run_ends", DataType::Int32, false);
            kind = DataType::RunEndEncoded(ends.into(), Field::new("values", kind, true).into());
        }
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
    let has_runs = |field: &&Arc<Field>| matches!(field.data_type(), DataType::RunEndEncoded(..));
    let width = columns.len() - schema.fields().iter().filter(has_runs).count();
    let height = (CELLS_IN_A_BATCH / width.max(1)).clamp(1, ROWS_IN_A_BATCH);
    rows.step_by(height).map(move |start| {
        crate::interrupt::check()?;
        let rows = Vec::from_iter(start..end.min(start + height as u32));
        let arrays = columns
            .par_iter()
            .zip(&schema.fields()[..])
            .map(|(column, field)| {
                let codes = column.codes.select(&rows);
                match (field.data_type(), codes.as_sparse()) {
                    (DataType::RunEndEncoded(_, values), Some(sparse)) => {
                        runs(column, values.data_type(), sparse)
                    }
                    (kind, _) => Ok(array(column, kind, &codes.into_dense())),
                }
            });
        RecordBatch::try_new(schema.clone(), arrays.collect::<Result<_>>()?).map_err(unwritable)
    })
}

fn runs(column: &Column, kind: &DataType, sparse: &Sparse) -> Result<ArrayRef> {
    let (mut ends, mut values) = (Vec::new(), Vec::new());
    let mut extend_to = |end: u32, code: u32| {
        if end as i32 > ends.last().copied().unwrap_or(0) {
            if values.pop_if(|last| *last == code).is_some() {
                ends.pop();
            }
            ends.push(end as i32);
            values.push(code);
        }
    };
    for (row, code) in sparse.listed() {
        extend_to(row, sparse.common());
        extend_to(row + 1, code);
    }
    extend_to(sparse.len() as u32, sparse.common());
    let runs = Int32RunArray::try_new(&ends.into(), &array(column, kind, &Codes::U32(values)));
    Ok(Arc::new(runs.map_err(unwritable)?))
}

/// The column's values for these codes.
fn array(column: &Column, kind: &DataType, codes: &Codes) -> ArrayRef {
    let cells = (0..codes.len()).map(|row| column.value(codes.get(row)));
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
        DataType::Date32 => Arc::new(Date32Array::from_iter(
            numbers.map(|days| Some(days? as i32)),
        )),
        DataType::Timestamp(..) => {
            let count = |days| dates::moment(days).and_utc().timestamp_micros();
            Arc::new(TimestampMicrosecondArray::from_iter(
                numbers.map(|days| days.map(count)),
            ))
        }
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
