//! Workbooks, which these tests write as the smallest xlsx that a spreadsheet would open.

use std::io::{Cursor, Write};

use super::*;

const OFFICE: &str = "http://schemas.openxmlformats.org";

/// The parts of an xlsx file, by name.
pub(super) struct Workbook(pub Vec<(&'static str, String)>);

/// A number, a `=formula` with no result, a text, or a number with `@` and a style: 1 a time, 2 a duration, 3 a date.
fn cell(place: String, value: &str) -> String {
    let (number, style) = value.split_once('@').unwrap_or((value, "0"));
    match value.strip_prefix('=') {
        _ if value.is_empty() => String::new(),
        Some(formula) => format!("<c r=\"{place}\"><f>{formula}</f><v></v></c>"),
        None if number.parse::<f64>().is_ok() => {
            format!("<c r=\"{place}\" s=\"{style}\"><v>{number}</v></c>")
        }
        None => format!("<c r=\"{place}\" t=\"inlineStr\"><is><t>{value}</t></is></c>"),
    }
}

impl Workbook {
    /// One worksheet, whose cells `|` parts in `table`, and one chart sheet.
    pub fn new(table: &str) -> Self {
        let row = |(number, line): (usize, &str)| {
            let cells = ('A'..).zip(line.split('|'));
            let cells: String = cells
                .map(|(column, value)| cell(format!("{column}{number}"), value))
                .collect();
            format!("<row r=\"{number}\">{cells}</row>")
        };
        let rows: String = (1..).zip(table.lines()).map(row).collect();
        let relations = format!("{OFFICE}/officeDocument/2006/relationships");
        let link = |id: &str, kind: &str, target: &str| {
            format!("<Relationship Id=\"{id}\" Type=\"{relations}/{kind}\" Target=\"{target}\"/>")
        };
        let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
        let sheets = "<sheet name=\"data\" sheetId=\"1\" r:id=\"a\"/><sheet name=\"figure\" sheetId=\"2\" r:id=\"b\"/>";
        let styles = [0, 21, 46, 14]
            .map(|id| format!("<xf numFmtId=\"{id}\"/>"))
            .concat();
        Self(vec![
            (
                "_rels/.rels",
                links(&[link("a", "officeDocument", "xl/workbook.xml")]),
            ),
            (
                "xl/workbook.xml",
                format!(
                    "<workbook xmlns:r=\"{relations}\"><workbookPr date1904=\"0\"/><sheets>{sheets}</sheets></workbook>"
                ),
            ),
            (
                "xl/_rels/workbook.xml.rels",
                links(&[
                    link("a", "worksheet", "worksheets/sheet1.xml"),
                    link("b", "chartsheet", "chartsheets/sheet1.xml"),
                ]),
            ),
            (
                "xl/styles.xml",
                format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>"),
            ),
            (
                "xl/worksheets/sheet1.xml",
                format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
            ),
            (
                "xl/chartsheets/sheet1.xml",
                "<chartsheet><sheetViews/></chartsheet>".into(),
            ),
        ])
    }

    fn replacing(mut self, old: &str, new: &str) -> Self {
        self.0
            .iter_mut()
            .for_each(|(_, xml)| *xml = xml.replace(old, new));
        self
    }

    fn merging(self, range: &str) -> Self {
        let merges = format!("</sheetData><mergeCells><mergeCell ref=\"{range}\"/></mergeCells>");
        self.replacing("</sheetData>", &merges)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        for (name, xml) in &self.0 {
            archive.start_file(*name, stored).unwrap();
            archive.write_all(xml.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }
}

#[test]
fn a_typed_number_owes_nothing_to_the_decimal_mark_of_text() {
    let book = Workbook::new("rt|typed|mixed|class\n1.234|0,5|1.234|a\n2.125|1,5|2,5|b");
    let same = "rt,typed,mixed,class\n1.234,0.5,1.234,a\n2.125,1.5,2.5,b\n";
    assert_eq!(read(book.bytes()), read(same));
}

#[test]
fn errors_among_numbers_are_missing_and_counted() {
    let mut book = Workbook::new("x|word|class\n1|#N/A|a\n#DIV/0!|it|b\n#N/A|it|a\n#N/A|#N/A|#N/A");
    for error in ["#N/A", "#DIV/0!"] {
        let as_text = format!("t=\"inlineStr\"><is><t>{error}</t></is>");
        book = book.replacing(&as_text, &format!("t=\"e\"><v>{error}</v>"));
    }
    assert_eq!(
        read(book.bytes()),
        read("x,word,class\n1,,a\n,it,b\n,it,a\n")
    );
    assert!(notes(book.bytes()).contains("line 3: 2 cells of 'x', such as '#DIV/0!'"));
}

#[test]
fn times_and_durations_do_not_depend_on_the_epoch() {
    let table = "at|took|day|class\n0.125@1|1.5@2|45322@3|a\n0@1|0.25@2|45323.5@3|b";
    let from_1900 = read(Workbook::new(table).bytes()).unwrap();
    assert_eq!(cells(&from_1900, "at"), ["03:00:00", "00:00:00"]);
    assert_eq!(cells(&from_1900, "took"), ["36:00:00", "06:00:00"]);
    assert_eq!(
        cells(&from_1900, "day"),
        ["2024-01-31", "2024-02-01 12:00:00"]
    );
    let from_1904 = Workbook::new(&table.replace("45322", "43860").replace("45323", "43861"));
    let from_1904 = from_1904.replacing("date1904=\"0\"", "date1904=\"1\"");
    assert_eq!(read(from_1904.bytes()).unwrap(), from_1900);
}

#[test]
fn formulas_without_results_get_a_note() {
    let book = Workbook::new("x|half|class\n2|1|a\n4|=A3/2|b\n6|=A4/2|a");
    assert!(notes(book.bytes()).contains("2 in all, the first in B3"));
    let zeros = book.replacing("<v></v>", "<v>0</v>");
    assert!(notes(zeros.bytes()).contains("has the stored result 0"));
    let empty_text = Workbook::new("x|class\n=A1|a\n1|b").replacing("><f>", " t=\"str\"><f>");
    assert!(!notes(empty_text.bytes()).contains("formula"));
}

#[test]
fn merged_cells_get_a_note_unless_they_are_a_title() {
    let table = "Results\ntext|x|class\none|1|a\n|2|b\ntwo|3|a";
    assert!(notes(Workbook::new(table).merging("A3:A4").bytes()).contains("such as A3:A4"));
    assert!(!notes(Workbook::new(table).merging("A1:C1").bytes()).contains("merged"));
}

#[test]
fn an_ods_file_is_read_and_its_merged_cells_get_a_note() {
    let word = |word: &str| {
        format!(
            "<table:table-cell office:value-type=\"string\"><text:p>{word}</text:p></table:table-cell>"
        )
    };
    let number = "<table:table-cell table:number-rows-spanned=\"2\" office:value-type=\"float\" office:value=\"1.234\"/>";
    let rows = [
        word("x") + &word("class"),
        number.to_string() + &word("a"),
        "<table:covered-table-cell/>".to_string() + &word("b"),
    ];
    let rows = rows
        .map(|cells| format!("<table:table-row>{cells}</table:table-row>"))
        .concat();
    let book = Workbook(vec![
        (
            "mimetype",
            "application/vnd.oasis.opendocument.spreadsheet".into(),
        ),
        ("META-INF/manifest.xml", "<manifest:manifest/>".into()),
        (
            "content.xml",
            format!(
                "<office:spreadsheet><table:table table:name=\"a\">{rows}</table:table></office:spreadsheet>"
            ),
        ),
    ]);
    assert_eq!(read(book.bytes()), read("x,class\n1.234,a\n,b\n"));
    assert!(notes(book.bytes()).contains("merged"));
}

#[test]
fn a_zip_that_is_no_workbook_is_named() {
    let archive = Workbook(vec![("table.csv", "x,class\n1,a\n".into())]);
    assert!(complaint(archive.bytes()).contains("is a zip archive"));
}
