//! What a cell means: missing or not, a number or a name, one level or two.

use super::*;
use crate::table::Role;

fn missing_cells(data: &Dataset, name: &str) -> usize {
    cells(data, name)
        .iter()
        .filter(|cell| cell.is_empty())
        .count()
}

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(ToString::to_string).collect()
}

#[test]
fn in_arff_only_a_bare_question_mark_is_missing() {
    let text = "@relation r\n@attribute w {'?',it}\n@attribute s string\n@attribute x numeric%cm\n\
                @attribute class {NA,EU}\n@data\n'?',NA,1,NA\n?,'?',?,EU\n{1 a}\n";
    let data = read(text).unwrap();
    assert_eq!(cells(&data, "w"), ["?", "", "?"]);
    assert_eq!(cells(&data, "s"), ["NA", "?", "a"]);
    assert_eq!(cells(&data, "x"), ["1", "", "0"]);
    assert_eq!(cells(&data, "class"), ["NA", "EU", "NA"]);
}

#[test]
fn a_missing_word_is_a_level_if_it_is_quoted_where_other_fields_are_not() {
    let from_r = "\"word\",\"class\"\n\"?\",\"a\"\n\"NA\",\"b\"\n\"it\",\"a\"\nNA,\"b\"\n";
    assert_eq!(cells(&read(from_r).unwrap(), "word"), ["?", "NA", "it", ""]);
    let all_quoted = from_r.replace("\nNA", "\n\"is\"");
    assert_eq!(
        cells(&read(&all_quoted).unwrap(), "word"),
        ["", "", "it", "is"]
    );
    assert!(notes(&all_quoted).contains("--missing-only"));
    let among_numbers = "\"x\",\"class\"\n1.5,\"a\"\n\"?\",\"b\"\n";
    assert!(
        read(among_numbers)
            .unwrap()
            .column("x")
            .unwrap()
            .is_numeric()
    );
}

#[test]
fn the_user_may_replace_the_missing_words_or_add_to_them() {
    let text = b"word,x,class\nNA,1,a\n\"?\",2,b\n-,3,a\n,4,b\n";
    let count = |missing: &[&str], only: Option<&[&str]>| {
        let options = ReadOptions {
            missing: words(missing),
            missing_only: only.map(words),
            ..ReadOptions::default()
        };
        missing_cells(&read_with(&[text], options).unwrap(), "word")
    };
    assert_eq!(count(&[], None), 2);
    assert_eq!(count(&[], Some(&[])), 1);
    assert_eq!(count(&[], Some(&["-"])), 2);
    assert_eq!(count(&["?", "-"], None), 4);
}

#[test]
fn a_label_that_is_lost_to_a_missing_word_gets_a_note() {
    assert!(
        notes("x,class\n1,EU\n2,NA\n")
            .contains("line 3: 'NA' in 'class' is read as missing, so its rows have no label")
    );
}

#[test]
fn whole_numbers_written_as_floats_are_the_same_classes_and_levels() {
    let roles = Roles {
        categorical: words(&["code"]),
        ..Roles::default()
    };
    let files: [&[u8]; 2] = [
        b"code,class\n7,0\n8,1\n8.0,1.0\n",
        b"code,class\n7.0,0.0\n,1.0\n",
    ];
    let (data, _) = read_noted(&files, &ReadOptions::default(), &roles).unwrap();
    assert_eq!(data.classes(), ["0", "1"]);
    assert_eq!(cells(&data, "code"), ["7", "8", "8.0", "7", ""]);
    assert_eq!(
        read("x,class\n1,0.0\n2,1.0\n").unwrap().classes(),
        ["0.0", "1.0"]
    );
}

#[test]
fn composed_and_decomposed_letters_give_one_table() {
    let composed = "n\u{e1}poj,class\ncaf\u{e9},\u{17e}\ncaf\u{e9},a\ntea,a\n";
    let mixed = "na\u{301}poj,class\ncaf\u{e9},z\u{30c}\ncafe\u{301},a\ntea,a\n";
    assert_eq!(read(mixed), read(composed));
}

#[test]
fn names_keep_their_digits_and_measurements_stay_numbers() {
    let text = b"section,id,score,dial,class\n1.1,1234567890123456789,1.0,007,a\n1.10,1234567890123456788,2.5,7,b\n";
    let roles = Roles {
        ignore: words(&["section", "id", "score"]),
        ..Roles::default()
    };
    let (data, notes) = read_noted(&[text], &ReadOptions::default(), &roles).unwrap();
    assert_eq!(cells(&data, "section"), ["1.1", "1.10"]);
    assert_eq!(
        cells(&data, "id"),
        ["1234567890123456789", "1234567890123456788"]
    );
    assert_eq!(data.column("score").unwrap().numbers(), [1.0, 2.5]);
    assert_eq!(data.column("dial").unwrap().numbers(), [7.0]);
    assert!(notes.contains("'dial' is read as numbers, which do not keep all digits of '007'"));
}

#[test]
fn joined_files_may_each_have_a_byte_order_mark() {
    let file = "\u{feff}x,y,class\n1,2,a\n2,3,b\n";
    assert_eq!(
        cells(&read(file.repeat(2)).unwrap(), "x"),
        ["1", "2", "1", "2"]
    );
}

#[test]
fn oranges_header_gives_kinds_and_roles() {
    let text = "kind\tsize\tcode\tname\nsmall big\tc\td\tstring\nclass\t\t\tmeta\nsmall\t1.5\t1\tAl\nbig\t?\t2\tBo\n";
    let data = read(text).unwrap();
    assert_eq!(
        data.roles[..],
        [Role::Label, Role::Feature, Role::Feature, Role::Carried]
    );
    assert_eq!(cells(&data, "size"), ["1.5", ""]);
    assert!(!data.column("code").unwrap().is_numeric());
    let titled = format!("Sizes\n\n{}", text.replace('\n', "\n\n"));
    assert_eq!(read(titled).unwrap(), data);
    let without_roles = "size\tkind\ncontinuous\tdiscrete\n\t\n1\ta\n2\tb\n";
    assert_eq!(read(without_roles), read("size,kind\n1,a\n2,b\n"));
    let letters = "first\tsecond\nc\td\nc\t\nd\tc\n";
    assert_eq!(read(letters).unwrap().len(), 3);
}

#[test]
fn a_wide_table_gets_few_notes() {
    let names: Vec<String> = (0..100).map(|at| format!("c{at}")).collect();
    let text = format!(
        "{},class\n{}a\n{}b\n",
        names.join(","),
        "01,".repeat(100),
        "02,".repeat(100)
    );
    assert!(notes(text).ends_with("and likewise in 92 more columns"));
}

#[test]
fn a_format_that_cannot_be_read_is_named_with_no_false_hint() {
    let cases: [(&[u8], &str); 9] = [
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"MATLAB 7.3 MAT-file\0\x02IM", "MATLAB 7.3"),
        (b"$FL2@(#) SPSS\x02\0\0\0", "SPSS"),
        (b"X\n\0\0\0\x03\0\x04", "RDS"),
        (b"\xfd7zXZ\0\0", "xz"),
        (b"[\n  {\"a\": 1, \"b\": 2}\n]", "JSON"),
        (b"<!DOCTYPE html>\n<p>a, b</p>", "web page"),
        (b"# newdoc id = a\n1\tHe\the\n", "import-corpus"),
        (b"\x01\x02\0\0\0\0\xff\xfe\x03", "not text"),
    ];
    for (bytes, name) in cases {
        let complaint = complaint(bytes);
        assert!(complaint.contains(name), "{complaint}");
        assert!(!complaint.contains("--encoding") && !complaint.contains("--separator"));
    }
    let utf16: Vec<u8> = "x,class\n1,a\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert!(complaint(utf16).contains("--encoding utf-16le"));
    assert!(complaint("x,class\n1,a\0\n").contains("line 2: holds a zero byte"));
    assert_eq!(read("PAR1,ORC,class\n1,2,a\n").unwrap().len(), 1);
}

#[test]
fn placeholders_are_missing_among_numbers_and_words_among_words() {
    let placeholders =
        "nan NaN -nan N/A n.a. <NA> NULL inf -Inf +Infinity #DIV/0! #N/A #NAME? #WERT! Err:502";
    for word in placeholders.split(' ') {
        let text = format!("x,word,class\n{word},{word},a\n1.5,it,b\n{word},2,a\n3,it,b\n");
        let data = read(&text).unwrap();
        assert_eq!(data.column("x").unwrap().numbers(), [1.5, 3.0], "{word}");
        assert_eq!(cells(&data, "word"), [word, "it", "2", "it"]);
        let note = format!("t, line 2: 2 cells of 'x', such as '{word}', are read as missing");
        assert_eq!(notes(&text), note);
    }
    let arff =
        "@relation r\n@attribute x real\n@attribute class {1,nan}\n@data\nInfinity,nan\n2,1\n";
    assert_eq!(cells(&read(arff).unwrap(), "x"), ["", "2"]);
    assert_eq!(read(arff).unwrap().classes(), ["1", "nan"]);
    assert_eq!(cells(&read("1 1:inf\n0 1:2\n").unwrap(), "f1"), ["", "2"]);
    let flags = read("form,x,class\nInf,nan,a\n,nan,b\n").unwrap();
    assert_eq!(
        [cells(&flags, "form"), cells(&flags, "x")],
        [["Inf", ""], ["", ""]]
    );
    assert!(complaint("nan,1,a\n2,3,b\n4,5,c\n").contains("looks like data"));
}

#[test]
fn a_placeholder_is_no_label_and_does_not_change_the_task() {
    assert_eq!(
        read("x,y\n1,0\n2,nan\n3,1\n").unwrap().classes(),
        ["0", "1"]
    );
    let rows: String = (0..40).map(|row| format!("1,{row}.5\n")).collect();
    assert!(
        read(format!("x,y\n{rows}1,#N/A\n"))
            .unwrap()
            .is_regression()
    );
}

#[test]
fn the_user_may_keep_placeholders_as_levels() {
    let text: &[u8] = b"x,class\n1,a\nn/a,b\n";
    let roles = Roles {
        categorical: words(&["x"]),
        ..Roles::default()
    };
    let options = ReadOptions {
        missing_only: Some(Vec::new()),
        ..ReadOptions::default()
    };
    let declared = read_noted(&[text], &ReadOptions::default(), &roles)
        .unwrap()
        .0;
    assert_eq!(cells(&declared, "x"), ["1", "n/a"]);
    assert_eq!(read_with(&[text], options).unwrap(), declared);
}
