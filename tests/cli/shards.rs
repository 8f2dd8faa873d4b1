//! Sweeps and studies spread over stores, and merged.

use crate::lab::Lab;

const STUDY: &str = "study dusek pairs --on dev --k 3 --cp 0.01 --repeats 1";

fn in_shards(lab: &Lab, line: &str) {
    for shard in 1..=3 {
        lab.ok(&format!("backup shard{shard}.db"));
        lab.ok(&format!("--db shard{shard}.db {line} --shard {shard}/3"));
    }
    lab.ok("merge shard1.db shard2.db");
    assert_eq!(lab.json("show last")["status"], "interrupted");
    lab.ok("merge shard3.db shard1.db");
}

#[test]
fn a_merged_sweep_is_the_unbroken_one() {
    let (lab, sweep) = (
        Lab::with_pairs(),
        "fit pairs --learner tree --cp 0.1,0.01,0.001,0.0001",
    );
    in_shards(&lab, sweep);
    assert_eq!(lab.count("runs WHERE status = 'done'"), 5);
    assert_eq!(lab.digest("show last"), lab.digest(sweep));
}

#[test]
fn a_merged_study_shows_its_tables_and_resumes_to_the_unbroken_digest() {
    let lab = Lab::with_pairs();
    in_shards(&lab, STUDY);
    let merged = lab.json("show last");
    assert_eq!(
        (
            merged["table3"].as_array().unwrap().len(),
            lab.count("intervals")
        ),
        (4, 0)
    );
    assert_eq!(lab.digest("resume last"), lab.digest(STUDY));
    lab.ok("reproduce --all");
}

#[test]
fn shards_in_one_store_join_by_themselves() {
    let lab = Lab::with_pairs();
    let statuses =
        [2, 1].map(|shard| lab.json(&format!("{STUDY} --shard {shard}/2"))["status"].clone());
    assert_eq!(statuses, ["interrupted", "done"]);
    assert_eq!(lab.count("runs WHERE kind = 'study'"), 1);
}

#[test]
fn two_stores_that_each_hold_a_run_1_join_once() {
    let lab = Lab::with_pairs();
    lab.ok("--db other.db import pairs pairs.csv --split 60,20,20 --group anaph_id");
    lab.run("rank pairs");
    let theirs = lab.json("--db other.db fit pairs --learner tree");
    lab.ok("--db other.db bootstrap 1 --reps 50");
    assert!(lab.fails("merge other.db absent.db").contains("absent.db"));
    assert_eq!(lab.count("runs"), 1);
    assert_eq!(
        [(); 2].map(|()| lab.json("merge other.db")[0]["runs_added"].clone()),
        [2, 0]
    );
    assert_eq!(
        (
            lab.count("datasets"),
            lab.value::<i64>("SELECT of_run FROM intervals")
        ),
        (1, 2)
    );
    assert_eq!(
        lab.run(&format!("show {:.10}", theirs["uuid"].as_str().unwrap())),
        2
    );
    lab.ok("reproduce --all");
}

#[test]
fn a_merge_never_changes_what_a_name_means() {
    let lab = Lab::with_pairs();
    let hash: String = lab.value("SELECT hash FROM datasets");
    lab.ok("--db other.db import pairs pairs.csv");
    lab.ok("--db other.db rank pairs");
    lab.ok("merge other.db");
    assert_eq!(lab.column::<String>("SELECT hash FROM datasets"), [hash]);
    lab.ok("reproduce --all");
}
