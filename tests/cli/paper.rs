//! Benchmarks, named runs, and the tables and figures of a paper.

use crate::lab::Lab;

const METHODS: &str =
    "--outer 3 --method 'tree=fit --learner tree' --method 'few=select --search greedy --top 2'";

fn two_tables() -> Lab {
    let lab = Lab::with_pairs();
    lab.ok("subset pairs --where 'sent_dist < 2' --as near");
    lab
}

fn scores(lab: &Lab, run: i64, methods: &str) -> Vec<f64> {
    lab.column(&format!(
        "SELECT value FROM benchmark_scores WHERE run_id = {run} AND method IN ({methods}) ORDER BY dataset, method, fold"
    ))
}

#[test]
fn a_failed_method_leaves_the_scores_of_the_others() {
    let lab = two_tables();
    let first = lab.run(&format!("benchmark pairs,near {METHODS}"));
    let second = lab.run(&format!(
        "benchmark pairs,near {METHODS} --method 'bad=fit --features nothing'"
    ));
    assert_eq!(scores(&lab, first, "'tree', 'few'").len(), 12);
    assert_eq!(
        scores(&lab, first, "'tree', 'few'"),
        scores(&lab, second, "'tree', 'few'")
    );
    assert!(lab.ok("show last").contains("failed"));
    assert!(lab.ok("runs").contains("pairs +1"));
    assert_eq!(lab.ok("reproduce --all").matches("identical").count(), 2);
}

#[test]
fn merged_shards_give_the_whole_benchmark() {
    let (lab, line) = (two_tables(), format!("benchmark pairs,near {METHODS}"));
    for shard in 1..=2 {
        lab.ok(&format!("backup part{shard}.db"));
    }
    for shard in 1..=2 {
        lab.ok(&format!("--db part{shard}.db --shard {shard}/2 {line}"));
    }
    lab.ok("merge part1.db part2.db");
    assert_eq!(lab.digest("resume last"), two_tables().digest(&line));
}

#[test]
fn names_and_tags_find_runs_and_a_second_note_keeps_the_first() {
    let lab = Lab::with_pairs();
    let [tree, knn] =
        ["tree", "knn"].map(|learner| lab.run(&format!("fit pairs --learner {learner}")));
    lab.ok(&format!("name {tree} baseline"));
    lab.ok(&format!("tag {knn} paper"));
    assert_eq!(lab.run("show @baseline"), tree);
    for filter in ["--tag paper", "--learner knn --since 2h"] {
        let found = lab.json(&format!("runs {filter}"));
        assert_eq!((found[0]["id"].as_i64(), found.get(1)), (Some(knn), None));
    }
    lab.ok("note @baseline first thought");
    lab.ok("note @baseline second thought");
    let shown = lab.ok("show @baseline");
    assert!(shown.contains("first thought") && shown.contains("second thought"));
}

#[test]
fn a_name_stays_text_in_tables_and_figures() {
    let lab = Lab::with_pairs();
    lab.ok("fit pairs --learner knn");
    lab.ok("fit pairs --learner tree");
    lab.ok("name last '<R&D> 100%'");
    assert!(lab.ok("table 1 2 --format latex").contains(r"R\&D"));
    lab.ok("compare 1 2");
    lab.ok("plot last --out figure.svg");
    assert!(lab.read("figure.svg").contains("&lt;R&amp;D&gt; 100%"));
    for (file, start) in [("figure.pdf", &b"%PDF"[..]), ("figure.png", b"\x89PNG")] {
        lab.ok(&format!("plot last --out {file} --width column --no-title"));
        assert!(std::fs::read(lab.path(file)).unwrap().starts_with(start));
    }
}

#[test]
fn sql_has_pearsons_correlation() {
    let lab = Lab::new();
    let corr = |arguments: &str| {
        let pairs = "VALUES (1, 1), (2, 3), (NULL, 9), (3, 2), (9, NULL), (4, 4)";
        let query = format!("WITH t(x, y) AS ({pairs}) SELECT corr({arguments}) r FROM t");
        lab.json(&format!("sql '{query}'"))[0]["r"].as_f64()
    };
    // The sums of squares are 5 and 5, and that of products is 4.
    for arguments in [
        "x, y",
        "x + 1e15, y - 1e15",
        "x * 1e100, y * 1e100",
        "x * 1e-100, y * 1e-100",
    ] {
        assert!(
            (corr(arguments).unwrap() - 0.8).abs() < 1e-14,
            "{arguments}"
        );
    }
    assert_eq!(corr("x, -x"), Some(-1.0));
    for undefined in ["x, 0.1", "x, NULL", "nullif(x = 1, 0), y"] {
        assert_eq!(corr(undefined), None, "{undefined}");
    }
    assert!(
        lab.fails("sql \"SELECT corr(1, 'a')\"")
            .contains("need numbers")
    );
}

#[test]
fn sql_has_deviation_median_and_quantile() {
    let numbers = "SELECT 1 AS x UNION SELECT 2 UNION SELECT 6 UNION SELECT NULL";
    let row = &Lab::new().json(&format!(
        "sql 'SELECT stdev(x) s, median(x) m, quantile(x, 0.75) q FROM ({numbers})'"
    ))[0];
    assert_eq!(
        ["s", "m", "q"].map(|name| row[name].as_f64()),
        [7f64.sqrt(), 2.0, 4.0].map(Some)
    );
}

#[test]
fn tests_against_one_method_reach_significance_where_all_pairs_cannot() {
    let lab = Lab::new();
    let rows = String::from_iter(
        (0..60).map(|row| format!("{},{},{}\n", row / 3 * 7, row * 7 % 11, row / 30)),
    );
    lab.write("t.csv", format!("x,junk,class\n{rows}"));
    let names = Vec::from_iter((0..7).map(|seed| format!("t{seed}")));
    for (seed, name) in names.iter().enumerate() {
        lab.ok(&format!(
            "import {name} t.csv --split 70,0,30 --seed {seed}"
        ));
    }
    let rival = |k| format!(" --method 'k{k}=fit --learner knn --k {k} --features junk'");
    let line = format!(
        "benchmark {} --metric accuracy --method 'best=fit --learner tree'{}",
        names.join(","),
        String::from_iter([1, 3, 5].map(rival))
    );
    let notes = lab.notes(&line);
    assert!(
        notes.contains("takes 8 datasets, or 7 with --against"),
        "{notes}"
    );
    let run = lab.run(&format!("{line} --against best"));
    let tests = format!("benchmark_tests WHERE run_id = {run} AND test = 'wilcoxon'");
    assert_eq!(lab.count(&tests), 3);
    assert_eq!(
        lab.count(&format!("{tests} AND method_b = 'best' AND p_holm < 0.05")),
        3
    );
    assert!(
        lab.misused(&format!("{line} --against bset"))
            .contains("best")
    );
}

#[test]
fn no_mean_is_taken_over_folds_that_lack_the_positive_class() {
    let lab = Lab::new();
    let rows = String::from_iter((0..60).map(|row| format!("{},{}\n", row / 3, u8::from(row < 3))));
    lab.write("t.csv", format!("x,class\n{rows}"));
    lab.ok("import t t.csv");
    for metric in ["f1", "pr_auc"] {
        let notes = lab.notes(&format!(
            "benchmark t --outer 5 --metric {metric} --method 'a=fit --learner knn --k 1'"
        ));
        assert!(notes.contains("a fold lacks a class"), "{notes}");
    }
    assert_eq!(lab.count("benchmark_scores WHERE value IS NOT NULL"), 0);
}

#[test]
fn latex_has_a_papers_headings_and_rounding() {
    let lab = Lab::with_pairs();
    lab.ok("fit pairs --learner tree --features sent_dist");
    lab.ok("fit pairs --learner tree");
    let latex = lab.ok("compare 1 2 --reps 3000 --format latex");
    for part in [
        r"Run & Metric & Estimate & 95\% interval & ",
        r" & $p$ & $p$ (Holm) \\",
        r"] & $<$0.001 & $<$0.001 \\",
        "1 & F1 & ",
    ] {
        assert!(latex.contains(part), "{part} in {latex}");
    }
    assert!(!latex.contains(r"of\_run"), "{latex}");
    // Seventeen columns of scores are too many for a page.
    let scores = lab.ok("show 2 --table metrics --format latex");
    assert_eq!(scores.matches("\nSplit & ").count(), 2, "{scores}");
}

#[test]
fn latex_leaves_the_names_that_a_user_gave() {
    let lab = two_tables();
    let latex = lab.ok("benchmark pairs,near --outer 3 --method 'low=fit --learner c45' --method 'high=fit --learner knn' --method 'of_run=fit --learner tree' --format latex");
    assert!(
        latex.contains(r"Dataset & low & high & of\_run \\"),
        "{latex}"
    );
    let latex = lab.ok("sql 'SELECT -0.00012345 AS p, 1 AS my_count' --format latex");
    assert!(
        latex.contains(r"p & my\_count \\") && latex.contains(r"$-$0.000123 & 1"),
        "{latex}"
    );
}
