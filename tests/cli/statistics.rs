//! Intervals, comparisons, and estimates that have not seen their own choices.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::lab::Lab;

#[test]
fn groups_widen_an_interval_when_their_rows_agree() {
    let lab = Lab::new();
    let rows: String = (0..20)
        .map(|group| format!("g{group},1,{}\n", group % 2).repeat(30))
        .collect();
    lab.write("theirs.csv", format!("anaphor,gold,guess\n{rows}"));
    let run = lab.run("evaluate theirs.csv --gold gold --predicted guess --group anaphor");
    assert_eq!(lab.metric(run, "test", "f1"), 2.0 / 3.0);
    lab.run("bootstrap 1 --reps 500 --unit row");
    lab.run("bootstrap 1 --reps 500");
    let widths: Vec<f64> =
        lab.column("SELECT high - low FROM intervals WHERE of_run = 1 ORDER BY run_id");
    assert!(widths[1] > 3.0 * widths[0], "{widths:?}");
    assert!(
        lab.fails("bootstrap 1 --unit document")
            .contains("no documents")
    );
}

#[test]
fn compare_pairs_runs_and_corrects_for_several() {
    let lab = Lab::with_pairs();
    for features in [
        "gen_agree,num_agree,cand_akt",
        "gen_agree,num_agree,cand_akt",
        "coll",
    ] {
        lab.run(&format!("fit pairs --learner tree --features {features}"));
    }
    let page = lab.json("compare 1 2 3 --reps 999");
    let figure = |pair: usize, name: &str| page["differences"][pair][name].as_f64().unwrap();
    assert_eq!(
        [figure(0, "low"), figure(0, "high"), figure(0, "p")],
        [0.0, 0.0, 1.0]
    );
    assert!(
        figure(1, "high") < 0.0 && figure(1, "p") == 0.002 && figure(1, "p_holm") == 0.006,
        "{page}"
    );
    assert_eq!(page["spec"][0]["setting"], "features");
}

#[test]
fn compare_refuses_other_test_rows_even_with_the_same_labels() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        (0..80).fold("x,class\n".to_string(), |text, row| {
            format!("{text}{row},{}\n", row / 40)
        }),
    );
    for seed in [1, 2] {
        lab.ok(&format!("import t{seed} t.csv --split 50,50 --seed {seed}"));
        lab.run(&format!("fit t{seed} --learner tree"));
    }
    assert!(lab.fails("compare 1 2").contains("'x' differs in row"));
    assert_eq!(lab.count("runs"), 2);
}

#[test]
fn nested_cross_validation_finds_chance_where_selection_finds_a_signal() {
    let (lab, mut random) = (Lab::new(), ChaCha8Rng::seed_from_u64(6));
    let mut text: String = (0..400)
        .map(|column| format!("x{column},"))
        .collect::<String>()
        + "class\n";
    for row in 0..60 {
        text.extend(
            (0..400)
                .map(|_| format!("{},", random.next_u64() % 3))
                .chain([format!("{}\n", row % 2)]),
        );
    }
    lab.write("noise.csv", text);
    lab.ok("import noise noise.csv");
    let run = lab.run("select noise --learner knn --search greedy --metric accuracy --outer 5");
    assert!(lab.metric(run, "cv", "selection_score") > 0.75);
    assert!((lab.metric(run, "cv", "accuracy") - 0.5).abs() < 0.17);
    assert!(lab.metric(run, "train", "stability") < 0.3);
    assert_eq!(lab.json("predictions last").as_array().unwrap().len(), 60);
}

#[test]
fn real_features_are_stable_and_important_and_noise_is_not() {
    let lab = Lab::with_pairs();
    lab.run("select pairs --search backward --pool gen_agree,num_agree,cand_akt,coll,app_in_coord --resamples 8");
    assert_eq!(
        lab.value::<i64>("SELECT chosen FROM frequencies WHERE feature = 'gen_agree'"),
        8
    );
    assert_eq!(
        lab.count("frequencies WHERE feature = 'coll' AND chosen > 4"),
        0
    );
    lab.run("fit pairs --learner tree --features gen_agree,num_agree,cand_akt,coll --importance");
    let order: Vec<String> = lab.column("SELECT feature FROM importances ORDER BY position");
    assert_eq!([&order[0], &order[3]], ["gen_agree", "coll"]);
}

#[test]
fn a_tuned_cutoff_is_stored_with_the_model_and_beats_the_default_on_dev() {
    let lab = Lab::with_pairs();
    let plain = lab.run("fit pairs --learner knn --k 25");
    let tuned = lab.run("fit pairs --learner knn --k 25 --cutoff tune");
    assert!(lab.metric(tuned, "dev", "f1") > lab.metric(plain, "dev", "f1"));
    lab.ok("export pairs --split test --out test.csv");
    let applied = lab.run(&format!("apply {tuned} test.csv"));
    assert_eq!(
        lab.metric(applied, "test", "f1"),
        lab.metric(tuned, "test", "f1")
    );
}

#[test]
fn one_antecedent_is_chosen_for_each_anaphor() {
    let lab = Lab::with_pairs();
    let run = lab.run("fit pairs --learner tree --one-per-group");
    let chosen = "SELECT DISTINCT sum(predicted = '1') AS n FROM predictions WHERE run_id = 1 GROUP BY \\\"group\\\"";
    assert_eq!(
        lab.json(&format!("sql \"{chosen}\"")),
        serde_json::json!([{"n": 1}])
    );
    // No anaphor of the synthetic table has two antecedents.
    assert_eq!(
        lab.metric(run, "test", "anaphor_accuracy"),
        lab.metric(run, "test", "recall")
    );
}

#[test]
fn a_score_that_is_no_probability_is_ranked_and_not_cut() {
    let lab = Lab::new();
    lab.write(
        "p.csv",
        format!(
            "gold,margin\n{}",
            "sick,7\nsick,3\nwell,2\nwell,1\nwell,4\n".repeat(4)
        ),
    );
    let notes = lab.notes("evaluate p.csv --gold gold --score margin");
    assert!(
        notes.contains("class 'sick'") && notes.contains("--predicted"),
        "{notes}"
    );
    assert_eq!(
        lab.column::<String>("SELECT name FROM metrics ORDER BY 1"),
        ["auc", "pr_auc"]
    );
    assert_eq!(lab.metric(1, "test", "auc"), 5.0 / 6.0);
    assert!(lab.fails("bootstrap 1 --metric f1").contains("no classes"));
    for line in [
        "bootstrap 1 --metric auc --reps 50",
        "predictions 1",
        "report 1 --out report.html",
        "sql 'SELECT * FROM predictions'",
        "reproduce 1",
    ] {
        lab.ok(line);
    }
}

#[test]
fn too_few_draws_for_holms_correction_are_pointed_out() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree --cp 0.01,0.02,0.03");
    assert!(
        lab.notes("compare 1/1 1/2 1/3 --reps 100")
            .contains("--reps 120")
    );
}

#[test]
fn several_metrics_have_the_intervals_that_each_has_alone() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    let together = lab.run("bootstrap 1 --reps 200 --metric specificity,AUC,f1,auc");
    let page = lab.json(&format!("show {together}"));
    for (at, metric) in ["specificity", "auc", "f1"].into_iter().enumerate() {
        let alone = lab.json(&format!("bootstrap 1 --reps 200 --metric {metric}"));
        assert_eq!(page["intervals"][at], alone["intervals"][0]);
    }
    assert_eq!(
        lab.count(&format!("intervals WHERE run_id = {together}")),
        3
    );
    let command: String = lab.value(&format!("SELECT command FROM runs WHERE id = {together}"));
    assert_eq!(lab.digest(&command), page["digest"].as_str().unwrap());
    assert!(
        lab.fails("bootstrap 1 --metric f1,rmse")
            .contains("no rmse")
    );
    assert!(
        lab.misused("compare 1 1 --metric f1,auc")
            .contains("one --metric")
    );
}

#[test]
fn a_cutoff_meets_its_bound_on_dev_or_says_how_near_it_came() {
    let lab = Lab::with_pairs();
    for (metric, bound) in [("recall", 0.9), ("specificity", 0.99)] {
        let run = lab.run(&format!(
            "fit pairs --trees 30 --cutoff '{metric}>={bound}'"
        ));
        assert!((bound..1.0).contains(&lab.metric(run, "dev", metric)));
    }
    assert!(lab.metric(1, "dev", "specificity") > 0.3 && lab.metric(2, "dev", "recall") > 0.0);
    assert_eq!(
        lab.count("caveats WHERE split = 'dev' AND reason = 'tuned'"),
        2
    );
    lab.ok("reproduce 1");
    let refusal = lab.fails("fit pairs --learner tree --cutoff 'f1>=0.99'");
    assert!(
        refusal.contains("no cutoff gives f1>=0.99 on dev"),
        "{refusal}"
    );
    lab.misused("fit pairs --cutoff recall>=0.9 --one-per-group");
    for bad in ["auc>=0.9", "recall>=90", "recall"] {
        lab.misused(&format!("fit pairs --cutoff '{bad}'"));
    }
}
