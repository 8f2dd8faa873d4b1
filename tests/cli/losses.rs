//! No slip of the hand loses a run or a file.

use std::os::unix::fs::symlink;

use crate::lab::{BINARY, Lab, wait_until};

fn files_ending(lab: &Lab, end: &str) -> usize {
    let entries = lab.path(".").read_dir().unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name());
    names
        .filter(|name| name.to_string_lossy().ends_with(end))
        .count()
}

#[test]
fn no_reader_or_writer_opens_the_store_under_any_name() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    symlink("coreflab.db", lab.path("soft.csv")).unwrap();
    std::fs::hard_link(lab.path("coreflab.db"), lab.path("hard.csv")).unwrap();
    for name in ["coreflab.db", "coreflab.db-wal", "soft.csv", "hard.csv"] {
        for line in [
            "import t FILE",
            "import t pairs.csv --names ./FILE",
            "import-corpus c FILE",
            "apply 1 FILE",
            "score FILE FILE",
            "query ./FILE",
            "source FILE",
            "export pairs --out FILE",
            "plot 1 --out FILE",
        ] {
            let script = format!("datasets\n{}", line.replace("FILE", name));
            let refusal = String::from_utf8(lab.script(&script).stderr).unwrap();
            let is_named = refusal.contains("store") || refusal.contains("database");
            assert!(is_named, "{line} with {name}: {refusal}");
        }
    }
    lab.ok("doctor");
}

#[test]
fn out_refuses_an_input_and_a_failed_write_keeps_the_old_file() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    let refusal = lab.fails("apply 1 pairs.csv --out ./pairs.csv");
    assert!(refusal.contains("is an input"));

    lab.write("old.csv", "old\n");
    let limited = "trap '' XFSZ; ulimit -f 100; exec \"$0\" export pairs --out old.csv";
    let mut shell = lab.program("sh");
    let output = shell.args(["-c", limited, BINARY]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(lab.read("old.csv"), "old\n");
    assert_eq!(files_ending(&lab, ".part"), 0);
}

#[test]
fn resuming_an_extraction_stores_its_dataset() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    let digest = lab.digest("extract demo --features soon --as pairs");
    let unfinished = lab.edited(
        "UPDATE runs SET status = 'interrupted', digest = NULL;
         DELETE FROM output_digests; DELETE FROM versions WHERE name = 'pairs'",
    );
    assert_eq!(unfinished.digest("resume 1"), digest);
    assert_eq!(unfinished.count("datasets WHERE name = 'pairs'"), 1);
    unfinished.ok("doctor");
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let lab = Lab::with_pairs();
    let study = "trap '' HUP; exec \"$0\" study dusek pairs --threads 1 >/dev/null 2>&1";
    let mut shell = lab.program("sh");
    let mut child = shell.args(["-c", study, BINARY]).spawn().unwrap();
    wait_until("the study has begun", || lab.count("runs") > 0);
    let mut kill = lab.program("sh");
    let hangup = format!("kill -HUP {}", child.id());
    assert!(kill.args(["-c", &hangup]).status().unwrap().success());
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_slurm_script_goes_on_with_its_own_shard_and_stops_at_anothers() {
    let lab = Lab::with_pairs();
    symlink(BINARY, lab.path("coreflab")).unwrap();
    let script = crate::lab::repository("docs/examples/slurm-array.sh");
    let path = std::env::var("PATH").unwrap();
    let submit = |cps: &str| {
        let mut task = lab.program("sh");
        task.arg(&script).args(["fit", "pairs", "--cp", cps]);
        task.env("PATH", format!("{}:{path}", lab.path(".").display()));
        task.envs([("SLURM_ARRAY_TASK_ID", "1"), ("SHARDS", "1")]);
        task.output().unwrap().status.code()
    };
    lab.ok("backup base.db");
    assert_eq!(submit("0.1,0.01"), Some(0));
    assert_eq!(submit("0.1,0.01"), Some(0));
    assert_eq!(submit("0.2,0.02"), Some(1));

    lab.ok("import pairs pairs.csv --split 50,50");
    std::fs::remove_file(lab.path("base.db")).unwrap();
    lab.ok("backup base.db");
    assert_eq!(submit("0.1,0.01"), Some(1));
}
