//! `explain`: contributions that add up, effects, figures, and what becomes of them in bundles.

use serde_json::Value;

use crate::lab::{Draws, Lab};

/// `number` rises with `up`, falls with `down`, and is higher where `colour` is zebrawood. `twin` nearly repeats `up`.
fn planted() -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(1));
    let mut text = "up,down,twin,idle,colour,number,side,third\n".to_string();
    for row in 0..240 {
        let [up, down, idle] = [(); 3].map(|()| draws.below(201) as f64 / 100.0 - 1.0);
        let colour = ["zebrawood", "blue", "green", ""][draws.below(4)];
        let number = 3.0 * up - 2.0 * down + f64::from(colour == "zebrawood");
        let third =
            ["low", "middle", "high"][usize::from(number > -0.6) + usize::from(number > 1.0)];
        let idle = if row % 9 == 0 {
            String::new()
        } else {
            format!("{idle:.2}")
        };
        let twin = 10.0 * up + draws.below(10) as f64 / 10.0;
        text += &format!(
            "{up:.2},{down:.2},{twin:.1},{idle},{colour},{number:.3},{},{third}\n",
            number > 0.0
        );
    }
    lab.write("t.csv", text);
    for (label, others) in [
        ("number", "side,third"),
        ("side", "number,third"),
        ("third", "number,side"),
    ] {
        lab.ok(&format!(
            "import {label} t.csv --split 85,0,15 --label {label} --ignore {others}"
        ));
    }
    lab
}

fn ask(lab: &Lab, query: &str) -> Vec<Value> {
    lab.json(&format!("sql \"{query}\""))
        .as_array()
        .unwrap()
        .clone()
}

/// Explains a run, and holds the sums to its stored scores, probabilities or numbers. Gives how many sums there are.
fn assert_adds_up(lab: &Lab, model: i64, split: &str, flags: &str) -> usize {
    let run = lab.run(&format!("explain {model} --background 8 {flags}"));
    let gaps = ask(
        lab,
        &format!(
            "SELECT abs(sum(value) - coalesce(probability, score, predicted)) AS gap FROM contributions c JOIN predictions p USING (row) \
         LEFT JOIN (SELECT row, class, probability FROM probabilities WHERE run_id = {model} AND split = '{split}' LIMIT -1) \
         USING (row, class) WHERE c.run_id = {run} AND p.run_id = {model} AND split = '{split}' GROUP BY row, class"
        ),
    );
    assert!(
        !gaps.is_empty() && gaps.iter().all(|row| row["gap"].as_f64().unwrap() < 1e-9),
        "run {model}: {gaps:?}"
    );
    gaps.len()
}

#[test]
fn contributions_add_up_to_the_stored_predictions_of_every_learner() {
    let lab = planted();
    let learners = [
        "linear",
        "tree --surrogates 2",
        "forest --trees 6",
        "boost --trees 9",
        "knn --k 2",
        "blend --of linear+knn",
        "c45",
        "lem2",
    ];
    for (table, count) in [("number", 6), ("side", 8), ("third", 8)] {
        for (at, learner) in learners[..count].iter().enumerate() {
            let one_hot = if (at + table.len()) % 2 == 0 {
                "--one-hot"
            } else {
                ""
            };
            let model = lab.run(&format!("fit {table} --learner {learner} {one_hot}"));
            assert!(assert_adds_up(&lab, model, "test", "") > 30);
        }
    }
}

#[test]
fn a_search_a_fold_and_another_table_are_explained() {
    let lab = planted();
    let search = lab.run("select side --search greedy --outer 2");
    assert_adds_up(&lab, search, "test", "");
    assert_adds_up(&lab, lab.run(&format!("show {search}/1")), "cv", "");
    assert!(
        lab.fails(&format!("explain {search} --split cv"))
            .contains(&format!("explain {search}/1"))
    );
    assert!(
        lab.ok(&format!("explain {search} --split train --rows 9"))
            .contains("memorised")
    );

    let model = lab.run("fit third --learner linear");
    lab.write(
        "new.csv",
        "colour,idle,twin,down,up\npink,0.5,1,0.2,0.1\nblue,,-3,0.9,-0.3\n",
    );
    assert_eq!(
        assert_adds_up(&lab, lab.run(&format!("apply {model} new.csv")), "test", ""),
        2 * 3
    );
    assert_eq!(
        assert_adds_up(&lab, model, "train", "--split train --rows 20 --top 2"),
        20 * 3
    );
    let notes = lab.notes("show last");
    assert!(
        notes.contains("a random 20 of") && notes.contains("(others)"),
        "{notes}"
    );
}

#[test]
fn effects_have_directions_and_a_row_has_its_parts() {
    let lab = planted();
    let model = lab.run("fit number --learner linear --without twin");
    let page = lab.json(&format!("explain {model}"));
    let effects = page["effects"].as_array().unwrap();
    let told = Vec::from_iter(
        effects
            .iter()
            .map(|effect| ["feature", "direction"].map(|key| effect[key].as_str().unwrap())),
    );
    assert_eq!(
        told[..3],
        [["up", "up"], ["down", "down"], ["colour", "mixed"]]
    );
    let [low, importance, high] =
        ["low", "importance", "high"].map(|key| effects[0][key].as_f64().unwrap());
    assert!(low < importance && importance < high && (importance - 1.5).abs() < 0.4);
    assert_eq!(
        [0, 1].map(|at| effects[at]["stand_ins"].as_str()),
        [Some("twin"), None]
    );
    assert!(lab.ok("show last").contains("zebrawood up"));

    let (all, one) = (&page["run"], lab.json("explain last --row 7"));
    let values = |run: &Value| {
        ask(
            &lab,
            &format!("SELECT feature, value FROM contributions WHERE run_id = {run} AND row = 7"),
        )
    };
    assert_eq!(values(all), values(&one["run"]));
    assert_eq!(one["parts"][0]["feature"], "(base)");

    for (flags, word) in [
        ("", "high value"),
        ("--feature down", "contribution of down"),
        ("--feature colour", "(missing)"),
        ("--row 7", "for row 7"),
    ] {
        lab.ok(&format!("plot {all} {flags} --out f.svg"));
        assert!(lab.read("f.svg").contains(word), "{flags}");
    }
    assert!(
        lab.fails(&format!("plot {all} --feature dwon --out f.svg"))
            .contains("'down'")
    );
    assert!(
        lab.fails(&format!("plot {model} --row 1 --out f.svg"))
            .contains("give an explain run")
    );
    assert!(
        lab.fails(&format!("explain {model} --row 999"))
            .contains("from 1 to")
    );
    assert!(
        lab.fails(&format!("explain {model} --split dev"))
            .contains("no dev rows")
    );
    assert!(
        lab.fails(&format!("explain {}", lab.run("rank number")))
            .contains("fit --features")
    );
}

#[test]
fn an_explanation_reproduces_and_a_bundle_without_data_has_only_its_effects() {
    let lab = planted();
    lab.ok("fit side --learner boost --trees 9 --one-hot");
    let digest = lab.digest("explain 1 --background 8 --threads 1");
    assert_eq!(digest, lab.digest("explain 1 --background 8 --threads 3"));
    assert_ne!(
        lab.digest("explain 1 --row 1"),
        lab.digest("explain 1 --row 2")
    );
    lab.ok("bundle 2 4 --out bare.db --without-data");
    assert!(
        !String::from_utf8_lossy(&std::fs::read(lab.path("bare.db")).unwrap())
            .contains("zebrawood")
    );
    let count = |store: &str| {
        lab.json(&format!(
            "--db {store} sql 'SELECT count(*) AS n FROM contributions'"
        ))[0]["n"]
            .clone()
    };
    assert_eq!(count("bare.db"), 0);
    assert!(lab.ok("--db bare.db show 2").contains("importance"));
    for line in [
        "show 3",
        "report 2 --out r.html",
        "doctor",
        "import t t.csv --split 85,0,15 --label side --ignore number,third",
        "reproduce --all",
    ] {
        lab.ok(&format!("--db bare.db {line}"));
    }
    for line in ["merge coreflab.db", "compact", "doctor", "reproduce --all"] {
        lab.ok(&format!("--db bare.db {line}"));
    }
    assert_eq!(count("bare.db"), count("coreflab.db"));
}

#[test]
fn weights_decide_the_base_value_and_the_importances() {
    let lab = Lab::new();
    lab.write(
        "w.csv",
        format!("x,w,y\n{}", "0,3,0\n1,1,8\n1,0,8\n".repeat(20)),
    );
    lab.ok("import t w.csv --weight w --task regression");
    let page = lab.json(&format!("explain {}", lab.run("fit t --learner tree")));
    let base = ask(
        &lab,
        "SELECT max(value) AS base FROM contributions WHERE feature = '(base)'",
    );
    let found = [&base[0]["base"], &page["effects"][0]["importance"]];
    assert_eq!(
        found.map(|number| (number.as_f64().unwrap() * 1e6).round() / 1e6),
        [2.0, 3.0]
    );
}
