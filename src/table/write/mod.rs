//! Writes columns as CSV, Parquet or Arrow, so that reading the file gives the same columns again.

mod columnar;
mod delimited;

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) use delimited::{AsTyped, CsvColumn, CsvField, csv};

use super::{Column, Dataset, LabelType, Role};
use crate::error::Result;

/// Where a file's bytes go.
pub type Sink<'a> = &'a mut (dyn std::io::Write + Send);

/// The types that some columns have outside coreflab, by name.
pub type ColumnTypes = foldhash::HashMap<String, LabelType>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TableFormat {
    Csv,
    Parquet,
    /// Arrow's IPC file format, also called Feather.
    Arrow,
}

impl TableFormat {
    /// The format that the ending of a file's name asks for. Any other ending means CSV.
    pub fn of_path(path: &Path) -> Self {
        match crate::files::ending(path).as_str() {
            "parquet" | "pq" => Self::Parquet,
            "arrow" | "feather" | "ipc" => Self::Arrow,
            _ => Self::Csv,
        }
    }

    /// Writes a file of these rows.
    pub fn write(
        self,
        columns: &[&Column],
        types: &ColumnTypes,
        rows: Range<u32>,
        sink: Sink,
    ) -> Result<()> {
        match self {
            Self::Csv => {
                let spelt: Vec<CsvColumn> =
                    columns.par_iter().copied().map(CsvColumn::of).collect();
                csv(&spelt, rows, sink)
            }
            Self::Parquet => columnar::parquet(columns, types, rows, sink),
            Self::Arrow => columnar::arrow(columns, types, rows, sink),
        }
    }
}

/// The columns to export, in the dataset's order. Without `features` they are all.
///
/// Otherwise they are the label, the group, the document, the time, the weight and those that are named. An indicator brings its whole column.
pub fn exported_columns<'a>(
    data: &'a Dataset,
    features: Option<&[String]>,
) -> Result<Vec<&'a Column>> {
    let is_kept =
        |role: &Role| features.is_none() || !matches!(role, Role::Feature | Role::Carried);
    let mut kept: Vec<bool> = data.roles.iter().map(is_kept).collect();
    let names = data.column_names();
    let mut others = Vec::new();
    for name in features.unwrap_or_default() {
        match names.position(name) {
            Some(at) => kept[at] = true,
            None => others.push(name.clone()),
        }
    }
    for feature in data.features_named(&others)? {
        kept[feature.column] = true;
    }
    let columns = data.columns.iter().zip(kept);
    Ok(columns
        .filter_map(|(column, kept)| kept.then_some(column))
        .collect())
}
