//! SQL, named queries and the list of runs.

use serde_json::json;

use crate::lab::{Lab, repository};

#[test]
fn sql_only_reads() {
    let lab = Lab::with_pairs();
    let refused = [
        "DELETE FROM blobs",
        "SELECT 1; DELETE FROM blobs",
        "WITH x AS (SELECT 1) DELETE FROM blobs RETURNING hash",
        "PRAGMA user_version = 9",
        "PRAGMA journal_mode = off",
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "CREATE TEMP TABLE t (x)",
        "BEGIN",
    ];
    refused.iter().for_each(|sql| {
        assert!(
            lab.fails(&format!("sql \"{sql}\""))
                .contains("only one query"),
            "{sql}"
        )
    });
    assert!(!lab.path("x.db").exists() && lab.count("blobs") == 1);
    assert_eq!(
        lab.json("sql \"SELECT count(*) AS n, sqrt(9) AS n FROM pragma_table_info('corpora');\""),
        json!([{"n": 6, "n_2": 3.0}])
    );
}

#[test]
fn a_query_without_an_end_is_capped_with_a_hint() {
    let endless =
        "sql 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n'";
    assert!(
        Lab::new()
            .notes(endless)
            .contains("only the first 100 rows")
    );
}

#[test]
fn virtual_tables_agree_with_the_stored_metrics_and_sizes() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --learner tree");
    let one = |sql: &str| {
        lab.json(&format!("sql \"SELECT count(*) AS n FROM {sql}\""))[0]["n"]
            .as_f64()
            .unwrap()
    };
    let joined = "predictions JOIN data_pairs d USING (split, row) WHERE run_id = 1 AND split = 'dev' AND d.class = 1 AND predicted = 1";
    assert_eq!(one(joined), lab.metric(1, "dev", "tp"));
    assert_eq!(
        one("dataset_rows WHERE dataset = 'pairs' AND split = 'test' AND name = 'coll'"),
        lab.value::<f64>("SELECT n_test FROM datasets")
    );
}

#[test]
fn every_named_query_is_built_in_and_answers_without_coreflab() {
    let lab = Lab::with_pairs();
    let script = "select pairs --search greedy --min-gain 0.9 --start gen_agree --miss-cost 2 --cp 0.001 --seed 1,2\n\
                  fit pairs --learner lem2 --features gen_agree,num_agree\nbootstrap last --reps 50\ndemo --data-only\nresolve demo --system soon\n";
    assert!(lab.script(script).status.success());
    let listed = lab.json("query");
    let files: Vec<_> = std::fs::read_dir(repository("queries"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(files.len() >= 12 && files.len() == listed.as_array().unwrap().len());
    for file in files {
        let plain = lab.sqlite();
        let mut statement = plain
            .prepare(&std::fs::read_to_string(&file).unwrap())
            .unwrap();
        let rows = statement
            .raw_query()
            .mapped(|_| Ok(()))
            .map(Result::unwrap)
            .count();
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(
            rows > 0 && rows == lab.json(&format!("query {name}")).as_array().unwrap().len(),
            "{name}"
        );
    }
}

#[test]
fn a_users_own_query_takes_parameters_as_values() {
    let lab = Lab::with_pairs();
    lab.run("rank pairs");
    lab.write(
        "mine.sql",
        "-- Mine.\nSELECT feature, :text AS text FROM rankings WHERE run_id = :run AND position <= :top;\n",
    );
    let rows = lab.json("query mine.sql run=last top=1 \"text='; DROP TABLE runs\"");
    assert_eq!(
        rows,
        json!([{"feature": "gen_agree", "text": "'; DROP TABLE runs"}])
    );
    assert!(
        lab.misused("query mine.sql tpo=1")
            .contains("did you mean 'top'")
    );
}

#[test]
fn runs_folds_filters_and_sorts() {
    let lab = Lab::with_pairs();
    lab.run("fit pairs --cp 0.9,0.01");
    lab.run("rank pairs");
    let ids = |flags: &str| -> Vec<i64> {
        lab.json(&format!("runs {flags}"))
            .as_array()
            .unwrap()
            .iter()
            .map(|run| run["id"].as_i64().unwrap())
            .collect()
    };
    assert_eq!(ids(""), [4, 1]);
    assert_eq!(ids("--parent 1"), [3, 2]);
    assert_eq!(ids("--kind fit --sort metric --metric recall"), [3, 2]);
    assert_eq!(ids("--at-least 0.1"), [3]);
    assert_eq!(
        ids("--all --since yesterday --dataset pairs --status done").len(),
        4
    );
    assert!(ids("--until 1.1.2020").is_empty());
}
