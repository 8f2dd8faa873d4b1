//! A user's own features, slices, other data, and reviewer.

use serde_json::json;

use crate::lab::Lab;

fn small() -> Lab {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "id,x,word,class\nr1,1,Cat,no\nr2,5,dog,yes\nr3,,cow,no\n",
    );
    lab.ok("import t t.csv --ignore id");
    lab
}

#[test]
fn derived_columns_have_the_values_of_their_expressions() {
    let lab = small();
    lab.ok("derive t --as mine --add 'big=x > 2' --add 'first=lower(substr(word, 1, 1))' --add 'place=rank() OVER (ORDER BY word DESC) + big'");
    assert_eq!(
        lab.ok("export mine"),
        "id,x,word,class,big,first,place\nr1,1,Cat,no,0,c,3\nr2,5,dog,yes,1,d,2\nr3,,cow,no,,c,\n"
    );
    assert_eq!(
        lab.json("describe mine")["lineage"][0]["command"],
        "import t t.csv --ignore id"
    );
}

#[test]
fn a_bad_expression_gets_its_place_and_cause_and_stores_nothing() {
    let lab = small();
    for (expression, expected) in [
        ("x + * 2", "syntax error, at position 5"),
        ("1 + wrod", "did you mean 'word'"),
        ("\"wrod\"", "did you mean 'word'"),
        ("CLASS = 1", "is the label"),
        ("(SELECT max(class) FROM rows)", "is the label"),
        ("(SELECT count(*) FROM runs)", "no such table"),
        ("avg(x)", "one value for each row"),
    ] {
        let complaint = lab.fails(&format!("derive t --as bad --add 'f={expression}'"));
        assert!(complaint.contains(expected), "{complaint}");
    }
    assert!(
        lab.fails("derive t --as bad --add x=1")
            .contains("already a column")
    );
    assert!(
        lab.fails("subset t --as bad --where 'x > 9'")
            .contains("no row satisfies")
    );
    assert_eq!(lab.count("datasets"), 1);
}

#[test]
fn a_join_reports_unmatched_and_repeated_keys() {
    let lab = small();
    lab.write("more.csv", "id;weight\nr2;0,5\nr1;1,25\nr9;3\n");
    let notes = lab.notes("derive t --as joined --join more.csv --key id");
    assert!(
        notes.contains("1 of 3 rows are unmatched") && notes.contains("(r9)"),
        "{notes}"
    );
    assert_eq!(
        lab.json("sql 'SELECT weight FROM data_joined'"),
        json!([{"weight": 1.25}, {"weight": 0.5}, {"weight": null}])
    );
    lab.write("twice.csv", "id,weight\nr1,1\nr1,2\n");
    assert!(
        lab.fails("derive t --as bad --join twice.csv --key id")
            .contains("(r1) is repeated")
    );
    lab.write("leak.csv", "class,weight\nno,0\nyes,1\n");
    assert!(
        lab.fails("derive t --as bad --join leak.csv --key class")
            .contains("label cannot be a key")
    );
}

#[test]
fn a_breakdown_a_subset_and_the_errors_agree() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    lab.ok("subset pairs --where \"cand_fun = 'subj'\" --as subjects");
    let on_subset = lab.run("fit pairs --learner tree --test-on subjects");
    let breakdown = lab.json("show 1 --by cand_fun");
    let slice = breakdown
        .as_array()
        .unwrap()
        .iter()
        .find(|slice| slice["cand_fun"] == "subj")
        .unwrap();
    assert_eq!(slice["f1"], lab.metric(on_subset, "test", "f1"));
    let errors = lab.json("predictions 1 --errors --where \"cand_fun = 'subj' AND gold = 1\"");
    assert_eq!(slice["fn"], errors.as_array().unwrap().len());
}

#[test]
fn apply_matches_columns_by_name_and_needs_no_label() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        format!("code,x,class\n{}", "01,1,no\n02,1,yes\n".repeat(20)),
    );
    lab.ok("import t t.csv --categorical code");
    lab.run("fit t --learner tree");
    lab.write("new.csv", "X\tCode\n1\t02\n1\t01\n");
    lab.run("apply 1 new.csv --out out.csv");
    assert_eq!(
        lab.read("out.csv"),
        "x,code,predicted,score\n1,02,yes,1\n1,01,no,0\n"
    );
    lab.write("short.csv", "x,other\n1,a\n");
    assert!(lab.fails("apply 1 short.csv").contains("needs 'code'"));
    lab.ok("reproduce --all");
}

#[test]
fn apply_computes_derived_columns_again_and_names_one_that_it_cannot() {
    let lab = Lab::with_pairs();
    lab.ok(
        "derive pairs --as mine --add 'both=gen_agree * num_agree' --add 'near=both / cand_ord'",
    );
    lab.ok("subset mine --where \"split = 'test' OR cand_ord < 4\" --as fewer");
    let model = lab.run("fit fewer --learner tree --cp 0.001 --features near,cand_fun");
    lab.ok("export pairs --split test --out test.csv");
    assert!(
        lab.notes("apply 1 test.csv")
            .contains("derive --add`: near")
    );
    let own = lab.metric(model, "test", "f1");
    assert!(own > 0.3);
    assert_eq!(lab.metric(2, "test", "f1"), own);
    lab.ok("reproduce 2");

    lab.write("short.csv", "cand_fun,gen_agree,cand_ord\nobj,1,2\n");
    let refusal = lab.fails("apply 1 short.csv");
    assert!(refusal.contains("'near', which is computed from 'num_agree'"));
    lab.write("given.csv", "cand_fun,near\nobj,1\n");
    assert!(!lab.notes("apply 1 given.csv").contains("computed"));
}

#[test]
fn a_learning_curve_has_nested_samples_and_intervals() {
    let lab = Lab::with_pairs();
    let page = lab.json("fit pairs --learner tree --train-fraction 0.1,0.5,1");
    assert!(
        page["runs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|point| point["low"].as_f64() <= point["test_f1"].as_f64()
                && point["high"].is_f64())
    );
    let rows =
        |run| format!("SELECT row FROM predictions WHERE run_id = {run} AND split = 'train'");
    assert_eq!(
        lab.json(&format!("sql \"{} EXCEPT {}\"", rows(2), rows(3))),
        json!([])
    );
    assert_eq!(
        lab.metric(4, "test", "f1"),
        lab.metric(lab.run("fit pairs --learner tree"), "test", "f1")
    );
    assert_eq!(
        lab.json("plot 1 --out curve.svg")["figure"],
        "learning-curve"
    );
}

#[test]
fn a_bundle_holds_what_its_runs_need_and_no_more() {
    let lab = Lab::with_pairs();
    lab.ok("import private pairs.csv");
    lab.run("rank private");
    lab.run("fit pairs --cp 0.1,0.01");
    lab.run("bootstrap 3 --reps 50");
    lab.ok("bundle last --out paper.db");
    let reviewer = Lab::new();
    std::fs::copy(lab.path("paper.db"), reviewer.path("coreflab.db")).unwrap();
    assert_eq!(
        reviewer.column::<String>("SELECT kind FROM runs ORDER BY id"),
        ["fit", "bootstrap"]
    );
    assert_eq!(
        reviewer.column::<String>("SELECT name FROM datasets"),
        ["pairs"]
    );
    reviewer.ok("reproduce --all");
    assert_eq!(
        reviewer.ok("cite last").split_once("UUID").unwrap().1,
        lab.ok("cite last").split_once("UUID").unwrap().1
    );
}

#[test]
fn a_bundle_without_data_has_no_word_of_them_and_reproduces_after_an_import() {
    let lab = Lab::new();
    let rows: String = (0..200)
        .map(|row| {
            format!(
                "{},{},{}\n",
                ["zebrawood", "quillwort"][row % 2],
                row % 7,
                row % 2
            )
        })
        .collect();
    lab.write("t.csv", format!("word,x,class\n{rows}"));
    let import = "import t t.csv --split 60,20,20";
    let script = format!(
        "{import}\nfit t --learner tree\nfit t --learner lem2\nselect t --search ranked --one-hot --resamples 2\nbundle 1 2 3 --out paper.db --without-data\n"
    );
    assert!(lab.script(&script).status.success());
    let bytes = String::from_utf8_lossy(&std::fs::read(lab.path("paper.db")).unwrap()).into_owned();
    assert!(!bytes.contains("zebrawood") && !bytes.contains("quillwort"));
    let blobs = "--db paper.db sql 'SELECT count(*) AS n FROM blobs WHERE hash NOT IN (SELECT hash FROM artifacts)'";
    assert_eq!(lab.json(blobs)[0]["n"], 0);
    assert!(lab.fails("--db paper.db reproduce --all").contains(import));
    lab.ok("--db paper.db import theirs t.csv --split 60,20,20");
    lab.ok("--db paper.db reproduce --all");
    lab.ok("--db paper.db doctor");
}
