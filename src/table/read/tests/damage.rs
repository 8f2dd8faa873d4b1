//! Damaged bytes give an error or a sound table, and never a panic.

use arrow_ipc::CompressionType;

use super::binary::{LIBSVM, matlab_files, stream_of_many_types, written};
use super::workbooks::Workbook;
use super::*;
use crate::random::Random;
use crate::table::write::TableFormat;

const SYNTAX: &[u8] = b",;\t \"'\n\r{}<>/%\\?-.:019#";
/// The bytes that turn a stored size into nothing, or into something huge.
const EXTREMES: &[u8] = &[0, 1, 0x0f, 0x7f, 0x80, 0xff];

fn damage(sample: &[u8], noise: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..=random.below(4) {
        let at = random.below(bytes.len());
        match random.below(12) {
            0 => bytes.truncate(at + 1),
            1 if bytes.len() > 1 => drop(bytes.remove(at)),
            2 => bytes[at] ^= 1 << random.below(8),
            _ => bytes[at] = noise[random.below(noise.len())],
        }
    }
    bytes
}

/// Some of the files must be refused and some read, or the damage has missed the reader.
fn survives(rounds: usize, mut damaged: impl FnMut(&mut Random) -> Vec<u8>) {
    let (mut random, mut refused) = (Random::new(1, "damage", 0), 0);
    for _ in 0..rounds {
        match read(damaged(&mut random)) {
            Ok(data) => assert!(data.columns.iter().all(|column| column.len() == data.len())),
            Err(_) => refused += 1,
        }
    }
    assert!((1..rounds).contains(&refused), "{refused} of {rounds}");
}

#[test]
fn damaged_text_files_never_panic() {
    let samples = [
        "word,count,class\nžena,1,yes\n\"a, \"\"b\"\"\",2.5,no\nTotal,3.5,\n",
        "word\tx\tclass\n\"\t1\ta\nhi\t2\tb\n\"\t3\ta\n",
        "\"w\" \"c\"\n\"1\" \"\\\"\" 1\n\"2\" \"\\\" 0\n\"3\" NA 1\n",
        "x\tkind\nc\ta b\n\tclass\n1\ta\n2\tb\n",
        "@relation r\n@attribute 'x y' numeric\n@attribute c {a,'b'}\n@data\n1,a\n{0 2,1 b}\n",
        "\\beginheader\nx numeric\nc decision\n\\endheader\n1 a\n",
        "1 qid:1 0:1 2:.5\n0 qid:2 1:3\n",
        LIBSVM,
    ];
    for sample in samples {
        survives(1000, |random| damage(sample.as_bytes(), SYNTAX, random));
    }
}

#[test]
fn damaged_parquet_and_arrow_files_never_panic() {
    let samples = [
        written(TableFormat::Parquet),
        written(TableFormat::Arrow),
        stream_of_many_types(Some(CompressionType::LZ4_FRAME)),
        stream_of_many_types(Some(CompressionType::ZSTD)),
    ];
    for sample in samples {
        survives(1000, |random| damage(&sample, EXTREMES, random));
    }
}

#[test]
fn damaged_matlab_files_never_panic() {
    for sample in matlab_files() {
        survives(500, |random| damage(&sample, EXTREMES, random));
    }
}

#[test]
fn damaged_workbooks_never_panic() {
    let sample = || Workbook::new("x|at|class\n1.5|0.5@1|a\n=A2|45000@3|b");
    survives(300, |random| damage(&sample().bytes(), EXTREMES, random));
    // A checksum catches most damage to the archive, so its parts are damaged before they are packed too.
    survives(500, |random| {
        let mut book = sample();
        let at = random.below(book.0.len());
        let xml = &mut book.0[at].1;
        *xml = String::from_utf8_lossy(&damage(xml.as_bytes(), SYNTAX, random)).into_owned();
        book.bytes()
    });
}

#[test]
fn a_panic_inside_a_parser_becomes_an_error() {
    let outcome: Result<()> =
        super::super::guard::guarded(Path::new("t"), "a workbook", || panic!());
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .starts_with("t: is not a workbook that can be read")
    );
}
