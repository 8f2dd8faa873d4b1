//! Every stored command, a sweep's too, makes its run again.

use crate::lab::{Draws, Lab};

/// A command, and for each of its flags the ways in which it may be typed.
type Grammar = (&'static str, &'static [&'static [&'static str]]);

const SEEDS: &[&str] = &["--seed 7", "--seed 2,3", "--seed 4,4"];
const LEARNERS: &[&str] = &[
    "--learner tree --cp 0.01,0.001",
    "--learner tree,knn",
    "--learner knn,c45 --k 3,3",
    "--learner lem2,tree --miss-cost 1,2",
    "--k 1,3",
];

const GRAMMARS: [Grammar; 5] = [
    (
        "rank t",
        &[
            &["--by mi,cor", "--by jmi,jmi"],
            &["--bins none", "--bins 3"],
            &["--one-hot"],
            SEEDS,
        ],
    ),
    (
        "fit t --learner tree",
        &[
            &["--features 1", "--features '\"a,b\",it'\\''s'"],
            &["--cp 0.1,0.01"],
            &["--cutoff tune", "--cutoff 0.25"],
            &["--train-fraction 0.5,1", "--train-fraction 0.7"],
            &["--metric accuracy"],
            &["--outer 2", "--importance 2"],
            SEEDS,
        ],
    ),
    (
        "select t --folds 2",
        &[
            &[
                "--search ranked,greedy",
                "--search auto,greedy",
                "--search backward,ranked,auto",
                "--search floating",
            ],
            LEARNERS,
            &["--by mi,mrmr"],
            &["--start 1", "--start-top 2", "--start=-x"],
            &["--pool 1", "--pool '\"two\nlines\",-x'"],
            &["--on cv", "--on test", "--resamples 2"],
            &["--tune"],
        ],
    ),
    (
        "reduct t",
        &[&["--all", "--johnson"], &["--features 1"], SEEDS],
    ),
    (
        "resolve stories --features soon",
        &[
            &["--learner tree,c45", "--learner lem2,boost --trees 3"],
            &["--link best", "--link entity"],
            &["--link-above 0.3,0.6"],
            &["--match head", "--singletons keep"],
            &["--on dev", "--train-fraction 0.5,1"],
        ],
    ),
];

/// With awkward names in the table `t`, and a search on it as run 1.
fn lab_with_data(draws: &mut Draws) -> Lab {
    let lab = Lab::new();
    let mut table = "\"a,b\",it's,-x,\"two\nlines\",class\n".to_string();
    for _ in 0..120 {
        let [first, second, third, noise] = [3, 3, 4, 9].map(|levels| draws.below(levels));
        let class = usize::from(first + second + draws.below(2) > 2);
        table += &format!("{first},v{second},{third},{noise},{class}\n");
    }
    lab.write("t.csv", table);
    lab.ok("import t t.csv --split 50,25,25 --seed 5");
    lab.run("select t --search backward --min-gain 0");
    lab.ok("demo --data-only");
    lab.ok("subset demo --where \"genre = 'story'\" --as stories");
    lab
}

fn draw_line(draws: &mut Draws, (command, flags): Grammar) -> String {
    let mut words = vec![command];
    for spellings in flags {
        if draws.below(2) == 1 {
            words.push(spellings[draws.below(spellings.len())]);
        }
    }
    words.join(" ")
}

#[test]
fn a_stored_command_and_its_history_give_the_same_digest() {
    let mut draws = Draws::new(11);
    let lab = lab_with_data(&mut draws);
    for &grammar in GRAMMARS.iter().cycle().take(60) {
        let line = draw_line(&mut draws, grammar);
        let first = lab.json(&line);
        let stored = first["command"].as_str().unwrap();
        let again = lab.json(stored);
        assert_eq!(again["digest"], first["digest"], "{line}\n{stored}");
        assert_eq!(again["command"], first["command"], "{line}");

        let elsewhere = Lab::new();
        elsewhere.write("t.csv", lab.read("t.csv"));
        let script = lab.ok(&format!("history {}", first["run"]));
        assert!(elsewhere.script(&script).status.success(), "{script}");
        assert_eq!(elsewhere.digest("cite last"), first["digest"], "{script}");
    }
}
