//! Several corpora in one run, the dev response, and dropped pronouns.

use crate::lab::{Draws, Lab};

/// `other` has the demo's test documents, under the same ids, among its own.
fn with_two_corpora() -> Lab {
    let lab = Lab::with_corpus();
    lab.ok("import-corpus other --train train.conllu --test dev.conllu test.conllu");
    lab
}

fn conll(lab: &Lab, line: &str) -> f64 {
    lab.metric(lab.run(line), "test", "conll_f")
}

#[test]
fn each_test_corpus_has_its_own_score_and_the_run_their_mean() {
    let lab = with_two_corpora();
    let alone = ["demo", "other"].map(|name| {
        conll(
            &lab,
            &format!("resolve demo --system soon --test-on {name}"),
        )
    });
    let answer = lab.json("resolve demo --system soon --test-on demo,other");
    let (run, mean) = (answer["run"].as_i64().unwrap(), (alone[0] + alone[1]) / 2.0);
    assert_ne!(alone[0], alone[1]);
    assert_eq!(
        [0, 1].map(|at| answer["by_corpus"][at]["conll_f"].as_f64().unwrap()),
        alone
    );
    assert_eq!(
        lab.column::<f64>("SELECT conll_f FROM by_corpus ORDER BY corpus"),
        alone
    );
    assert_eq!(lab.metric(run, "test", "conll_f"), mean);
    assert_eq!(
        lab.count("doc_corpora WHERE split = 'test' AND document LIKE '%:story_21'"),
        2
    );

    let interval = &lab.json(&format!("bootstrap {run} --reps 200"))["intervals"][0];
    assert!((interval["estimate"].as_f64().unwrap() - mean).abs() < 1e-12);
    let gain = |run: i64| {
        lab.json(&format!("errors {run}"))[6]["conll_gain"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(gain(run), (gain(1) + gain(2)) / 2.0);
    assert_eq!(
        lab.json(&format!("errors {run} --by corpus"))[1]["corpus"],
        "other"
    );
    assert_eq!(
        lab.json(&format!("show {run} --by corpus"))[1]["conll_f"],
        alone[1]
    );
}

#[test]
fn joint_training_is_training_on_one_corpus_of_both_and_can_be_proved() {
    let lab = Lab::with_corpus();
    lab.ok("import-corpus 'b,c' --train dev.conllu --test test.conllu");
    lab.ok("import-corpus both --train train.conllu dev.conllu --test test.conllu");
    let joint = lab.run("resolve 'demo,\"b,c\"' --system jia");
    assert_eq!(
        lab.metric(joint, "test", "conll_f"),
        conll(&lab, "resolve both --system jia")
    );
    assert_eq!(
        conll(&lab, &format!("apply {joint} test.conllu")),
        lab.metric(joint, "test", "conll_f")
    );
    assert_eq!(lab.count(&format!("labels_seen WHERE run_id = {joint}")), 2);

    // The dev documents of one corpus are the training documents of the other.
    assert_eq!(
        lab.column::<String>(&format!("SELECT split FROM caveats WHERE run_id = {joint}")),
        ["dev"]
    );

    let with_comma = lab.run("resolve b,c --system soon --test-on b,c");
    for run in [joint, with_comma] {
        let command: String = lab.value(&format!("SELECT command FROM runs WHERE id = {run}"));
        assert_eq!(
            lab.digest(&command),
            lab.digest(&format!("show {run}")),
            "{command}"
        );
    }
    lab.ok(&format!("compare {joint} last~1 --reps 100"));
    lab.ok("bundle last --out joint.db");
    lab.ok("--db joint.db reproduce --all");
}

#[test]
fn a_list_of_corpora_that_cannot_work_stores_nothing() {
    let lab = with_two_corpora();
    lab.write(
        "one.jsonl",
        r#"{"sentences": [["Ann", "hurt", "herself"]], "clusters": [[[0, 0], [2, 2]]]}"#,
    );
    lab.ok("import-corpus json one.jsonl");
    assert!(lab.fails("resolve demo,othr").contains("other"));
    assert!(lab.misused("resolve demo,demo").contains("listed twice"));
    assert!(
        lab.fails("resolve demo --test-on demo,json --out a.conllu")
            .contains("one file")
    );
    assert!(
        lab.fails("resolve demo --zeros predict")
            .contains("too few zeros")
    );
    assert!(
        lab.fails("resolve json --zeros predict")
            .contains("CoNLL-U")
    );
    assert!(
        lab.misused("resolve demo --zero-above 0.2")
            .contains("--zeros predict")
    );
    assert!(
        lab.fails("resolve other --dev-out a.conllu")
            .contains("there are none")
    );
    assert!(
        lab.misused("resolve demo --out a.conllu --dev-out ./a.conllu")
            .contains("one file")
    );
    assert_eq!(lab.count("runs"), 0);
    assert!(
        lab.notes("resolve demo,json --system soon")
            .contains("'json' gives no test document")
    );
}

#[test]
fn the_dev_response_is_written_without_changing_what_out_wrote() {
    let lab = Lab::with_corpus();
    let run = lab.run("resolve demo --system soon --on dev --out t.conllu --dev-out d.conllu");
    assert_eq!(
        conll(&lab, "score dev.conllu d.conllu --match exact"),
        lab.metric(run, "dev", "conll_f")
    );
    lab.ok("score test.conllu t.conllu");
    lab.ok("import-corpus untested --train train.conllu --dev dev.conllu");
    lab.ok("resolve untested --system soon --on dev --out again.conllu");
    assert_eq!(lab.read("again.conllu"), lab.read("d.conllu"));
}

/// Sentences such as "Ana llegó y ∅ comió", in which the second verb has no subject unless another name stands there.
fn dropping_language(documents: std::ops::Range<u64>) -> String {
    let mut text = String::new();
    for document in documents {
        let mut draws = Draws::new(document);
        text += &format!("# newdoc id = d{document}\n# global.Entity = eid-etype-head-other\n");
        for sentence in 0..12 {
            let (name, verb) = (
                ["Ana", "Eva", "Luz"][draws.below(3)],
                ["comió", "rió"][draws.below(2)],
            );
            let mention = format!("Entity=(e{document}x{sentence}--1)");
            let rest = match draws.below(3) {
                0 => format!(
                    "4 Sol Sol PROPN _ _ 5 nsubj 5:nsubj _\n5 {verb} {verb} VERB _ VerbForm=Fin 2 conj 2:conj _"
                ),
                _ => format!(
                    "4 ya ya ADV _ _ 5 advmod 5:advmod _\n5 {verb} {verb} VERB _ VerbForm=Fin 2 conj 2:conj _\n\
                     5.1 ella él PRON _ Person=3|PronType=Prs _ _ 5:nsubj {mention}"
                ),
            };
            let words = format!(
                "1 {name} {name} PROPN _ _ 2 nsubj 2:nsubj {mention}\n2 llegó llegar VERB _ VerbForm=Fin 0 root 0:root _\n\
                 3 y y CCONJ _ _ 5 cc 5:cc _\n{rest}\n\n"
            );
            text += &words.replace(' ', "\t");
        }
    }
    text
}

/// A plain parse, with no empty node, DEPS or mention.
fn bare(conllu: &str) -> String {
    let line = |line: &str| match line.split('\t').collect::<Vec<_>>().as_slice() {
        [id, ..] if id.starts_with("5.") => String::new(),
        [columns @ .., _, _] => columns.join("\t") + "\t_\t_\n",
        _ => format!("{line}\n"),
    };
    conllu.lines().map(line).collect()
}

#[test]
fn predicted_zeros_are_written_scored_and_owe_nothing_to_the_keys() {
    let lab = Lab::new();
    lab.write("train.conllu", dropping_language(0..16));
    lab.write("key.conllu", dropping_language(16..19));
    lab.write("bare.conllu", bare(&lab.read("key.conllu")));
    lab.ok("import-corpus es --train train.conllu --test key.conllu");
    let flags = "--zeros predict --trees 40 --rate 0.3 --match head";
    let run = lab.run(&format!(
        "resolve es --mentions detect {flags} --out own.conllu"
    ));
    lab.ok(&format!("apply {run} bare.conllu --out out.conllu"));
    assert_eq!(lab.read("out.conllu"), lab.read("own.conllu"));
    assert!(
        lab.read("out.conllu")
            .contains("\n4.1\tella\tél\tPRON\t_\tPerson=3|PronType=Prs\t_\t_\t5:nsubj\tEntity=")
    );

    let scored = lab.run("score key.conllu out.conllu");
    for metric in ["conll_f", "zero_f"] {
        assert!(lab.metric(run, "test", metric) > 0.9, "{metric}");
        assert_eq!(
            lab.metric(run, "test", metric),
            lab.metric(scored, "test", metric)
        );
    }
    let kinds = lab.json(&format!("errors {run} --by kind"));
    assert_eq!(kinds, lab.json(&format!("errors {scored} --by kind")));
    assert_eq!(
        (&kinds[1]["kind"], &kinds[1]["missed_mention"]),
        (&"zero".into(), &0.into())
    );

    let given_mentions = lab.run(&format!("resolve es {flags}"));
    assert!(lab.metric(given_mentions, "test", "zero_f") > 0.9);
    lab.ok(&format!(
        "resolve es {flags} --hide feats,lemmas --out hidden.conllu"
    ));
    assert!(
        lab.read("hidden.conllu")
            .contains("\n4.1\tella\t_\tPRON\t_\t_\t")
    );
    assert!(lab.read("hidden.conllu").contains("llegar"));
    lab.ok(&format!("bootstrap {run} --metric zero_f --reps 100"));
    lab.ok("reproduce --all");
}
