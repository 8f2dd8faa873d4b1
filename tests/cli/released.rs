//! Stores that a released coreflab wrote. The fixtures are never made again.

use std::io::Read;

use crate::lab::{Lab, repository};

fn lab_with(fixture: &str) -> Lab {
    let mut bytes = std::fs::read(repository("tests/fixtures").join(fixture)).unwrap();
    if fixture.ends_with(".gz") {
        let packed = std::mem::take(&mut bytes);
        let mut reader = flate2::read::GzDecoder::new(packed.as_slice());
        reader.read_to_end(&mut bytes).unwrap();
    }
    let lab = Lab::new();
    lab.write("coreflab.db", bytes);
    lab
}

/// The finished runs that `reproduce` does not find identical, with their verdicts.
fn departures(lab: &Lab) -> Vec<(i64, String)> {
    let verdicts = lab.json("reproduce --all");
    let rows = verdicts.as_array().unwrap().iter();
    rows.filter(|row| row["result"] != "identical")
        .map(|row| (row["run"].as_i64().unwrap(), row["result"].to_string()))
        .collect()
}

fn corrected(runs: &[i64]) -> Vec<(i64, String)> {
    Vec::from_iter(runs.iter().map(|&run| (run, "\"corrected\"".to_string())))
}

fn assert_whole_and_shown(lab: &Lab) {
    let digests = || lab.column::<String>("SELECT digest FROM runs ORDER BY id");
    let released = digests();
    lab.ok("doctor");
    assert_eq!(digests(), released);
    for run in lab.column::<i64>("SELECT id FROM runs WHERE parent_id IS NULL") {
        lab.ok(&format!("report {run} --out report.html"));
        lab.ok(&format!("history {run}"));
    }
}

#[test]
fn a_store_of_the_first_format_is_backed_up_upgraded_and_reproduced() {
    let lab = lab_with("format-1.db");
    assert_whole_and_shown(&lab);
    assert_eq!(lab.count("(SELECT DISTINCT kind FROM runs)"), 13);
    assert_eq!(lab.value::<i64>("PRAGMA user_version"), 5);
    let backup = rusqlite::Connection::open(lab.path("coreflab.db.format-1.bak")).unwrap();
    let format = backup.query_row("PRAGMA user_version", [], |row| row.get(0));
    assert_eq!(format, Ok(1));
    // Its resolver is of the first revision of the rich features.
    assert_eq!(departures(&lab), corrected(&[53]));
    assert!(lab.notes("reproduce 53").contains("rich features 2"));
}

#[test]
fn a_store_of_the_second_format_opens_whole_and_its_models_answer_as_they_did() {
    let lab = lab_with("format-2.db.gz");
    assert_whole_and_shown(&lab);
    assert!(!lab.ok("history 60").contains("--revision"));
    // The last run is of a Python estimator, which never runs unasked.
    assert!(lab.fails("reproduce last").contains("--trust"));
    lab.ok("delete last");
    let departed = departures(&lab);
    assert!(
        departed
            .iter()
            .all(|(_, verdict)| verdict == "\"corrected\"")
    );
    // The papers' methods, and every stored model's answers, are fixed.
    let fixed = "SELECT id FROM runs WHERE kind IN ('apply', 'rank', 'extract', 'ablate')";
    let fixed = lab.column::<i64>(fixed);
    assert!(fixed.len() > 15 && departed.iter().all(|(run, _)| !fixed.contains(run)));
}

#[test]
fn every_kind_of_model_in_a_bundle_of_the_first_format_answers_as_it_did() {
    let lab = lab_with("format-1-bundle.db.gz");
    assert_whole_and_shown(&lab);
    let applied = "(SELECT DISTINCT learner FROM models JOIN run_inputs ON input_id = models.run_id
                    JOIN runs ON id = run_inputs.run_id WHERE kind = 'apply')";
    assert_eq!(lab.count(applied), 7);

    // A sweep has trees of many classes, one tree has a cut that was printed rounded, and one resolver is of the first
    // revision of the rich features. A table of that revision, run 36, comes out the same.
    assert_eq!(departures(&lab), corrected(&[12, 23, 32]));
    assert!(lab.notes("reproduce 12").contains("class counts 2"));
    assert!(lab.notes("reproduce 32").contains("rich features 2"));
    assert!(lab.notes("reproduce 23").contains("cut"));
    assert_eq!(lab.json("show 25")["selected_on_test"], 1);
}

#[test]
fn a_bundle_without_data_of_the_first_format_makes_its_tables_by_the_old_rules() {
    let lab = lab_with("format-1-without-data.db.gz");
    assert_whole_and_shown(&lab);
    assert!(lab.fails("reproduce --all").contains("not in this store"));
    lab.ok("demo --data-only");
    lab.ok("reproduce --all");

    let script = lab.ok("history 1");
    assert!(script.contains("//"), "{script}");
    let elsewhere = Lab::new();
    assert!(elsewhere.script(&script).status.success());
    let hash = "SELECT dataset_hash FROM runs WHERE id = 1";
    assert_eq!(elsewhere.value::<String>(hash), lab.value::<String>(hash));
}

#[test]
fn a_correction_does_not_excuse_a_model_that_was_swapped_before_the_upgrade() {
    let lab = lab_with("format-1-bundle.db.gz");
    let swap = "UPDATE saved_models SET hash = (SELECT hash FROM saved_models WHERE run_id = 16) WHERE run_id = 13";
    assert_eq!(lab.sqlite().execute(swap, []), Ok(1));
    assert!(
        lab.fails("reproduce 13")
            .contains("its model does not give")
    );
}

#[test]
fn merging_an_old_store_leaves_it_as_it_was() {
    let lab = lab_with("format-1.db");
    let before = std::fs::read(lab.path("coreflab.db")).unwrap();
    lab.ok("--db new.db merge coreflab.db");
    lab.ok("--db new.db doctor");
    assert!(std::fs::read(lab.path("coreflab.db")).unwrap() == before);
}
