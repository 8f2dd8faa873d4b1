use std::path::Path;

use serde_json::{Value, json};

use crate::coref::format::{Side, parse, parse_file, write};
use crate::coref::testing::{chains, damaged, read, try_read};
use crate::coref::{Document, Mention, Span};
use crate::random::Random;

const WORDS: [&str; 7] = ["Zoë", "rows", "her", "boat", ".", "It", "leaks"];

fn stanza() -> Value {
    let unit = |index: u32| json!({"index": index, "is_start": true, "is_end": true});
    json!([
        [
            {"id": 1, "text": "Zoë", "coref_chains": [unit(4)]},
            {"id": [2, 3], "text": "rowsher"},
            {"id": 2, "text": "rows", "coref_chains": []},
            {"id": 3, "text": "her", "coref_chains": [{"index": 1, "is_start": true}, unit(4)]},
            {"id": 4, "text": "boat", "coref_chains": [{"index": 1, "is_end": true}]},
            {"id": 5, "text": "."},
        ],
        [{"id": 1, "text": "It", "coref_chains": [unit(1)]}, {"id": 2, "text": "leaks"}],
    ])
}

/// One text and one answer, in every layout.
fn layouts() -> Vec<Value> {
    let inclusive = json!([[[0, 0], [2, 2]], [[2, 3], [5, 5]]]);
    let exclusive = json!([[[0, 1], [2, 3]], [[2, 4], [5, 6]]]);
    vec![
        json!({"doc_key": 7, "sentences": [&WORDS[..5], &WORDS[5..]], "clusters": inclusive}),
        json!({"id": "a", "sentences": [&WORDS[..5], [" "], &WORDS[5..]],
               "mention_clusters": [[[0, 0, 1], [0, 2, 3]], [[0, 2, 4], [2, 0, 1]]]}),
        json!({"document_id": "a", "part_id": 3, "cased_words": WORDS, "sent_id": [0, 0, 0, 0, 0, 1, 1],
               "word_clusters": [[0, 2], [3, 5]], "span_clusters": exclusive}),
        json!({"text": "Zoë rows her boat.\n\nIt leaks", "clusters": [[[0, 3], null, [9, 12]], [[9, 17], [19, 22]]]}),
        json!({"text": WORDS, "clusters": exclusive}),
        json!({"doc_key": "a", "tokens": WORDS, "clusters": inclusive}),
        json!({"tokens": WORDS, "clusters_token_offsets": inclusive, "clusters_char_offsets": [[[0, 2]]]}),
        stanza(),
    ]
}

fn spans(document: &Document) -> Vec<String> {
    chains(document)
        .iter()
        .map(|(span, entity)| format!("{span}:{entity}"))
        .collect()
}

#[test]
fn every_layout_gives_the_same_words_and_chains_on_one_line_or_many() {
    for layout in layouts() {
        for content in [
            format!("{layout}"),
            format!("{layout:#}"),
            format!("[{layout}]"),
        ] {
            let document = &read(&content)[0];
            assert_eq!(
                document.text.join(document.text.words()),
                WORDS.join(" "),
                "{content}"
            );
            assert_eq!(document.text.sentences().len(), 2, "{content}");
            assert_eq!(spans(document), ["1:0", "3-4:1", "3:0", "6:1"], "{content}");
        }
    }
    let names: Vec<String> = layouts()
        .iter()
        .map(|layout| read(&layout.to_string()).remove(0).name)
        .collect();
    assert_eq!(names, ["7", "a", "a_3", "", "", "a", "", ""]);
}

#[test]
fn an_answer_is_written_in_the_spans_of_its_layout() {
    let answer = [
        Mention::new(Span::new(1, 3), 0),
        Mention::new(Span::new(5, 6), 0),
    ];
    for layout in layouts() {
        let written = write(&[(&read(&layout.to_string())[0], &answer)]);
        assert_eq!(read(&written)[0].mentions, answer, "{written}");
    }
}

#[test]
fn raw_text_is_also_cut_at_the_ends_of_spans() {
    let document = &read(r#"{"text": "東京は広い", "clusters": [[[0, 2]]]}"#)[0];
    assert_eq!(
        (document.text.join(0..2).as_str(), spans(document)),
        ("東京 は広い", vec!["1:0".into()])
    );
}

#[test]
fn stanza_has_empty_nodes_where_a_pair_of_numbers_starts_no_token() {
    let words =
        json!([[{"id": 1, "text": "Llueve"}, {"id": [1, 1], "text": "_"}, {"id": 2, "text": "."}]]);
    let text = &read(&words.to_string())[0].text;
    assert_eq!((text.words().count(), text.is_empty_node(1)), (2, true));
}

#[test]
fn a_response_is_never_read_from_the_gold_beside_it() {
    let with =
        |key: &str| json!({"sentences": [["a", "b"]], "clusters": [[[0, 0]]], key: [[[1, 1]]]});
    let spans_of = |content: &str, side| {
        let reading = parse(Path::new("sample"), content, side).unwrap();
        (
            reading.documents.iter().flat_map(spans).collect::<Vec<_>>(),
            reading.warnings.len(),
        )
    };
    for key in ["predicted_clusters", "clusters_token_offsets"] {
        let content = format!("{}\n{}", with(key), with("other"));
        assert_eq!(spans_of(&content, Side::Response), (vec!["2:0".into()], 1));
        assert_eq!(spans_of(&content, Side::Key), (vec!["1:0".into(); 2], 0));
    }
    let named = parse_file(
        Path::new("sample"),
        &with("mine").to_string(),
        Side::Key,
        Some("mine"),
    );
    assert_eq!(spans(&named.unwrap().documents[0]), ["2:0"]);
}

#[test]
fn a_span_outside_the_text_is_refused_with_the_rule_of_its_layout() {
    for (object, rule) in [
        (
            json!({"tokens": ["a"], "clusters": [[[0, 1]]]}),
            "include the end",
        ),
        (
            json!({"cased_words": ["a"], "clusters": [[[0, 0]]]}),
            "leave out the end",
        ),
        (
            json!({"text": " a b", "clusters": [[[0, 1]]], "clusters_strings": [["a"]]}),
            "was the text changed",
        ),
        (
            json!({"tokens": ["a"], "clusters": [[[0.0, 0.0], [null, 0]]]}),
            "whole numbers",
        ),
        (
            json!({"text": "a b", "clusters": [[[1, 2]]]}),
            "3 characters",
        ),
        (
            json!({"sentences": [["a"], ["b"]], "mention_clusters": [[[0, 0, 2]]]}),
            "2 sentences",
        ),
    ] {
        assert!(
            try_read(&object.to_string())
                .unwrap_err()
                .to_string()
                .contains(rule),
            "{object}"
        );
    }
}

#[test]
fn damaged_layouts_are_read_or_refused_and_never_panic() {
    for layout in layouts() {
        let (content, mut read) = (layout.to_string(), 0);
        for case in 0..600 {
            let content = damaged(&content, &mut Random::new(5, "damage", case));
            for document in try_read(&content).unwrap_or_default() {
                assert!(!write(&[(&document, &document.mentions)]).is_empty());
                read += 1;
            }
        }
        assert!((20..500).contains(&read), "{read} of {layout}");
    }
}
