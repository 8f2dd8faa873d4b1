//! Rows that count as several, and are drawn as one.

use crate::lab::{Draws, Lab};

/// The class follows `heavy` in one row of four, which weighs `weight`, and `light` in the others.
fn survey(weight: f64, usual: f64) -> String {
    let mut draws = Draws::new(1);
    let row = |row: usize| {
        let [light, heavy, noise] = [(); 3].map(|()| draws.below(1000));
        let (deciding, weight) = match row % 4 {
            0 => (heavy, weight),
            _ => (light, usual),
        };
        format!(
            "{light},{heavy},{noise},{weight},{}\n",
            u8::from(deciding > 500)
        )
    };
    format!(
        "light,heavy,noise,w,y\n{}",
        String::from_iter((0..320).map(row))
    )
}

#[test]
fn every_search_follows_the_heavy_rows() {
    let lab = Lab::new();
    lab.write("t.csv", survey(1534.2, 37.5));
    lab.ok("import t t.csv --weight w");
    for flags in [
        "--search greedy --learner tree",
        "--search greedy --learner knn --metric auc",
        "--search lasso",
        "--learner auto",
    ] {
        let run = lab.run(&format!("select t --top 1 {flags}"));
        assert_eq!(lab.selected(run), ["heavy"], "{flags}");
    }
    lab.ok("reproduce 1 2");
}

#[test]
fn larger_weights_do_not_narrow_an_interval() {
    let lab = Lab::new();
    let intervals = [1.0, 1024.0].map(|unit| {
        lab.write("t.csv", survey(5.0 * unit, unit));
        let run = lab.run("evaluate t.csv --gold y --score heavy --weight w");
        let drawn = lab.run(&format!("bootstrap {run} --reps 200"));
        ["estimate", "low", "high", "size + 0.0"].map(|what| {
            lab.value::<f64>(&format!(
                "SELECT {what} FROM intervals WHERE run_id = {drawn}"
            ))
        })
    });
    assert_eq!(intervals[0], intervals[1]);
    assert!(intervals[0][0] > 0.75 && intervals[0][3] == 320.0);
    assert!(
        lab.fails("compare 1 3")
            .contains("the weight differs in row 1")
    );
}

#[test]
fn counts_are_sums_of_weights_and_a_row_of_weight_zero_is_not_scored() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "y,guess,w\n1,1,2.5\n1,0,0.5\n0,0,4\n0,1,1\n0,1,0\n",
    );
    let run = lab.run("evaluate t.csv --gold y --predicted guess --weight w");
    let values =
        ["tp", "fn", "tn", "fp", "specificity", "npv"].map(|name| lab.metric(run, "test", name));
    assert_eq!(values, [2.5, 0.5, 4.0, 1.0, 0.8, 4.0 / 4.5]);
    assert!(lab.ok("show 1 --all").contains("2.5"));
    lab.run("bootstrap 1 --reps 50");
    assert_eq!(lab.value::<i64>("SELECT size FROM intervals"), 4);
    lab.write("t.csv", "y,guess,w\n1,1,2\n0,0,-1\n");
    assert!(
        lab.fails("evaluate t.csv --gold y --predicted guess --weight w")
            .contains("-1")
    );
}

#[test]
fn larger_weights_make_no_search_keep_more() {
    let lab = Lab::new();
    for search in ["auto", "rfe"] {
        let steps = [1.0 / 4096.0, 4096.0].map(|unit| {
            lab.write("t.csv", survey(0.9 * unit, 0.1 * unit));
            lab.ok("import t t.csv --weight w");
            let run = lab.run(&format!("select t --search {search} --learner tree"));
            lab.column::<String>(&format!("SELECT action || ifnull(feature, '') || accepted FROM steps WHERE run_id = {run} ORDER BY step"))
        });
        assert_eq!(steps[0], steps[1], "{search}");
    }
}
