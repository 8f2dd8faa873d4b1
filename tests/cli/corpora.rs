//! From files of documents to chains and scores.

use crate::lab::Lab;

fn conll(marks: &[&str]) -> String {
    let tokens: String = marks
        .iter()
        .map(|marks| format!("d 0 0 w {marks}\n"))
        .collect();
    format!("#begin document d\n{tokens}#end document\n")
}

#[test]
fn a_corpus_is_known_by_its_content_and_a_bad_bracket_stores_nothing() {
    let lab = Lab::with_corpus();
    std::fs::create_dir(lab.path("folder")).unwrap();
    lab.write("folder/README.md", "About the corpus");
    lab.write(
        "folder/other-name.txt",
        format!("\u{feff}{}", lab.read("train.conllu").replace('\n', "\r\n")),
    );
    assert!(
        lab.notes("import-corpus copy --train folder --dev dev.conllu --test test.conllu")
            .contains("skipped")
    );
    assert_eq!(lab.count("(SELECT DISTINCT hash FROM versions)"), 1);
    lab.write("bad.conll", conll(&["(1)", "(2", "-"]));
    assert!(
        lab.fails("import-corpus bad bad.conll")
            .contains("bad.conll, line 3")
    );
    assert!(
        lab.fails("score test.conllu dev.conllu")
            .contains("document 1 is")
    );
    assert_eq!((lab.count("blobs"), lab.count("runs")), (1, 0));
}

#[test]
fn each_system_writes_what_it_scored_and_reproduces_without_the_files() {
    let lab = Lab::with_corpus();
    for flags in [
        "--system soon",
        "--system jia",
        "--system yang",
        "--system zhang",
        "--trees 30 --mentions detect",
    ] {
        let run = lab.run(&format!(
            "resolve demo {flags} --match head --out out.conllu"
        ));
        let scored = lab.run("score test.conllu out.conllu");
        let applied = lab.run(&format!("apply {run} test.conllu --out again.conllu"));
        let [own, scored, applied] =
            [run, scored, applied].map(|run| lab.metric(run, "test", "conll_f"));
        assert!(
            own > 0.3 && own == scored && own == applied,
            "{flags}: {own} {scored} {applied}"
        );
        assert_eq!(lab.read("out.conllu"), lab.read("again.conllu"));
        let command: String = lab.value(&format!("SELECT command FROM runs WHERE id = {run}"));
        assert_eq!(
            lab.digest(&command),
            lab.digest(&format!("show {run}")),
            "{command}"
        );
    }
    ["train.conllu", "test.conllu", "out.conllu"]
        .iter()
        .for_each(|file| std::fs::remove_file(lab.path(file)).unwrap());
    lab.ok("reproduce --all --threads 3");
}

#[test]
fn stored_pairs_give_the_same_chains_as_the_corpus_does() {
    // Under `--link entity`, only a resolver of the corpus keeps people apart by their names.
    let lab = Lab::with_corpus();
    for (features, learner) in [
        ("soon", "c45"),
        ("rich", "boost --trees 30 --patience 0 --link best"),
    ] {
        lab.ok(&format!("extract demo --features {features} --as pairs"));
        let direct = lab.run(&format!(
            "resolve demo --features {features} --learner {learner}"
        ));
        let stored = lab.run(&format!("resolve demo --pairs pairs --learner {learner}"));
        assert_eq!(
            lab.metric(direct, "test", "conll_f"),
            lab.metric(stored, "test", "conll_f")
        );
        let applied = lab.run(&format!("apply {stored} test.conllu"));
        assert_eq!(
            lab.metric(applied, "test", "conll_f"),
            lab.metric(stored, "test", "conll_f")
        );
    }
    lab.ok("extract demo --features pronoun --as pronouns");
    assert!(
        lab.fails("resolve demo --pairs pronouns")
            .contains("--features soon or rich")
    );
}

#[test]
fn flags_that_cannot_work_are_refused_before_anything_is_stored() {
    let lab = Lab::with_corpus();
    assert!(
        lab.fails("resolve demo --use sent_dits")
            .contains("did you mean 'sent_dist'")
    );
    assert!(
        lab.fails("resolve demo --genres new")
            .contains("did you mean 'news'")
    );
    assert!(
        lab.misused("resolve demo --features pronoun")
            .contains("extract")
    );
    assert!(
        lab.misused("resolve demo --system yang --learner tree")
            .contains("their own")
    );
    assert!(
        lab.misused("resolve demo --train-fraction 0.5,1 --out x.conllu")
            .contains("sweep")
    );
    assert_eq!(lab.count("runs"), 0);
}

#[test]
fn on_dev_leaves_test_unscored_and_another_corpus_can_be_the_test() {
    let lab = Lab::with_corpus();
    let run = lab.run("resolve demo --system soon --on dev");
    assert_eq!(
        lab.count("metrics WHERE split = 'test'") + lab.count("doc_metrics WHERE split = 'test'"),
        0
    );
    lab.ok("import-corpus other dev.conllu");
    let other = lab.run("resolve demo --system soon --test-on other");
    assert_eq!(
        lab.metric(other, "test", "conll_f"),
        lab.metric(run, "dev", "conll_f")
    );
    assert!(
        !lab.ok("resolve demo --system soon --train-fraction 0.5,1")
            .contains("SELECTED ON TEST")
    );
    assert_eq!(
        lab.column::<f64>("SELECT value FROM metrics WHERE name = 'documents' ORDER BY run_id")
            [2..],
        [7.0, 14.0]
    );
}

#[test]
fn chains_and_mistakes_can_be_read() {
    let lab = Lab::with_corpus();
    let run = lab.run("resolve demo --system soon");
    let counted = lab.json(&format!(
        "sql \"SELECT count(*) AS n FROM chains WHERE run_id = {run} AND split = 'test' AND side = 'gold'\""
    ));
    assert_eq!(
        counted[0]["n"],
        lab.value::<i64>("SELECT mentions FROM corpora WHERE split = 'test'")
    );
    let errors = lab.json(&format!(
        "predictions {run} --errors --where \"genre = 'news'\""
    ));
    let is_news_error = |row: &serde_json::Value| {
        row["outcome"] != "correct" && row["document"].as_str().unwrap().starts_with("news")
    };
    assert!(
        errors
            .as_array()
            .is_some_and(|rows| !rows.is_empty() && rows.iter().all(is_news_error)),
        "{errors}"
    );
}

#[test]
fn score_says_what_it_did_with_singletons_and_repeats() {
    let lab = Lab::new();
    lab.write("key", conll(&["(0)", "(0)", "(1)"]));
    lab.write("response", conll(&["(0)|(0)", "(0)", "(1)"]));
    let printed = lab.ok("score key response");
    assert!(
        printed.contains("singletons kept") && lab.ok("show last --all").contains("Counts behind"),
        "{printed}"
    );
    assert!(
        lab.notes("score key response --singletons drop")
            .contains("repeats 1 mention")
    );
    assert!(lab.ok("show last").contains("singletons dropped"));
    assert_eq!(
        [1, 2].map(|run| lab.metric(run, "test", "ceafe_f")),
        [1.0, 1.0]
    );
}

#[test]
fn the_study_has_the_papers_six_tables_and_a_verdict_on_each_claim() {
    let lab = Lab::with_corpus();
    let study = lab.json("study jia demo --by-genre");
    assert_eq!(
        lab.count("runs WHERE kind = 'resolve' AND status = 'done' AND parent_id = 1"),
        3 * 10
    );
    let run = &study["run"];
    assert!(lab.ok(&format!("show {run} --table 6")).contains("Zhang"));
    assert!(lab.notes(&format!("show {run}")).contains("too few"));
    let claims = lab.json(&format!("show {run} --table claims_news"));
    let claim = claims
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["claim"] == "final beats Soon")
        .unwrap();
    let systems = lab.json(&format!("show {run} --table 5"));
    let gain = systems[3]["muc_f"].as_f64().unwrap() - systems[0]["muc_f"].as_f64().unwrap();
    assert!(
        (claim["gain"].as_f64().unwrap() - gain).abs() < 1e-9,
        "{claim} {systems}"
    );
    assert_eq!(lab.count("metrics WHERE split = 'test'"), 0);
    let own = lab.json("study jia demo --genres 'written=news,story' --on test");
    let alone = lab.run("resolve demo --system jia --genres news,story");
    assert_eq!(
        own["table3"][0]["muc_f"],
        lab.metric(alone, "test", "muc_f")
    );
    assert_eq!(lab.digest(own["command"].as_str().unwrap()), own["digest"]);
    lab.ok(&format!("reproduce {run}"));
}
