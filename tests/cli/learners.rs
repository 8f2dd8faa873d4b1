//! Learners, reducts and vector kernels through the command line.

use std::fmt::Write;

use crate::lab::Lab;

#[test]
fn every_simd_level_that_is_present_gives_the_same_digest() {
    let lab = Lab::with_pairs();
    // Forty numeric columns take kNN's scan in place of its index.
    let mut numbers =
        (0..40).fold(String::new(), |header, at| header + &format!("x{at},")) + "class\n";
    for row in 1..200 {
        (3..43).for_each(|at| write!(numbers, "{}.5,", row * row * at % 97).unwrap());
        writeln!(numbers, "{}", row % 2).unwrap();
    }
    lab.write("numbers.csv", numbers);
    lab.ok("import numbers numbers.csv --split 60,20,20");
    let lines = [
        "rank pairs --by jmi --one-hot",
        "fit pairs --learner knn --weights inverse-square --scale z",
        "fit numbers --learner knn --weights inverse-square",
        "select pairs --learner tree --cp 0.01",
    ];
    let mut present = 0;
    for level in ["scalar", "avx2", "avx512", "neon"] {
        let run = |line: &str| {
            lab.command(line)
                .env("COREFLAB_SIMD", level)
                .output()
                .unwrap()
        };
        let probe = run("datasets");
        if probe.status.success() {
            lines
                .iter()
                .for_each(|line| assert!(run(line).status.success(), "{line} with {level}"));
            present += 1;
        } else {
            assert!(String::from_utf8_lossy(&probe.stderr).contains("COREFLAB_SIMD"));
        }
    }
    assert!(present > 0);
    assert_eq!(lab.count("runs"), present * 4);
    assert_eq!(lab.count("(SELECT DISTINCT digest FROM runs)"), 4);
}

#[test]
fn all_rules_print_from_the_store_and_a_shortened_list_says_so() {
    let lab = Lab::new();
    lab.write(
        "twelve.csv",
        (1..=12).fold("a,class\n".to_string(), |text, n| {
            text + &format!("v{n:02},c{n:02}\n")
        }),
    );
    lab.ok("import twelve twelve.csv");
    let run = lab.run("fit twelve --learner lem2");
    let printed = lab.ok(&format!("model {run}"));
    let has_rule = |n| printed.contains(&format!("(a=v{n:02})=>(class=c{n:02})"));
    assert!((1..=12).all(has_rule), "{printed}");
    assert!(
        lab.notes(&format!("model {run} --limit 5"))
            .contains("7 of 12")
    );
}

#[test]
fn a_reduct_run_stands_for_its_features_and_reproduces() {
    let lab = Lab::new();
    lab.write("t.csv", "a,b,c,class\nx,x,x,yes\ny,y,x,no\ny,y,y,yes\n");
    lab.ok("import t t.csv");
    let run = lab.run("reduct t --all");
    let sets: Vec<String> =
        lab.column("SELECT group_concat(feature, '') FROM reducts GROUP BY reduct ORDER BY reduct");
    assert_eq!(sets, ["c", "ac", "bc"]);
    assert_eq!(lab.metric(run, "train", "positive_region_size"), 3.0);
    let fit = lab.run(&format!("fit t --learner lem2 --features {run}"));
    assert_eq!(
        lab.value::<i64>(&format!(
            "SELECT n_features FROM models WHERE run_id = {fit}"
        )),
        2
    );
    assert!(lab.notes("reduct t --johnson").contains("heuristic"));
    assert!(
        lab.notes("reduct t --all --max-reducts 1")
            .contains("cut short")
    );
    lab.ok("reproduce --all");
}

#[test]
fn the_automatic_search_stores_steps_that_lead_to_its_choice() {
    let lab = Lab::with_pairs();
    let run = lab.run("select pairs --learner tree");
    let mut set: Vec<String> = Vec::new();
    for step in lab
        .column::<String>("SELECT action || ' ' || feature FROM steps WHERE accepted ORDER BY step")
    {
        match step.split_once(' ').unwrap() {
            ("remove", feature) => set.retain(|own| own != feature),
            (_, features) => set.extend(features.split(',').map(String::from)),
        }
    }
    assert_eq!(set, lab.selected(run));
    assert_eq!(
        lab.metric(run, "dev", "selection_score"),
        lab.metric(run, "dev", "f1")
    );
}
