//! Parquet, and Arrow's IPC files and streams. Their types are kept: a string is a level, whatever it spells.

mod cells;
mod folder;
mod ipc;

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

pub(super) use self::folder::read_folder;
use super::RawTable;
use super::guard::{damaged, guarded};
use super::raw_column::{Declared, Field};
use super::raw_table::{Header, allow_size};
use crate::error::{Error, Result};

const PARQUET: &str = "a Parquet file";
const ARROW: &str = "an Arrow file";
/// About how many cells of a Parquet file are decoded at once.
const CELLS_IN_A_BATCH: usize = 1 << 22;

/// The name and value of each column that only a part's folders hold, as `year=2024` does.
type Partition = [(String, String)];

pub(super) fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1")
}

pub(super) fn is_arrow(bytes: &[u8]) -> bool {
    bytes.starts_with(ipc::FILE_MAGIC) || bytes.starts_with(&ipc::CONTINUATION)
}

pub(super) fn read_parquet(
    path: &Path,
    bytes: Vec<u8>,
    partition: &Partition,
    table: &mut RawTable,
) -> Result<()> {
    let damaged = |cause: &dyn std::fmt::Display| match cause.to_string() {
        cause if cause.contains("brotli") => Error::in_file(
            path,
            "is compressed with Brotli; save it with snappy, zstd, lz4 or gzip",
        ),
        cause => damaged(path, PARQUET, cause),
    };
    guarded(path, PARQUET, || {
        let file = ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(bytes));
        let file = file.map_err(|cause| damaged(&cause))?;
        let width = file.schema().fields().len();
        let stated_rows = file.metadata().file_metadata().num_rows();
        allow_size(path, stated_rows.max(0) as usize, width)?;
        let mut unpacked: u64 = 0;
        for group in file.metadata().row_groups() {
            unpacked = unpacked.saturating_add(group.total_byte_size().max(0) as u64);
        }
        crate::text::allow_size(path, unpacked)?;
        let mut schema = Schema::clone(file.schema());
        let notes = file
            .metadata()
            .file_metadata()
            .key_value_metadata()
            .into_iter()
            .flatten();
        for note in notes.filter(|note| note.key == "pandas") {
            schema
                .metadata
                .insert(note.key.clone(), note.value.clone().unwrap_or_default());
        }
        let mut partition = partition.to_vec();
        partition.retain(|(name, _)| schema.field_with_name(name).is_err());
        begin(path, &schema, &partition, table)?;
        let before = table.rows();
        let batches = file
            .with_batch_size((CELLS_IN_A_BATCH / width.max(1)).min(1 << 16))
            .build();
        for batch in batches.map_err(|cause| damaged(&cause))? {
            push_batch(
                path,
                &batch.map_err(|cause| damaged(&cause))?,
                &partition,
                table,
            )?;
        }
        match (table.rows() - before) as i64 == stated_rows {
            true => Ok(()),
            false => Err(damaged(&"it has not as many rows as it states")),
        }
    })
}

pub(super) fn read_arrow(path: &Path, bytes: Vec<u8>, table: &mut RawTable) -> Result<()> {
    guarded(path, ARROW, || {
        let mut file = ipc::IpcFile::open(path, bytes)?;
        begin(path, &file.schema, &[], table)?;
        while let Some(batch) = file.next_batch()? {
            push_batch(path, &batch, &[], table)?;
        }
        Ok(())
    })
}

fn begin(path: &Path, schema: &Schema, partition: &Partition, table: &mut RawTable) -> Result<()> {
    let index = pandas_index(schema);
    let mut header = Header::new();
    for field in schema.fields() {
        let name = field.name();
        let mut declared = cells::declared(field.data_type());
        if index.contains(name) {
            declared = Declared::Skipped;
        }
        if declared == Declared::Skipped && table.files.is_empty() {
            let remark =
                format!("'{name}' is the index of a data frame; it is kept, and not as a feature");
            table.note(path, 0, remark);
        }
        header.push((name.trim().to_string(), declared));
    }
    header.extend(
        partition
            .iter()
            .map(|(name, _)| (name.clone(), Declared::Nothing)),
    );
    if header.is_empty() {
        return Err(Error::in_file(path, "has no columns"));
    }
    if !table.options.names.is_empty() && table.files.is_empty() {
        table.note(path, 0, "names its own columns, so --names is not used");
    }
    table.begin(path, 0, header)
}

/// The columns in which pandas has saved a data frame's index. They come last, where the label is looked for.
fn pandas_index(schema: &Schema) -> Vec<String> {
    let text = schema.metadata().get("pandas");
    let notes: Option<serde_json::Value> = text.and_then(|text| serde_json::from_str(text).ok());
    let columns = notes
        .iter()
        .flat_map(|notes| notes["index_columns"].as_array())
        .flatten();
    columns
        .filter_map(|name| Some(name.as_str()?.to_string()))
        .collect()
}

fn push_batch(
    path: &Path,
    batch: &RecordBatch,
    partition: &Partition,
    table: &mut RawTable,
) -> Result<()> {
    let (place, rows) = (table.place(0), table.rows() + batch.num_rows());
    table.push_columns(batch.num_rows(), |position, column| {
        if let Some(at) = position.checked_sub(batch.num_columns()) {
            column.fill_to(rows, &Field::bare(&partition[at].1), place);
            return Ok(());
        }
        // This runs on other threads, which the caller's guard does not quieten.
        guarded(path, "a table", || {
            let array = batch.column(position);
            if column.stored_as.is_none() {
                let is_ordered = batch.schema_ref().field(position).dict_is_ordered();
                column.stored_as = cells::stored_as(array, is_ordered == Some(true));
            }
            if let Err(cause) = cells::for_each(array, &mut |field| column.push(field, place)) {
                let name = &column.name;
                let cause = format!("the column '{name}' {cause}; drop it, or give it to --ignore");
                column.fault = Some(Error::in_file(path, cause));
            }
            Ok(())
        })
    })
}
