//! The file itself: foreign, newer, full, read-only, and growing.

use crate::lab::{BINARY, Lab};

#[test]
fn foreign_and_newer_files_are_refused_untouched() {
    let lab = Lab::with_pairs();
    lab.sqlite()
        .execute_batch("PRAGMA user_version = 999")
        .unwrap();
    let other = rusqlite::Connection::open(lab.path("other.db")).unwrap();
    other.execute_batch("CREATE TABLE recipes (name)").unwrap();
    for (file, cause) in [
        ("coreflab.db", "newer coreflab"),
        ("other.db", "not a coreflab store"),
        ("pairs.csv", "not a coreflab store"),
    ] {
        let before = std::fs::read(lab.path(file)).unwrap();
        assert!(
            lab.fails(&format!("--db {file} import t pairs.csv"))
                .contains(cause)
        );
        assert!(
            lab.fails(&format!("--db new.db merge {file}"))
                .contains(cause)
        );
        assert_eq!(std::fs::read(lab.path(file)).unwrap(), before);
    }
}

#[test]
fn deleting_and_compacting_give_the_space_back_and_reuse_no_id() {
    let lab = Lab::with_pairs();
    let size = || lab.path("coreflab.db").metadata().unwrap().len();
    let search = "select pairs --search greedy --on cv --cp 0.001";
    lab.run(search);
    lab.ok("compact");
    let of_one_run = size();
    assert!(
        lab.script(
            &(2..=100)
                .map(|seed| format!("{search} --seed {seed}\n"))
                .collect::<String>()
        )
        .status
        .success()
    );
    assert!(size() > of_one_run * 3 / 2);
    lab.ok(&format!(
        "delete {}",
        (2..=100)
            .map(|id| id.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    ));
    lab.ok("compact");
    assert!(size() < of_one_run * 11 / 10);
    lab.ok("reproduce 1");
    assert_eq!(lab.run("rank pairs"), 101);
}

#[test]
fn delete_refuses_to_orphan_a_run() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --cp 0.1,0.01");
    lab.run("bootstrap 2 --reps 50");
    assert!(lab.fails("delete 3").contains("part of run 1"));
    assert!(lab.fails("delete 1").contains("needed by run 4"));
    assert_eq!(lab.json("delete 1 4")["deleted"], 4);
    assert_eq!(lab.count("metrics"), 0);
}

#[test]
fn a_backup_is_whole_and_doctor_finds_a_damaged_blob() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    lab.ok("note last kept for the thesis");
    lab.ok("backup copy.db");
    assert!(lab.fails("backup copy.db").contains("exists already"));
    assert!(
        lab.fails("report 1 --out copy.db")
            .contains("is a database")
    );
    lab.sqlite()
        .execute_batch(
            "UPDATE blobs SET bytes = zeroblob(9) WHERE hash = (SELECT hash FROM datasets)",
        )
        .unwrap();
    lab.fails("doctor");
    assert!(lab.fails("reproduce 1").contains("is damaged"));
    lab.ok("--db copy.db reproduce --all");
    assert_eq!(lab.json("--db copy.db runs --note THESIS")[0]["id"], 1);
    lab.ok("import pairs pairs.csv --split 60,20,20 --group anaph_id");
    lab.ok("doctor");
}

#[cfg(unix)]
#[test]
fn a_full_disk_gives_advice_and_leaves_the_store_whole() {
    let lab = Lab::with_pairs();
    let sweep = "select pairs --search greedy --cp 0.01,0.02,0.03,0.04,0.05 --seed 1,2,3,4";
    let limited = format!("trap '' XFSZ; ulimit -f 600; exec \"$0\" {sweep}");
    let output = lab
        .program("sh")
        .args(["-c", &limited, BINARY])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("disk may be full"));
    lab.ok("doctor");
    assert_eq!(lab.digest("resume 1"), lab.digest(sweep));
}

#[cfg(unix)]
#[test]
fn a_read_only_store_can_be_read_and_reproduced_but_not_written() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    let is_root = lab.path("coreflab.db").metadata().unwrap().uid() == 0;
    assert!(
        lab.program("cp")
            .args([BINARY, "coreflab"])
            .status()
            .unwrap()
            .success()
    );
    let permit = |name: &str, mode: u32| {
        std::fs::set_permissions(lab.path(name), PermissionsExt::from_mode(mode)).unwrap()
    };
    permit("coreflab.db", 0o444);
    permit(".", 0o555);
    let attempt = |words: &[&str]| {
        let mut command = lab.program(lab.path("coreflab"));
        // Root may write to anything.
        if is_root {
            command.uid(65534);
        }
        let output = command.args(words).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let outcomes = [
        &["reproduce", "1"][..],
        &["query", "leaderboard"],
        &["rank", "pairs"],
        &["note", "1", "x"],
    ]
    .map(attempt);
    permit(".", 0o755);
    assert_eq!(
        outcomes.each_ref().map(|outcome| outcome.0),
        [0, 0, 1, 1].map(Some),
        "{outcomes:?}"
    );
    assert!(
        outcomes[2..]
            .iter()
            .all(|outcome| outcome.1.contains("with --db")),
        "{outcomes:?}"
    );
}

#[test]
fn a_rollback_journal_can_be_chosen_and_is_kept() {
    let lab = Lab::with_pairs();
    assert_eq!(lab.value::<String>("PRAGMA journal_mode"), "wal");
    assert!(
        lab.command("runs")
            .env("COREFLAB_JOURNAL", "rollback")
            .output()
            .unwrap()
            .status
            .success()
    );
    lab.run("rank pairs");
    assert_eq!(lab.value::<String>("PRAGMA journal_mode"), "delete");
}
