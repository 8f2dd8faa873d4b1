//! Small synthetic cases, held to the answers of other tools. The scripts in `tests/references/` made them.

use crate::lab::{Lab, repository};

/// The rows of one of the reference files, without its header.
fn reference(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(repository("tests/references").join(name)).unwrap();
    let fields = |line: &str| line.split(',').map(String::from).collect();
    text.lines().skip(1).map(fields).collect()
}

fn lab() -> Lab {
    let lab = Lab::new();
    for name in ["train.csv", "test.csv", "key.jsonl", "response.jsonl"] {
        std::fs::copy(repository("tests/references").join(name), lab.path(name)).unwrap();
    }
    lab.ok("import classes --train train.csv --test test.csv --label class --ignore amount");
    lab.ok("import amounts --train train.csv --test test.csv --label amount --ignore class");
    lab
}

fn assert_near(own: f64, expected: &str, tolerance: f64) {
    let gap = own - expected.parse::<f64>().unwrap();
    assert!(gap.abs() < tolerance, "{own} is not {expected}");
}

#[test]
fn trees_with_missing_values_answer_as_rpart_does() {
    let lab = lab();
    let [classes, amounts] = ["classes", "amounts"].map(|name| {
        lab.ok(&format!("fit {name} --learner tree"));
        lab.json("predictions last")
    });
    let answers = reference("rpart.csv");
    assert_eq!(answers.len(), 60);
    for (row, answer) in answers.iter().enumerate() {
        assert_eq!(classes[row]["predicted"], answer[0], "row {row}");
        assert_near(
            amounts[row]["predicted"].as_f64().unwrap(),
            &answer[1],
            1e-9,
        );
    }
}

#[test]
fn linear_models_have_glmnets_coefficients() {
    let lab = lab();
    for (column, words) in [(1, "classes"), (2, "amounts --alpha 0.5")] {
        let run = lab.run(&format!(
            "fit {words} --learner linear --lambda 0.05 --features b,noise,near_a"
        ));
        for answer in reference("glmnet.csv") {
            let feature = &answer[0];
            let own = lab.value(&format!("SELECT total(value) FROM coefficients WHERE run_id = {run} AND feature = '{feature}'"));
            assert_near(own, &answer[column], 1e-4);
        }
    }
}

#[test]
fn chains_score_as_in_a_port_of_the_conll_scorer() {
    let lab = lab();
    let run = lab.run("score key.jsonl response.jsonl");
    let answers = reference("scorch.csv");
    assert_eq!(answers.len(), 15);
    for answer in answers {
        assert_near(lab.metric(run, "test", &answer[0]), &answer[1], 1e-9);
    }
}
