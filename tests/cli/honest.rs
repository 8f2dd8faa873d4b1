//! A score is an estimate only if nothing behind it saw its rows.

use serde_json::Value;

use crate::lab::{Draws, Lab};

const KNN: &str = "--learner knn --metric accuracy";

/// With the dataset `t`, whose balanced classes owe nothing to its features f0, f1, …
fn lab_with_noise(rows: usize, columns: usize, flags: &str) -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(1));
    let header: String = (0..columns).map(|at| format!("f{at},")).collect();
    let mut table = format!("{header}class\n");
    for row in 0..rows {
        table.extend((0..columns).map(|_| format!("{},", draws.below(100))));
        table += &format!("{}\n", row % 2);
    }
    lab.write("t.csv", table);
    lab.ok(&format!("import t t.csv {flags}"));
    lab
}

fn bases(lab: &Lab, run: i64) -> Vec<String> {
    lab.column(&format!(
        "SELECT DISTINCT basis FROM estimates WHERE run_id = {run} ORDER BY 1"
    ))
}

fn field<'a>(rows: &'a Value, name: &str) -> Vec<&'a Value> {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| &row[name]).collect()
}

#[test]
fn a_choice_on_test_marks_everything_that_descends_from_it() {
    let lab = lab_with_noise(100, 40, "--split 50,50");
    let chosen = lab.run(&format!("select t {KNN} --search greedy --on test"));
    let honest = lab.run(&format!("fit t {KNN}"));
    let second_hand = lab.run(&format!("select t {KNN} --search backward --pool {chosen}"));
    let descendants = [
        format!("fit t {KNN} --features {chosen}"),
        format!("fit t {KNN} --features {second_hand} --k 1,3"),
        format!("select t {KNN} --search greedy --start {chosen}"),
        format!("reduct t --features {chosen}"),
        format!("apply {chosen} t.csv"),
        format!("bootstrap {second_hand} --reps 50"),
        format!("compare {honest} {chosen} --reps 50"),
    ];
    for line in descendants {
        assert_eq!(lab.json(&line)["selected_on_test"], 1, "{line}");
    }
    assert_eq!(
        lab.column::<i64>("SELECT DISTINCT run_id FROM estimates"),
        [honest]
    );
    let board = lab.json("query leaderboard");
    assert_eq!(board[0]["run"], honest);
    assert_eq!(board[1]["selected"], "on test");
    assert_eq!(lab.json("query best-per-dataset")[0]["run"], honest);
}

#[test]
fn outer_folds_are_an_estimate_only_if_the_choice_is_made_inside_them() {
    let lab = lab_with_noise(80, 1000, "");
    let search = format!("select t {KNN} --search ranked --by cor --start-top 30 --top 32");
    let page = lab.json(&search);
    let chosen = page["run"].as_i64().unwrap();
    assert!(lab.metric(chosen, "cv", "accuracy") > 0.75);
    assert!(page["caveats"][0].as_str().unwrap().contains("--outer"));
    assert!(bases(&lab, chosen).is_empty());

    let page = lab.json(&format!("fit t {KNN} --features {chosen} --outer 5"));
    assert!(page["caveats"][0].as_str().unwrap().contains("too high"));
    assert_eq!(lab.count("estimates"), 0);

    let nested = lab.run(&format!("{search} --outer 5"));
    assert!(lab.metric(nested, "cv", "accuracy") < 0.65);
    assert_eq!(bases(&lab, nested), ["outer"]);
    let (listed, score) = (lab.json("runs"), lab.metric(nested, "cv", "f1"));
    assert_eq!(listed[0]["score"], score);
    assert_eq!(lab.json("query leaderboard")[0]["run"], nested);
}

#[test]
fn rows_that_were_learnt_from_give_no_estimate_under_another_name() {
    let lab = lab_with_noise(100, 40, "");
    let chosen = lab.run(&format!("select t {KNN} --search greedy"));
    lab.ok("import dealt t.csv --split 50,50");
    lab.ok("derive t --as more --add g=f0+f1");
    for line in [
        format!("fit dealt {KNN} --features {chosen}"),
        format!("fit more {KNN} --features {chosen} --outer 3"),
        format!("fit t {KNN} --test-on dealt"),
        format!("apply {chosen} t.csv"),
    ] {
        assert!(bases(&lab, lab.run(&line)).is_empty(), "{line}");
    }
    let own_choice = lab.run(&format!("select dealt {KNN} --search greedy"));
    let refit = lab.run(&format!("fit dealt --learner tree --features {own_choice}"));
    assert_eq!(bases(&lab, refit), ["test"]);
}

#[test]
fn the_automatic_search_stores_its_rankings_and_trials_and_says_what_it_ignores() {
    let lab = lab_with_noise(60, 12, "");
    assert!(
        lab.notes("select t --search auto --by mi")
            .contains("does not use --by")
    );
    let methods: Vec<String> = lab.column("SELECT DISTINCT method FROM search_rankings");
    assert_eq!(methods, ["jmi", "relieff"]);
    let rounds = lab.count("(SELECT DISTINCT round FROM trials)");
    assert!(rounds > 1);
    assert_eq!(lab.count("trials WHERE chosen"), rounds);
    assert_eq!(lab.count("runs"), 1);
}

#[test]
fn stability_counts_the_pool_and_not_all_columns() {
    let search = format!("select t {KNN} --search greedy --pool f0,f1,f2,f3 --resamples 8");
    let lab = lab_with_noise(60, 30, "");
    let among_many = lab.metric(lab.run(&search), "train", "stability");
    let others = Vec::from_iter((4..30).map(|at| format!("f{at}"))).join(",");
    lab.ok(&format!("import t t.csv --ignore {others}"));
    assert_eq!(
        lab.metric(lab.run(&search), "train", "stability"),
        among_many
    );
}

#[test]
fn each_class_gets_its_own_precision_and_recall() {
    let lab = Lab::new();
    lab.write(
        "a.csv",
        format!("x,class\n{}", "0,a\n1,b\n2,c\n".repeat(20)),
    );
    lab.write("b.csv", "x,class\n0,a\n1,b\n1,b\n1,b\n2,b\n2,c\n");
    lab.ok("import t --train a.csv --test b.csv");
    lab.run("fit t --learner tree");
    let rows = lab.json("show 1 --by class");
    let of = |class: &str, name: &str| {
        let at = field(&rows, "class").iter().position(|own| *own == class);
        rows[at.unwrap()][name].as_f64().unwrap()
    };
    assert_eq!((of("b", "precision"), of("b", "recall")), (1.0, 0.75));
    assert_eq!((of("c", "precision"), of("c", "recall")), (0.5, 1.0));
}

#[test]
fn division_is_real_and_random_numbers_follow_the_seed() {
    let lab = Lab::new();
    lab.write("t.csv", "a,b,class\n5.0,2.0,x\n6,2,y\n5.5,2,x\n");
    lab.ok("import t t.csv");
    let column = |flags: &str| {
        lab.ok(&format!("derive t --as d {flags}"));
        lab.ok("sql 'SELECT group_concat(r, char(32)) AS r FROM data_d' --format csv")
    };
    assert_eq!(column("--add r=a/b"), "r\n2.5 3 2.75\n");
    assert_eq!(column("--add r=a//b"), "r\n2 3 2.75\n");
    lab.ok("subset t --where 'a/b > 2.2 AND a/b < 2.6' --as one");
    assert_eq!(lab.count("datasets WHERE name = 'one' AND n_train = 1"), 1);

    let draw = |seed: u64| column(&format!("--add 'r=random() % 1000' --seed {seed}"));
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    let clock = lab.fails("derive t --as d --add \"r=date('now')\"");
    assert!(clock.contains("other values each time"));
    lab.ok("doctor");
}

#[test]
fn chain_scores_under_different_matching_are_not_compared() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    lab.run("resolve demo --system soon --match exact");
    lab.run("resolve demo --system soon --match head");
    assert!(lab.fails("compare 1 2").contains("--match"));
}

#[test]
fn what_would_mislead_in_silence_gets_a_note() {
    let lab = lab_with_noise(60, 12, "--split 50,50");
    let outside = lab.notes("select t --search greedy --start-top 6 --pool f0");
    assert!(outside.contains("outside --pool"));
    lab.write("p.csv", format!("gold,guess\n{}", "1,1\n0,0\n".repeat(20)));
    lab.run("evaluate p.csv --gold gold --predicted guess");
    assert!(lab.notes("bootstrap last").contains("no width"));
    let sweep = lab.json(&format!("fit t {KNN} --k 1,3"));
    assert!(sweep["runs"][0]["test_accuracy"].is_number());
}
