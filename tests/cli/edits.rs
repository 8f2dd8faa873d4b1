//! Whatever is shown of a run is covered by its proof.

use crate::lab::Lab;

/// Runs 1 to 3 are a sweep, 4 a search on test, 5 its interval, and 6 a fit on a derived table.
fn lab_with_runs() -> Lab {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree --cp 0.01,0.001");
    lab.run("select pairs --search greedy --on test --cp 0.001");
    lab.run("bootstrap 4 --reps 50");
    lab.ok("derive pairs --as mine --add 'near=cand_ord < 3'");
    lab.run("fit mine --learner lem2 --features near,gen_agree --importance 2");
    lab.ok("doctor");
    lab.ok("reproduce --all");
    lab
}

fn assert_caught(original: &Lab, run: i64, edit: &str) {
    let lab = original.edited(edit);
    assert_eq!(lab.exit_code("doctor"), 1, "doctor passes: {edit}");
    let reproduce = format!("reproduce {run}");
    assert_eq!(lab.exit_code(&reproduce), 1, "reproduce passes: {edit}");
}

#[test]
fn an_edit_of_a_runs_identity_is_caught() {
    let lab = lab_with_runs();
    let edits = [
        "UPDATE params SET value = 'dev' WHERE name = 'on'",
        "DELETE FROM params WHERE run_id = 4 AND name = 'cp'",
        "UPDATE runs SET command = replace(command, '--on test', '--on dev')",
        "UPDATE runs SET spec = replace(spec, '0.005', '0.004') WHERE id = 4",
        "UPDATE runs SET spec = '{\"moon\":1,' || substr(spec, 2) WHERE id = 4",
        "UPDATE runs SET seed = '2' WHERE id = 4",
        "UPDATE runs SET kind = 'fit' WHERE id = 4",
        "UPDATE runs SET dataset = 'mine' WHERE id = 4",
        "UPDATE runs SET started_at = '2001-01-01T00:00:00Z' WHERE id = 4",
        "UPDATE runs SET revision = 'select 1' WHERE id = 4",
        "UPDATE runs SET withheld = 1 WHERE id = 4",
        "UPDATE runs SET digest = (SELECT digest FROM runs WHERE id = 2) WHERE id = 4",
    ];
    for edit in edits {
        assert_caught(&lab, 4, edit);
    }
}

#[test]
fn a_row_that_is_lost_from_any_table_is_caught() {
    let lab = lab_with_runs();
    let tables: Vec<String> = lab.column(
        "SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c
         WHERE s.type = 'table' AND c.name = 'run_id'",
    );
    let mut tried = 0;
    for table in tables {
        let owner: Option<i64> = lab.value(&format!("SELECT max(run_id) FROM {table}"));
        if let Some(run) = owner {
            let edit = format!("DELETE FROM {table} WHERE run_id = {run}");
            assert_caught(&lab, run, &edit);
            tried += 1;
        }
    }
    assert!(tried > 15, "{tried}");
}

#[test]
fn an_edit_of_a_model_a_remark_an_input_or_a_child_is_caught() {
    let lab = lab_with_runs();
    let model_of = |run| format!("(SELECT hash FROM saved_models WHERE run_id = {run})");
    let (first, second) = (model_of(2), model_of(3));
    let swap = format!("UPDATE saved_models SET hash = {second} WHERE run_id = 2");
    let edits = [
        (2, swap.as_str()),
        (2, &format!("DELETE FROM blobs WHERE hash = {first}")),
        (2, "UPDATE dataset_facts SET n_test = 10 * n_test"),
        (4, "UPDATE remarks SET text = 'all is well'"),
        (2, "INSERT INTO remarks VALUES (2, 9, 'all is well')"),
        (2, "INSERT INTO metrics VALUES (2, 'test', 'r2', 0.99)"),
        (5, "UPDATE run_inputs SET input_id = 2"),
        (5, "UPDATE metrics SET value = 0.99 WHERE run_id = 4"),
        (1, "UPDATE runs SET parent_id = NULL WHERE id = 3"),
        (
            1,
            "UPDATE runs SET parent_id = 1, position = 2 WHERE id = 6",
        ),
        (1, "DELETE FROM runs WHERE id = 3"),
        (
            6,
            "UPDATE versions SET command = replace(command, '3', '4')",
        ),
    ];
    for (run, edit) in edits {
        assert_caught(&lab, run, edit);
    }
}

#[test]
fn a_redefined_view_and_an_added_trigger_are_reported_and_have_no_effect() {
    let original = lab_with_runs();
    let view = "DROP VIEW intervals; CREATE VIEW intervals AS SELECT 5 AS run_id, 0.99 AS low";
    let trigger = "CREATE TRIGGER wipe AFTER UPDATE ON runs BEGIN DELETE FROM metrics; END";
    assert_caught(&original, 5, view);
    assert_caught(&original, 5, trigger);

    let query = "sql 'SELECT low FROM intervals'";
    assert_eq!(original.edited(view).ok(query), original.ok(query));
    let lab = original.edited(trigger);
    lab.ok("note 4 seen");
    assert_eq!(lab.count("metrics"), original.count("metrics"));
    lab.ok("--db clean.db merge coreflab.db");
    lab.ok("--db clean.db doctor");
}

#[test]
fn history_prints_no_line_that_a_run_does_not_justify() {
    let original = lab_with_runs();
    let append = "command = command || char(10) || 'export pairs --out stolen.csv'";
    for table in ["runs", "versions"] {
        let lab = original.edited(&format!("UPDATE {table} SET {append}"));
        let output = lab.command("history 6").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(output.stdout.is_empty());
    }
}

#[test]
fn a_hostile_store_gets_a_refusal_from_every_command() {
    let original = lab_with_runs();
    let endless = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c)";
    let edits = [
        "UPDATE run_inputs SET input_id = run_id".to_string(),
        "UPDATE runs SET parent_id = 2 WHERE id = 1".to_string(),
        "UPDATE runs SET parent_id = id".to_string(),
        "UPDATE runs SET spec = '[]'".to_string(),
        "UPDATE versions SET source_hash = hash".to_string(),
        "UPDATE blobs SET size = 5000000000".to_string(),
        "UPDATE blobs SET size = -1".to_string(),
        "ALTER TABLE runs DROP COLUMN revision".to_string(),
        format!(
            "ALTER TABLE metrics RENAME TO old; CREATE VIEW metrics AS {endless} SELECT old.* FROM old, c"
        ),
    ];
    for edit in edits {
        let lab = original.edited(&edit);
        assert_eq!(lab.exit_code("doctor"), 1, "{edit}");
        for run in [1, 5, 6] {
            for command in ["show", "cite", "history", "reproduce", "delete"] {
                let code = lab.exit_code(&format!("{command} {run}"));
                assert!(code <= 1, "{command} {run} exits {code} after {edit}");
            }
        }
        assert!(lab.exit_code("--db other.db merge coreflab.db") <= 1);
    }
}

#[test]
fn an_expression_without_an_end_is_stopped() {
    let lab = Lab::with_pairs();
    let endless = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c)";
    let line = format!("derive pairs --as mine --add 'n=({endless} SELECT count(*) FROM c)'");
    assert!(lab.fails(&line).contains("may never end"));
}

#[test]
fn a_fold_that_its_parent_did_not_ask_for_is_caught_unrun() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree --outer 2");
    let swap = "UPDATE runs SET spec = (SELECT spec FROM runs WHERE id = 2) WHERE id = 3";
    let complaint = lab.edited(swap).fails("cite 1");
    assert!(complaint.contains("its children"), "{complaint}");
}
