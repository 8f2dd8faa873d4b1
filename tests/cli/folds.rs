//! Folds of documents, results by genre and over seeds, and stored chains.

use crate::lab::{Draws, Lab};

const SOON: &str = "demo --system soon";

fn documents(lab: &Lab, run: i64) -> Vec<String> {
    lab.column(&format!(
        "SELECT DISTINCT document FROM doc_metrics WHERE run_id = {run} AND split = 'cv' ORDER BY 1"
    ))
}

fn children(lab: &Lab, run: i64) -> Vec<i64> {
    lab.column(&format!(
        "SELECT id FROM runs WHERE parent_id = {run} ORDER BY position"
    ))
}

/// The documents of a CoNLL-U file, each with its id.
fn cut(text: &str) -> Vec<(&str, String)> {
    let whole = |rest| {
        (
            str::lines(rest).next().unwrap(),
            format!("# newdoc id = {rest}"),
        )
    };
    text.split("# newdoc id = ").skip(1).map(whole).collect()
}

#[test]
fn a_fold_is_resolved_as_if_its_documents_were_the_test_split() {
    let lab = Lab::with_corpus();
    let flags = "--system soon --mentions detect";
    let run = lab.run(&format!("resolve demo {flags} --outer 3"));
    let folds = children(&lab, run);
    let mut all = Vec::from_iter(folds.iter().flat_map(|&fold| documents(&lab, fold)));
    all.sort();
    assert_eq!((all.len(), &all), (14, &documents(&lab, run)));
    let of_one_genre = "SELECT count(DISTINCT document) FROM doc_metrics WHERE split = 'cv' AND run_id != 1 GROUP BY run_id, genre";
    assert!(
        lab.column::<i64>(of_one_genre)
            .iter()
            .all(|count| (1..=2).contains(count))
    );

    let (inside, train) = (documents(&lab, folds[1]), lab.read("train.conllu"));
    for (file, is_inside) in [("in.conllu", true), ("out.conllu", false)] {
        let part = cut(&train)
            .into_iter()
            .filter(|(id, _)| inside.contains(&id.to_string()) == is_inside);
        lab.write(file, String::from_iter(part.map(|(_, text)| text)));
    }
    lab.ok("import-corpus fold --train out.conllu --test in.conllu");
    let by_hand = lab.run(&format!("resolve fold {flags}"));
    assert_eq!(
        lab.metric(by_hand, "test", "conll_f"),
        lab.metric(folds[1], "cv", "conll_f")
    );

    let plain = lab.run(&format!("resolve demo {flags}"));
    assert_eq!(
        lab.metric(plain, "test", "conll_f"),
        lab.metric(run, "test", "conll_f")
    );
    assert_eq!(
        lab.count(&format!(
            "estimates WHERE run_id = {run} AND metric = 'conll_f'"
        )),
        2
    );
    assert!(
        lab.fails(&format!("apply {} test.conllu", folds[0]))
            .contains("keeps no resolver")
    );
    assert_eq!(
        lab.json(&format!("reproduce {run}"))[0]["result"],
        "identical"
    );
}

#[test]
fn copies_of_a_document_share_a_fold() {
    let lab = Lab::with_corpus();
    let train = lab.read("train.conllu");
    lab.write(
        "copies.conllu",
        train.replace("# newdoc id = ", "# newdoc id = copy_"),
    );
    lab.ok("import-corpus twice --train train.conllu copies.conllu");
    for fold in children(&lab, lab.run("resolve twice --system heads --on cv")) {
        let ids = documents(&lab, fold);
        let mut originals = ids.iter().filter(|id| !id.starts_with("copy_"));
        assert!(
            originals.all(|id| ids.contains(&format!("copy_{id}"))),
            "{ids:?}"
        );
    }
    assert!(
        lab.fails("resolve twice --outer 15")
            .contains("14 distinct training document(s)")
    );
}

#[test]
fn other_commands_take_the_chains_of_folds() {
    let lab = Lab::with_corpus();
    let both = lab.run(&format!("resolve {SOON} --outer 3"));
    let folds = lab.run("resolve demo --system heads --on cv --outer 3");
    let scores = [both, folds].map(|run| lab.metric(run, "cv", "conll_f"));
    assert_eq!(
        lab.count(&format!("metrics WHERE run_id = {folds} AND split != 'cv'")),
        0
    );
    assert!(lab.ok(&format!("errors {folds}")).contains("on outer cv"));
    let compared = lab.json(&format!("compare {both} {folds} --reps 100"));
    let difference = compared["differences"][0]["difference"].as_f64().unwrap();
    assert!((difference - scores[1] + scores[0]).abs() < 1e-12);

    lab.ok("benchmark demo --outer 3 --method 'a=resolve --system soon'");
    let of_folds = children(&lab, both)
        .into_iter()
        .map(|fold| lab.metric(fold, "cv", "conll_f"));
    assert_eq!(
        lab.column::<f64>("SELECT value FROM benchmark_scores ORDER BY fold"),
        Vec::from_iter(of_folds)
    );

    lab.ok("extract demo --features soon --as pairs");
    assert!(
        lab.misused("resolve demo --pairs pairs --outer 3")
            .contains("cannot be held out")
    );
}

#[test]
fn an_ablation_by_genre_has_the_differences_of_its_runs_breakdowns() {
    let lab = Lab::with_corpus();
    let run = lab.run(&format!(
        "ablate {SOON} --groups strings --mode without --on cv --outer 3 --by genre --reps 200"
    ));
    let [full, without] =
        [0, 1].map(|at| lab.json(&format!("show {} --by genre", children(&lab, run)[at])));
    let slices = lab.json("sql 'SELECT * FROM ablation_slices ORDER BY place'");
    for at in 0..3 {
        let number = |rows: &serde_json::Value, name: &str| rows[at][name].as_f64().unwrap();
        let difference = number(&slices, "difference");
        assert_eq!(slices[at]["slice"], full[at]["genre"]);
        assert!(
            (difference - number(&without, "conll_f") + number(&full, "conll_f")).abs() < 1e-12
        );
        assert!(number(&slices, "low") < difference && difference < number(&slices, "high"));
        assert!(
            number(&full, "low") < number(&full, "conll_f")
                && number(&full, "conll_f") < number(&full, "high")
        );
    }
    lab.ok(&format!("plot {run} --out map.svg"));
    assert!(lab.read("map.svg").contains("interview"));

    lab.ok("import-corpus other --train dev.conllu");
    lab.ok("ablate demo,other --system soon --groups strings --mode without --on cv --outer 2 --by language --reps 50");
    let corpora = format!("SELECT slice FROM ablation_slices WHERE run_id > {run} ORDER BY place");
    assert_eq!(lab.column::<String>(&corpora), ["demo", "other"]);
    assert!(
        lab.fails(&format!("ablate {SOON} --by corpus"))
            .contains("--by genre")
    );
}

#[test]
fn a_feature_that_matters_at_one_site_alone_is_found_to_differ() {
    let (lab, mut draws) = (Lab::new(), Draws::new(2));
    let mut text = "site,age,local,common,class\n".to_string();
    for _ in 0..1500 {
        let [site, age, local, common] = [2, 60, 2, 4].map(|bound| draws.below(bound));
        let class = usize::from((common == 0) != (site == 1 && local == 1));
        text += &format!(
            "{},{age},{local},{common},{class}\n",
            ["north", "south"][site]
        );
    }
    lab.write("t.csv", text);
    lab.ok("import t t.csv --split 60,0,40");
    let ablate =
        "ablate t --learner tree --groups local --mode without --metric accuracy --reps 200";
    assert!(
        lab.ok(&format!("{ablate} --by site"))
            .contains("depends on the site")
    );
    let differences = lab.column::<f64>("SELECT difference FROM ablation_slices ORDER BY slice");
    assert!(
        differences[0].abs() < 0.01 && differences[1] < -0.4,
        "{differences:?}"
    );

    let run = lab.run(&format!("{ablate} --by age"));
    assert_eq!(
        lab.count(&format!(
            "ablation_slices WHERE run_id = {run} AND slice LIKE '% to %'"
        )),
        4
    );
    assert!(
        lab.value::<f64>(&format!(
            "SELECT p FROM ablation_heterogeneity WHERE run_id = {run}"
        )) > 0.05
    );
    assert!(lab.fails(&format!("{ablate} --by sight")).contains("site"));
}

#[test]
fn seeds_give_one_difference_whose_interval_covers_them() {
    let lab = Lab::with_pairs();
    let fit = "pairs --learner forest --trees 3";
    let [full, without] =
        ["", "--without gen_agree"].map(|flag| lab.run(&format!("fit {fit} {flag} --seed 1,2,3")));
    let scores = |sweep| {
        Vec::from_iter(
            children(&lab, sweep)
                .iter()
                .map(|&run| lab.metric(run, "test", "f1")),
        )
    };
    let gaps = Vec::from_iter(
        scores(without)
            .iter()
            .zip(scores(full))
            .map(|(less, all)| less - all),
    );
    let mean = gaps.iter().sum::<f64>() / 3.0;
    let error = (gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / 6.0).sqrt();

    let compared = &lab.json(&format!("compare {full} {without} --reps 500"))["differences"][0];
    let ablated = lab.json(&format!(
        "ablate {fit} --groups gen_agree --mode without --reps 500 --seed 1,2,3"
    ));
    for name in ["difference", "low", "high"] {
        assert_eq!(compared[name], ablated["ablations"][0][name]);
    }
    let number = |name: &str| compared[name].as_f64().unwrap();
    assert!((number("difference") - mean).abs() < 1e-12);
    assert!(error > 0.0 && number("high") - mean > 1.96 * error);
    assert_eq!(
        lab.digest(ablated["command"].as_str().unwrap()),
        ablated["digest"]
    );

    let mixed = lab.run("fit pairs --learner tree --cp 0.1,0.01");
    assert!(
        lab.fails(&format!("compare {full} {mixed}"))
            .contains("give one of its runs")
    );
}

#[test]
fn stored_chains_are_scored_and_written_as_resolve_would() {
    let lab = Lab::with_corpus();
    let run = lab.run(&format!("resolve {SOON} --outer 2 --out first.conllu"));
    let rules = "--singletons keep --match head --heads tree";
    let again = lab.run(&format!("score {run} {rules}"));
    let trained = lab.run(&format!(
        "resolve {SOON} --outer 2 {rules} --out second.conllu"
    ));
    for split in ["dev", "cv", "test"] {
        assert_eq!(
            lab.metric(again, split, "conll_f"),
            lab.metric(trained, split, "conll_f")
        );
    }
    assert_eq!(
        lab.count(&format!(
            "estimates WHERE run_id = {again} AND metric = 'conll_f'"
        )),
        2
    );
    assert_eq!(lab.ok(&format!("export {run}")), lab.read("first.conllu"));
    assert_eq!(
        lab.ok(&format!("export {again}")),
        lab.read("second.conllu")
    );

    assert!(
        lab.fails(&format!("export {run} --out absent/"))
            .contains("name a file")
    );
    lab.ok(&format!("export {run} --split cv --out folds.conllu"));
    let scored = lab.run("score train.conllu folds.conllu --match exact");
    assert_eq!(
        lab.metric(scored, "test", "conll_f"),
        lab.metric(run, "cv", "conll_f")
    );

    let unscored = lab.run(&format!(
        "score {} --singletons keep",
        lab.run(&format!("resolve {SOON} --on dev"))
    ));
    assert_eq!(
        lab.count(&format!(
            "metrics WHERE run_id = {unscored} AND split = 'test'"
        )),
        0
    );
    assert!(
        lab.fails(&format!("score {trained} --heads file"))
            .contains("heads of the tree")
    );
    assert!(
        lab.misused("score test.conllu")
            .contains("give the response")
    );
}

#[test]
fn a_folder_of_languages_scores_the_mean_of_its_files() {
    let lab = Lab::with_corpus();
    lab.ok(&format!("resolve {SOON} --out test.out --dev-out dev.out"));
    for (folder, ending) in [("key", "conllu"), ("response", "out")] {
        std::fs::create_dir(lab.path(folder)).unwrap();
        for (language, split) in [("cs", "dev"), ("en", "test")] {
            lab.write(
                &format!("{folder}/{language}_x-corefud-dev.conllu"),
                lab.read(&format!("{split}.{ending}")),
            );
        }
    }
    let conll =
        |operands: &str| lab.metric(lab.run(&format!("score {operands}")), "test", "conll_f");
    let alone = ["dev.conllu dev.out", "test.conllu test.out"].map(conll);
    assert_eq!(conll("key response"), (alone[0] + alone[1]) / 2.0);
    assert_eq!(
        lab.column::<f64>("SELECT conll_f FROM by_corpus ORDER BY corpus"),
        alone
    );

    lab.write(
        "key.conllu",
        lab.read("dev.conllu") + &lab.read("test.conllu"),
    );
    assert_eq!(
        conll("key response --average documents"),
        conll("key.conllu response")
    );

    std::fs::create_dir(lab.path("documents")).unwrap();
    for (number, (_, text)) in (100..).zip(cut(&lab.read("test.conllu"))) {
        lab.write(&format!("documents/{number}.conllu"), text);
    }
    assert!((conll("documents test.out") - alone[1]).abs() < 1e-12);
}

#[test]
fn the_baseline_joins_exactly_the_mentions_whose_heads_have_one_lemma() {
    let lab = Lab::new();
    let words = [
        ("Cats", "cat", 1),
        ("dog", "dog", 1),
        ("cat", "cat", 2),
        ("dog", "dog", 3),
    ];
    let line = |(at, (form, lemma, entity))| {
        format!("{at}\t{form}\t{lemma}\tNOUN\t_\t_\t0\troot\t_\tEntity=(e{entity})\n")
    };
    let lines = String::from_iter((1..).zip(words).map(line));
    lab.write(
        "a.conllu",
        format!("# newdoc id = a\n# global.Entity = eid\n{lines}\n"),
    );
    lab.ok("import-corpus a --train a.conllu --test a.conllu");
    lab.ok("resolve a --system heads");
    let entities =
        lab.json("sql \"SELECT entity FROM chains WHERE side = 'predicted' ORDER BY first\"");
    assert_eq!(
        [0, 1, 2, 3].map(|at| entities[at]["entity"].as_i64().unwrap()),
        [1, 2, 1, 2]
    );
}
