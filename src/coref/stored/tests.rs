use serde::Serialize;
use serde::de::DeserializeOwned;

use super::check_responses;
use crate::coref::corpus::demo;
use crate::coref::features::{FeatureSet, Pairing, extract};
use crate::coref::score::decisions::decisions;
use crate::coref::score::{Rules, score, score_all};
use crate::coref::testing::{conll, conllu, on_pairs, plain_document, read, train};
use crate::coref::{Corpus, Document, Link, Mention, Method, Resolver, format};
use crate::learn::LearnerSpec;
use crate::learn::tests::damaged_bytes;
use crate::random::Random;
use crate::table::Split;

/// Calls `use_it` on each damaged copy that still decodes, of which there must be some, but not all.
fn for_each_survivor<T: Serialize + DeserializeOwned>(value: &T, cases: u64, use_it: impl Fn(T)) {
    let bytes = postcard::to_stdvec(value).unwrap();
    let again: T = postcard::from_bytes(&bytes).unwrap();
    assert!(postcard::to_stdvec(&again).unwrap() == bytes);
    let damaged = (0..cases).map(|case| damaged_bytes(&bytes, &mut Random::new(1, "stored", case)));
    let survivors = damaged
        .filter_map(|bytes| postcard::from_bytes(&bytes).ok())
        .map(use_it)
        .count();
    assert!((1..cases as usize).contains(&survivors), "{survivors}");
}

fn small_corpora() -> [Corpus; 3] {
    let files = [
        conllu(
            "1 Zoë _ PROPN _ _ 2 nsubj _ Entity=(e1--1)(e2[1/2]-person-1)
             2 rows _ VERB _ _ 0 root _ _
             2.1 _ _ PRON _ _ _ _ 2:obj Entity=(e1--1)
             3 her _ PRON _ _ 2 obj _ Entity=(e2[2/2]-person-1)

             1 She _ PRON _ _ 0 root _ Entity=(e1--1)",
        ),
        conll(&["(0", "(1)|0)", "(1)"]),
        r#"{"text": "Zoë rows. She sings", "clusters": [[[0, 3], [10, 13]]]}"#.to_string(),
    ];
    files.map(|file| Corpus::new([read(&file), Vec::new(), Vec::new()]).unwrap())
}

#[test]
fn a_corpus_keeps_the_bytes_of_the_first_release() {
    let bytes = postcard::to_stdvec(&demo::corpus().unwrap()).unwrap();
    assert_eq!(&blake3::hash(&bytes).to_hex()[..16], "c967279589c85dce");
}

#[test]
fn a_damaged_corpus_is_refused_or_can_be_used() {
    for corpus in small_corpora() {
        for_each_survivor(&corpus, 1500, |corpus: Corpus| {
            let documents: Vec<Document> = corpus
                .documents()
                .map(|(_, document)| document.clone())
                .collect();
            for document in &documents {
                format::write(&[(document, &document.mentions)]);
                assert!(
                    decisions(document, &document.mentions, true).len() >= document.mentions.len()
                );
            }
            score_all(
                &documents,
                &documents,
                Rules::of(corpus.format()),
                &mut Vec::new(),
            )
            .ok();
            extract(&corpus, Pairing::latest(FeatureSet::Soon, 5), 1).ok();
        });
    }
}

#[test]
fn damaged_responses_are_refused_or_can_be_used() {
    let [corpus, ..] = small_corpora();
    let key = &corpus.split(Split::Train)[0];
    for_each_survivor(
        &vec![key.mentions.clone()],
        1500,
        |responses: Vec<Vec<Mention>>| {
            if check_responses(&[key], &responses).is_ok() {
                format::write(&[(key, &responses[0])]);
                let counts = score(
                    key,
                    (&key.text, &responses[0]),
                    Rules::of(key.format),
                    &mut Vec::new(),
                );
                assert!(counts.metric("conll_f").unwrap().is_finite());
            }
        },
    );
}

#[test]
fn a_damaged_resolver_is_refused_or_can_be_used() {
    let demo = demo::corpus().unwrap();
    let (parsed, plain) = (
        &demo.split(Split::Train)[..2],
        [plain_document("0:Ash saw 1:Elm and 0:Ash ran .")],
    );
    let [new, ..] = small_corpora();
    let [c45, knn] = ["c45", "knn"].map(|name| LearnerSpec::defaults(name).unwrap());
    let resolvers = [
        (
            train(
                parsed,
                &on_pairs(FeatureSet::Soon, &c45, Link::Closest),
                Some(0.5),
            ),
            100,
        ),
        (
            train(&plain, &on_pairs(FeatureSet::Soon, &knn, Link::Best), None),
            1000,
        ),
        (
            train(
                &plain,
                &on_pairs(FeatureSet::Rich, &c45, Link::Entity),
                None,
            ),
            20,
        ),
        (
            train(
                parsed,
                &Method::Yang {
                    window: 9,
                    min_accuracy: 0.5,
                },
                None,
            ),
            1000,
        ),
        (
            train(parsed, &Method::Zhang { min_accuracy: 0.5 }, None),
            1000,
        ),
    ];
    for (resolver, cases) in resolvers {
        for_each_survivor(&resolver, cases, |resolver: Resolver| {
            resolver.describe();
            let document = &new.split(Split::Train)[0];
            if let Ok(response) = resolver.resolve(document) {
                check_responses(&[document], &[response.mentions]).unwrap();
            }
        });
    }
}
