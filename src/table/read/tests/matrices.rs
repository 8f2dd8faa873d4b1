//! Matrices with a sample in each column, and their labels.

use super::*;
use crate::random::Random;
use crate::table::Role;
use crate::table::import::{ImportOptions, Imported, import_bytes};

const GENES: &str = "gene,s1,s2,s3,s4\nTP53,1.5,9,2,8\nMYC,4,NA,5,5.5\n";
const LABELS: &str = "id,tumour\ns4,yes\ns3,no\ns2,yes\ns1,no\n";

fn imported(matrix: &str, labels: Option<&str>, transpose: bool) -> Result<Imported> {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), ImportOptions::default());
    options.reading.transpose = transpose;
    options.labels = labels.map(|labels| {
        let path = folder.path().join("labels");
        std::io::Write::write_all(
            &mut tempfile::NamedTempFile::new_in(&folder)
                .unwrap()
                .persist(&path)
                .unwrap(),
            labels.as_bytes(),
        )
        .unwrap();
        path
    });
    import_bytes(Path::new("t"), matrix.as_bytes(), &options, 1)
}

fn fault(matrix: &str, labels: Option<&str>, transpose: bool) -> String {
    imported(matrix, labels, transpose).unwrap_err().to_string()
}

#[test]
fn a_matrix_is_the_table_that_was_saved_the_other_way() {
    let mut random = Random::new(1, "matrix", 0);
    let mut cell = |gene: usize, sample: usize| match (gene, sample) {
        (0, 0) => "sample".to_string(),
        (0, _) => format!("s{sample}"),
        (1, 0) => "class".to_string(),
        (1, _) => ["a", "b"][sample % 2].to_string(),
        (_, 0) => format!("g{gene}"),
        _ if random.below(20) == 0 => ["", "NA", "nan"][random.below(3)].to_string(),
        _ => format!("{:.*}", gene % 19, 50.0 * random.unit() - 9.0),
    };
    let cells = Vec::from_iter(
        (0..300).map(|gene| Vec::from_iter((0..15).map(|sample| cell(gene, sample)))),
    );
    let turned = (0..15)
        .map(|sample| Vec::from_iter(cells.iter().map(|row| row[sample].clone())).join(",") + "\n");
    let matrix = String::from_iter(cells.iter().map(|row| row.join(",") + "\n"));
    let expected = read(String::from_iter(turned)).unwrap().columns;
    assert_eq!(
        imported(&matrix, None, true).unwrap().data.columns,
        expected
    );
    assert_eq!(
        imported(&matrix["sample".len()..], None, true)
            .unwrap()
            .data
            .columns,
        expected
    );
}

#[test]
fn gct_and_each_kind_of_labels_give_one_table() {
    let clean = imported(GENES, Some(&LABELS.replace("tumour", "class")), true)
        .unwrap()
        .data;
    assert_eq!(cells(&clean, "class"), ["no", "yes", "no", "yes"]);
    assert_eq!(
        *clean.roles,
        [Role::Carried, Role::Feature, Role::Feature, Role::Label]
    );
    let gct = "#1.2\t\t\n2\t4\nName\tDescription\ts1\ts2\ts3\ts4\nTP53\tp53, 5' end\t1.5\t9\t2\t8\nMYC\t\t4\t\t5\t5.5\n";
    let described = "gene,about,s1,s2,s3,s4\nTP53,p53,1.5,9,2,8\nMYC,myc,4,NA,5,5.5\n";
    for labels in [
        "4 2 1\n# no yes\n0 1 0 1\n",
        "s2\tyes\ns1\tno\ns3\tno\ns4\tyes\n",
        ",class\nS1,no\nS2,yes\nS3,no\nS4,yes\n",
    ] {
        assert_eq!(
            imported(gct, Some(labels), false).unwrap().data,
            clean,
            "{labels}"
        );
        assert_eq!(imported(described, Some(labels), true).unwrap().data, clean);
    }
    assert!(
        fault(&gct.replace("2\t4\n", "3\t4\n"), Some(LABELS), false)
            .contains("line 2: says 3 rows")
    );
}

#[test]
fn annotations_of_the_samples_are_no_features() {
    let gct = "#1.3\n1\t2\t1\t2\nid\tsymbol\ta\tb\nstage\tna\t1\t4\nclass\tna\tno\tyes\n7157\tTP53\t0.5\t2\n";
    let data = imported(gct, None, false).unwrap().data;
    assert_eq!(
        *data.roles,
        [Role::Carried, Role::Carried, Role::Label, Role::Feature]
    );
    assert_eq!(cells(&data, "7157"), ["0.5", "2"]);
}

#[test]
fn odd_names_and_unmatched_samples_are_told() {
    let genes = format!("{GENES}myc,1,1,1,1\n,2,2,2,2\nmyc_2,3,3,3,3\nsample,4,4,4,4\n");
    let read = imported(
        &genes,
        Some("id,tumour\ns1,no\ns2,yes\ns3,no\ns9,other\n"),
        true,
    )
    .unwrap();
    let names = Vec::from_iter(read.data.columns.iter().map(|column| column.name.as_str()));
    assert_eq!(
        names.join(" "),
        "sample_2 TP53 MYC myc_3 row4 myc_2 sample tumour"
    );
    assert_eq!(read.data.classes(), ["no", "yes"]);
    let notes = read.notes.join("\n");
    assert!(
        ["'myc_3', 'row4'", "not learnt from: 's4'", "left out: 's9'"]
            .iter()
            .all(|part| notes.contains(part)),
        "{notes}"
    );
    assert!(
        fault(GENES, Some(&format!("{LABELS}s1,yes\n")), true).contains("'s1' in rows 4 and 5")
    );
    assert!(fault(GENES, Some("id,y\nq,1\n"), true).contains("must name the samples"));
    assert!(fault(GENES, None, true).contains("--labels"));
}

#[test]
fn a_matrix_is_not_imported_the_wrong_way_round() {
    let genes = format!("{GENES}KRAS,0,1,1,0\n");
    for labels in [None, Some(LABELS)] {
        assert!(fault(&genes, labels, false).contains("add --transpose"));
    }
    let notes = |header: &str| {
        imported(&genes.replace("gene,s1,s2,s3,s4", header), None, false)
            .unwrap()
            .notes
            .join("\n")
    };
    assert!(notes("gene,length,gc,exons,level").contains("--transpose"));
    assert!(!notes("town,area,height,age,price").contains("--transpose"));
}

#[test]
fn an_index_and_the_remarks_of_geo_are_left_out() {
    let clean = imported(GENES, Some(LABELS), true).unwrap().data;
    let indexed = ",gene,s1,s2,s3,s4\n0,TP53,1.5,9,2,8\n1,MYC,4,NA,5,5.5\n";
    let geo = format!(
        "!Series_title\t\"A \"study\"\n\n!series_matrix_table_begin\n{}!series_matrix_table_end\n",
        GENES.replace(',', "\t")
    );
    assert_eq!(imported(indexed, Some(LABELS), true).unwrap().data, clean);
    assert_eq!(imported(&geo, Some(LABELS), false).unwrap().data, clean);
    assert!(fault(&format!("{indexed}2,KRAS,0,1,1,0\n"), None, false).contains("add --transpose"));
    let row = |gene: usize| {
        format!(
            "{},{gene}.1,{gene}.2,{gene}.3,{gene}.4\n",
            7 + gene * 611 % 9973
        )
    };
    let numbered = ",s1,s2,s3,s4\n".to_string() + &String::from_iter((0..60).map(row));
    assert!(fault(&numbered, None, false).contains("add --transpose"));
}

#[test]
fn the_codes_of_a_cls_file_are_named_as_they_first_appear() {
    for (codes, is_told) in [
        ("1 0 1 0", true),
        ("1 2 1 2", false),
        ("no yes no yes", false),
    ] {
        let read = imported(GENES, Some(&format!("4 2 1\n# no yes\n{codes}\n")), true).unwrap();
        assert_eq!(cells(&read.data, "class"), ["no", "yes", "no", "yes"]);
        assert_eq!(read.notes.join("\n").contains("GSEA"), is_told);
    }
}
