//! Other tools' files, from the command line.

use serde_json::{Value, json};

use crate::lab::Lab;

const KEY: &str = "#begin document (tale); part 000
tale 0 0 Zoë (0)
tale 0 1 rows -
tale 0 2 her (1|(0)
tale 0 3 well-worn -
tale 0 4 boat 1)
tale 0 5 . -

tale 0 0 It (1)
tale 0 1 leaks -
#end document
";

fn with_key() -> Lab {
    let lab = Lab::new();
    lab.write("key.conll", KEY);
    lab
}

/// The key's document with its gold chains, and the given keys beside them.
fn with_gold(more: Value) -> String {
    let mut document = json!({
        "doc_key": "tale_0",
        "sentences": [["Zoë", "rows", "her", "well-worn", "boat", "."], ["It", "leaks"]],
        "clusters": [[[0, 0], [2, 2]], [[2, 4], [6, 6]]],
    });
    document
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    document.to_string()
}

fn muc_recall(lab: &Lab, line: &str) -> f64 {
    let run = lab.run(line);
    lab.value(&format!(
        "SELECT value FROM metrics WHERE run_id = {run} AND name = 'muc_r'"
    ))
}

#[test]
fn a_response_in_characters_is_scored_against_a_key_in_words() {
    let lab = with_key();
    let text = "Zoë rows her well-worn boat. It leaks";
    let response =
        |text: &str| json!({"text": text, "clusters": [[[9, 27], [29, 31]]]}).to_string();
    lab.write("answer.json", response(text));
    assert_eq!(muc_recall(&lab, "score key.conll answer.json"), 0.5);
    lab.write("other.json", response(&text.replace("rows", "tows")));
    assert!(lab.fails("score key.conll other.json").contains("'tows'"));
    assert_eq!(lab.count("runs"), 1);
}

#[test]
fn gold_beside_an_answer_under_an_unknown_key_is_not_scored() {
    let lab = with_key();
    lab.write("both.jsonl", with_gold(json!({"mine": [[[0, 0], [2, 2]]]})));
    let refusal = lab.fails("score key.conll both.jsonl");
    assert!(refusal.contains("'mine'") && refusal.contains("--clusters-key"));
    assert!(
        lab.fails("score key.conll both.jsonl --clusters-key my")
            .contains("'mine'")
    );
    assert_eq!(lab.count("blobs"), 0);
    assert_eq!(
        muc_recall(&lab, "score key.conll both.jsonl --clusters-key mine"),
        0.5
    );
    lab.ok("import-corpus mine both.jsonl --clusters-key mine");
    assert_eq!(lab.value::<i64>("SELECT sum(mentions) FROM corpora"), 2);
    lab.write("gold.jsonl", with_gold(json!({})));
    assert!(
        lab.notes("score key.conll gold.jsonl")
            .contains("same as the key's")
    );
}

#[test]
fn in_a_folder_a_file_without_an_answer_is_not_scored_by_its_gold() {
    let lab = with_key();
    std::fs::create_dir(lab.path("answers")).unwrap();
    lab.write(
        "answers/a.json",
        with_gold(json!({"doc_key": "other", "predicted_clusters": []})),
    );
    lab.write("answers/b.json", with_gold(json!({})));
    assert!(
        lab.notes("score key.conll answers")
            .contains("1 of 2 documents lack")
    );
    assert_eq!(muc_recall(&lab, "score key.conll answers"), 0.0);
}

#[test]
fn a_brat_folder_is_named_as_such() {
    let lab = Lab::new();
    std::fs::create_dir(lab.path("brat")).unwrap();
    lab.write("brat/annotation.conf", "[entities]\nPerson\n");
    lab.write("brat/tale.ann", "T1\tPerson 0 3\tZoë\n");
    lab.write("brat/tale.txt", "Zoë rows.\n");
    assert!(lab.fails("import-corpus tales brat").contains("BRAT"));
}

#[test]
fn a_new_parse_gets_a_warning_for_its_relations_and_no_verdicts() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    let model = lab.run("resolve demo --system soon --mentions detect");
    let parse = |relation: &str| {
        let words = format!(
            "1 Ada Ada PROPN _ _ 2 nsubj _ _\n2 hurt hurt VERB _ _ 0 root _ _\n3 her she PRON _ _ 2 {relation} _ _\n"
        );
        lab.write("new.conllu", words.replace(' ', "\t"));
        lab.notes(&format!("apply {model} new.conllu"))
    };
    assert!(parse("dobj").contains("dobj"));
    assert!(!parse("obj").contains("relations"));
    let rows = lab.json("predictions last");
    let rows = rows.as_array().unwrap();
    assert!(
        !rows.is_empty()
            && rows
                .iter()
                .all(|row| row["outcome"].is_null() && row["gold"].is_null())
    );
    assert_eq!(lab.json("predictions last --errors"), json!([]));
    lab.ok("plot last --out new.svg");
    assert!(!lab.read("new.svg").contains('×'));
}
