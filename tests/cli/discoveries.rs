//! `discover`: its page, its stored rows, and its features in other runs.

use crate::lab::{Draws, Lab};

/// The class follows `up`, `down` and `colour`. `twin` nearly repeats `up`, and `near` only goes with it.
fn planted() -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(1));
    let mut text = "idle,up,twin,near,down,colour,same,spare,other,class\n".to_string();
    for _ in 0..600 {
        let [idle, up, down, near, spare, other, noise] = [(); 7].map(|()| draws.below(200) as i32);
        let colour = ["red", "blue", "green", ""][draws.below(4)];
        let class = up - down + 70 * i32::from(colour == "red") + noise > 120;
        let (twin, near) = (3 * up + draws.below(30) as i32, up + near);
        text += &format!("{idle},{up},{twin},{near},{down},{colour},1,{spare},{other},{class}\n");
    }
    lab.write("t.csv", text);
    lab.ok("import t t.csv --split 80,0,20");
    lab
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

#[test]
fn it_names_what_matters_with_stand_ins_and_reproduces_on_any_threads() {
    let lab = planted();
    let run = lab.run("discover t --fdr 0.01");
    assert_eq!(sorted(lab.selected(run)), ["colour", "down", "twin", "up"]);
    let effects = "SELECT feature || ' ' || effect FROM discoveries WHERE discovered ORDER BY 1";
    assert_eq!(
        lab.column::<String>(effects),
        ["colour mixed", "down down", "twin up", "up up"]
    );
    assert_eq!(lab.count("(SELECT DISTINCT cluster FROM discoveries)"), 8);
    assert_eq!(
        lab.column::<String>("SELECT feature FROM discoveries WHERE q IS NULL"),
        ["same"]
    );
    assert!(
        lab.ok(&format!("show {run}"))
            .contains("Discovered: 3 of 9 features")
    );
    assert!(
        lab.ok(&format!("reproduce {run} --threads 1"))
            .contains("identical")
    );
    lab.ok(&format!("plot {run} --out q.svg"));
    assert!(lab.read("q.svg").contains("down (down)"));
}

#[test]
fn its_features_carry_what_they_saw() {
    let lab = planted();
    let run = lab.run("discover t --fdr 0.01");
    for features in [run.to_string(), "up,twin,down,colour".to_string()] {
        let fit = lab.run(&format!(
            "fit t --learner tree --features {features} --outer 3"
        ));
        let splits = format!("SELECT DISTINCT split FROM caveats WHERE run_id = {fit}");
        assert_eq!(lab.column::<String>(&splits), ["cv"]);
    }
}

#[test]
fn features_that_the_same_labels_chose_get_no_error_rate() {
    let lab = planted();
    let search = lab.run("select t --learner tree --search greedy --metric accuracy");
    let names = lab.selected(search).join(",");
    for line in [
        format!("discover t --features {search}"),
        format!("discover t --features {names}"),
        format!("select t --search discover --pool {search}"),
    ] {
        assert!(lab.fails(&line).contains("no error rate holds"), "{line}");
    }
    lab.ok(&format!("discover t --features {names} --chosen-by none"));
}

#[test]
fn it_is_a_search_that_is_run_anew_in_each_fold() {
    let lab = planted();
    let run = lab.run("select t --fdr 0.01 --keep idle --outer 3");
    assert_eq!(
        sorted(lab.selected(run)),
        ["colour", "down", "idle", "twin", "up"]
    );
    assert_eq!(lab.count("(SELECT DISTINCT run_id FROM discoveries)"), 4);
    assert!(lab.metric(run, "cv", "accuracy") > 0.7);
    assert!(
        lab.misused("select t --search greedy --fdr 0.1")
            .contains("--search discover")
    );
    lab.ok(
        "benchmark t --method 'found=select --search discover' --method 'all=fit --learner tree' --outer 2",
    );
}
