//! What a system gets wrong, whether it is ours or another's.

use serde_json::Value;

use crate::lab::Lab;

const OUTCOMES: [&str; 5] = [
    "correct",
    "false_link",
    "missed_link",
    "wrong_link",
    "missed_mention",
];

fn rows(lab: &Lab, line: &str) -> Vec<Value> {
    lab.json(line).as_array().unwrap().clone()
}

fn total(rows: &[Value], field: &str) -> usize {
    rows.iter()
        .map(|row| row[field].as_u64().unwrap() as usize)
        .sum()
}

#[test]
fn a_scored_file_has_the_errors_and_chains_of_the_run_that_wrote_it() {
    let lab = Lab::with_corpus();
    let own = lab.run("resolve demo --system soon --out out.conllu");
    let scored = lab.run("score test.conllu out.conllu --match exact");
    let applied = lab.run(&format!("apply {own} test.conllu"));
    let chains = "SELECT document, side, entity, mention, first, last, words FROM chains WHERE split = 'test' AND run_id";
    for line in [
        "errors RUN",
        "errors RUN --by distance",
        &format!("sql \"{chains} = RUN\""),
    ] {
        let [own, scored, applied] =
            [own, scored, applied].map(|run| rows(&lab, &line.replace("RUN", &run.to_string())));
        assert!(own.len() > 2 && own == scored && own == applied, "{line}");
    }
    let types = rows(&lab, &format!("errors {scored}"));
    assert!(types.len() == 7 && total(&types, "count") > 0);
    assert_eq!(
        rows(&lab, "sql 'SELECT DISTINCT run_id FROM chains'").len(),
        3
    );

    // Only a resolver of ours has scores for its links.
    let has_score = |run| rows(&lab, &format!("predictions {run} --where 'score > 0'")).len();
    assert!(has_score(own) > 0 && has_score(scored) == 0);

    lab.ok(&format!("report {scored} --out report.html"));
    let report = lab.read("report.html");
    assert!(
        report.contains("divided_entity")
            && report.contains("Links, by kind")
            && report.contains("(errors: ")
    );
    assert_eq!(
        lab.json(&format!("plot {scored} --out a.svg"))["figure"],
        "scores"
    );
    assert_eq!(
        lab.json(&format!("plot {scored} --out a.svg --document story_21"))["figure"],
        "chains"
    );
}

#[test]
fn apply_writes_a_corpus_as_a_viewer_and_as_rows() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --system soon");
    lab.ok("apply 1 test.conllu --out chains.html");
    let page = lab.read("chains.html");
    for error in rows(&lab, "errors last") {
        let option = format!("{} ({})", error["type"].as_str().unwrap(), error["count"]);
        assert!(page.contains(&option), "{option}");
    }
    lab.ok("apply 1 test.conllu --out chains.csv");
    let mentions = lab.read("chains.csv").lines().count() - 1;
    let entities = rows(&lab, "sql 'SELECT count FROM entities WHERE run_id = 2'");
    assert_eq!(total(&entities, "count"), mentions);
}

#[test]
fn each_breakdown_adds_up_to_the_predictions() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --system soon");
    let links = rows(&lab, "predictions last");
    for by in ["kind", "distance", "size", "genre", "document"] {
        let groups = rows(&lab, &format!("errors last --by {by}"));
        assert_eq!(total(&groups, "mentions"), links.len());
        for outcome in OUTCOMES {
            let listed = links
                .iter()
                .filter(|link| link["outcome"] == outcome.replace('_', " "));
            assert_eq!(total(&groups, outcome), listed.count(), "{by} {outcome}");
        }
    }
    let first = &links[0];
    assert_eq!(
        (&first["head"], &first["kind"], &first["distance"]),
        (&"Otto".into(), &"name".into(), &Value::Null)
    );
}

#[test]
fn a_run_that_leaves_test_unscored_has_its_errors_told_on_dev() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --system soon --on dev");
    assert_eq!(lab.json("errors last"), lab.json("errors last --split dev"));
    assert_ne!(
        lab.json("errors last"),
        lab.json("errors last --split test")
    );
}

#[test]
fn compare_lists_the_mentions_that_only_one_system_gets_right() {
    let lab = Lab::with_corpus();
    let soon = lab.run("resolve demo --system soon");
    let perfect = lab.run("score test.conllu test.conllu --match exact");
    let mistakes = rows(&lab, &format!("predictions {soon} --errors")).len();
    let answer = lab.json(&format!("compare {soon} {perfect} --reps 100"));
    assert_eq!(answer["disagreements"][0]["right"], 0);
    assert_eq!(answer["disagreements"][1]["right"], mistakes);
    assert!(answer["disagreement_sample"].as_array().unwrap().len() < mistakes);
    let all = rows(&lab, "predictions last");
    assert_eq!(all.len(), mistakes);
    assert!(all.iter().all(|row| {
        row[format!("run_{perfect}")]
            .as_str()
            .unwrap()
            .starts_with("correct")
    }));
    assert!(
        lab.ok(&format!(
            "show {} --all",
            lab.run(&format!("compare {soon} {soon} --reps 100"))
        ))
        .contains("the same mentions right")
    );
}

#[test]
fn errors_says_why_a_run_has_none() {
    let lab = Lab::with_corpus();
    lab.ok("extract demo --features soon --as pairs");
    assert!(lab.fails("errors last").contains("has no chains"));
    lab.ok("resolve demo --system soon");
    assert!(
        lab.fails("errors last --split train")
            .contains("no train chains")
    );
    assert!(
        lab.fails("errors last --by corpus")
            .contains("has one corpus")
    );
    lab.write(
        "bare.jsonl",
        r#"{"sentences": [["Ann", "left", "Bo"]], "clusters": [[[0, 0]], [[2, 2]]]}"#,
    );
    lab.ok("apply last bare.jsonl");
    assert!(lab.fails("errors last").contains("mark no coreference"));
}

#[test]
fn a_key_with_tree_heads_gives_their_score_to_a_scorer_that_reads_the_files_heads() {
    let lab = Lab::with_corpus();
    for file in ["train.conllu", "test.conllu"] {
        lab.write(file, lab.read(file).replace("-head", "-unread"));
    }
    lab.ok("import-corpus headless --train train.conllu --test test.conllu");
    let run = lab.run("resolve headless --system soon --mentions detect --match head --heads tree --out out.conllu");
    let score = |heads: &str| {
        lab.ok(&format!(
            "export headless --split test --heads {heads} --out key.conllu"
        ));
        lab.metric(lab.run("score key.conllu out.conllu"), "test", "conll_f")
    };
    assert_eq!(score("tree"), lab.metric(run, "test", "conll_f"));
    assert!(score("file") < score("tree"));
    lab.ok("extract demo --features soon --as pairs");
    assert!(
        lab.misused("export pairs --heads tree")
            .contains("is for a corpus")
    );
}
