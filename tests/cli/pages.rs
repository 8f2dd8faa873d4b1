//! What a person reads in a terminal of 80 columns.

use crate::lab::Lab;

const SEARCH: &str = "select pairs --search greedy --learner tree --on cv";

fn assert_fits_a_screen(page: &str) {
    let is_narrow = page.lines().all(|line| line.chars().count() <= 80);
    assert!(is_narrow && page.lines().count() <= 24, "{page}");
}

fn line_with<'a>(page: &'a str, start: &str) -> Vec<&'a str> {
    let mut lines = page.lines().map(str::trim_start);
    let line = lines.find(|line| line.starts_with(start));
    let line = line.unwrap_or_else(|| panic!("no {start} in {page}"));
    line.split_whitespace().collect()
}

#[test]
fn a_search_leads_with_its_features_and_the_interval_that_bootstrap_gives() {
    let lab = Lab::with_pairs();
    let page = lab.ok(SEARCH);
    assert_fits_a_screen(&page);
    let selected = lab.selected(1);
    let first = format!("Selected ({}): {}", selected.len(), selected.join(", "));
    assert_eq!(page.lines().nth(2), Some(first.as_str()));

    lab.ok("bootstrap 1 --reps 1000");
    let [low, high] = ["low", "high"].map(|end| lab.value(&format!("SELECT {end} FROM intervals")));
    let constant = lab.value("SELECT value FROM baselines WHERE split = 'test' AND name = 'f1'");
    let [f1, low, high, constant]: [f64; 4] = [lab.metric(1, "test", "f1"), low, high, constant];
    assert_eq!(
        line_with(&page, "test").join(" "),
        format!("test {f1:.3} [{low:.3}, {high:.3}] {constant:.3}")
    );
    let next = page.split("Next:\n").nth(1).unwrap();
    assert_eq!(next.lines().count(), 2);
    for step in next.lines() {
        assert!(lab.script(step).status.success(), "{step}");
    }
    assert_eq!(lab.ok("show 1"), page);
    for whole in ["show 1 --all", "show 1 --format markdown"] {
        let whole = lab.ok(whole);
        assert!(whole.contains("Accepted steps") && whole.contains("brier"));
    }
    assert!(!page.contains("Accepted steps") && !page.contains("brier"));
}

#[test]
fn other_pages_fit_a_screen() {
    let lab = Lab::with_corpus();
    lab.ok("demo --data-only");
    for line in [
        "fit demo_pairs --learner tree --outer 3",
        "explain last --rows 20",
        "rank demo_pairs",
        "discover demo_pairs",
        "fit demo_pairs --learner tree --cp 0.1,0.05,0.01,0.005 --miss-cost 1,2,3,4,5",
        "fit demo_pairs --learner tree --cp 0.1,0.01 --seed 1,2,3,4,5,6,7,8,9",
        "resolve demo --system soon",
        "ablate demo --system soon --groups stringMatch,gender --mode without --by genre --reps 100",
        "score test.conllu test.conllu",
        "runs --all",
    ] {
        assert_fits_a_screen(&lab.ok(line));
    }
}

#[test]
fn a_searchs_own_folds_and_outer_ones_have_different_names() {
    let lab = Lab::with_pairs();
    lab.ok("import pairs pairs.csv");
    let inner = lab.ok(SEARCH);
    assert!(inner.contains("The inner cv scores are too high"));
    let score = format!("{:.3}", lab.metric(1, "cv", "f1"));
    assert_eq!(line_with(&inner, "inner cv")[2], score);
    assert!(!inner.contains("interval"), "{inner}");

    let outer = lab.ok(&format!("{SEARCH} --outer 2"));
    let score = format!("{:.3}", lab.metric(2, "cv", "f1"));
    assert_eq!(line_with(&outer, "outer cv")[2], score);
    let whole = lab.ok("show 2 --all");
    assert!(whole.contains("scored on inner cv") && whole.contains("\nouter cv "));
    assert!(lab.ok("show 2 --by class").starts_with("Run 2 on outer cv"));
    for run in [1, 2] {
        let page = lab.json(&format!("show {run}"));
        assert_eq!(page["metrics"][0]["split"], "cv");
    }
}

#[test]
fn a_breakdown_by_a_number_has_quartiles_unless_all_is_asked_for() {
    let lab = Lab::new();
    let rows = (0..400).map(|at| format!("{},{}\n", at % 40, at % 7 % 2));
    lab.write(
        "ages.csv",
        format!("age,class\n{}", String::from_iter(rows)),
    );
    lab.ok("import ages --train ages.csv --test ages.csv");
    lab.ok("fit ages --learner tree");
    let page = lab.ok("show 1 --by age");
    assert_fits_a_screen(&page);
    assert_eq!(line_with(&page, "10 to 19")[3], "100");
    assert!(lab.ok("show 1 --by age --all").contains("specificity"));
    assert_eq!(lab.json("show 1 --by age").as_array().unwrap().len(), 40);
}

#[test]
fn a_short_page_names_only_the_first_constant_features() {
    let lab = Lab::with_corpus();
    let short = lab.notes("resolve demo --features rich --learner tree");
    assert!(
        short.len() < 160 && short.ends_with(" and more "),
        "{short}"
    );
    assert!(lab.notes("show 1 --all").len() > 240);
}

#[test]
fn many_classes_and_stand_ins_leave_a_page_on_one_screen() {
    let lab = Lab::new();
    let row = |at: usize| {
        let copies = (0..8).map(|copy| format!("{},", at % 30 * 100 + at * (copy + 3) % 17));
        format!("{}class{}\n", String::from_iter(copies), at % 30)
    };
    let names = String::from_iter((0..8).map(|copy| format!("a_fairly_long_name_{copy},")));
    lab.write(
        "t.csv",
        format!("{names}class\n{}", String::from_iter((0..600).map(row))),
    );
    let imported = lab.ok("import t t.csv --split 70,0,30");
    assert_fits_a_screen(&imported);
    assert!(imported.contains("(18 more)") && lab.ok("describe t").contains("class29"));
    lab.ok("fit t --learner tree --cp 0.001");
    let explained = lab.ok("explain 1 --rows 30");
    assert_fits_a_screen(&explained);
    assert!(explained.contains("have stand-ins") && lab.ok("show 2 --all").contains("stand_ins"));
    lab.ok("plot 1 --figure roc --out roc.svg");
    assert!(lab.read("roc.svg").contains("of 30"));
}

#[test]
fn a_comparison_calls_runs_by_name_and_says_the_baseline_in_a_line() {
    let lab = Lab::with_pairs();
    lab.ok("fit pairs --learner tree");
    lab.ok("fit pairs --learner linear");
    lab.ok("name 1 Tree");
    let page = lab.ok("compare 1 2 --reps 100");
    assert_eq!(line_with(&page, "Tree")[1], "2");
    let constant: f64 =
        lab.value("SELECT value FROM baselines WHERE split = 'test' AND name = 'f1'");
    assert!(page.contains(&format!("The constant model has f1 {constant:.3}.")));
    assert!(lab.ok("show 3 --format latex").contains("Tree & 2 & "));
    assert_eq!(lab.json("show 3")["differences"][0]["first"], 1);
    assert!(lab.fails("show @Bush").contains("no run named 'Bush'"));
}

#[test]
fn documents_under_another_formats_name_get_a_note() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --system soon");
    for what in ["demo", "1"] {
        assert!(
            lab.notes(&format!("export {what} --out x.json"))
                .contains("holds CoNLL-U")
        );
        assert_eq!(lab.notes(&format!("export {what} --out x.conllu")), "");
    }
}

#[test]
fn a_listed_run_has_one_line_that_tells_it_from_the_others() {
    let lab = Lab::with_corpus();
    lab.ok("ablate demo --system soon --groups stringMatch,gender --mode without --reps 100");
    lab.ok("resolve demo --system soon --window 5");
    lab.ok("resolve demo --system soon --window 9");
    lab.ok("compare 5 6 --reps 100");
    lab.ok(&format!("note 6 '{}'", "a long note ".repeat(20)));
    let listed = lab.ok("runs --all");
    assert_fits_a_screen(&listed);
    assert_eq!(listed.lines().count(), 2 + 7, "{listed}");
    for (id, told) in [
        ("2 ", "resolve soon, full model"),
        ("3 ", "resolve soon, without stringMatch"),
        ("4 ", "resolve soon, without gender"),
        ("5 ", "resolve soon, window 5"),
        ("6 ", "resolve soon, window 9 \"a long note"),
        ("7 ", "compare of 5, 6"),
    ] {
        assert!(line_with(&listed, id).join(" ").contains(told), "{listed}");
    }

    let unfinished = "UPDATE runs SET status = 'interrupted', digest = NULL WHERE id = 6;
                      DELETE FROM metrics WHERE run_id = 6";
    let listed = lab.edited(unfinished).ok("runs");
    assert!(!listed.contains("singletons"), "{listed}");

    lab.ok("ablate demo --system soon --groups stringMatch --mode without --reps 100 --seed 1,2");
    let listed = lab.ok("runs --parent last");
    for told in ["full model, seed 1", "without stringMatch, seed 2"] {
        assert!(listed.contains(told), "{listed}");
    }
}

#[test]
fn chain_scores_are_ranked_only_under_the_same_rules() {
    let lab = Lab::with_corpus();
    for flags in ["drop", "keep", "drop --window 1"] {
        lab.ok(&format!("resolve demo --system soon --singletons {flags}"));
    }
    let (drop, keep) = ("exact match, no singletons", "exact match, with singletons");
    let ranked = |line: &str, id: &str| {
        let rows = lab.json(line).as_array().unwrap().clone();
        let row = |row: &serde_json::Value| format!("{} {}", row[id], row["rules"]);
        Vec::from_iter(rows.iter().map(row))
    };
    let [first, second, third] =
        [(1, drop), (3, drop), (2, keep)].map(|(run, rules)| format!("{run} \"{rules}\""));
    let all = [first.clone(), second, third.clone()];
    assert_eq!(ranked("runs --sort metric", "id"), all);
    assert_eq!(ranked("query leaderboard", "run"), all);
    let best = [first, third];
    assert_eq!(ranked("query leaderboard top=1", "run"), best);
    assert_eq!(ranked("query best-per-dataset", "run"), best);
    for line in ["runs --sort metric", "query leaderboard"] {
        let page = lab.ok(line);
        assert!(page.contains(drop) && page.contains(keep), "{page}");
    }

    let methods =
        "--method a='resolve --system soon' --method b='resolve --system soon --singletons keep'";
    assert!(
        lab.misused(&format!("benchmark demo {methods}"))
            .contains("different rules")
    );
    assert!(!lab.ok("table 1 2 --plain").contains('*'));
    assert!(lab.notes("table 1 2 --plain").contains("different rules"));
    let table = lab.ok("table 1 2 3 --plain --metrics conll_f --format markdown");
    let marks = table.lines().skip_while(|line| !line.contains(drop));
    let marks = Vec::from_iter(marks.map(|line| (line.contains(keep), line.contains("**"))));
    let (plain, best, heading) = ((false, false), (false, true), (true, false));
    assert_eq!(marks, [plain, best, plain, heading, plain], "{table}");
}

#[test]
fn a_column_that_is_asked_for_comes_once() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --system soon");
    lab.ok("extract demo --features soon --as pairs");
    lab.ok("fit pairs --learner tree");
    let header = |line: &str| {
        let printed = lab.ok(&format!("--format csv predictions {line}"));
        printed.lines().next().unwrap().to_string()
    };
    assert_eq!(header("1 --columns head,kind,head"), header("1"));
    assert_eq!(header("3 --columns gold,cand_context"), header("3"));
    assert_eq!(
        header("3 --columns alias,alias").matches("alias").count(),
        1
    );
}

#[test]
fn notes_give_no_advice_on_ignored_columns_or_on_codes() {
    let lab = Lab::new();
    let line = |row: usize| {
        let prefix = ["PC ", "", "", ""][row % 4];
        let size = if row == 9 {
            "lost"
        } else {
            ["1", "2", "3"][row % 3]
        };
        let seat = row % 40;
        format!(
            "{prefix}{row}7,{prefix}{seat},{size},{},{}\n",
            row * 7 % 31,
            row / 7 % 2
        )
    };
    let rows = String::from_iter((0..200).map(line));
    lab.write("t.csv", format!("ticket,seat,size,x,class\n{rows}"));
    let notes = lab.notes("import t t.csv");
    assert!(notes.contains("'ticket' (an id)"), "{notes}");
    assert!(
        notes.contains("'PC 0' in 'seat' is not a number"),
        "{notes}"
    );
    assert_eq!(notes.matches("--missing").count(), 1, "{notes}");
    assert!(notes.contains("--missing 'lost'"), "{notes}");
    let notes = lab.notes("import t t.csv --ignore ticket,seat,size");
    assert!(!notes.contains("not a number"), "{notes}");
}
