//! `ablate`, selection by chains, and a user's own columns on new documents.

use crate::lab::{Draws, Lab};

/// The class follows `signal`, which `copy` repeats, or else `rare`. The rest is noise.
fn with_table(split: &str) -> Lab {
    let (lab, mut draws) = (Lab::new(), Draws::new(4));
    let mut text = "signal,copy,rare,noise_a,noise_b,class\n".to_string();
    for _ in 0..900 {
        let [signal, rare, a, b] = [2, 4, 9, 9].map(|bound| draws.below(bound));
        let class = usize::from(signal == 1 || rare == 0);
        text += &format!("{signal},{signal},{rare},{a},{b},{class}\n");
    }
    lab.write("t.csv", text);
    lab.ok(&format!("import t t.csv {split}"));
    lab
}

fn with_demo() -> Lab {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    lab
}

fn cell<T: rusqlite::types::FromSql>(lab: &Lab, run: i64, variant: &str, column: &str) -> T {
    lab.value(&format!(
        "SELECT {column} FROM ablations WHERE run_id = {run} AND mode || ' ' || name = '{variant}'"
    ))
}

#[test]
fn a_needed_feature_a_redundant_one_and_noise_are_told_apart() {
    let lab = with_table("--split 60,40");
    let page = lab.ok("ablate t --learner tree --metric accuracy --groups 'all,twins=signal+copy'");
    let difference = |variant| cell::<f64>(&lab, 1, variant, "difference");
    assert_eq!(lab.count("ablations"), 12);
    assert!(difference("without rare") < -0.05 && difference("without twins") < -0.2);
    assert_eq!(
        [difference("without signal"), difference("without noise_a")],
        [0.0; 2]
    );
    assert!(difference("only signal") > difference("only noise_a") + 0.1);
    assert!(
        page.replace('\n', " ").contains("without: twins, rare."),
        "{page}"
    );
    lab.ok("plot 1 --out a.svg");
    assert!(lab.read("a.svg").contains("without rare"));
}

#[test]
fn a_variant_is_the_plain_command_and_its_test_is_that_of_compare() {
    let lab = with_table("--split 60,40");
    let run = lab.run("ablate t --learner tree --groups rare --mode without");
    let full = lab.run("fit t --learner tree");
    let plain = lab.run("fit t --learner tree --features 'signal,copy,noise_*'");
    let child: i64 = cell(&lab, run, "without rare", "of_run");
    assert_eq!(
        lab.metric(child, "test", "f1"),
        lab.metric(plain, "test", "f1")
    );
    lab.ok(&format!("compare {full} {plain}"));
    for column in ["difference", "low", "high", "p_holm"] {
        let compared: f64 = lab.value(&format!("SELECT {column} FROM differences"));
        assert_eq!(cell::<f64>(&lab, run, "without rare", column), compared);
    }
}

#[test]
fn without_a_test_split_it_cross_validates_and_inherits_what_a_search_saw() {
    let lab = with_table("");
    let run = lab.run("ablate t --learner tree --groups rare");
    let child = cell(&lab, run, "only rare", "of_run");
    assert_eq!(
        cell::<f64>(&lab, run, "only rare", "value"),
        lab.metric(child, "cv", "f1")
    );
    assert!(!lab.ok("show last").contains("too high"));

    lab.ok("select t --search greedy --metric accuracy");
    let page = lab.ok("ablate t --learner tree --features last --mode only");
    assert!(page.contains("The outer cv scores are too high"), "{page}");
}

#[test]
fn shards_merge_into_the_whole_and_the_stored_command_makes_it_again() {
    let (line, whole) = (
        "ablate t --learner tree --reps 200",
        with_table("--split 60,40"),
    );
    let digest = whole.digest(line);
    let command: String = whole.value("SELECT command FROM runs WHERE id = 1");
    assert_eq!(whole.digest(&command), digest);
    assert!(whole.ok("reproduce 1").contains("identical"));
    let edited = whole.edited("UPDATE ablation_values SET p_holm = 0.001 WHERE position = 1");
    assert!(edited.fails("reproduce 1").contains("differs"));

    let [first, second] = [1, 2].map(|shard| {
        let lab = with_table("--split 60,40");
        assert!(
            lab.ok(&format!("{line} --shard {shard}/2"))
                .contains("of its 11 runs")
        );
        lab
    });
    first.ok(&format!("merge {}", second.path("coreflab.db").display()));
    assert_eq!(first.digest("show 1"), digest);
}

#[test]
fn what_cannot_be_ablated_is_refused_and_stores_nothing() {
    let lab = with_table("--split 60,40");
    lab.ok("demo --data-only");
    for (line, cause) in [
        ("t --groups rar", "did you mean 'rare'"),
        ("t --groups '*'", "nothing is left"),
        ("t --layers feats", "is for a corpus"),
        ("t --system soon", "has no --system"),
        ("t --learner tree,knn", "one learner"),
        ("t --metric conll_f", "metric"),
        ("t --on dev", "no labelled dev rows"),
        ("t --unit group", "have no groups"),
        ("demo --cutoff 0.4", "has no --cutoff"),
        ("demo --metric f1", "metric"),
        ("demo --system yang", "give --layers"),
        ("demo --mentions detect --layers syntax", "hide syntax"),
    ] {
        let output = lab.command(&format!("ablate {line}")).output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        assert!(
            !output.status.success() && complaint.contains(cause),
            "{line}: {complaint}"
        );
    }
    assert_eq!(lab.count("runs"), 0);
}

#[test]
fn a_resolver_is_ablated_by_groups_and_layers_on_dev() {
    let lab = with_demo();
    let run = lab.run("ablate demo --system soon --groups agreement --layers feats --on dev");
    assert_eq!(lab.count("metrics WHERE split = 'test'"), 0);
    for (variant, flags) in [
        ("without agreement", "--without agreement"),
        ("only agreement", "--use agreement"),
        ("hide feats", "--hide feats"),
    ] {
        let child: i64 = cell(&lab, run, variant, "of_run");
        let plain = lab.digest(&format!("resolve demo --system soon --on dev {flags}"));
        assert_eq!(lab.digest(&format!("show {child}")), plain, "{variant}");
        assert_eq!(
            cell::<f64>(&lab, run, variant, "value"),
            lab.metric(child, "dev", "conll_f")
        );
    }
}

#[test]
fn a_search_by_chains_scores_what_resolve_would() {
    let lab = with_demo();
    lab.ok("extract demo --features soon --as pairs");
    lab.ok("export demo --split test --out key.conllu");
    for (search, learner) in [("greedy", "c45"), ("backward", "knn"), ("auto", "tree")] {
        let run = lab.run(&format!(
            "select pairs --search {search} --learner {learner} --metric conll_f"
        ));
        let resolved = lab.run(&format!(
            "resolve demo --pairs pairs --use {run} --learner {learner}"
        ));
        let dev = lab.metric(resolved, "dev", "conll_f");
        assert!(dev > 0.3);
        assert_eq!(lab.metric(run, "dev", "selection_score"), dev, "{search}");
        assert!(
            lab.ok(&format!("show {resolved}"))
                .contains("The dev scores are too high")
        );
        let applied = lab.run(&format!("apply {run} key.conllu"));
        let test = [run, resolved, applied].map(|run| lab.metric(run, "test", "conll_f"));
        assert_eq!(test, [test[0]; 3]);
    }
    lab.ok("bundle 2 --out b.db");
    assert!(lab.ok("--db b.db reproduce --all").contains("identical"));
    assert!(
        lab.misused("select pairs --metric conll_f --outer 3")
            .contains("--outer")
    );
    assert!(
        lab.fails("select demo_pairs --metric conll_f")
            .contains("was not extracted")
    );
}

#[test]
fn derived_columns_are_computed_for_new_documents_and_a_joined_one_is_named() {
    let lab = with_demo();
    lab.ok("export demo --split test --out key.conllu");
    lab.ok("extract demo --features soon --as pairs");
    lab.ok("derive pairs --as mine --add 'same=anaph_lemma = cand_lemma'");
    lab.ok("subset mine --as mine --where 'sentDist < 4'");
    let query = "SELECT anaph_mention, cand_mention, length(cand_words) AS letters FROM data_mine";
    lab.write("l.csv", lab.ok(&format!("--format csv sql '{query}'")));
    lab.ok("derive mine --as mine --join l.csv --key anaph_mention,cand_mention --add 'long=letters > 5'");

    let run = lab.run("resolve demo --pairs mine --use same,pair_pronoun,gender");
    let applied = lab.run(&format!("apply {run} key.conllu"));
    assert!(lab.metric(run, "test", "conll_f") > 0.3);
    assert_eq!(
        lab.metric(applied, "test", "conll_f"),
        lab.metric(run, "test", "conll_f")
    );

    let joined = lab.run("resolve demo --pairs mine --use same,long");
    let complaint = lab
        .fails(&format!("apply {joined} key.conllu"))
        .replace('\n', " ");
    assert!(
        complaint.contains("'long', which is computed from 'letters'"),
        "{complaint}"
    );
    assert_eq!(lab.count(&format!("runs WHERE id > {joined}")), 0);
}

#[test]
fn a_removal_that_raises_an_error_is_the_one_that_matters() {
    let (lab, mut draws) = (Lab::new(), Draws::new(5));
    let mut text = "site,local,noise,amount\n".to_string();
    for _ in 0..600 {
        let [site, local, noise, error] = [2, 9, 9, 50].map(|bound| draws.below(bound));
        let amount = (10 * site * local) as f64 + error as f64 / 10.0;
        text += &format!("{},{local},{noise},{amount}\n", ["north", "south"][site]);
    }
    lab.write("t.csv", text);
    lab.ok("import t t.csv --label amount --split 60,0,40");
    let page =
        lab.ok("ablate t --learner tree --groups noise,local --mode without --by site --reps 200");
    let first = page
        .lines()
        .skip_while(|line| !line.starts_with('─'))
        .nth(1)
        .unwrap();
    assert!(
        first.starts_with("local") && first.ends_with("south"),
        "{page}"
    );
    assert!(
        page.contains("The error rises by more than chance (p_holm < 0.05) without: local."),
        "{page}"
    );
}
