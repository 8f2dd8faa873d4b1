//! MATLAB files that hold a matrix `X` of rows by features and a vector `Y` of labels.

mod array;
mod element;

use std::path::Path;

use array::{Array, Content};
use element::{ByteOrder, Elements, Kind};

use super::RawTable;
use super::guard::damaged;
use super::raw_column::{Declared, Field, Form, Place, RawColumn};
use super::raw_table::{Header, allow_width};
use crate::error::{Error, Result};
use crate::text::{self, Unpacking};

const FORMAT: &str = "a MATLAB file";
const HEADER_BYTES: usize = 128;
/// The names that the features and the labels may have, in lower case.
const FEATURES: [&str; 2] = ["x", "fea"];
const LABELS: [&str; 2] = ["y", "gnd"];

/// The header ends in the version and two letters whose order is that of the bytes. Versions 5 to 7 share it.
fn byte_order(bytes: &[u8]) -> Option<ByteOrder> {
    match bytes.get(HEADER_BYTES - 4..HEADER_BYTES)? {
        b"\x00\x01IM" => Some(ByteOrder::Little),
        b"\x01\x00MI" => Some(ByteOrder::Big),
        _ => None,
    }
}

pub(super) fn recognises(bytes: &[u8]) -> bool {
    byte_order(bytes).is_some() || bytes.starts_with(b"MATLAB 5.0 MAT-file")
}

pub(super) fn read(path: &Path, bytes: &[u8], table: &mut RawTable) -> Result<()> {
    let damaged = |cause| damaged(path, FORMAT, cause);
    let order = byte_order(bytes).ok_or_else(|| damaged("its header is not whole"))?;
    let variables = variables(path, &bytes[HEADER_BYTES..], order)?;
    let arrays = variables
        .iter()
        .map(|bytes| Array::parse(bytes, order).map_err(damaged));
    let arrays: Vec<Array> = arrays.collect::<Result<_>>()?;
    let (features, labels) = (find(path, &arrays, FEATURES)?, find(path, &arrays, LABELS)?);
    for array in [features, labels] {
        if let Content::Unsupported(what) = array.content {
            let cause = format!(
                "'{}' is {what}; save it as a matrix of real numbers",
                array.name
            );
            return Err(Error::in_file(path, cause));
        }
    }
    let rows = label_count(path, labels)?;
    let is_transposed = features.rows != rows;
    let is_dense = matches!(features.content, Content::Dense(_));
    if matches!(features.content, Content::Texts(_))
        || is_transposed && (features.columns != rows || !is_dense)
    {
        let cause = format!(
            "'{}' is {} × {}, but must hold numbers, with a row for each of the {rows} labels in '{}'",
            features.name, features.rows, features.columns, labels.name
        );
        return Err(Error::in_file(path, cause));
    }
    if is_transposed {
        let remark = format!(
            "'{}' has a column for each label, so its columns are read as rows",
            features.name
        );
        table.note(path, 0, remark);
    }
    let width = if is_transposed {
        features.rows
    } else {
        features.columns
    };
    allow_width(path, 0, width)?;
    let header = header(path, width, &table.options.names)?;
    table.begin(path, 0, header)?;
    let place = table.place(0);
    let unlisted = match &features.content {
        Content::Sparse(sparse) => (rows * width).saturating_sub(sparse.column_starts[width]),
        _ => 0,
    };
    table.push_columns(rows, unlisted, |position, column| {
        match &features.content {
            _ if position == width => push_labels(labels, column, place),
            Content::Dense(numbers) if is_transposed => {
                (0..rows).for_each(|row| numbers.push_to(column, row * width + position, place));
            }
            _ => push_column(features, position, column, place),
        }
        Ok(())
    })
}

/// The bytes of each variable, unpacked.
fn variables<'a>(
    path: &Path,
    bytes: &'a [u8],
    order: ByteOrder,
) -> Result<Vec<std::borrow::Cow<'a, [u8]>>> {
    let damaged = |cause| damaged(path, FORMAT, cause);
    let (mut variables, mut unpacking) = (Vec::new(), Unpacking::of(path, bytes.len() as u64));
    let mut elements = Elements::new(bytes, order);
    while !elements.is_empty() {
        let element = elements.next().map_err(damaged)?;
        if element.kind == Kind::MATRIX {
            variables.push(element.bytes.into());
        } else if element.kind == Kind::COMPRESSED {
            // Each variable is measured first, so that a small file cannot fill the memory.
            let unpacker = || flate2::bufread::ZlibDecoder::new(element.bytes);
            let size = unpacking.measure(unpacker())?;
            let mut unpacked = Vec::new();
            text::copy_up_to(path, unpacker(), &mut unpacked, size)?;
            let inner = Elements::new(&unpacked, order).next().map_err(damaged)?;
            if inner.kind == Kind::MATRIX {
                variables.push(inner.bytes.to_vec().into());
            }
        } else {
            return Err(damaged("something else stands where a variable should"));
        }
    }
    Ok(variables)
}

fn find<'a>(path: &Path, arrays: &'a [Array], wanted: [&str; 2]) -> Result<&'a Array<'a>> {
    let named = |name: &str| {
        let exact = arrays
            .iter()
            .find(|array| array.name == name.to_uppercase());
        exact.or_else(|| {
            arrays
                .iter()
                .find(|array| array.name.eq_ignore_ascii_case(name))
        })
    };
    wanted.into_iter().find_map(named).ok_or_else(|| {
        let names: Vec<&str> = arrays.iter().take(12).map(|array| &*array.name).collect();
        let cause = format!(
            "has no variable {}, only [{}]; save the features as X and the labels as Y",
            wanted[0].to_uppercase(),
            names.join(", ")
        );
        Error::in_file(path, cause)
    })
}

fn label_count(path: &Path, labels: &Array) -> Result<usize> {
    match &labels.content {
        Content::Texts(texts) => Ok(texts.len()),
        _ if labels.rows == 1 || labels.columns == 1 => Ok(labels.rows * labels.columns),
        _ => {
            let cause = format!(
                "'{}' is {} × {}, but must be a vector with one label for each row",
                labels.name, labels.rows, labels.columns
            );
            Err(Error::in_file(path, cause))
        }
    }
}

/// The features are numbered from 1, as MATLAB numbers them, unless the user names them.
fn header(path: &Path, width: usize, given: &[String]) -> Result<Header> {
    let mut names = given.to_vec();
    if given.is_empty() {
        names.extend((1..=width).map(|number| format!("f{number}")));
    }
    if names.len() == width {
        names.push("class".to_string());
    }
    if names.len() != width + 1 {
        let cause = format!("has {width} features, but --names lists {}", given.len());
        return Err(Error::in_file(path, cause));
    }
    let declared = std::iter::repeat_n(Declared::Nothing, width).chain([Declared::Label]);
    Ok(names.into_iter().zip(declared).collect())
}

fn push_labels(labels: &Array, column: &mut RawColumn, place: Place) {
    match &labels.content {
        Content::Texts(texts) => {
            texts
                .iter()
                .for_each(|text| column.push(&Field::new(text, Form::Level), place));
        }
        _ => (0..labels.columns).for_each(|at| push_column(labels, at, column, place)),
    }
}

/// Adds one column of a matrix of numbers.
fn push_column(matrix: &Array, at: usize, column: &mut RawColumn, place: Place) {
    match &matrix.content {
        Content::Dense(numbers) => {
            let cells = at * matrix.rows..(at + 1) * matrix.rows;
            cells.for_each(|cell| numbers.push_to(column, cell, place));
        }
        Content::Sparse(sparse) => {
            let (start, zero) = (column.codes.len(), Field::number(0));
            for entry in sparse.column_starts[at]..sparse.column_starts[at + 1] {
                column.skip_to(start + sparse.rows[entry], &zero, place);
                sparse.values.push_to(column, entry, place);
            }
            column.skip_to(start + matrix.rows, &zero, place);
        }
        Content::Texts(_) | Content::Unsupported(_) => {}
    }
}
