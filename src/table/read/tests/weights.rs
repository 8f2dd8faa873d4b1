//! A column of weights, and ARFF's weights of rows.

use super::*;
use crate::table::Role;

const ARFF: &str = "@relation r\n@attribute x numeric\n@attribute class {a,b}\n@data\n";

fn weighted(content: &str) -> Result<Dataset> {
    let roles = Roles {
        weight: Some("w".into()),
        ..Roles::default()
    };
    Ok(read_noted(&[content.as_bytes()], &ReadOptions::default(), &roles)?.0)
}

#[test]
fn a_cell_that_is_no_weight_is_refused_at_its_line() {
    let measured = String::from_iter((0..300).map(|row| format!("1,{row}.25,a\n")));
    let causes = [
        ("", "is missing"),
        ("NA", "is missing"),
        ("inf", "is missing"),
        ("-10.25", "is negative"),
        ("1e40", "over the limit"),
        ("heavy", "must hold numbers"),
    ];
    for (cell, cause) in causes {
        let fault = weighted(&format!("x,w,class\n{measured}\n2,{cell},b\n")).unwrap_err();
        let fault = fault.to_string();
        assert!(
            fault.contains("line 303") && fault.contains(cause),
            "{fault}"
        );
    }
}

#[test]
fn the_rarer_class_is_found_by_weight() {
    let data = weighted("x,class,w\n1,case,1\n2,case,1\n3,control,50\n").unwrap();
    assert_eq!(data.positive.as_deref(), Some("case"));
}

#[test]
fn arff_rows_have_weights_and_count_once_without() {
    let plain = format!("{ARFF}4,b\n");
    let mixed = format!("{ARFF}1,a,{{3}}\n2,b\n{{0 3}}, {{0.5}} % light\n{{1 b}}\n");
    let files = [&plain, &mixed, &plain].map(|file| file.as_bytes());
    let data = read_with(&files, ReadOptions::default()).unwrap();
    assert_eq!(*data.roles, [Role::Feature, Role::Label, Role::Weight]);
    assert_eq!(cells(&data, "row_weight"), ["1", "3", "1", "0.5", "1", "1"]);
    assert_eq!(read(plain).unwrap().columns.len(), 2);
    assert!(complaint(format!("{ARFF}1,a\n2,b,{{-1}}\n")).contains("line 6: the weight -1"));
    assert!(
        complaint(format!("{ARFF}1,a,{{1 2}}\n")).contains("line 5: a row's weight is one number")
    );
}
