//! Parquet, Arrow, MATLAB and libsvm.

use std::io::Write;
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{IpcWriteOptions, StreamWriter};

use super::*;
use crate::files::Output;
use crate::table::new_rows::{NewRows, TrainedOn};
use crate::table::write::TableFormat;
use crate::table::{Column, Role};

const MIXED: &str =
    "word,count,weight,code,class\n\"NA\",1,0.5,007,1\n\"a, \"\"b\"\"\",,1e-9,x,0\n,3,-2,7,1\n";
const NUMBERS: &str = "f1,f2,f3,class\n1.5,0,0,1\n0,0,0,-1\n0,-2,3,1\n0,4,0,-1\n";
/// The same features, column after column, and the same labels.
const FEATURES: [f64; 12] = [1.5, 0.0, 0.0, 0.0, 0.0, 0.0, -2.0, 4.0, 0.0, 0.0, 3.0, 0.0];
const LABELS: [f64; 4] = [1.0, -1.0, 1.0, -1.0];

pub(super) fn written(format: TableFormat) -> Vec<u8> {
    let data = read(MIXED).unwrap();
    let mut bytes = Vec::new();
    format
        .write(
            &Vec::from_iter(&data.columns),
            &Default::default(),
            0..3,
            &mut bytes,
        )
        .unwrap();
    bytes
}

fn stream(batch: &RecordBatch, compression: Option<CompressionType>) -> Vec<u8> {
    let options = IpcWriteOptions::default()
        .try_with_compression(compression)
        .unwrap();
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub(super) fn stream_of_many_types(compression: Option<CompressionType>) -> Vec<u8> {
    let price = Decimal128Array::from(vec![150, -25]).with_precision_and_scale(5, 2);
    let columns: [(&str, ArrayRef); 9] = [
        ("single", Arc::new(Float32Array::from(vec![0.1, f32::NAN]))),
        ("price", Arc::new(price.unwrap())),
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None]))),
        ("day", Arc::new(Date32Array::from(vec![19753, 0]))),
        (
            "moment",
            Arc::new(TimestampMillisecondArray::from(vec![1500, 86_400_000])),
        ),
        ("time", Arc::new(Time32SecondArray::from(vec![10_800, 59]))),
        ("digits", Arc::new(StringViewArray::from(vec!["1", "02"]))),
        (
            "class",
            Arc::new(DictionaryArray::<Int8Type>::from_iter(["NA", "EU"])),
        ),
        (
            "id",
            Arc::new(UInt64Array::from(vec![u64::MAX, u64::MAX - 1])),
        ),
    ];
    stream(&RecordBatch::try_from_iter(columns).unwrap(), compression)
}

#[test]
fn every_written_format_gives_the_table_back() {
    for format in [TableFormat::Csv, TableFormat::Parquet, TableFormat::Arrow] {
        assert_eq!(read(written(format)), read(MIXED), "{format:?}");
    }
}

#[test]
fn arrows_types_are_kept() {
    let roles = Roles {
        ignore: vec!["id".into()],
        ..Roles::default()
    };
    for compression in [
        None,
        Some(CompressionType::LZ4_FRAME),
        Some(CompressionType::ZSTD),
    ] {
        let bytes = stream_of_many_types(compression);
        let (data, _) = read_noted(&[&bytes], &ReadOptions::default(), &roles).unwrap();
        let row = |row| {
            Vec::from_iter(
                data.columns
                    .iter()
                    .map(|column| column.text(column.code(row))),
            )
            .join("|")
        };
        assert_eq!(
            row(0),
            "0.1|1.5|True|2024-01-31|1970-01-01 00:00:01.500|03:00:00|1|NA|18446744073709551615"
        );
        assert_eq!(
            row(1),
            "|-0.25||1970-01-01|1970-01-02|00:00:59|02|EU|18446744073709551614"
        );
    }
}

#[test]
fn floats_that_are_not_finite_are_missing_and_counted() {
    let column = |numbers: [f64; 3]| Arc::new(Float64Array::from(numbers.to_vec())) as ArrayRef;
    let columns = [
        ("x", column([f64::NEG_INFINITY, 0.5, f64::NAN])),
        ("class", column([0.0, 1.0, f64::NAN])),
    ];
    let bytes = stream(&RecordBatch::try_from_iter(columns).unwrap(), None);
    assert_eq!(read(&bytes), read("x,class\n,0\n0.5,1\n?,?\n"));
    assert!(notes(bytes).contains("2 cells of 'x', such as '-inf', are read as missing"));
}

#[test]
fn a_data_frames_index_is_neither_a_feature_nor_the_label() {
    let numbers = || Arc::new(Int64Array::from(vec![5, 9])) as ArrayRef;
    let batch =
        RecordBatch::try_from_iter(["x", "y", "row"].map(|name| (name, numbers()))).unwrap();
    let mut schema = arrow_schema::Schema::clone(&batch.schema());
    schema.metadata.insert(
        "pandas".to_string(),
        r#"{"index_columns": ["row"]}"#.to_string(),
    );
    let data = read(stream(&batch.with_schema(Arc::new(schema)).unwrap(), None)).unwrap();
    assert_eq!(data.roles[..], [Role::Feature, Role::Label, Role::Carried]);
}

#[test]
fn a_column_of_lists_or_of_bytes_is_named_unless_it_is_ignored() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), None]);
    let uuids = FixedSizeBinaryArray::try_from_iter([[0; 16], [0xab; 16]].into_iter());
    let columns: [(&str, ArrayRef); 4] = [
        ("id", Arc::new(uuids.unwrap())),
        ("y", Arc::new(StringArray::from(vec!["a", "b"]))),
        ("vector", Arc::new(lists)),
        (
            "image",
            Arc::new(BinaryArray::from_vec(vec![b"a", b"\xff"])),
        ),
    ];
    let bytes = stream(&RecordBatch::try_from_iter(columns).unwrap(), None);
    assert!(complaint(&bytes).contains("the column 'vector' has the type List"));
    let roles = Roles {
        ignore: vec!["vector".into(), "image".into()],
        ..Roles::default()
    };
    let (data, notes) = read_noted(&[&bytes], &ReadOptions::default(), &roles).unwrap();
    assert_eq!(data.classes(), ["a", "b"]);
    assert_eq!(
        cells(&data, "id")[1],
        "abababab-abab-abab-abab-abababababab"
    );
    assert_eq!(cells(&data, "image"), ["", ""]);
    assert!(notes.contains("'vector' is left empty"));
}

fn parquet(columns: &[Column]) -> Vec<u8> {
    let (rows, mut bytes) = (0..columns[0].len() as u32, Vec::new());
    TableFormat::Parquet
        .write(
            &Vec::from_iter(columns),
            &Default::default(),
            rows,
            &mut bytes,
        )
        .unwrap();
    bytes
}

#[test]
fn a_typed_string_keeps_its_spaces_unless_a_model_learnt_none() {
    let pieces = [" the", "the", " ", "the "];
    let bytes = parquet(&["piece", "class"].map(|name| Column::from_levels(name, pieces)));
    assert_eq!(cells(&read(&bytes).unwrap(), "piece"), pieces);

    let folder = tempfile::tempdir().unwrap();
    let columns = [
        ("piece".into(), Role::Feature, false),
        ("y".into(), Role::Label, false),
    ];
    let trained = TrainedOn {
        columns: &columns,
        classes: &[],
        positive: None,
    };
    let for_model = |content: &[u8], was_padded| {
        let path = folder.path().join("new");
        Output::new(&path, &[]).unwrap().write(content).unwrap();
        let rows = NewRows::read(&path, None, &ReadOptions::default(), trained, |_| {
            Some(crate::table::new_rows::Spelling {
                is_padded: was_padded,
                middle_year: None,
            })
        });
        cells(&rows.unwrap().data, "piece")
    };
    assert_eq!(for_model(&bytes, false), ["the", "the", "", "the"]);
    assert_eq!(
        for_model(b"piece,x\n the,1\nthe,2\n", true),
        [" the", "the"]
    );
}

#[test]
fn a_folder_of_parquet_parts_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: Vec<u8>| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        Output::new(&path, &[]).unwrap().write(content).unwrap();
    };
    let part = |numbers: &[f64]| parquet(&[Column::from_numbers("x", numbers.to_vec())]);
    write("class=a%2Fb/part.10.parquet", part(&[3.0]));
    write("class=a%2Fb/part.2.parquet", part(&[1.0, 2.0]));
    write("class=c/part.0.parquet", part(&[]));
    write("class=c/part.1.parquet", part(&[4.0]));
    write(
        "class=__HIVE_DEFAULT_PARTITION__/part.0.parquet",
        part(&[0.0]),
    );
    write("_SUCCESS", Vec::new());
    let whole = || {
        let mut table = RawTable::new(&ReadOptions::default())?;
        let rows = table.read(folder.path())?;
        Ok(assemble(table.finish(), [rows, 0, 0], &Roles::default())?.0)
    };
    assert_eq!(whole(), read("x,class\n0,\n1,a/b\n2,a/b\n3,a/b\n4,c\n"));
    write("notes.txt", b"x".to_vec());
    assert!(
        whole()
            .unwrap_err()
            .to_string()
            .contains("notes.txt is none")
    );
}

fn element(kind: u32, content: &[u8]) -> Vec<u8> {
    let mut bytes = [
        &kind.to_le_bytes(),
        &(content.len() as u32).to_le_bytes(),
        content,
    ]
    .concat();
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    bytes
}

fn integers(numbers: &[u32]) -> Vec<u8> {
    element(
        5,
        &Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes())),
    )
}

fn doubles(numbers: &[f64]) -> Vec<u8> {
    element(
        9,
        &Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes())),
    )
}

fn variable(name: &str, class: u32, size: [u32; 2], parts: &[Vec<u8>]) -> Vec<u8> {
    let description = [
        integers(&[class, 0]),
        integers(&size),
        element(1, name.as_bytes()),
    ];
    element(14, &[description.concat(), parts.concat()].concat())
}

fn dense(name: &str, size: [u32; 2], numbers: &[f64]) -> Vec<u8> {
    variable(name, 6, size, &[doubles(numbers)])
}

fn compressed(variable: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(variable).unwrap();
    let packed = packer.finish().unwrap();
    element(15, &packed)[..8 + packed.len()].to_vec()
}

fn matlab(variables: &[Vec<u8>]) -> Vec<u8> {
    let header = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file");
    [header.into_bytes(), variables.concat()].concat()
}

/// The table `NUMBERS` in several layouts.
pub(super) fn matlab_files() -> [Vec<u8>; 4] {
    let (features, labels) = (dense("X", [4, 3], &FEATURES), dense("Y", [4, 1], &LABELS));
    let entries = [
        integers(&[0, 2, 3, 2]),
        integers(&[0, 1, 3, 4]),
        doubles(&[1.5, -2.0, 4.0, 3.0]),
    ];
    let by_rows: Vec<f64> = (0..12).map(|at| FEATURES[at % 3 * 4 + at / 3]).collect();
    let word = |word: &str| {
        variable(
            "",
            4,
            [1, word.len() as u32],
            &[element(16, word.as_bytes())],
        )
    };
    let bytes = variable("y", 6, [1, 4], &[element(1, &[1, 255, 1, 255])]);
    [
        matlab(&[features.clone(), labels.clone()]),
        matlab(&[compressed(&labels), compressed(&features)]),
        matlab(&[
            variable("X", 5, [4, 3], &entries),
            variable("Y", 1, [4, 1], &["1", "-1", "1", "-1"].map(word)),
        ]),
        matlab(&[dense("fea", [3, 4], &by_rows), bytes]),
    ]
}

#[test]
fn dense_sparse_packed_and_transposed_matlab_files_give_one_table() {
    for file in matlab_files() {
        assert_eq!(read(file), read(NUMBERS));
    }
}

#[test]
fn a_matlab_file_without_fitting_variables_says_what_it_has() {
    let features = dense("X", [4, 3], &FEATURES);
    let with = |other| complaint(matlab(&[features.clone(), other]));
    assert!(with(dense("target", [4, 1], &LABELS)).contains("no variable Y, only [X, target]"));
    assert!(with(dense("Y", [2, 2], &LABELS)).contains("must be a vector"));
    assert!(with(dense("Y", [2, 1], &LABELS[..2])).contains("a row for each of the 2 labels"));
}

pub(super) const LIBSVM: &str = "# rows\n+1 1:1.5\n-1\n1.0 3:3 2:-2 # unordered\n-1\t2:4e0\n";

#[test]
fn libsvm_rows_leave_out_their_zeros() {
    assert_eq!(read(LIBSVM), read(NUMBERS));
    assert!(complaint("1 1:2\n1 2:3 2:4\n").contains("line 2: has the index 2 twice"));
    assert!(complaint("1 1:2\n1 2\n").contains("line 2: '2' is not index:value"));
    assert!(complaint("1,2 1:2\n").contains("one number or word as its label"));
    assert!(complaint("1 99999999999:2\n").contains("over the limit"));
}

#[test]
fn a_libsvm_label_may_be_a_word_and_may_have_no_weight() {
    let words = read("ham\nspam 1:2 2:1\nham 2:3\n");
    assert_eq!(words, read("f1,f2,class\n0,0,ham\n2,1,spam\n0,3,ham\n"));
    assert_eq!(read("1 1:2\nham 1:3\n"), read("f1,class\n2,1\n3,ham\n"));
    for weighted in ["0:1 1:2\n1:2.5 1:3\n", "-1:0.5 1:2\n", "ham:2 1:2\n"] {
        assert!(complaint(weighted).contains("line 1: a libsvm row starts with its label"));
    }
    let table = "x,y,class\n1,2,a\n3,4,b\n";
    assert_eq!(read(format!("Exported 12:30\n{table}")), read(table));
    assert_eq!(read("class time\na 12:30\nb 13:00\n").unwrap().len(), 2);
}

#[test]
fn libsvm_splits_need_not_mention_the_same_features() {
    let sparse = read_with(
        &[b"1 2:5\n", b"0 0:1 3:2\n", b"1 1:7\n"],
        ReadOptions::default(),
    );
    let files =
        ["0,0,5,0,1", "1,0,0,2,0", "0,7,0,0,1"].map(|row| format!("f0,f1,f2,f3,class\n{row}\n"));
    assert_eq!(
        sparse,
        read_with(
            &files.each_ref().map(String::as_bytes),
            ReadOptions::default()
        )
    );
}
