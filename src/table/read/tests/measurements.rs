//! The quick ways to read, each beside the plain one: measurements, blocks, and sparse columns.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Float64Array, Int64Array, RecordBatch};

use super::{read, read_noted};
use crate::error::Result;
use crate::random::Random;
use crate::table::import::{ImportOptions, import, import_bytes};
use crate::table::new_rows::{NewRows, TrainedOn};
use crate::table::read::{Decimal, RawTable, ReadOptions, Roles, delimited};
use crate::table::write::{ColumnTypes, TableFormat};
use crate::table::{Column, Dataset, LabelType, Role, ValueType};

thread_local! {
    /// Whether every different cell gets a spelling of its own.
    pub static IS_PLAIN: Cell<bool> = const { Cell::new(false) };
}

/// What `work` gives, after holding it equal to what it gives in the plain way.
fn in_both_ways<T: PartialEq + Send>(case: u64, work: impl Fn() -> T + Sync) -> T {
    let [plain, quick] = [true, false].map(|is_plain| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2);
        let pool = pool.start_handler(move |_| IS_PLAIN.set(is_plain));
        pool.build().unwrap().install(&work)
    });
    assert!(plain == quick, "case {case}");
    quick
}

/// A cell of one of the kinds of columns that programs write.
fn cell(kind: usize, row: usize, random: &mut Random) -> String {
    let number = (random.unit() - 0.4) * [1.0, 1e3, 1e-5][random.below(30).min(2) % 3];
    match kind {
        0 => format!("{number}"),
        1 => format!("{:.6}", number * 1e5),
        2 => format!("{:.3}", 1.0 + 900.0 * random.unit()),
        3 => format!("{number:.18e}"),
        4 => format!(" {:.2}", number * 1e7),
        5 => format!("{:.4}", number * 1e6).replace('.', ","),
        6 => format!("{:.3}", 1.0 + 900.0 * random.unit()).replace('.', ","),
        7 => format!("\"{}\"", random.below(5000)),
        8 => (10_000 + row).to_string(),
        9 => format!("{:.19}", random.unit()),
        _ => random.below(3).to_string(),
    }
}

fn messy_file(random: &mut Random) -> (String, ReadOptions, Roles) {
    const STRAYS: [&str; 12] = [
        "", "NA", "\"NA\"", "nan", "-999", "-999.0", "007", "word", "-0.000", "1,5", "1e3", "'=1",
    ];
    let kinds = [(); 4].map(|()| (random.below(11), random.below(3 * STRAYS.len())));
    let (mut text, mut sum) = ("a;id;c;d;class\n".to_string(), 0);
    for row in 0..[40, 700][random.below(2)] {
        for (kind, stray) in kinds {
            let stray = STRAYS.get(stray).filter(|_| random.below(25) == 0);
            text += &stray.map_or_else(|| cell(kind, row, random), |stray| stray.to_string());
            text.push(';');
        }
        let label = [row % 2, 10_000 + 7 * row][usize::from(kinds[0].1 % 5 == 0)];
        sum += label;
        text += &format!("{label}{}", ["\n\n", "\r\n", "\n"][random.below(40).min(2)]);
    }
    text += [
        "",
        "",
        "\nA footnote;;;;\n",
        &format!("Total;;;;{sum}"),
        "1;2\n",
    ][random.below(5)];
    let mut sometimes =
        |name: &str| Vec::from_iter((random.below(4) == 0).then(|| name.to_string()));
    let roles = Roles {
        ignore: sometimes("c"),
        categorical: sometimes("d"),
        ..Roles::default()
    };
    let options = ReadOptions {
        missing: sometimes("-999"),
        decimal: [Decimal::Point, Decimal::Comma]
            .get(random.below(6))
            .copied(),
        ..ReadOptions::default()
    };
    (text, options, roles)
}

/// The file as `apply` reads it and writes it back, with a model that reads its first column.
fn applied(
    path: &Path,
    reading: &ReadOptions,
    format: TableFormat,
) -> Result<(Arc<Dataset>, Vec<u8>)> {
    let trained = TrainedOn {
        columns: &[
            ("a".into(), Role::Feature, true),
            ("y".into(), Role::Label, true),
        ],
        classes: &[],
        positive: None,
    };
    let (rows, mut written) = (
        NewRows::read(path, None, reading, trained, |_| None)?,
        Vec::new(),
    );
    let answers = vec![Column::from_numbers("answer", vec![1.0; rows.data.len()])];
    rows.write_with_predictions(
        answers,
        &LabelType::from(ValueType::Float),
        format,
        &mut written,
    )?;
    Ok((rows.data, written))
}

#[test]
fn measurements_and_blocks_change_no_cell_note_or_fault() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut imported, mut streamed) = (folder.path().join("t.csv"), 0, 0);
    for case in 0..200 {
        let (text, reading, roles) = messy_file(&mut Random::new(1, "messy", case));
        std::fs::write(&path, &text).unwrap();
        let options = ImportOptions {
            train: Some(path.clone()),
            roles,
            reading,
            ..ImportOptions::default()
        };
        let whole = in_both_ways(case, || {
            import_bytes(&path, text.as_bytes(), &options, 1).map(|read| (read.data, read.notes))
        });
        assert!(
            import(&options, 1).map(|read| (read.data, read.notes)) == whole,
            "case {case}"
        );
        let _ = in_both_ways(case, || applied(&path, &options.reading, TableFormat::Csv));
        imported += usize::from(whole.is_ok());
        let mut table = RawTable::new(&options.reading).unwrap();
        streamed += usize::from(delimited::stream(&path, &mut table) == Ok(true));
    }
    assert!(imported > 100 && streamed > 50, "{imported}, {streamed}");
}

#[test]
fn the_numbers_of_a_typed_file_are_read_as_their_spellings_would_be() {
    let mut random = Random::new(1, "typed", 0);
    let odd = [f64::NAN, f64::INFINITY, -0.0, 1e300, 1e-300, 0.5];
    let mut draw =
        |_| (random.below(30) > 0).then(|| *odd.get(random.below(90)).unwrap_or(&random.unit()));
    let doubles = Vec::from_iter((0..900).map(&mut draw));
    let singles = doubles.iter().map(|number| Some((*number)? as f32));
    let ids = |start: i64| Arc::new(Int64Array::from_iter_values(start..start + 900)) as ArrayRef;
    let columns = [
        (
            "a",
            Arc::new(Float64Array::from(doubles.clone())) as ArrayRef,
        ),
        ("single", Arc::new(Float32Array::from_iter(singles))),
        ("row", ids(1)),
        ("long", ids((1 << 53) - 450)),
        ("class", ids(-450)),
    ];
    let (batch, mut bytes) = (RecordBatch::try_from_iter(columns).unwrap(), Vec::new());
    let mut writer = arrow_ipc::writer::FileWriter::try_new(&mut bytes, &batch.schema()).unwrap();
    writer.write(&batch).and_then(|()| writer.finish()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.arrow");
    std::fs::write(&path, &bytes).unwrap();
    let data = in_both_ways(0, || {
        import_bytes(&path, &bytes, &ImportOptions::default(), 1)
            .unwrap()
            .data
    });
    assert_eq!(
        data.columns[0],
        Column::from_numbers("a", doubles.iter().map(|number| number.unwrap_or(f64::NAN)))
    );
    in_both_ways(1, || {
        applied(&path, &ReadOptions::default(), TableFormat::Csv).unwrap()
    });
}

#[test]
fn a_sparse_file_stays_sparse_and_is_the_table_that_a_dense_one_is() {
    const WIDTH: usize = 6;
    let mut random = Random::new(1, "sparse", 0);
    let names = Vec::from_iter((1..=WIDTH).map(|index| format!("f{index}")));
    let (mut csv, mut svm) = (format!("{},class\n", names.join(",")), String::new());
    let mut arff = String::from_iter(names.iter().map(|name| format!("@attribute {name} real\n")));
    arff += "@attribute class {0,1}\n@data\n";
    for row in 0..3000 {
        svm += &(row % 2).to_string();
        arff.push('{');
        for at in 0..WIDTH {
            let value = [random.unit() - 0.5, 1.0 + random.below(3) as f64][at % 2];
            if random.below([2, 12][at.min(1)]) == 0 {
                csv += &format!("{value},");
                svm += &format!(" {}:{value}", at + 1);
                arff += &format!("{at} {value},");
            } else {
                csv += "0,";
            }
        }
        csv += &format!("{}\n", row % 2);
        svm.push('\n');
        arff += &format!("{WIDTH} {}}}\n", row % 2);
    }
    let dense = read(&csv).unwrap();
    let types = ColumnTypes::default();
    let (mut runs, mut again) = (Vec::new(), Vec::new());
    let sparse = read(&svm).unwrap();
    let columns = Vec::from_iter(&sparse.columns);
    TableFormat::Arrow
        .write(&columns, &types, 0..3000, &mut runs)
        .unwrap();
    TableFormat::Csv
        .write(&columns, &types, 0..3000, &mut again)
        .unwrap();
    assert!(again == csv.as_bytes());
    for file in [svm.as_bytes(), arff.as_bytes(), &runs] {
        let data = read(file).unwrap();
        let are_sparse = data
            .columns
            .iter()
            .map(|column| column.codes.as_sparse().is_some());
        assert_eq!(
            Vec::from_iter(are_sparse),
            [false, true, true, true, true, true, false]
        );
        assert!(data == dense);
        let splits =
            |second: &[u8]| read_noted(&[file, second], &ReadOptions::default(), &Roles::default());
        assert!(splits(file).unwrap().0 == splits(csv.as_bytes()).unwrap().0);
    }
}
