//! Searches, sweeps, studies, and their reproduction.

use crate::lab::Lab;

const SEARCHES: [&str; 5] = ["ranked", "greedy", "backward", "floating", "auto"];

#[test]
fn the_demo_fits_a_screen_and_stores_the_papers_tables() {
    let lab = Lab::new();
    let printed = lab.ok("demo");
    assert!(printed.lines().count() <= 24, "{printed}");
    let whole = lab.ok("show 1 --all");
    assert!((2..=7).all(|table| whole.contains(&format!("Table {table}."))));
    assert!(
        printed.contains("synthetic") && printed.lines().all(|line| line.chars().count() <= 80),
        "{printed}"
    );
    let study: i64 = lab.value("SELECT id FROM runs WHERE kind = 'study'");
    let children = |kind: &str| {
        lab.count(&format!(
            "runs WHERE parent_id = {study} AND kind = '{kind}'"
        ))
    };
    assert_eq!(
        ["select", "fit", "bootstrap", "compare"].map(children),
        [108, 11, 4, 6]
    );
    assert_eq!(
        lab.ok(&format!("show {study} --table 3 --format csv"))
            .lines()
            .count(),
        9
    );
    lab.ok(&format!("report {study} --out study.html"));
    assert!(lab.read("study.html").matches("<svg").count() >= 4);
}

#[test]
fn threads_never_change_a_digest() {
    let lab = Lab::with_pairs();
    for (search, learner) in SEARCHES
        .iter()
        .flat_map(|search| ["tree", "knn --repeats 2"].map(|learner| (search, learner)))
    {
        let line = format!(
            "select pairs --search {search} --learner {learner} --pool gen_agree,num_agree,coll,sibl,cand_akt,cand_tfa"
        );
        let [one, two, eight] =
            [1, 2, 8].map(|threads| lab.digest(&format!("{line} --threads {threads}")));
        assert!(one == two && two == eight, "{line}");
    }
}

#[test]
fn a_child_is_the_run_that_its_own_command_makes() {
    let lab = Lab::with_pairs();
    lab.run("select pairs --search ranked --by mi,cmim --cp 0.01,0.001 --seed 3,18446744073709551615 --on cv");
    lab.run("select pairs --search greedy --outer 2 --resamples 2 --cutoff tune --top 3");
    let commands: Vec<String> = lab.column("SELECT command FROM runs ORDER BY id");
    let digests: Vec<String> = lab.column("SELECT digest FROM runs ORDER BY id");
    assert_eq!(commands.len(), 14);
    commands
        .iter()
        .zip(digests)
        .for_each(|(command, digest)| assert_eq!(lab.digest(command), digest, "{command}"));
}

#[test]
fn history_replays_in_a_new_store() {
    let lab = Lab::with_pairs();
    let script = "derive pairs --as mine --add \"near=cand_ord < 3 AND cand_fun = 'subj'\"\nfit mine --cp 0.01,0.1\n\
                  rank pairs\nbootstrap last~1/2 --reps 50\ncompare last~2/1 last~2/2 --reps 50\n";
    assert!(lab.script(script).status.success());
    lab.ok("history --out replay.coreflab");
    lab.ok("--db new.db source replay.coreflab");
    let digests = "sql 'SELECT digest FROM runs ORDER BY id' --format csv";
    assert_eq!(lab.ok(digests), lab.ok(&format!("{digests} --db new.db")));
}

#[test]
fn history_counts_an_extraction_among_the_runs() {
    let lab = Lab::new();
    let script = "demo --data-only\nfit demo_pairs --cp 0.01\nextract demo --features soon --as p\nrank p\nbootstrap 1 --reps 50\n";
    assert!(lab.script(script).status.success());
    for (store, runs) in [("all.db", ""), ("some.db", "1 3 4")] {
        lab.ok(&format!("history {runs} --out replay"));
        lab.ok(&format!("--db {store} source replay"));
        let digests = "sql 'SELECT digest FROM runs ORDER BY id' --format csv";
        assert_eq!(lab.ok(digests), lab.ok(&format!("{digests} --db {store}")));
    }
}

#[test]
fn reproduce_names_the_first_changed_row_and_no_correction_excuses_it() {
    let lab = Lab::with_pairs();
    let sweep = lab.run("select pairs --search greedy --cp 0.01,0.02");
    lab.write("other.csv", "x,class\n1,a\n2,b\n");
    lab.ok("import pairs other.csv");
    lab.ok("compact");
    lab.ok(&format!("reproduce {sweep}"));
    lab.sqlite()
        .execute_batch("UPDATE steps SET score = 0.25 WHERE run_id = 3 AND step = 4")
        .unwrap();
    assert!(
        lab.fails("reproduce --all")
            .contains("run 3 differs: in steps (step 4), score is stored as '0.25'")
    );
    assert!(lab.fails("doctor").contains("faults found"));
    lab.sqlite()
        .execute_batch("UPDATE runs SET revision = 'select 1, tree 0' WHERE id = 3")
        .unwrap();
    assert!(lab.fails("reproduce 3").contains("run 3 differs"));
    lab.ok("reproduce 2");
}

#[test]
fn a_categorical_column_is_chosen_whole_unless_one_hot() {
    let lab = Lab::new();
    let rows: String = (0..90)
        .map(|row| {
            format!(
                "{},{},{}\n",
                ["red", "green", "blue"][row % 3],
                row % 2,
                u8::from(row % 3 == 0)
            )
        })
        .collect();
    lab.write("t.csv", format!("colour,noise,class\n{rows}"));
    lab.ok("import t t.csv");
    assert_eq!(
        lab.selected(lab.run("select t --learner knn --search greedy")),
        ["colour"]
    );
    let one_hot = lab.run("select t --learner knn --search greedy --one-hot");
    assert_eq!(lab.selected(one_hot), ["colour.red"]);
    assert_eq!(
        lab.metric(
            lab.run(&format!("fit t --learner tree --features {one_hot}")),
            "train",
            "f1"
        ),
        1.0
    );
}

#[test]
fn a_ranking_stores_its_binning() {
    let lab = Lab::with_pairs();
    lab.run("rank pairs --by mrmr");
    lab.run("rank pairs --by mrmr --bins none");
    assert_eq!(
        lab.column::<String>("SELECT value FROM params WHERE name = 'bins' ORDER BY run_id"),
        ["10", "none"]
    );
}

#[test]
fn selecting_on_test_warns_and_marks_the_run() {
    let lab = Lab::with_pairs();
    assert!(
        lab.notes("select pairs --search ranked --on test")
            .contains("too high")
    );
    for line in [
        "show 1",
        "runs",
        "model 1",
        "query leaderboard",
        "cite 1",
        "show 1 --by cand_fun",
    ] {
        let words = lab
            .ok(line)
            .to_lowercase()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(words.contains("on test"), "{line}: {words}");
    }
}

#[test]
fn a_test_split_without_positives_says_why_f_is_zero_and_tops_no_leaderboard() {
    let lab = Lab::new();
    lab.write(
        "train.csv",
        format!("x,class\n{}", "0,no\n1,yes\n".repeat(20)),
    );
    lab.write("test.csv", "x,class\n0,no\n0,no\n");
    lab.ok("import t --train train.csv --test test.csv");
    assert!(
        lab.notes("fit t --learner tree")
            .contains("no row of the positive class 'yes'")
    );
    assert_eq!(lab.metric(1, "test", "f1"), 0.0);
    assert_eq!(
        lab.json("query leaderboard metric=accuracy"),
        serde_json::json!([])
    );
}

#[test]
fn a_bad_request_stores_nothing() {
    let lab = Lab::with_pairs();
    assert!(
        lab.fails("fit pairs --features gen_agre")
            .contains("did you mean 'gen_agree'")
    );
    assert!(
        lab.fails("fit pairs --features class")
            .contains("not a feature")
    );
    assert!(lab.fails("rank pair").contains("did you mean 'pairs'"));
    assert!(
        lab.misused("fit pairs --learner tree --k 3")
            .contains("not a setting")
    );
    assert!(lab.misused("fit pairs --cp 2").contains("from 0 to 1"));
    assert!(
        lab.misused("fit pairs --cp 0.1 --shard 1/2")
            .contains("a benchmark or a sweep")
    );
    lab.write("narrow.csv", "coll,class\n1,1\n0,0\n");
    lab.ok("import narrow narrow.csv");
    assert!(
        lab.fails("fit pairs --test-on narrow")
            .contains("'narrow' lacks the feature")
    );
    let many = (1..=101)
        .map(|n| n.to_string())
        .collect::<Vec<_>>()
        .join(",");
    assert!(
        lab.misused(&format!("fit pairs --k {many} --seed {many}"))
            .contains("over the limit")
    );
    assert_eq!(lab.count("runs"), 0);
}

#[test]
fn a_script_stops_at_its_first_error_and_names_the_line() {
    let lab = Lab::with_pairs();
    let output = lab.script("# a comment\nset format csv\nsql SELECT name\n  FROM datasets, (SELECT 1 UNION SELECT 2) --limit 1\nrank pairs \\\n --top 1\nrank none\nrank pairs\n");
    assert!(
        String::from_utf8_lossy(&output.stdout)
            .starts_with("name\npairs\nposition,feature,score\n1,")
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 7: no dataset named 'none'"));
    assert_eq!((output.status.code(), lab.count("runs")), (Some(1), 1));
    lab.write("loop", "source loop\n");
    assert!(lab.fails("source loop").contains("does it source itself"));
}
