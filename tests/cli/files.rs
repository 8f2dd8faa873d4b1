//! What `import` says and stores. The readers' own cases are beside them, in `src/table/read`.

use crate::lab::{Lab, repository};

#[test]
fn a_workbook_gives_the_same_dataset_as_its_csv() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "word,count,weight,seen,class\nžena,1,0.5,2026-03-01,yes\n代词,2,,2026-03-02,no\n",
    );
    std::fs::copy(repository("tests/fixtures/titled.xlsx"), lab.path("t.xlsx")).unwrap();
    assert_eq!(
        lab.json("import a t.xlsx")["hash"],
        lab.json("import b t.csv")["hash"]
    );
}

#[test]
fn a_broken_split_stores_nothing() {
    let lab = Lab::new();
    lab.write("train.csv", "x,class\n1,a\n2,b\n");
    lab.write("test.csv", "x,class\n1,a\n\n2,b,c\n3,a\n");
    assert!(
        lab.fails("import t --train train.csv --test test.csv")
            .contains("test.csv, line 4: has 3 fields")
    );
    assert_eq!(lab.count("blobs"), 0);
}

#[test]
fn a_stray_cell_is_named_and_can_be_declared_missing() {
    let lab = Lab::new();
    lab.write("t.csv", "x,class\n1,a\n2,b\nlost,c\n");
    assert!(
        lab.notes("import t t.csv")
            .contains("line 4: 'lost' in 'x' is not a number")
    );
    lab.ok("import t t.csv --missing lost");
    assert_eq!(
        lab.value::<String>("SELECT kind || missing FROM columns"),
        "numeric1"
    );
}

#[test]
fn a_label_with_too_many_values_is_a_number_and_is_refused_as_a_class() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        (0..100).fold("x,price\n".to_string(), |text, row| {
            format!("{text}{row},{row}.5\n")
        }),
    );
    assert!(lab.notes("import prices t.csv").contains("regression"));
    lab.ok("import t t.csv --task classification");
    assert!(
        lab.fails("fit t --learner tree")
            .contains("too many to be a class")
    );
}

#[test]
fn ignored_ids_keep_every_digit() {
    let (lab, text) = (
        Lab::new(),
        "code,post,x,class\n007,12345678901234567891,1,a\n7,2,2,b\n",
    );
    lab.write("t.csv", text);
    lab.ok("import t t.csv --ignore code,post");
    assert_eq!(lab.ok("export t"), text);
}

#[test]
fn the_seed_decides_a_split_and_groups_stay_whole() {
    let lab = Lab::with_pairs();
    let hash = |seed| {
        lab.json(&format!(
            "import other pairs.csv --split 60,20,20 --group anaph_id --seed {seed}"
        ))["hash"]
            .clone()
    };
    assert!(hash(2) != hash(1) && hash(1) == lab.json("describe pairs")["hash"]);
    assert_eq!(
        lab.json(
            "sql 'SELECT anaph_id FROM data_pairs GROUP BY 1 HAVING count(DISTINCT split) > 1'"
        ),
        serde_json::json!([])
    );
}

#[test]
fn a_model_reads_a_placeholder_as_a_missing_number() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        format!("x,class\n{}", "1,a\n1,a\n9,b\n".repeat(20)),
    );
    lab.ok("import t t.csv");
    lab.ok("fit t --learner tree");
    lab.write("new.csv", "id,x\n1,inf\n2,#N/A\n");
    assert!(
        lab.notes("apply last new.csv --out out.csv")
            .contains("2 cells of 'x'")
    );
    assert!(lab.read("out.csv").contains("1,inf,a,"));
}

#[test]
fn classes_and_levels_match_across_datasets_however_they_are_spelt() {
    let lab = Lab::new();
    let tables = [
        ["1,1\n2,10\n3,2\n", "1.0,1.0\n2.0,10.0\n3.0,2.0\n"],
        ["1.0,0.0\n2.0,1.0\n", "1,0\n2,1\n"],
        ["1,TRUE\n2,FALSE\n", "1,True\n2,False\n"],
    ];
    for rows in tables {
        for (name, rows) in ["a", "b"].into_iter().zip(rows) {
            lab.write("t.csv", format!("x,class\n{}", rows.repeat(30)));
            lab.ok(&format!("import {name} t.csv --categorical x"));
        }
        let run = lab.run("fit a --learner tree --test-on b");
        assert_eq!(lab.metric(run, "test", "f1"), 1.0);
        assert_eq!(lab.json("predictions last --errors"), serde_json::json!([]));
        assert_eq!(lab.metric(lab.run("apply last t.csv"), "test", "f1"), 1.0);
    }
}
