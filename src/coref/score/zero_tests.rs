//! Responses that have other nodes than their keys: the zero score, and the overlay.

use super::*;
use crate::coref::testing::{conllu, read};

/// A sentence of the words `a` to `d`. Each zero is its ID, its parent and its entity.
fn with_zeros(zeros: &[(&str, usize, usize)]) -> Vec<Document> {
    let mut lines = String::new();
    for (word, form) in (1..).zip(["a", "b", "c", "d"]) {
        let marks = if word <= 2 {
            format!("Entity=(e{word}--1)")
        } else {
            "_".into()
        };
        lines += &format!("{word} {form} _ _ _ _ 0 _ _ {marks}\n");
        for (id, parent, entity) in zeros
            .iter()
            .filter(|zero| zero.0.starts_with(&format!("{word}.")))
        {
            lines += &format!("{id} z _ _ _ _ _ _ {parent}:nsubj Entity=(e{entity}--1)\n");
        }
    }
    read(&conllu(&lines))
}

fn zero_scores(key: &[Document], response: &[Document]) -> [Option<f64>; 2] {
    let counts = score_all(key, response, Rules::EXACT, &mut Vec::new()).unwrap()[0];
    ["zero_p", "zero_r"].map(|name| counts.metric(name))
}

#[test]
fn a_wrong_link_costs_precision_and_recall_and_a_missed_or_spurious_zero_one_of_them() {
    let key = with_zeros(&[("3.1", 3, 1), ("4.1", 4, 2)]);
    let scores = |zeros| zero_scores(&key, &with_zeros(zeros)).map(Option::unwrap);
    assert_eq!(scores(&[("2.1", 3, 1), ("3.1", 4, 2)]), [1.0, 1.0]);
    assert_eq!(scores(&[("2.1", 3, 1), ("3.1", 4, 1)]), [0.5, 0.5]);
    assert_eq!(scores(&[("2.1", 3, 1)]), [1.0, 0.5]);
    assert_eq!(
        scores(&[("2.1", 3, 1), ("2.2", 1, 1), ("3.1", 4, 2)]),
        [2.0 / 3.0, 1.0]
    );
    assert_eq!(scores(&[]), [0.0, 0.0]);
    assert_eq!(
        zero_scores(&with_zeros(&[]), &with_zeros(&[])),
        [None, None]
    );
}

fn ids(key: &[Document], response: &[Document]) -> [Vec<String>; 2] {
    let overlay = Overlay::of(&answers(key, response).unwrap()[0]);
    let id = |mention: &Mention| {
        overlay
            .mention_id(&mention.span)
            .split('#')
            .next_back()
            .unwrap()
            .to_string()
    };
    [&overlay.document.mentions, &overlay.response].map(|side| side.iter().map(id).collect())
}

#[test]
fn a_zero_lies_on_its_partner_and_one_without_is_added_under_a_name_of_its_own() {
    let key = with_zeros(&[("4.1", 4, 2)]);
    let response = with_zeros(&[("1.1", 1, 1), ("1.2", 2, 1), ("2.1", 4, 2)]);
    assert_eq!(
        ids(&key, &response),
        [vec!["1", "2", "5"], vec!["1", "1.1", "1.2", "2", "5"]]
    );
}

#[test]
fn words_that_are_cut_differently_lie_on_the_keys_words() {
    let key = read(
        r#"{"sentences": [["Mary-Ann", "can", "not", "go"]], "clusters": [[[0, 0], [3, 3]]]}"#,
    );
    let response = read(
        r#"{"sentences": [["Mary", "-", "Ann", "cannot", "go"]], "clusters": [[[2, 2], [3, 4]]]}"#,
    );
    assert_eq!(ids(&key, &response), [["1", "4"], ["1", "2-4"]]);
}
