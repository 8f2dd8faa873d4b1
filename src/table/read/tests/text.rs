//! Delimited text, ARFF and Rseslib files, as people save them.

use super::*;
use crate::table::Role;
use crate::table::read::DateOrder;

const CLEAN: &str =
    "word,count,weight,class\nžena,1,0.5,yes\n\"a, b; c\",2,1234.25,no\ndog,,-3,no\n";

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = read(CLEAN).unwrap();
    assert_eq!(cells(&clean, "weight"), ["0.5", "1234.25", "-3"]);
    let semicolons =
        "word;count;weight;class\nžena;1;0,5;yes\n\"a, b; c\";2;1.234,25;no\ndog;NA;\u{2212}3;no\n";
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace("1234.25", "\"1,234.25\"").replace(",,", ", ? ,").replace("class", " class "),
        format!("\u{feff}{}", CLEAN.trim_end()),
        format!("Pairs, second try\n\n{CLEAN}\nSource: nobody\n"),
        format!("Pairs,,,\nExported,today,,\n{CLEAN}"),
        format!("# made by a script, version 2\n{CLEAN}"),
        CLEAN.replace("dog", "word,count,weight,class\ndog"),
        format!("{CLEAN}Total,3,1231.75,\n"),
        CLEAN.replace("class\n", "class\n,-,kg,\n").replace("0.5", "０．５"),
        semicolons.to_string(),
        format!("sep=;\n{semicolons}"),
        "word\tcount\tweight\tclass\nžena\t1\t.5\tyes\na, b; c\t2\t1.23425E3\tno\ndog\t\t-3.0\tno\n".to_string(),
        "word  count weight class\nžena 1 0.5 yes\n\"a, b; c\" 2 1234.25 no\ndog   NA -3 no\n".to_string(),
        "% c\n@RELATION r\n@attribute word string\n@attribute 'count' integer\n@attribute weight REAL\n@attribute class {no,yes}\n\
         @data\nžena,1,0.5,yes % c\n{0 'a, b; c', 1 2, 2 1234.25}\ndog ? -3 no\n"
            .to_string(),
    ];
    variants.iter().for_each(|text| {
        assert_eq!(
            read(text).as_ref().ok(),
            Some(&clean),
            "{text}: {:?}",
            read(text).err()
        )
    });
}

#[test]
fn encodings_and_names_give_the_same_table() {
    let clean = read(CLEAN).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read_with(&[&utf16], ReadOptions::default()).unwrap(), clean);
    let legacy = encoding_rs::WINDOWS_1250.encode(CLEAN).0;
    assert!(
        read_with(&[&legacy], ReadOptions::default())
            .unwrap_err()
            .to_string()
            .contains("line 2: is not UTF-8")
    );
    assert_eq!(
        read_with(
            &[&legacy],
            ReadOptions {
                encoding: Some("cp1250".into()),
                ..ReadOptions::default()
            }
        )
        .unwrap(),
        clean
    );
    let named = ReadOptions {
        names: ["word", "count", "weight", "class"]
            .map(String::from)
            .to_vec(),
        ..ReadOptions::default()
    };
    for text in [CLEAN, CLEAN.split_once('\n').unwrap().1] {
        assert_eq!(read_with(&[text.as_bytes()], named.clone()).unwrap(), clean);
    }
}

#[test]
fn a_broken_or_ambiguous_file_gets_its_line_and_cause() {
    let arff = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n";
    let cases = [
        (
            format!("{CLEAN}\r\n\r\nx,1\nx,1,2,no\n"),
            "line 7: has 2 fields",
        ),
        (
            format!("{CLEAN}x,1,2,\"no\nx,1,2,no\n"),
            "line 5: a quote opens",
        ),
        (CLEAN.replace("weight", "count"), "both named 'count'"),
        ("1,0.5,a\n2,0.7,b\n".to_string(), "looks like data"),
        (
            "red,big,no\nred,small,yes\nblue,big,no\n".to_string(),
            "looks like data",
        ),
        (
            "x;class\n1,234;a\n2,500;b\n".to_string(),
            "line 2: the comma of '1,234'",
        ),
        ("x,class\n".to_string(), "no rows"),
        (" \n\n".to_string(), "is empty"),
        (
            format!("x,class\n{},a\n", "y".repeat(2 << 20)),
            "limit of 1 MiB",
        ),
        ("x,".repeat(200_001) + "y", "over the limit of 200000"),
        (
            format!("{arff}1,c\n"),
            "line 5: 'c' is not a declared level",
        ),
        (
            format!("{arff}1,a\none,a\n"),
            "line 6: 'one' in 'x' is not a number",
        ),
        (format!("{arff}{{7 1}}\n"), "not an index below 2"),
    ];
    for (text, expected) in cases {
        let complaint = complaint(text);
        assert!(complaint.contains(expected), "{complaint}");
    }
}

#[test]
fn later_splits_may_order_and_capitalise_their_columns_otherwise() {
    let data = read_with(
        &[b"x,y,class\n1,a,no\n", b"Class;Y;X\nyes;b;2\n"],
        ReadOptions::default(),
    )
    .unwrap();
    assert_eq!(
        [cells(&data, "x"), cells(&data, "y"), cells(&data, "class")],
        [["1", "2"], ["a", "b"], ["no", "yes"]]
    );
    let lacking = read_with(
        &[b"x,y,class\n1,a,no\n", b"x,class\n2,no\n"],
        ReadOptions::default(),
    );
    assert!(
        lacking
            .unwrap_err()
            .to_string()
            .contains("lacks the column 'y'")
    );
}

#[test]
fn columns_may_be_named_like_their_values() {
    assert_eq!(
        cells(&read("a,b,c,class\na,b,c,yes\nb,a,a,no\n").unwrap(), "c"),
        ["c", "a"]
    );
}

#[test]
fn the_word_total_is_a_row_unless_it_has_the_sums() {
    assert_eq!(
        cells(&read(format!("{CLEAN}total,7,1,yes\n")).unwrap(), "word")[3],
        "total"
    );
}

#[test]
fn dates_are_numbers_by_their_only_reading_and_levels_on_request() {
    let days = |dates, first: &str, second: &str| {
        let options = ReadOptions {
            dates,
            ..ReadOptions::default()
        };
        let content = format!("day;class\n{first};a\n{second};b\n");
        let data = read_with(&[content.as_bytes()], options).unwrap();
        format!(
            "{} {}",
            data.columns[0].kind(),
            cells(&data, "day").join(" ")
        )
    };
    for (first, second) in [
        ("31/01/2024", "02/03/2024"),
        ("1/31/2024", "3/2/2024"),
        ("31.1.2024", "2.3.2024"),
        ("31 Jan 2024", "2 March 2024"),
    ] {
        assert_eq!(days(None, first, second), "date 2024-01-31 2024-03-02");
        assert_eq!(
            days(Some(DateOrder::Text), first, second),
            "categorical 2024-01-31 2024-03-02"
        );
    }
    assert_eq!(
        days(None, "01/02/2024", "03/04/2024"),
        "categorical 01/02/2024 03/04/2024"
    );
    assert_eq!(
        days(Some(DateOrder::Mdy), "01/02/1970", "n/a"),
        "date 1970-01-02 "
    );
    let settled = read("a;b;class\n01/02/1970;31/01/1970;x\n").unwrap();
    assert_eq!(settled.columns[0].numbers(), [31.0]);
    let mixed = notes("day;class\n31/01/2024;a\n01/31/2024;b\n");
    assert!(
        mixed.contains("line 3: '01/31/2024' in 'day' has its day and month in another order"),
        "{mixed}"
    );
}

#[test]
fn spellings_of_a_level_are_pointed_out_and_merged_on_request() {
    let text = "x,class\n1,YES\n2,yes\n3,yes\n4,no\n5,yes.\n";
    assert_eq!(read(text).unwrap().classes().len(), 4);
    assert!(notes(text).starts_with("'YES' and 'yes' are two levels"));
    let merged = read_with(
        &[text.as_bytes()],
        ReadOptions {
            merge_spellings: true,
            ..ReadOptions::default()
        },
    )
    .unwrap();
    assert_eq!(merged.classes(), ["no", "yes"]);
}

#[test]
fn row_names_from_r_are_not_a_feature() {
    for text in [
        "\"\",x,class\n1,5,a\n2,6,b\n3,7,a\n",
        "\"x\" \"class\"\n\"1\" 5 \"a\"\n\"2\" 6 \"b\"\n\"3\" 7 \"a\"\n",
    ] {
        let data = read(text).unwrap();
        assert_eq!(
            (&data.roles[..], cells(&data, "x")[2].as_str()),
            ([Role::Carried, Role::Feature, Role::Label].as_slice(), "7")
        );
    }
}

#[test]
fn the_positive_class_is_an_affirmation_or_else_the_rarer() {
    let positive = |labels: &str| {
        read(
            labels
                .split(' ')
                .fold("x,CLASS,y\n".to_string(), |text, label| {
                    text + "1," + label + ",z\n"
                }),
        )
        .unwrap()
        .positive
    };
    let expected =
        [Some("1"), Some("TRUE"), Some("ill"), None].map(|class| class.map(String::from));
    assert_eq!(
        ["1 1 0", "TRUE TRUE FALSE", "well ill well", "a b c"].map(positive),
        expected
    );
}

#[test]
fn an_rseslib_header_gives_kinds_and_the_decision() {
    let data = read("\\beginheader\r\nkind\tdecision, nominal\r\nsize conditional, numeric\r\ncode conditional, nominal\r\n\\endheader\r\n\r\n1,.76,3\r\n2 ? 4\r\n").unwrap();
    assert_eq!(
        (data.label().name.as_str(), cells(&data, "size")),
        ("kind", vec!["0.76".to_string(), String::new()])
    );
    assert_eq!(
        data.columns
            .iter()
            .map(|column| column.is_numeric())
            .collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn an_rseslib_header_may_stand_in_its_own_file() {
    let header = "size conditional, numeric\nkind decision, nominal\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, header).unwrap();
    let apart = read_with(
        &[b"1 a\n2 b\n"],
        ReadOptions {
            names_file: Some(file.path().into()),
            ..ReadOptions::default()
        },
    );
    assert_eq!(apart.unwrap(), read("size,kind\n1,a\n2,b\n").unwrap());
    assert!(
        read(header)
            .unwrap_err()
            .to_string()
            .contains("give it to --names")
    );
}
