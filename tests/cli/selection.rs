//! Regression, metrics from scores, and the searches that find planted features.

use crate::lab::{Draws, Lab};

/// Tables of twelve synthetic columns. `sum` and `side` depend on x3 and x7, and `crossed` on the two only together.
fn planted() -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(1));
    let names = Vec::from_iter((0..12).map(|column| format!("x{column}")));
    let mut text = format!("{},sum,side,crossed\n", names.join(","));
    for _ in 0..400 {
        let row = Vec::from_iter((0..13).map(|_| draws.below(2001) as f64 / 1000.0 - 1.0));
        let sum = row[3] - row[7] + row[12] / 10.0;
        let cells = Vec::from_iter(row[..12].iter().map(|cell| format!("{cell:.3}")));
        text += &format!(
            "{},{sum:.4},{},{}\n",
            cells.join(","),
            sum > 0.0,
            row[3] * row[7] > 0.0
        );
    }
    lab.write("planted.csv", text);
    for (label, others) in [
        ("sum", "side,crossed"),
        ("side", "sum,crossed"),
        ("crossed", "sum,side"),
    ] {
        lab.ok(&format!(
            "import {label} planted.csv --split 70,0,30 --label {label} --ignore {others}"
        ));
    }
    lab
}

fn chosen(lab: &Lab, words: &str) -> Vec<String> {
    let mut features = lab.selected(lab.run(&format!("select {words}")));
    features.sort();
    features
}

#[test]
fn each_search_finds_the_planted_pair_and_reproduces() {
    let lab = planted();
    for words in [
        "sum --learner linear --search lasso",
        "sum --learner linear --search rfe",
        "sum --learner knn --search greedy",
        "side --learner linear --search rfe --metric log_loss",
        "sum --learner auto",
    ] {
        assert_eq!(chosen(&lab, words), ["x3", "x7"], "{words}");
    }
    // A pair that helps only together is harder to tell from chance, so some noise may come with it.
    for words in [
        "crossed --learner knn --search boruta",
        "crossed --learner auto",
    ] {
        let features = chosen(&lab, words);
        let has_pair = ["x3", "x7"]
            .iter()
            .all(|&name| features.contains(&name.into()));
        assert!(has_pair && features.len() <= 4, "{words}: {features:?}");
    }
    assert_eq!(
        lab.ok("reproduce --all --threads 1")
            .matches("identical")
            .count(),
        7
    );
}

#[test]
fn a_kept_feature_is_in_every_set() {
    let lab = planted();
    for search in [
        "ranked", "greedy", "backward", "auto", "lasso", "rfe", "boruta",
    ] {
        let features = chosen(
            &lab,
            &format!("side --learner linear --search {search} --keep x0"),
        );
        assert!(features.iter().any(|feature| feature == "x0"), "{search}");
    }
}

#[test]
fn every_learner_of_numbers_explains_a_sum_and_the_others_say_that_they_cannot() {
    let lab = planted();
    for learner in ["tree", "knn", "boost", "linear", "forest", "blend"] {
        let run = lab.run(&format!("fit sum --learner {learner} --features x3,x7"));
        assert!(lab.metric(run, "test", "r2") > 0.75, "{learner}");
    }
    lab.ok("bootstrap last --metric mae");
    assert!(lab.value::<bool>("SELECT low < estimate AND estimate < high FROM intervals"));
    for words in [
        "sum --learner lem2",
        "sum --metric auc",
        "side --metric rmse",
    ] {
        let output = lab.command(&format!("select {words}")).output().unwrap();
        assert!(
            !output.status.success() && output.stderr.starts_with(b"error: "),
            "{words}"
        );
    }
}

#[test]
fn scores_give_the_metrics_that_can_be_counted_by_hand() {
    let lab = Lab::new();
    lab.write(
        "theirs.csv",
        "gold,chance\n1,0.9\n0,0.8\n1,0.6\n0,0.6\n0,0.1\n",
    );
    let run = lab.run("evaluate theirs.csv --gold gold --score chance");
    let brier = (0.01 + 0.64 + 0.16 + 0.36 + 0.01) / 5.0;
    for (name, expected) in [
        ("auc", 4.5 / 6.0),
        ("pr_auc", 0.75),
        ("brier", brier),
        ("balanced_accuracy", 2.0 / 3.0),
    ] {
        assert!(
            (lab.metric(run, "test", name) - expected).abs() < 1e-12,
            "{name}"
        );
    }
}

#[test]
fn every_figure_of_a_search_is_drawn() {
    let lab = planted();
    for (words, figures) in [
        (
            "side --learner linear --search lasso",
            "sizes coefficients roc precision-recall calibration",
        ),
        ("sum --learner forest --search boruta", "shadows predicted"),
    ] {
        lab.ok(&format!("select {words}"));
        for figure in figures.split(' ') {
            lab.ok(&format!("plot last --figure {figure} --out {figure}.svg"));
            assert!(
                !lab.read(&format!("{figure}.svg")).contains("NaN"),
                "{figure}"
            );
        }
    }
}

#[test]
fn duseks_study_tests_selection_against_all_features_and_names_stalled_searches() {
    let (lab, mut draws) = (Lab::new(), crate::lab::Draws::new(3));
    // The class follows `lure` a little, and `a` with `b` wholly. Neither of those helps without the other.
    let mut text = "lure,a,b,class\n".to_string();
    for _ in 0..800 {
        let [a, b, slip] = [2, 2, 4].map(|bound| draws.below(bound));
        text += &format!("{},{a},{b},{}\n", a ^ b ^ usize::from(slip == 0), a ^ b);
    }
    lab.write("t.csv", text);
    lab.ok("import t t.csv --split 50,25,25");
    let study =
        lab.json("study dusek t --on dev --k 3 --cp 0.01 --repeats 1 --pool lure,a,b --start lure");
    for gain in study["gains"].as_array().unwrap() {
        let f1 = |run: &str| lab.metric(gain[run].as_i64().unwrap(), "test", "f1");
        assert_eq!(gain["gain"], f1("run") - f1("all_run"));
    }
    assert_eq!(study["gains"][0]["all"], 1.0);
    let page = lab.ok("show last").replace('\n', " ");
    assert!(page.contains("Stalled: 2 of 4 kNN searches"), "{page}");
}
