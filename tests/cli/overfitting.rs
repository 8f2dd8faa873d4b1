//! Searches and importances on tables that invite a model to fit noise.

use crate::lab::{Draws, Lab};

/// About standard normal.
fn normal(draws: &mut Draws) -> f64 {
    (0..3)
        .map(|_| draws.below(2001) as f64 / 1000.0 - 1.0)
        .sum()
}

/// A CSV file of columns x0, x1, … and then those in `last`.
fn csv(rows: impl Iterator<Item = (Vec<f64>, String)>, last: &str) -> String {
    let (mut width, mut body) = (0, String::new());
    for (numbers, rest) in rows {
        width = numbers.len();
        body.extend(numbers.iter().map(|number| format!("{number:.3},")));
        body += &format!("{rest}\n");
    }
    let names = String::from_iter((0..width).map(|at| format!("x{at},")));
    format!("{names}{last}\n{body}")
}

#[test]
fn a_linear_model_on_chosen_features_is_not_overconfident_and_uses_them_all() {
    const TABLES: usize = 5;
    let (lab, mut draws) = (Lab::new(), Draws::new(1));
    for table in 0..TABLES {
        for (file, rows) in [("train.csv", 60), ("test.csv", 200)] {
            let row = |row: usize| {
                let cell =
                    |at: usize| normal(&mut draws) + 0.7 * f64::from(at < 10 && row % 2 == 1);
                ((0..200).map(cell).collect(), (row % 2).to_string())
            };
            lab.write(file, csv((0..rows).map(row), "class"));
        }
        lab.ok(&format!(
            "import t{table} --train train.csv --test test.csv"
        ));
    }
    for search in ["lasso", "lasso --alpha 0.5", "rfe"] {
        let loss = |table: usize| {
            let run = lab.run(&format!(
                "select t{table} --learner linear --metric auc --search {search}"
            ));
            let used = lab.count(&format!("coefficients WHERE run_id = {run}")) - 1;
            assert_eq!(lab.selected(run).len() as i64, used, "{search}");
            lab.metric(run, "test", "log_loss")
        };
        let losses = Vec::from_iter((0..TABLES).map(loss));
        assert!(
            losses.iter().sum::<f64>() < TABLES as f64 * std::f64::consts::LN_2,
            "{search}: {losses:?}"
        );
    }
    let kept = "tuned t JOIN size_scores s USING (run_id)
                WHERE run_id = 1 AND chosen AND name = 'lambda' AND abs(t.value - s.lambda) < 1e-12";
    assert_eq!(lab.count(kept), 1);
}

#[test]
fn auto_selects_no_feature_without_a_coefficient_and_its_model_needs_no_other() {
    let (lab, mut draws) = (Lab::new(), Draws::new(2));
    let rows =
        Vec::from_iter((0..100).map(|_| Vec::from_iter((0..5).map(|_| draws.below(1000) as f64))));
    let with_sum = |width: usize| {
        csv(
            rows.iter()
                .map(|row| (row[..width].to_vec(), (row[0] + row[1]).to_string())),
            "y",
        )
    };
    lab.write("t.csv", with_sum(5));
    lab.write("narrow.csv", with_sum(2));
    lab.ok("import t t.csv --task regression");
    let run = lab.run("select t --learner auto");
    let mut selected = lab.selected(run);
    selected.sort();
    assert_eq!(selected, ["x0", "x1"]);
    lab.ok(&format!("apply {run} narrow.csv --out answers.csv"));
    let spec: String = lab.value("SELECT spec FROM runs WHERE id = 1");
    assert!(spec.contains("kept-share"), "{spec}");
}

const BORUTA: &str = "select t --search boruta --learner forest --trees 60";

#[test]
fn boruta_confirms_what_matters_within_subjects_and_not_what_tells_them_apart() {
    let (lab, mut draws, mut rows) = (Lab::new(), Draws::new(3), Vec::new());
    for subject in 0..40 {
        let traits = Vec::from_iter((0..8).map(|_| normal(&mut draws)));
        for _ in 0..4 + subject % 5 {
            let mut row =
                Vec::from_iter(traits.iter().map(|mean| mean + normal(&mut draws) / 10.0));
            row[0] = normal(&mut draws) + 2.0 * f64::from(subject % 2);
            rows.push((row, format!("s{subject},{}", subject % 2)));
        }
    }
    lab.write("t.csv", csv(rows.into_iter(), "subject,class"));
    lab.ok("import t t.csv --group subject");
    let selected = lab.selected(lab.run(BORUTA));
    assert!(selected[0] == "x0" && selected.len() <= 2, "{selected:?}");
}

/// The class follows x0 and, by `effect`, a town of 80.
fn with_towns(effect: f64) -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(4));
    let row = |_| {
        let (row, town) = (
            Vec::from_iter((0..4).map(|_| normal(&mut draws))),
            draws.below(80),
        );
        let score = 0.8 * row[0] + effect * ((town % 2) as f64 - 0.5) + normal(&mut draws);
        (row, format!("t{town},{}", u8::from(score > 0.0)))
    };
    lab.write("t.csv", csv((0..400).map(row), "town,class"));
    lab.ok("import t t.csv");
    lab
}

#[test]
fn boruta_confirms_a_column_of_many_levels_only_if_it_matters() {
    for effect in [0.0, 2.0] {
        let lab = with_towns(effect);
        let selected = lab.selected(lab.run(BORUTA));
        let has = |name: &str| selected.iter().any(|feature| feature == name);
        assert!(has("x0") && has("town") == (effect > 0.0), "{selected:?}");
    }
}

#[test]
fn a_memorised_column_has_no_importance_without_a_dev_split() {
    let lab = with_towns(0.0);
    lab.run("fit t --learner forest --trees 40 --metric accuracy --importance 3");
    let loss = |feature: &str| -> f64 {
        lab.value(&format!(
            "SELECT loss FROM importances WHERE split = 'cv' AND feature = '{feature}'"
        ))
    };
    assert!(loss("town") < 0.04 && loss("x0") > 0.08);
}
