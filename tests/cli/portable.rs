//! Models that travel as files.

use crate::lab::{Draws, Lab};

/// Another lab, with an empty store, the model of the last run as `m.model`, and these files.
fn elsewhere(lab: &Lab, files: &[&str]) -> Lab {
    lab.ok("export last --out m.model");
    let other = Lab::new();
    for file in files.iter().chain(&["m.model"]) {
        std::fs::copy(lab.path(file), other.path(file)).unwrap();
    }
    other
}

/// The model's file, unpacked.
fn contents(lab: &Lab) -> String {
    let bytes = std::fs::read(lab.path("m.model")).unwrap();
    let frame = bytes
        .windows(4)
        .position(|start| start == [0x28, 0xb5, 0x2f, 0xfd]);
    let plain = zstd::decode_all(&bytes[frame.unwrap()..]).unwrap();
    String::from_utf8_lossy(&plain).into_owned()
}

/// Days in order, with a remark that no model reads. `new.csv` has the later ones.
fn with_days() -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(1));
    let mut row = |day: usize| {
        let (a, b) = (draws.below(50), draws.below(50));
        format!("{day},{a},{b},private{},{}\n", a % 3, a + 2 * b + day % 7)
    };
    for (file, days) in [("t.csv", 0..200), ("new.csv", 200..220)] {
        lab.write(
            file,
            format!("t,a,b,remark,y\n{}", String::from_iter(days.map(&mut row))),
        );
    }
    lab.ok("import t t.csv --time t --label y --ignore remark");
    lab
}

#[test]
fn a_table_s_model_answers_alike_in_an_empty_store_whose_run_can_be_handed_on() {
    let lab = Lab::with_pairs();
    lab.ok("fit pairs --learner boost --trees 5");
    let other = elsewhere(&lab, &["pairs.csv"]);
    lab.ok("apply 1 pairs.csv --out a.csv --probabilities");
    let notes = other.notes("apply m.model pairs.csv --out a.csv --probabilities");
    assert!(notes.contains("lacks the model's training data"), "{notes}");
    other.ok("predict m.model pairs.csv --out b.csv --probabilities");
    assert!(lab.read("a.csv") == other.read("a.csv") && lab.read("a.csv") == other.read("b.csv"));

    assert!(other.fails("explain 1").contains("training rows"));
    assert!(other.ok("history").starts_with("apply m.model pairs.csv"));
    std::fs::remove_file(other.path("m.model")).unwrap();
    other.ok("compact");
    other.ok("doctor");
    assert!(other.ok("bundle 1 --out b.db").contains("m.model"));
    let third = Lab::new();
    third.ok(&format!("merge {}", other.path("b.db").display()));
    assert!(third.ok("reproduce 1").contains("identical"));

    // Where the training rows are known, they still give no estimate.
    let run = lab.run("apply m.model pairs.csv");
    assert_eq!(lab.count(&format!("estimates WHERE run_id = {run}")), 0);
}

#[test]
fn derived_columns_travel_with_no_rows_but_those_that_a_lag_reads() {
    for (definition, holds_rows) in [
        ("c=a + 2 * b", false),
        ("c=a + 2 * b + lag(y, 7) OVER (ORDER BY t) / 9", true),
    ] {
        let lab = with_days();
        lab.ok(&format!("derive t --as u --add '{definition}'"));
        lab.ok("fit u --learner linear");
        let notes = lab.notes("export last --out m.model");
        assert_eq!(notes.contains("200 rows"), holds_rows, "{notes}");
        assert!(!contents(&lab).contains("private"));
        let other = elsewhere(&lab, &["new.csv"]);
        lab.ok("apply last new.csv --out a.csv");
        other.ok("apply m.model new.csv --out a.csv");
        assert_eq!(lab.read("a.csv"), other.read("a.csv"));
    }
}

#[test]
fn a_resolver_answers_alike_in_an_empty_store_and_holds_no_sentence() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --mentions detect --trees 5 --train-fraction 0.2");
    let other = elsewhere(&lab, &["test.conllu"]);
    lab.ok("apply 1 test.conllu --out a.conllu");
    other.ok("apply m.model test.conllu --out a.conllu");
    assert!(lab.read("a.conllu") == other.read("a.conllu"));
    assert!(other.ok("reproduce 1").contains("identical"));
    let (held, corpus) = (contents(&lab), lab.read("train.conllu"));
    assert!(!held.contains("boat") && corpus.contains("boat"));
    assert!(
        other
            .fails("predict m.model test.conllu --out b.csv")
            .contains("is a resolver")
    );
}

#[test]
fn what_is_no_whole_model_is_refused_and_nothing_is_stored() {
    let lab = with_days();
    lab.ok("fit t");
    assert!(
        lab.misused("export t --out m.model")
            .contains("is a dataset")
    );
    assert!(
        lab.misused("export 1 --split test --out m.model")
            .contains("whole")
    );
    let other = elsewhere(&lab, &["new.csv"]);
    let bytes = std::fs::read(lab.path("m.model")).unwrap();
    other.write("cut.model", &bytes[..bytes.len() - 1]);
    other.write("empty.model", "");
    for (file, cause) in [
        ("cut.model", "cut short"),
        ("empty.model", "not a coreflab model"),
        ("new.csv", "not a coreflab model"),
        ("absent.model", "cannot be read"),
    ] {
        let message = other.fails(&format!("apply {file} new.csv"));
        assert!(
            message.contains(file) && message.contains(cause),
            "{message}"
        );
    }
    assert_ne!(other.exit_code("apply m.model new.csv --out m.model"), 0);
    assert_eq!(std::fs::read(other.path("m.model")).unwrap(), bytes);
    assert_eq!(other.count("runs") + other.count("blobs"), 0);
    lab.ok("rank t");
    assert!(
        lab.fails("export last --out r.model")
            .contains("has no model")
    );
}
