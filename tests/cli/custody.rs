//! What is handed on or written over, and failures that must not stick.

use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use crate::lab::{Lab, repository, wait_until};

const PYTHON: &str = "--learner python --estimator own:Model";

/// Half of the rows have no consent, and only they have the ward `zebrawood`.
fn patients() -> Lab {
    let lab = Lab::new();
    let row = |row: usize| {
        let ward = ["zebrawood", "north"][row / 20];
        format!("{},{ward},{},{}\n", row / 20, row * 7 % 13, row % 2)
    };
    lab.write(
        "t.csv",
        format!(
            "consent,ward,x,class\n{}",
            String::from_iter((0..40).map(row))
        ),
    );
    lab.ok("import patients t.csv --ignore consent --split 70,30");
    lab.ok("subset patients --where 'consent = 1' --as willing");
    lab
}

fn holds(lab: &Lab, file: &str, text: &str) -> bool {
    String::from_utf8_lossy(&std::fs::read(lab.path(file)).unwrap()).contains(text)
}

/// Runs a command with a shell script in the place of Python.
fn with_worker(lab: &Lab, script: &str, line: &str) -> Output {
    lab.write("worker", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(lab.path("worker"), PermissionsExt::from_mode(0o755)).unwrap();
    lab.command(line)
        .env("COREFLAB_PYTHON", lab.path("worker"))
        .output()
        .unwrap()
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).replace('\n', " ")
}

#[test]
fn a_bundle_has_no_dropped_row_replaced_note_or_local_path() {
    let lab = patients();
    lab.ok("derive willing --add 'y=x+1' --as more");
    lab.run("fit more --learner tree");
    lab.ok("note last confidential");
    lab.ok("note last public");
    assert_eq!(
        lab.json("bundle last --out b.db")["contents"],
        serde_json::json!([{"name": "more", "kind": "dataset", "rows": 20, "ignored_columns": ["consent"]}])
    );
    let folder = lab.path("t.csv").parent().unwrap().display().to_string();
    assert!(!holds(&lab, "b.db", "confidential") && !holds(&lab, "b.db", &folder));
    assert!(
        !lab.ok("--db b.db sql 'SELECT * FROM dataset_rows' --limit 0")
            .contains("zebrawood")
    );
    assert!(
        lab.fails("--db b.db export patients")
            .contains("is not in this store")
    );
    for line in [
        "reproduce --all",
        "doctor",
        "schema",
        "compact",
        "apply 1 t.csv",
    ] {
        lab.ok(&format!("--db b.db {line}"));
    }
    assert_eq!(lab.ok("--db b.db history 1"), lab.ok("history 1"));

    lab.ok("bundle 1 --out all.db --with-ancestors");
    assert_eq!(
        lab.ok("--db all.db export patients"),
        lab.ok("export patients")
    );
    lab.ok("--db b.db merge all.db");
    assert_eq!(
        lab.ok("--db b.db export patients"),
        lab.ok("export patients")
    );
}

#[test]
fn a_recognised_chooser_brings_no_data_into_a_bundle() {
    let lab = Lab::new();
    let row = |row: usize| {
        format!(
            "{},{},{},{}\n",
            row / 40,
            row * 7 % 13,
            row % 20,
            row % 20 / 10
        )
    };
    lab.write(
        "t.csv",
        format!(
            "consent,noise,sign,class\n{}",
            String::from_iter((0..80).map(row))
        ),
    );
    lab.ok("import all t.csv --ignore consent --split 70,0,30");
    lab.ok("subset all --where 'consent = 1' --as some");
    lab.ok("select all --learner tree --search greedy");
    for (file, line) in [
        ("fit.db", "fit some --learner tree --features sign"),
        ("sweep.db", "fit some --learner knn --k 1,3 --features sign"),
    ] {
        let run = lab.run(line);
        let bundled = lab.json(&format!("bundle {run} --out {file}"));
        assert_eq!(bundled["contents"].as_array().unwrap().len(), 1);
        assert!(
            lab.fails(&format!("--db {file} export all"))
                .contains("is not in this store")
        );
        assert!(
            lab.fails(&format!("--db {file} model 1"))
                .contains("without data")
        );
        assert!(
            lab.notes(&format!("--db {file} reproduce --all"))
                .contains("run 1 is passed over")
        );
        assert_eq!(lab.exit_code(&format!("--db {file} reproduce 1")), 1);
        lab.ok(&format!("--db {file} doctor"));
    }
    let caveats = lab.json("show 2")["caveats"].clone();
    assert!(caveats.is_array());
    assert_eq!(lab.json("--db fit.db show 2")["caveats"], caveats);
    let notes = lab.notes("--db fit.db bundle 2 --out again.db --with-ancestors");
    assert!(notes.contains("lacks the content of 'all'"), "{notes}");
    lab.ok("bundle 2 --out all.db --with-ancestors");
    assert_eq!(lab.notes("--db all.db reproduce --all"), "");
}

#[test]
fn a_bundle_of_applied_pairs_has_what_extracts_them_again() {
    let lab = Lab::with_corpus();
    lab.ok("extract demo --features soon --as pairs");
    lab.ok("derive pairs --add 'near=sentDist<2' --as mine");
    lab.ok("reduct demo");
    assert!(lab.fails("export last").contains("not on a stored table"));
    lab.ok("resolve demo --pairs mine --learner tree");
    lab.ok("apply last test.conllu");
    lab.ok("bundle last --out b.db");
    lab.ok("--db b.db reproduce --all");
    lab.ok("--db b.db doctor");
}

#[test]
fn no_writer_replaces_the_source_of_its_data() {
    let lab = patients();
    let source = lab.read("t.csv");
    lab.write("new.csv", &source);
    lab.run("fit willing --learner tree");
    for line in [
        "export willing",
        "apply 1 new.csv",
        "predict 1 new.csv",
        "report 1",
        "history",
    ] {
        assert!(
            lab.fails(&format!("{line} --out ./t.csv"))
                .contains("is a source"),
            "{line}"
        );
    }
    std::fs::create_dir(lab.path("inner")).unwrap();
    let export_from_inside = |out: &str| {
        let mut command = lab.command(&format!("--db ../coreflab.db export willing --out {out}"));
        command
            .current_dir(lab.path("inner"))
            .output()
            .unwrap()
            .status
            .success()
    };
    assert_eq!(
        ["../t.csv", "t.csv", "t.csv"].map(export_from_inside),
        [false, true, true]
    );
    assert_eq!(lab.read("t.csv"), source);

    let lab = Lab::with_corpus();
    for line in ["export demo --split dev", "resolve demo --system soon"] {
        assert!(
            lab.fails(&format!("{line} --out test.conllu"))
                .contains("is a source")
        );
    }
}

#[test]
fn every_path_that_was_imported_is_spared() {
    let lab = patients();
    for copy in ["again.csv", "linked.csv"] {
        lab.write(copy, lab.read("t.csv"));
    }
    std::os::unix::fs::symlink("linked.csv", lab.path("link.csv")).unwrap();
    for file in ["again.csv", "link.csv"] {
        lab.ok(&format!(
            "import patients {file} --ignore consent --split 70,30"
        ));
    }
    std::fs::remove_file(lab.path("link.csv")).unwrap();
    std::fs::create_dir(lab.path("parts")).unwrap();
    lab.ok("export patients --out parts/0.parquet");
    lab.run("fit willing --learner tree");
    assert!(
        lab.fails("apply last parts --out parts/1.parquet")
            .contains("a source")
    );
    lab.ok("import parts parts");
    lab.ok("--db merged.db merge coreflab.db");
    for file in ["t.csv", "again.csv", "linked.csv", "parts/1.parquet"] {
        let line = format!("--db merged.db export willing --out {file}");
        assert!(lab.fails(&line).contains("a source"), "{file}");
    }
}

#[test]
fn formulas_stay_text_in_csv_and_are_imported_as_they_were() {
    let lab = Lab::new();
    let rows = "=SUM(A1),-1,=a\n-LRB-,-2,b\n''=1,3,=a\n@user,4,b\n".repeat(3);
    lab.write("t.csv", format!("=word,x,class\n{rows}"));
    let hash = lab.json("import t t.csv")["hash"].clone();
    let escaped = "'=word,x,class\n'=SUM(A1),-1,'=a\n-LRB-,-2,b\n''=1,3,'=a\n@user,4,b\n";
    assert!(lab.ok("export t").starts_with(escaped));
    for file in ["out.csv", "out.parquet"] {
        lab.ok(&format!("export t --out {file}"));
        assert_eq!(lab.json(&format!("import back {file}"))["hash"], hash);
    }
    lab.run("fit t --learner tree");
    lab.ok("apply last t.csv --out answers.csv");
    for csv in [
        lab.read("answers.csv"),
        lab.ok("sql 'SELECT * FROM data_t' --format csv"),
    ] {
        assert!(
            csv.split([',', '\n']).all(|field| !field.starts_with('=')),
            "{csv}"
        );
    }
}

#[test]
fn history_runs_no_stored_python_without_trust() {
    let lab = patients();
    let hidden = "--learner python --esti\"\"mator own:Model";
    for line in [
        format!("fit willing {PYTHON}"),
        format!("benchmark willing --method 'own=fit {hidden}'"),
    ] {
        with_worker(&lab, "exit 1", &line);
        lab.ok("history last --out script");
        let replay = |flags: &str| {
            with_worker(
                &lab,
                "touch ran",
                &format!("--db new.db {flags} source script"),
            )
        };
        assert!(stderr(&replay("")).contains("add --trust") && !lab.path("ran").exists());
        replay("--trust");
        std::fs::remove_file(lab.path("ran")).unwrap();
    }
}

#[test]
fn a_benchmark_takes_a_death_as_final_only_when_it_repeats() {
    let lab = patients();
    let line =
        format!("benchmark willing --method 'own=fit {PYTHON}' --method 'tree=fit --learner tree'");
    let statuses = || lab.column::<String>("SELECT status FROM runs ORDER BY id");
    assert!(stderr(&with_worker(&lab, "kill -9 $$", &line)).contains("resume 1"));
    assert_eq!(statuses(), ["failed", "interrupted", "done"]);
    assert!(
        lab.command("resume 1 --trust")
            .env("COREFLAB_PYTHON", "absent")
            .output()
            .unwrap()
            .status
            .code()
            == Some(1)
    );
    with_worker(&lab, "kill -9 $$", "resume 1 --trust");
    assert_eq!(statuses(), ["failed", "interrupted", "done"]);
    lab.ok("backup before.db");

    assert!(
        with_worker(&lab, "kill -9 $$", "resume 1 --trust")
            .status
            .success()
    );
    assert_eq!(statuses(), ["done", "failed", "done"]);
    assert!(lab.fails("resume 1/1 --trust").contains("part of run 1"));
    lab.ok("merge before.db");
    lab.ok("doctor");
    lab.ok("--db before.db merge coreflab.db");
    lab.ok("--db before.db doctor");
    let notes = lab.notes("bundle 1 --out b.db");
    assert!(notes.contains("module 'own'"), "{notes}");
}

#[test]
fn a_benchmarks_methods_are_written_from_what_runs() {
    let lab = patients();
    lab.ok("derive willing --add 'x2=x*x' --as more");
    let methods = "--method 'a=fit --learner linear --features x*' --method 'b=select --search greedy --learner tree --features x*'";
    let line = format!("benchmark willing,more {methods}");
    let digest = lab.digest(&line);
    lab.ok("history last --out script");
    lab.ok("--db new.db source script");
    assert_eq!(lab.digest("--db new.db show last"), digest);

    lab.ok(&format!("{line} --shard 1/2"));
    let last = "(SELECT max(id) FROM runs WHERE kind = 'benchmark')";
    let edit = |column| {
        format!("{column} = replace({column}, 'fit --learner linear', 'fit --learner knn')")
    };
    let (command, value) = (edit("command"), edit("value"));
    let edits = format!(
        "UPDATE runs SET {command} WHERE id = {last}; UPDATE params SET {value} WHERE run_id = {last}"
    );
    assert!(
        lab.edited(&edits)
            .fails("resume last")
            .contains("does not agree")
    );
}

#[test]
fn a_typed_method_of_an_older_benchmark_is_held_to_what_runs() {
    let lab = patients();
    lab.ok("benchmark willing --method 'a=fit --learner knn --k 3' --repeats 2 --shard 1/2");
    let written: String =
        lab.value("SELECT substr(value, 3) FROM params WHERE run_id = 1 AND name = 'method'");
    for (typed, code) in [
        ("fit --learner KNN --k=3", 0),
        ("fit --learner tree", 1),
        ("fit --k 5", 1),
        ("select --k 3", 1),
    ] {
        let old = lab.edited(&format!(
            "UPDATE runs SET spec = json_set(spec, '$.methods[0].command', '{typed}'),
                             command = replace(command, '{written}', '{typed}') WHERE id = 1;
             UPDATE params SET value = 'a={typed}' WHERE run_id = 1 AND name = 'method'"
        ));
        assert_eq!(old.exit_code("resume 1"), code, "{typed}");
    }
}

#[test]
fn merge_keeps_both_names_and_notes_and_tells_of_a_clash() {
    let lab = patients();
    lab.run("rank willing");
    lab.ok("backup theirs.db");
    lab.ok("--db theirs.db import patients t.csv");
    for (store, note) in [("theirs.db", "theirs"), ("coreflab.db", "ours")] {
        for line in ["rank patients", "name last best", &format!("note 1 {note}")] {
            lab.ok(&format!("--db {store} {line}"));
        }
    }
    let notes = lab.notes("merge theirs.db");
    assert!(
        notes.contains("@best-2") && notes.contains("'patients'"),
        "{notes}"
    );
    lab.ok("merge theirs.db");
    assert_eq!(
        lab.column::<String>("SELECT name FROM run_names ORDER BY run_id"),
        ["best", "best-2"]
    );
    assert_eq!(
        lab.column::<String>("SELECT note FROM earlier_notes"),
        ["theirs"]
    );
}

#[test]
fn racing_additions_to_a_note_are_all_kept_and_a_quoted_tag_is_one() {
    let lab = patients();
    lab.run("rank willing");
    let writers = Vec::from_iter((0..12).map(|n| lab.spawn(&format!("note 1 --append w{n}"))));
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(
        lab.value::<String>("SELECT note FROM runs")
            .split("; ")
            .count(),
        12
    );
    assert_eq!(
        lab.json("tag 1 '\"a,b\",c' d")["tags"],
        serde_json::json!(["a,b", "c", "d"])
    );
    assert_eq!(lab.json("runs --tag '\"a,b\"'")[0]["id"], 1);
}

#[test]
fn compact_reports_no_shrink_that_a_reader_prevented() {
    let lab = patients();
    let reader = lab.sqlite();
    reader.execute_batch("BEGIN").unwrap();
    reader
        .query_row("SELECT count(*) FROM blobs", [], |_| Ok(()))
        .unwrap();
    assert!(lab.ok("compact").contains("did not shrink"));
    drop(reader);
    assert_eq!(
        lab.json("compact")["bytes"],
        lab.path("coreflab.db").metadata().unwrap().len()
    );
}

#[test]
fn an_upgrade_names_its_backup_once() {
    let lab = Lab::new();
    lab.write(
        "coreflab.db",
        std::fs::read(repository("tests/fixtures/format-1.db")).unwrap(),
    );
    assert!(lab.notes("datasets").contains("coreflab.db.format-1.bak"));
    assert_eq!(lab.notes("datasets"), "");
}

#[test]
fn one_signal_ends_a_wait_for_the_write_lock() {
    let lab = patients();
    let writer = lab.sqlite();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let waiting = lab.spawn("rank willing");
    let has_lease =
        |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().contains("-lock-");
    wait_until("the run is about to begin", || {
        lab.path(".").read_dir().unwrap().flatten().any(has_lease)
    });
    let signal = format!("kill -INT {}", waiting.id());
    assert!(
        lab.program("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    let started = std::time::Instant::now();
    assert!(stderr(&waiting.wait_with_output().unwrap()).contains("interrupted"));
    assert!(
        started.elapsed().as_secs() < 50,
        "it waited the whole minute"
    );
}
