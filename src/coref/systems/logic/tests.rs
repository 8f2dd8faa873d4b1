use super::clause::covers;
use super::induce::{Examples, induce};
use super::literals::{Literals, named};
use super::zhang::fit_weights;
use crate::coref::features::FeatureSet;
use crate::coref::testing::{entities, on_pairs, plain_document, train};
use crate::coref::{Document, Link, Method};
use crate::learn::LearnerSpec;

fn copies(texts: &[(&str, usize)]) -> Vec<Document> {
    texts
        .iter()
        .flat_map(|&(text, count)| std::iter::repeat_n(plain_document(text), count))
        .collect()
}

/// The answers of a pair classifier that links closest-first, and of one that links best-first.
fn by_pairs(documents: &[Document], document: &Document) -> [Vec<u32>; 2] {
    let learner = LearnerSpec::defaults("c45").unwrap();
    [Link::Closest, Link::Best].map(|link| {
        entities(
            &train(documents, &on_pairs(FeatureSet::Soon, &learner, link), None),
            document,
        )
    })
}

#[test]
fn only_the_entity_model_takes_a_gender_from_one_mention_and_recency_from_another() {
    // A bare surname has no gender, and the other man or woman has the closer title.
    let texts = [
        "0:Mr_Ash and 1:Mrs_Elm and 2:Mr_Oak and 3:Mrs_Yew . 0:Mr_Ash , 1:Mrs_Elm , 2:Mr_Oak , 3:Mrs_Yew . 0:Ash saw 1:Elm . 0:he ran .",
        "0:Mrs_Ash and 1:Mr_Elm and 2:Mr_Oak and 3:Mrs_Yew . 0:Mrs_Ash , 1:Mr_Elm , 2:Mr_Oak , 3:Mrs_Yew . 0:Ash saw 1:Elm . 1:he ran .",
    ];
    let documents = copies(&texts.map(|text| (text, 10)));
    let right = [
        [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 0],
        [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 1],
    ];
    let yang = train(
        &documents,
        &Method::Yang {
            window: 50,
            min_accuracy: 0.5,
        },
        None,
    );
    assert_eq!(
        texts.map(|text| entities(&yang, &plain_document(text))),
        right
    );
    let [first, second] = texts.map(|text| by_pairs(&documents, &plain_document(text)));
    assert!((0..2).all(|link| first[link] != right[0] || second[link] != right[1]));
}

#[test]
fn only_the_network_keeps_a_bare_name_from_joining_two_people() {
    let couple = "0:Mr_Ash , 0:Ash , 1:Mrs_Ash , 2:Elm , 1:Mrs_Ash .";
    let documents = copies(&[
        ("0:Ash , 1:Elm , 0:Mrs_Ash .", 30),
        ("0:Mr_Ash , 1:Elm , 0:Ash .", 30),
        (couple, 8),
    ]);
    let text = plain_document("0:Mr_Ash , 0:Ash , 1:Mrs_Ash .");
    let found = entities(
        &train(&documents, &Method::Zhang { min_accuracy: 0.5 }, None),
        &text,
    );
    assert!(
        found[0] != found[2] && [found[0], found[2]].contains(&found[1]),
        "{found:?}"
    );
    assert_eq!(by_pairs(&documents, &text), [[0, 0, 0], [0, 0, 0]]);
}

#[test]
fn a_clause_may_need_two_mentions_of_the_entity() {
    let [near, agrees, neither] = [
        ["sent_dist(B,C,0)", "gender_agree(B,C,unknown)"],
        ["sent_dist(B,C,3+)", "gender_agree(B,C,1)"],
        ["sent_dist(B,C,3+)", "gender_agree(B,C,unknown)"],
    ]
    .map(|literals| named(&literals));
    let examples = |entities: &[[Literals; 2]]| {
        let mut examples = Examples::default();
        (0..10)
            .flat_map(|_| entities)
            .for_each(|entity| examples.add(entity.to_vec()));
        examples
    };
    let (positives, negatives) = (
        examples(&[[near, agrees]]),
        examples(&[[near, neither], [agrees, neither]]),
    );
    let clauses = induce(&positives, &negatives, 2, 0.9).unwrap();
    let expected = "has_mention(A,C), gender_agree(B,C,1), has_mention(A,D), sent_dist(B,D,0)";
    assert_eq!(
        clauses
            .iter()
            .map(|clause| clause.over_entity())
            .collect::<Vec<_>>(),
        [expected]
    );
    assert!(covers(clauses[0].body, &[near, agrees]) && !covers(clauses[0].body, &[near]));
    assert!(induce(&positives, &negatives, 1, 0.9).unwrap().is_empty());
}

#[test]
fn the_weights_are_the_log_odds_of_the_counts() {
    let counts = [(0, [90_000, 10_000]), (1, [20_000, 80_000])]
        .into_iter()
        .collect();
    let formulas = fit_weights(&[0, 1], &counts).unwrap();
    assert!((formulas[0].weight - libm::log(1.0 / 9.0)).abs() < 0.002);
    assert!((formulas[1].weight - libm::log(36.0)).abs() < 0.002);
}
