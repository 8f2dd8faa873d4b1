//! Parquet, and Arrow's IPC files and streams. Their types are kept: a string is a level, whatever it spells.

mod cells;
mod folder;
mod ipc;

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;

pub(super) use self::folder::read_folder;
use super::RawTable;
use super::guard::{damaged, guarded};
use super::raw_column::{Declared, Field, Place, RawColumn};
use super::raw_table::{Header, allow_size};
use crate::error::{Error, Result};
use crate::text::Unpacking;

const PARQUET: &str = "a Parquet file";
const ARROW: &str = "an Arrow file";
/// A Parquet file's columns are decoded in about so many groups, since starting each takes a pass over all of them.
const GROUPS_OF_COLUMNS: usize = 128;
const ROWS_IN_A_BATCH: usize = 8192;

/// The name and value of each column that only a part's folders hold, as `year=2024` does.
type Partition = [(String, String)];

pub(super) fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1")
}

pub(super) fn is_arrow(bytes: &[u8]) -> bool {
    bytes.starts_with(ipc::FILE_MAGIC) || bytes.starts_with(&ipc::CONTINUATION)
}

/// `open` gives a reader of the file that shares its position with no other.
pub(super) fn read_parquet<R: ChunkReader + 'static>(
    path: &Path,
    open: impl Fn() -> Result<R> + Sync,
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
        let source = open()?;
        let mut unpacking = Unpacking::of(path, source.len());
        let file = ArrowReaderMetadata::load(&source, Default::default());
        let file = file.map_err(|cause| damaged(&cause))?;
        let width = file.schema().fields().len();
        let stated_rows = file.metadata().file_metadata().num_rows();
        let miscounted = || damaged(&"it has not as many rows as it states");
        let rows = usize::try_from(stated_rows).map_err(|_| miscounted())?;
        allow_size(path, rows, width)?;
        for group in file.metadata().row_groups() {
            unpacking.add(group.total_byte_size().max(0) as u64)?;
        }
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
        table.expect_rows(rows);
        let (place, total) = (table.place(0), table.rows() + rows);
        let fill = |group: &mut [(usize, &mut RawColumn)]| {
            let (stored, constant) =
                group.split_at_mut(group.partition_point(|&(position, _)| position < width));
            for (position, column) in constant {
                column.fill_to(total, &Field::bare(&partition[*position - width].1), place);
            }
            if stored.is_empty() {
                return Ok(());
            }
            let mask = ProjectionMask::roots(
                file.parquet_schema(),
                stored.iter().map(|&(position, _)| position),
            );
            let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(open()?, file.clone());
            let batches = batches
                .with_projection(mask)
                .with_batch_size(ROWS_IN_A_BATCH)
                .build();
            let mut left = rows;
            for batch in batches.map_err(|cause| damaged(&cause))? {
                crate::interrupt::check()?;
                let batch = batch.map_err(|cause| damaged(&cause))?;
                left = left.checked_sub(batch.num_rows()).ok_or_else(miscounted)?;
                for (at, (_, column)) in stored.iter_mut().enumerate() {
                    push_array(path, &batch, at, column, place);
                }
            }
            (left == 0).then_some(()).ok_or_else(miscounted)
        };
        // Other threads do this, which the guard of this one does not quieten.
        let group = width.div_ceil(GROUPS_OF_COLUMNS).max(1);
        table.push_groups(rows, 0, group, |group| {
            guarded(path, PARQUET, || fill(group))
        })
    })
}

pub(super) fn read_arrow(path: &Path, bytes: Vec<u8>, table: &mut RawTable) -> Result<()> {
    guarded(path, ARROW, || {
        let mut file = ipc::IpcFile::open(path, bytes)?;
        begin(path, &file.schema, &[], table)?;
        while let Some(batch) = file.next_batch()? {
            let (place, unlisted) = (
                table.place(0),
                batch
                    .columns()
                    .iter()
                    .map(|array| cells::zeros_in_runs(array)),
            );
            table.push_columns(
                batch.num_rows(),
                unlisted.fold(0, usize::saturating_add),
                |at, column| {
                    guarded(path, ARROW, || {
                        push_array(path, &batch, at, column, place);
                        Ok(())
                    })
                },
            )?;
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

fn push_array(path: &Path, batch: &RecordBatch, at: usize, column: &mut RawColumn, place: Place) {
    let array = batch.column(at);
    if column.stored_as.is_none() {
        let is_ordered = batch.schema_ref().field(at).dict_is_ordered();
        column.stored_as = cells::stored_as(array, is_ordered == Some(true));
    }
    if let Err(cause) = cells::push_all(array, column, place) {
        let name = &column.name;
        let cause = format!("the column '{name}' {cause}; drop it, or give it to --ignore");
        column.fault = Some(Error::in_file(path, cause));
    }
}
