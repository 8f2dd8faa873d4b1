//! Tables on their way in and out: import, export, apply, evaluate and joins.

use crate::lab::Lab;

/// With a tree, as run 1, that predicts `class` from `x`.
fn with_model() -> Lab {
    let lab = Lab::new();
    lab.write("train.csv", format!("x,class\n{}", "0,0\n1,1\n".repeat(30)));
    lab.ok("import t train.csv");
    lab.ok("fit t --learner tree");
    lab
}

#[test]
fn apply_gives_the_input_back_as_it_was_typed() {
    let lab = with_model();
    lab.write(
        "new.csv",
        "section;word;id;x\n1.10;?;007;0.0\n1.1;\"NA\";1,234;1\n",
    );
    lab.ok("apply 1 new.csv --out out.csv");
    let expected =
        "section,word,id,x,predicted,score\n1.10,?,007,0.0,0,0\n1.1,\"NA\",\"1,234\",1,1,1\n";
    assert_eq!(lab.read("out.csv"), expected);
    lab.ok("apply 1 new.csv --out out.parquet");
    lab.ok("import back out.parquet --label predicted");
    assert!(
        lab.ok("export back --features section")
            .ends_with("1.10,0\n1.1,1\n")
    );
}

#[test]
fn labels_written_as_floats_score_as_the_same_classes() {
    let lab = with_model();
    lab.write("new.csv", "x,class,guess\n0,0.0,0\n1,1.0,1\n");
    for line in [
        "apply 1 new.csv",
        "evaluate new.csv --gold class --predicted guess --positive 1",
    ] {
        assert_eq!(lab.metric(lab.run(line), "test", "f1"), 1.0, "{line}");
    }
}

#[test]
fn a_libsvm_file_to_predict_need_not_mention_every_feature() {
    let lab = Lab::new();
    lab.write("train", "1 1:1 3:1\n0 1:1\n".repeat(30));
    lab.write("new", "0 1:1\n");
    lab.ok("import t train");
    lab.ok("fit t --learner tree");
    assert_eq!(lab.metric(lab.run("apply 1 new"), "test", "accuracy"), 1.0);
}

#[test]
fn an_export_in_any_format_imports_to_the_same_hash() {
    let lab = Lab::new();
    lab.write("t.csv", "word,x,class\nNA,1,NA\n?,,EU\nit,2.5,EU\n");
    let hash = lab.json("import t t.csv --missing-only ''")["hash"].clone();
    for file in ["back.csv", "back.parquet", "back.feather"] {
        lab.ok(&format!("export t --out {file}"));
        assert_eq!(
            lab.json(&format!("import back {file}"))["hash"],
            hash,
            "{file}"
        );
    }
}

#[test]
fn export_keeps_the_features_of_a_list_or_a_run_with_the_label_and_the_group() {
    let lab = Lab::with_pairs();
    let header = |features: &str| {
        let content = lab.ok(&format!("export pairs --features {features}"));
        let mut names: Vec<String> = content
            .lines()
            .next()
            .unwrap()
            .split(',')
            .map(String::from)
            .collect();
        names.sort();
        names
    };
    let run = lab.run("select pairs --learner tree --search greedy --top 2");
    let mut expected = [lab.selected(run), vec!["anaph_id".into(), "class".into()]].concat();
    expected.sort();
    assert_eq!(header(&run.to_string()), expected);
    assert_eq!(header(&lab.selected(run).join(",")), expected);
    assert!(
        lab.fails("export pairs --features nothing")
            .contains("no feature named 'nothing'")
    );
}

#[test]
fn export_finds_a_column_by_its_indicator_or_in_another_case() {
    let lab = Lab::new();
    lab.write("t.csv", "a.b,Size,other,class\nx.y,1,5,p\nz,2,7,q\n");
    lab.ok("import t t.csv");
    let expected = "a.b,Size,class\nx.y,1,p\nz,2,q\n";
    assert_eq!(lab.ok("export t --features size,a.b.x.y"), expected);
    lab.ok("export t --features size,a.b.x.y --out some.csv");
    assert_eq!(lab.read("some.csv"), expected);
}

#[test]
fn join_keys_keep_their_digits_and_forgive_a_float() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "code,doc,x,class\n1.1,1,1,a\n1.10,1,2,b\n007,2,3,a\n7,2,4,b\n",
    );
    lab.write(
        "more.csv",
        "code,doc,extra\n7,2.0,4\n007,2.0,3\n1.10,1.0,2\n1.1,1.0,1\n",
    );
    lab.ok("import t t.csv --ignore code --group doc");
    lab.ok("derive t --as joined --join more.csv --key code,doc");
    let joined = lab.ok("export joined --features extra");
    assert_eq!(joined, "doc,class,extra\n1,a,1\n1,b,2\n2,a,3\n2,b,4\n");
}

#[test]
fn import_points_out_ids_free_text_and_a_label_of_measurements() {
    let lab = Lab::new();
    let row = |row: usize| format!("{row},Ship number {row},{},{row}.5\n", row % 3);
    lab.write(
        "t.csv",
        format!(
            "PassengerId,Name,deck,fare\n{}",
            String::from_iter((1..50).map(row))
        ),
    );
    let notes = lab.notes("import t t.csv");
    for expected in [
        "'PassengerId' (a row counter)",
        "'Name' (free text)",
        "'fare' holds 49 different numbers",
    ] {
        assert!(notes.contains(expected), "{notes}");
    }
    assert!(!notes.contains("deck"));
}

#[test]
fn the_quote_flag_overrides_the_guess() {
    let lab = Lab::new();
    lab.write("t.csv", "word,class\n\"a\",x\nb,y\n");
    lab.ok("import t t.csv --quote none");
    assert_eq!(lab.ok("export t"), "word,class\n\"\"\"a\"\"\",x\nb,y\n");
    assert!(
        lab.misused("import t t.csv --quote double")
            .contains("one punctuation mark")
    );
}

#[test]
fn a_script_may_end_its_lines_in_carriage_returns() {
    let lab = Lab::new();
    lab.write("t.csv", "x,class\n1,a\n2,b\n");
    lab.write("old.txt", "# mine\rimport one t.csv\r");
    assert!(
        lab.script("# mine\rsource old.txt\rimport two t.csv\r")
            .status
            .success()
    );
    assert_eq!(lab.count("datasets"), 2);
}

#[test]
fn weights_go_with_their_rows_and_new_rows_need_none() {
    let lab = Lab::new();
    lab.write("t.csv", "x,w,class\n1,2,a\n2,0,b\n3,0.5,b\n");
    lab.ok("import t t.csv --weight w");
    lab.ok("derive t --as u --add 'twice=2 * x'");
    lab.ok("subset u --where 'x != 2' --as v");
    assert_eq!(
        lab.ok("export v --features twice"),
        "w,class,twice\n2,a,2\n0.5,b,6\n"
    );
    assert!(
        lab.fails("subset u --where 'x = 2' --as none")
            .contains("every weight")
    );
    let apply = format!("apply {} new.csv", lab.run("fit v --learner tree"));
    lab.write("new.csv", "x,w\n1,\n");
    lab.ok(&format!("{apply} --out p.csv"));
    lab.write("new.csv", "x,class\n1,a\n");
    assert!(lab.notes(&apply).contains("counts once"));
    lab.write("new.csv", "x,w,class\n1,,a\n");
    assert!(lab.fails(&apply).contains("line 2: the weight"));
}

#[test]
fn a_new_matrix_is_scored_by_its_file_of_labels() {
    let lab = Lab::new();
    lab.write(
        "m.csv",
        "gene,a,b,c,d,e,f\nTP53,1,9,2,8,1,9\nMYC,4,4,5,5,6,6\n",
    );
    lab.write(
        "l.csv",
        "id,status\na,no\nb,yes\nc,no\nd,yes\ne,no\nf,yes\n",
    );
    lab.write("l.cls", "6 2 1\n# no yes\n0 1 0 1 0 1\n");
    lab.ok("import t m.csv --transpose --labels l.csv");
    let model = lab.run("fit t --learner knn --k 1 --metric sensitivity --features TP53");
    for labels in ["l.csv", "l.cls"] {
        let run = lab.run(&format!(
            "apply {model} m.csv --transpose --labels {labels}"
        ));
        assert_eq!(lab.metric(run, "test", "accuracy"), 1.0);
    }
    assert!(
        lab.ok("bootstrap last --metric sensitivity --reps 200")
            .contains("recall")
    );
}
