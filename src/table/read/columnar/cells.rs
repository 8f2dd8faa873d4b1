//! Spells the cells of an Arrow array.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, Int32RunArray};
use arrow_schema::{DataType, TimeUnit};
use chrono::{DateTime, TimeDelta};
use uuid::Uuid;

use crate::table::read::raw_column::{Declared, Field, Form, Place, RawColumn, Stored};
use crate::table::read::raw_table::MAX_FIELD_BYTES;
use crate::table::read::times;
use crate::table::{LabelType, ValueType};

/// What is wrong with a column, as the rest of a sentence.
type Fault = Cow<'static, str>;

/// Gives the cell in a row that is not null.
type Speller<'a> = Box<dyn Fn(usize) -> Result<Field<'a>, Fault> + 'a>;

const MILLISECONDS_IN_A_DAY: i64 = 86_400_000;

/// What a type says of its column.
pub(super) fn declared(kind: &DataType) -> Declared {
    if let DataType::RunEndEncoded(_, values) = kind {
        return declared(values.data_type());
    }
    match *kind == DataType::Null || kind.is_numeric() {
        true => Declared::Nothing,
        false => Declared::Categorical,
    }
}

/// The type of a column's values, unless they are all null. `is_ordered` is said of a dictionary.
pub(super) fn stored_as(array: &dyn Array, is_ordered: bool) -> Option<LabelType> {
    let values = match array.data_type() {
        DataType::Null => return None,
        DataType::Dictionary(..) => {
            let (dictionary, mut categories) = (array.as_any_dictionary().values(), Vec::new());
            for_each(dictionary, &mut |field| {
                categories.push(field.text.to_string())
            })
            .ok()?;
            categories.retain(|category| !category.is_empty());
            return Some(LabelType {
                categories: Some(categories),
                is_ordered,
                ..stored_as(dictionary, false)?
            });
        }
        DataType::RunEndEncoded(..) => return stored_as(runs_of(array)?.values(), false),
        DataType::Boolean => ValueType::Bool,
        kind if kind.is_integer() => ValueType::Int,
        kind if kind.is_numeric() => ValueType::Float,
        _ => ValueType::Str,
    };
    let time_zone = match array.data_type() {
        DataType::Timestamp(_, zone) => zone.as_deref().map(String::from),
        _ => None,
    };
    Some(LabelType {
        dtype: dtype(array.data_type()),
        time_zone,
        ..values.into()
    })
}

/// As [`LabelType::dtype`] has it.
fn dtype(kind: &DataType) -> Option<String> {
    let symbol = |unit: &TimeUnit| ["s", "ms", "us", "ns"][*unit as usize];
    Some(match kind {
        DataType::Float16 => "float16".into(),
        DataType::Float32 => "float32".into(),
        DataType::Date32 | DataType::Date64 => "date".into(),
        DataType::Time32(_) | DataType::Time64(_) => "time".into(),
        DataType::Timestamp(unit, _) => format!("datetime64[{}]", symbol(unit)),
        DataType::Duration(unit) => format!("timedelta64[{}]", symbol(unit)),
        _ => return None,
    })
}

/// A sparse column comes as runs of equal values.
fn runs_of(array: &dyn Array) -> Option<&Int32RunArray> {
    array.as_any().downcast_ref()
}

/// The end of each run, and its value.
fn runs(array: &Int32RunArray) -> Result<impl Iterator<Item = (usize, Field<'_>)>, Fault> {
    let (values, spell) = (array.values(), speller(array.values())?);
    let field = |at| {
        if values.is_null(at) {
            Ok(Field::EMPTY)
        } else {
            spell(at)
        }
    };
    let fields: Vec<Field> = (0..values.len()).map(field).collect::<Result<_, _>>()?;
    let ends = array.run_ends().values().iter();
    Ok(ends.map(|&end| (end as usize).min(array.len())).zip(fields))
}

fn is_zero(field: &Field) -> bool {
    field.form == Form::Number && field.text == "0"
}

/// How many cells [`push_all`] will skip.
pub(super) fn zeros_in_runs(array: &dyn Array) -> usize {
    let mut start = 0;
    let runs = runs_of(array).and_then(|array| runs(array).ok());
    let length = |(end, field): (usize, Field)| {
        end.saturating_sub(std::mem::replace(&mut start, end)) * usize::from(is_zero(&field))
    };
    runs.into_iter().flatten().map(length).sum()
}

/// Adds each cell to a column.
pub(super) fn push_all(
    array: &dyn Array,
    column: &mut RawColumn,
    place: Place,
) -> Result<(), Fault> {
    use DataType::*;
    if let Some(array) = runs_of(array) {
        let start = column.codes.len();
        for (end, field) in runs(array)? {
            match is_zero(&field) {
                true => column.skip_to(start + end, &field, place),
                false => (column.codes.len()..start + end).for_each(|_| column.push(&field, place)),
            }
        }
        return Ok(());
    }
    match array.data_type() {
        Int8 => push_numbers::<Int8Type>(array, column, place),
        Int16 => push_numbers::<Int16Type>(array, column, place),
        Int32 => push_numbers::<Int32Type>(array, column, place),
        Int64 => push_numbers::<Int64Type>(array, column, place),
        UInt8 => push_numbers::<UInt8Type>(array, column, place),
        Float32 => push_numbers::<Float32Type>(array, column, place),
        Float64 => push_numbers::<Float64Type>(array, column, place),
        _ => for_each(array, &mut |field| column.push(field, place))?,
    }
    Ok(())
}

fn push_numbers<T: ArrowPrimitiveType<Native: Stored>>(
    array: &dyn Array,
    column: &mut RawColumn,
    place: Place,
) {
    let numbers = array.as_primitive::<T>();
    if numbers.null_count() == 0 {
        return column.push_numbers(numbers.values(), place);
    }
    for number in numbers {
        match number {
            Some(number) => column.push_number(number, place),
            None => column.push_spelt(&Field::EMPTY, place),
        }
    }
}

/// Hands over each cell in turn.
fn for_each(array: &dyn Array, take: &mut dyn FnMut(&Field)) -> Result<(), Fault> {
    let spell = speller(array)?;
    for row in 0..array.len() {
        let field = if array.is_null(row) {
            Field::EMPTY
        } else {
            spell(row)?
        };
        if field.text.len() > MAX_FIELD_BYTES {
            return Err("has a value over the limit of 1 MiB".into());
        }
        take(&field);
    }
    Ok(())
}

fn speller<'a>(array: &'a dyn Array) -> Result<Speller<'a>, Fault> {
    use DataType::*;
    let level = |text: &'a str| Ok(Field::new(text, Form::Exact));
    let bytes = move |bytes: &'a [u8]| {
        level(str::from_utf8(bytes).or(Err("holds bytes that are not UTF-8 text"))?)
    };
    Ok(match array.data_type() {
        Null => Box::new(|_| Ok(Field::EMPTY)),
        // These are the words that pandas writes to CSV.
        Boolean => Box::new(move |row| {
            level(if array.as_boolean().value(row) {
                "True"
            } else {
                "False"
            })
        }),
        Utf8 => Box::new(move |row| level(array.as_string::<i32>().value(row))),
        LargeUtf8 => Box::new(move |row| level(array.as_string::<i64>().value(row))),
        Utf8View => Box::new(move |row| level(array.as_string_view().value(row))),
        Binary => Box::new(move |row| bytes(array.as_binary::<i32>().value(row))),
        LargeBinary => Box::new(move |row| bytes(array.as_binary::<i64>().value(row))),
        BinaryView => Box::new(move |row| bytes(array.as_binary_view().value(row))),
        FixedSizeBinary(16) => Box::new(move |row| {
            let uuid = Uuid::from_slice(array.as_fixed_size_binary().value(row));
            Ok(Field::new(
                uuid.unwrap_or_default().to_string(),
                Form::Level,
            ))
        }),
        Int8 => primitive::<Int8Type>(array, Field::number),
        Int16 => primitive::<Int16Type>(array, Field::number),
        Int32 => primitive::<Int32Type>(array, Field::number),
        Int64 => primitive::<Int64Type>(array, Field::number),
        UInt8 => primitive::<UInt8Type>(array, Field::number),
        UInt16 => primitive::<UInt16Type>(array, Field::number),
        UInt32 => primitive::<UInt32Type>(array, Field::number),
        UInt64 => primitive::<UInt64Type>(array, Field::number),
        Float16 => primitive::<Float16Type>(array, Field::number),
        Float32 => primitive::<Float32Type>(array, Field::number),
        Float64 => primitive::<Float64Type>(array, Field::number),
        Decimal32(..) => decimal::<Decimal32Type>(array),
        Decimal64(..) => decimal::<Decimal64Type>(array),
        Decimal128(..) => decimal::<Decimal128Type>(array),
        Decimal256(..) => decimal::<Decimal256Type>(array),
        Dictionary(..) => dictionary(array)?,
        _ => time(array)?,
    })
}

fn primitive<'a, T: ArrowPrimitiveType>(
    array: &'a dyn Array,
    spell: fn(T::Native) -> Field<'a>,
) -> Speller<'a> {
    let numbers = array.as_primitive::<T>();
    Box::new(move |row| Ok(spell(numbers.value(row))))
}

fn decimal<T: DecimalType>(array: &dyn Array) -> Speller<'_> {
    let numbers = array.as_primitive::<T>();
    Box::new(move |row| Ok(Field::new(numbers.value_as_string(row), Form::Number)))
}

fn dictionary(array: &dyn Array) -> Result<Speller<'_>, Fault> {
    let coded = array.as_any_dictionary();
    let values = coded.values();
    if values.is_empty() {
        return Ok(Box::new(|_| Ok(Field::EMPTY)));
    }
    let (keys, spell) = (coded.normalized_keys(), speller(values)?);
    Ok(Box::new(move |row| match values.is_null(keys[row]) {
        true => Ok(Field::EMPTY),
        false => spell(keys[row]),
    }))
}

/// Dates, timestamps in UTC, times of day and durations. Each is stored as a count of some unit.
fn time(array: &dyn Array) -> Result<Speller<'_>, Fault> {
    use DataType::*;
    let (unit, scale, is_moment) = match array.data_type() {
        Date32 => (TimeUnit::Millisecond, MILLISECONDS_IN_A_DAY, true),
        Date64 => (TimeUnit::Millisecond, 1, true),
        Timestamp(unit, _) => (*unit, 1, true),
        Time32(unit) | Time64(unit) | Duration(unit) => (*unit, 1, false),
        other => {
            let cause =
                format!("has the type {other}, and a table's cell holds one number or text");
            return Err(cause.into());
        }
    };
    let data = array.to_data();
    let is_narrow = matches!(array.data_type(), Date32 | Time32(_));
    Ok(Box::new(move |row| {
        let count = match is_narrow {
            true => i64::from(data.buffer::<i32>(0)[row]) * scale,
            false => data.buffer::<i64>(0)[row],
        };
        let length = match unit {
            TimeUnit::Second => TimeDelta::try_seconds(count),
            TimeUnit::Millisecond => TimeDelta::try_milliseconds(count),
            TimeUnit::Microsecond => Some(TimeDelta::microseconds(count)),
            TimeUnit::Nanosecond => Some(TimeDelta::nanoseconds(count)),
        };
        let since_epoch = |length| DateTime::UNIX_EPOCH.naive_utc().checked_add_signed(length);
        let text = match is_moment {
            true => length.and_then(since_epoch).map(times::moment),
            false => length.map(times::duration),
        };
        Ok(Field::new(
            text.ok_or("holds a time that no calendar has")?,
            Form::Level,
        ))
    }))
}
