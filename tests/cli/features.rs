//! Declared features: their list, their names in what is printed, and leaving them out.

use crate::lab::{Lab, repository};

const SETS: [&str; 3] = ["rich", "soon", "pronoun"];

fn with_demo() -> Lab {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    lab
}

#[test]
fn the_list_has_each_extracted_column_with_its_kind() {
    let lab = with_demo();
    for set in SETS {
        lab.ok(&format!("extract demo --features {set} --as {set}"));
        let mut stored: Vec<String> = lab.column(&format!(
            "SELECT json_array(name, kind) FROM columns WHERE dataset = '{set}'"
        ));
        let listed = lab.json(&format!("features {set}"));
        let mut declared = Vec::new();
        for row in listed.as_array().unwrap() {
            assert!(row["meaning"].as_str().unwrap().contains(' '), "{row}");
            assert!(row["group"] != "" && row["values"] != "", "{row}");
            declared.push(format!("[{},{}]", row["name"], row["kind"]));
        }
        stored.sort_unstable();
        declared.sort_unstable();
        assert_eq!(stored, declared);
    }
}

#[test]
fn the_manuals_tables_are_those_that_the_command_prints() {
    let lab = Lab::new();
    let page = std::fs::read_to_string(repository("docs/features.md")).unwrap();
    let mut expected = page.split("\n## `rich`\n").next().unwrap().to_string();
    for set in SETS {
        let tables = lab.ok(&format!("features {set} --vectors --format markdown"));
        expected += &format!("\n## `{set}`\n\n{tables}");
    }
    if page != expected {
        let fresh = concat!(env!("CARGO_TARGET_TMPDIR"), "/features.md");
        std::fs::write(fresh, expected).unwrap();
        panic!("docs/features.md differs from the declarations; copy {fresh} over it");
    }
}

#[test]
fn people_read_the_names_of_values_and_programs_read_the_codes() {
    let lab = with_demo();
    lab.ok("extract demo --features rich --as pairs");
    lab.ok("subset pairs --as near --where 'sent_dist < 3'");
    assert!(
        lab.ok("describe near --format markdown")
            .contains("feminine (2)")
    );
    assert!(!lab.ok("describe near --format json").contains("feminine"));

    for learner in ["c45", "lem2 --threshold 0.3"] {
        let run = lab.run(&format!(
            "fit near --learner {learner} --features head_match"
        ));
        let printed = |format| lab.ok(&format!("model {run} --format {format}"));
        assert!(printed("markdown").contains("nothing"), "{learner}");
        assert!(!printed("json").contains("nothing"), "{learner}");
    }
}

#[test]
fn a_users_own_table_is_not_read_by_the_legend_of_a_feature_set() {
    let lab = Lab::new();
    lab.write("own.csv", "cand_gender,class\n1,a\n2,b\n1,a\n2,b\n");
    lab.ok("import own own.csv");
    assert!(!lab.ok("describe own").contains("feminine"));
}

#[test]
fn show_says_when_a_first_pass_saw_the_features_that_were_left_out() {
    let lab = with_demo();
    let is_warned_of = |is_first_revision: bool, flags: &str| {
        let run = lab.run(&format!("resolve demo --trees 5 {flags}"));
        if is_first_revision {
            let edit = "UPDATE runs SET spec = json_remove(spec, '$.revision') WHERE id = ?";
            let store = rusqlite::Connection::open(lab.path("coreflab.db")).unwrap();
            store.execute(edit, [run]).unwrap();
        }
        let notes = lab.notes(&format!("show {run}"));
        notes.contains("first pass saw every feature")
    };
    assert!(is_warned_of(true, "--use distance"));
    assert!(!is_warned_of(true, ""));
    assert!(!is_warned_of(false, "--use distance"));
}

/// A CoNLL-U file with the forms, lemmas and FEATS of its words in reverse order.
fn garbled(file: &str) -> String {
    let lines = file.lines().filter(|line| !line.starts_with("# text"));
    let mut rows: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
    let words: Vec<Vec<&str>> = rows.iter().filter(|row| row.len() == 10).cloned().collect();
    let own = rows.iter_mut().filter(|row| row.len() == 10);
    for (row, other) in own.zip(words.iter().rev()) {
        for column in [1, 2, 5] {
            row[column] = other[column];
        }
    }
    rows.iter().map(|row| row.join("\t") + "\n").collect()
}

#[test]
fn what_is_left_out_cannot_change_the_chains() {
    let lab = with_demo();
    for file in ["train.conllu", "dev.conllu", "test.conllu"] {
        let text = std::fs::read_to_string(repository("data/demo").join(file)).unwrap();
        lab.write(file, garbled(&text));
    }
    lab.ok("import-corpus garbled --train train.conllu --dev dev.conllu --test test.conllu");
    let [plain, blind] = ["demo", "garbled"].map(|corpus| {
        let run = lab.run(&format!(
            "resolve {corpus} --trees 30 --rate 0.2 \
                 --use sent_dist,mention_dist,appositive,anaph_pos,cand_pos"
        ));
        lab.metric(run, "test", "conll_f")
    });
    assert!(plain > 0.1 && plain == blind, "{plain} {blind}");
}
