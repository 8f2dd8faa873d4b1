//! Tables as they come: ids, leaks, copies and subjects give no wrong answer and no flattering score.

use crate::lab::{Draws, Lab};

const FOREST: &str = "--learner forest --trees 20";

fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    String::from_iter(
        [header.to_string()]
            .into_iter()
            .chain(rows)
            .map(|line| line + "\n"),
    )
}

/// Rows of `columns` numbers and a class that owes nothing to them, with their header.
fn noise(rows: usize, columns: usize, values: usize) -> (String, Vec<String>) {
    let mut draws = Draws::new(1);
    let header = String::from_iter((0..columns).map(|at| format!("f{at},"))) + "class";
    let mut line = |row: usize| {
        String::from_iter((0..columns).map(|_| format!("{},", draws.below(values))))
            + ["a", "b"][row % 2]
    };
    (header, Vec::from_iter((0..rows).map(&mut line)))
}

/// Six visits of each of sixty subjects, whose class is random, and whose `weight` hardly changes.
fn visits(id: &str) -> (String, Vec<String>) {
    let (mut draws, mut rows) = (Draws::new(2), Vec::new());
    for subject in 0..60 {
        let (weight, class) = (draws.below(100_000), draws.below(2));
        rows.extend(
            (0..6)
                .map(|visit| format!("{subject:03},{visit},{weight}.{},{class}", draws.below(100))),
        );
    }
    (format!("{id},visit,weight,class"), rows)
}

impl Lab {
    fn estimate(&self, line: &str) -> Option<f64> {
        let run = self.run(line);
        let sql =
            format!("SELECT value FROM estimates WHERE run_id = {run} AND metric = 'accuracy'");
        self.column(&sql).first().copied()
    }

    fn caveat(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(
            self.count(&format!("estimates WHERE run_id = {run}")),
            0,
            "{line}"
        );
        self.value(&format!(
            "SELECT reason FROM caveats WHERE run_id = {run} ORDER BY split DESC"
        ))
    }

    fn features_of_t(&self) -> Vec<String> {
        self.column("SELECT name FROM columns WHERE dataset = 't'")
    }
}

#[test]
fn ids_text_and_counters_are_left_out_as_if_ignored_unless_declared_or_last() {
    let lab = Lab::new();
    let line = |row: usize| {
        format!(
            "{row},{:05},seen on day {row},{},{}",
            row * row,
            row % 7,
            row / 30
        )
    };
    lab.write(
        "t.csv",
        table("n,ticket no,remark,x,class", (0..60).map(line)),
    );
    let notes = lab.notes("import t t.csv");
    assert!(
        notes.contains("'n' (a row counter), 'ticket no' (an id), 'remark' (free text)"),
        "{notes}"
    );
    assert_eq!(notes.matches("note:").count(), 1, "{notes}");
    assert_eq!(lab.features_of_t(), ["x"]);
    lab.ok("import same t.csv --ignore 'n,ticket no,remark'");
    assert_eq!(lab.count("(SELECT DISTINCT hash FROM datasets)"), 1);

    lab.ok("import t t.csv --feature N --feature remark");
    assert_eq!(lab.features_of_t(), ["n", "remark", "x"]);
    assert!(lab.estimate("fit t --learner tree --outer 3").is_some());
    assert!(lab.ok("history last").contains("--feature N,remark"));
    lab.ok("import t t.csv --feature '*'");
    assert_eq!(lab.features_of_t().len(), 4);
    assert!(
        lab.misused("import t t.csv --feature class")
            .contains("label")
    );
    assert!(
        lab.fails("import t t.csv --feature remrak")
            .contains("remark")
    );

    lab.ok("import t t.csv --ignore 'x,ticket no,remark' --split 70,0,30");
    assert_eq!(lab.features_of_t(), ["n"]);
    assert_eq!(lab.caveat("fit t --learner tree"), "row order");
}

#[test]
fn a_column_whose_gaps_give_the_label_is_named_at_import_and_in_the_run_and_keeps_the_estimate() {
    let lab = Lab::new();
    let line = |row: usize| {
        format!(
            "{},{},{}",
            row % 7,
            ["A", "", ""][row % 3],
            u8::from(row.is_multiple_of(3))
        )
    };
    lab.write("t.csv", table("age,boat,class", (0..150).map(line)));
    for line in [
        "import t t.csv --split 70,0,30",
        "fit t --learner tree",
        "rank t",
    ] {
        assert!(
            lab.notes(line).contains("whether 'boat' is empty"),
            "{line}"
        );
    }
    assert!(
        !lab.notes("fit t --learner tree --without boat")
            .contains("leak")
    );
    assert_eq!(lab.estimate("fit t --learner linear"), Some(1.0));
}

#[test]
fn copies_stay_on_one_side_of_every_split_and_fold_and_are_drawn_as_one() {
    let (lab, (header, rows)) = (Lab::new(), noise(100, 6, 100));
    let numbered = (0..300).map(|at| format!("{},{}", at % 100, rows[at % 100]));
    lab.write("t.csv", table(&format!("id,{header}"), numbered));
    assert!(
        lab.notes("import t t.csv --split 70,0,30")
            .contains("200 rows are copies")
    );
    assert_eq!(lab.features_of_t().len(), 6);
    lab.ok("subset t --where 'f0 > 5' --as part");
    for line in ["fit t", "fit part --outer 5"] {
        assert!(
            lab.estimate(&format!("{line} {FOREST}")).unwrap() < 0.7,
            "{line}"
        );
    }
    lab.ok("bootstrap 1 --reps 20");
    assert_eq!(lab.value::<i64>("SELECT size FROM intervals"), 30);
    assert!(!lab.ok("export t").contains("copies"));
    lab.ok("reproduce --all");
}

#[test]
fn given_test_rows_that_are_largely_training_ones_give_no_estimate() {
    let (lab, (header, rows)) = (Lab::new(), noise(200, 6, 100));
    let caveat = |train: &[String], test: &[String]| {
        lab.write("a.csv", table(&header, train.to_vec()));
        lab.write("b.csv", table(&header, test.to_vec()));
        assert!(
            lab.notes("import t --train a.csv --test b.csv")
                .contains("largely copies")
        );
        lab.caveat("fit t --learner tree")
    };
    assert_eq!(caveat(&rows[..160], &rows[130..]), "copies");
    // Ten rows of one class were oversampled before the split.
    let (rare, common): (Vec<String>, Vec<String>) =
        rows.iter().cloned().partition(|row| row.ends_with('b'));
    let train = [&common[..50], &rare[..10], &rare[..10]].concat();
    assert_eq!(
        caveat(&train, &[&common[50..], &rare[..10]].concat()),
        "copies"
    );

    let (header, rows) = noise(600, 4, 3);
    lab.write("t.csv", table(&header, rows));
    assert_eq!(lab.notes("import t t.csv --split 70,0,30"), "");
    assert!(lab.estimate("fit t --learner tree --outer 3").is_some());
}

#[test]
fn named_subjects_become_the_group_and_doubtful_ones_withhold_the_estimate() {
    let (lab, (header, rows)) = (Lab::new(), visits("patient"));
    lab.write("t.csv", table(&header, rows.clone()));
    for flags in ["", "--ignore patient"] {
        assert!(
            lab.notes(&format!("import t t.csv {flags}"))
                .contains("so it is the group")
        );
        assert!(lab.estimate("fit t --learner knn --k 1 --outer 5").unwrap() < 0.7);
    }
    lab.ok("import same t.csv --group patient");
    assert_eq!(lab.count("(SELECT DISTINCT hash FROM datasets)"), 1);

    let named = rows.iter().map(|row| format!("Kim{},{row}", &row[..3]));
    lab.write("named.csv", table(&format!("surname,{header}"), named));
    for flags in ["", "--group patient"] {
        lab.ok(&format!("import t named.csv {flags}"));
        assert_eq!(lab.features_of_t(), ["visit", "weight"]);
    }

    // One visit of each patient is held out.
    let (first, later): (Vec<_>, Vec<_>) =
        rows.iter().cloned().partition(|row| &row[3..6] == ",0,");
    lab.write("a.csv", table(&header, later));
    lab.write("b.csv", table(&header, first));
    lab.ok("import t --train a.csv --test b.csv");
    assert_eq!(lab.caveat("fit t --learner knn --k 1"), "subjects");

    lab.ok("import a a.csv");
    lab.ok("import b b.csv");
    assert_eq!(
        lab.caveat("fit a --learner knn --k 1 --test-on b"),
        "subjects"
    );
    assert_eq!(lab.caveat("apply last b.csv"), "subjects");

    let joined = |row: &String| format!("P{}", row.replacen(',', "_", 1));
    lab.write(
        "t.csv",
        table("sample,weight,class", rows.iter().map(joined)),
    );
    assert!(lab.notes("import t t.csv").contains("'sample_subject'"));
    assert!(lab.estimate("fit t --learner knn --k 1 --outer 5").unwrap() < 0.7);

    lab.write("t.csv", table(&visits("who").0, rows));
    assert!(lab.notes("import t t.csv").contains("--group who"));
    assert_eq!(
        lab.caveat("fit t --learner knn --k 1 --outer 5"),
        "subjects"
    );
    lab.ok("import t t.csv --ignore who");
    assert_eq!(
        lab.caveat("fit t --learner knn --k 1 --outer 5"),
        "subjects"
    );
    lab.ok("import declared t.csv --feature who");
    assert!(
        lab.estimate("fit declared --learner knn --k 1 --outer 5")
            .unwrap()
            > 0.9
    );
}

#[test]
fn features_that_a_run_chose_are_recognised_however_they_come_back() {
    // With two values a feature, every row of the chosen columns has its equal by chance.
    let (lab, (header, rows)) = (Lab::new(), noise(80, 300, 2));
    lab.write("t.csv", table(&header, rows));
    lab.ok("import t t.csv --split 75,0,25");
    let chooser = lab.run("select t --learner tree --search ranked --by cor --start-top 3 --top 3");
    let mut chosen = lab.selected(chooser);
    chosen.reverse();
    let (names, fit) = (chosen.join(","), "--learner tree --outer 3");
    let outer = |line: String| {
        let run = lab.run(&line);
        lab.count(&format!(
            "estimates WHERE run_id = {run} AND basis = 'outer' AND metric = 'f1'"
        ))
    };
    assert_eq!(outer(format!("fit t --features {names} {fit}")), 0);
    assert!(lab.ok("show last").contains("--chosen-by none"));
    assert!(lab.ok("history last").contains("--chosen-by last"));
    assert_eq!(
        lab.count("estimates WHERE basis = 'test' AND metric = 'f1'"),
        2
    );
    assert_eq!(
        outer(format!("select t --pool {names} --search greedy {fit}")),
        0
    );
    assert_eq!(
        outer(format!("fit t --features {names} {fit} --chosen-by none")),
        1
    );
    assert_eq!(outer(format!("fit t {fit}")), 1);
    let group = format!(
        "ablate t --learner tree --on cv --reps 20 --groups mine={}",
        chosen.join("+")
    );
    assert!(lab.ok(&group).contains("too high"));
    let method = format!("benchmark t --method 'mine=fit --features {names}'");
    assert!(
        lab.misused(&format!("{method} --outer 3"))
            .contains("--chosen-by none")
    );
    lab.ok(&method);

    lab.ok(&format!("export t --features {chooser} --out chosen.csv"));
    lab.ok("import back chosen.csv");
    assert_eq!(outer(format!("fit back {fit}")), 0);
    lab.ok("import dealt chosen.csv --split 50,0,50 --seed 9");
    assert_eq!(lab.caveat("fit dealt --learner tree"), "seen before");
    lab.ok(&format!(
        "export t --features {chooser} --split test --out unseen.csv"
    ));
    lab.ok("import unseen unseen.csv");
    assert_eq!(outer(format!("fit unseen {fit}")), 1);
    lab.ok("doctor");
    lab.ok("reproduce --all");
}

#[test]
fn test_documents_that_largely_repeat_training_ones_give_no_estimate() {
    let lab = Lab::with_corpus();
    assert_eq!(
        lab.count(&format!(
            "caveats WHERE run_id = {}",
            lab.run("resolve demo --system soon")
        )),
        0
    );
    let renamed = lab
        .read("test.conllu")
        .replace("newdoc id = ", "newdoc id = again-");
    lab.write(
        "again.conllu",
        renamed
            .replace("\tand\t", "\tAND\t")
            .replacen("\tthe\t", "\tthis\t", 1),
    );
    let notes = lab.notes("import-corpus c --train train.conllu again.conllu --test test.conllu");
    assert!(notes.contains("largely the same words"), "{notes}");
    assert_eq!(lab.caveat("resolve c --system soon"), "copies");
}

#[test]
fn every_score_stands_beside_the_constant_models_and_noise_is_called_noise() {
    let (lab, (header, rows)) = (Lab::new(), noise(120, 12, 100));
    lab.write("t.csv", table(&header, rows));
    lab.ok("import t t.csv --split 50,0,50 --seed 2");
    assert!(lab.ok("fit t --learner tree").contains("constant model"));
    assert!(lab.ok("show last --all").contains("\nconstant "));
    let baseline = |name| {
        lab.value::<f64>(&format!(
            "SELECT value FROM baselines WHERE split = 'test' AND name = '{name}'"
        ))
    };
    assert_eq!(
        ["accuracy", "f1", "auc"].map(baseline),
        [0.5, 2.0 / 3.0, 0.5]
    );
    for line in ["fit t --learner tree,knn", "bootstrap 1 --reps 20"] {
        assert_eq!(lab.json(line)["baselines"][0]["value"], 2.0 / 3.0, "{line}");
    }
    assert!(
        lab.notes("select t --search greedy")
            .contains("found nothing")
    );
    assert!(lab.notes("select t").contains("found nothing"));
    let run = lab.json("show last")["run"].as_i64().unwrap();
    assert_eq!(
        lab.value::<String>(&format!(
            "SELECT value FROM params WHERE run_id = {run} AND name = 'learner'"
        )),
        "auto"
    );
    assert_eq!(lab.selected(run), [""; 0]);
}
