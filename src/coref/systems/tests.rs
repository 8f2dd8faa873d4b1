//! What every resolver must do.

use crate::coref::corpus::demo;
use crate::coref::features::FeatureSet;
use crate::coref::score::decisions::decisions;
use crate::coref::score::{Counts, Heads, Matching, Rules, score};
use crate::coref::testing::{entities, on_pairs, plain_document, read, train};
use crate::coref::*;
use crate::learn::LearnerSpec;
use crate::random::Random;
use crate::table::Split;

fn small_boost() -> LearnerSpec {
    LearnerSpec::new(
        "boost",
        &[("trees", "40"), ("rate", "0.2"), ("patience", "0")],
    )
    .unwrap()
}

fn for_each_method(check: impl Fn(&Method)) {
    let (c45, boost) = (LearnerSpec::defaults("c45").unwrap(), small_boost());
    check(&on_pairs(FeatureSet::Soon, &c45, Link::Closest));
    check(&on_pairs(FeatureSet::Rich, &boost, Link::Entity));
    check(&Method::Yang {
        window: 50,
        min_accuracy: 0.5,
    });
    check(&Method::Zhang { min_accuracy: 0.5 });
}

fn counts(resolver: &Resolver, documents: &[Document], rules: Rules) -> Counts {
    let scored = documents.iter().map(|key| {
        score(
            key,
            (&key.text, &resolver.resolve(key).unwrap().mentions),
            rules,
            &mut Vec::new(),
        )
    });
    scored.collect::<Vec<_>>().iter().sum()
}

#[test]
fn each_system_learns_the_demo_corpus_and_is_blind_to_gold_attributes() {
    let corpus = demo::corpus().unwrap();
    for_each_method(|method| {
        let resolver = train(corpus.split(Split::Train), method, None);
        let conll = counts(&resolver, corpus.split(Split::Test), Rules::EXACT)
            .metric("conll_f")
            .unwrap();
        assert!(conll > 0.55, "{conll}");
        for document in corpus.split(Split::Test) {
            let alone: Vec<Mention> = document
                .spans()
                .into_iter()
                .zip(0..)
                .map(|(span, at)| Mention::new(span, at))
                .collect();
            let blind = read(&format::write(&[(document, &alone)])).remove(0);
            assert_eq!(entities(&resolver, &blind), entities(&resolver, document));
        }
    });
}

#[test]
fn threads_change_no_model_and_a_saved_model_answers_the_same() {
    let corpus = demo::corpus().unwrap();
    for_each_method(|method| {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.scope(|_| train(&corpus.split(Split::Train)[..6], method, None))
        });
        let bytes = postcard::to_stdvec(&one).unwrap();
        assert!(bytes == postcard::to_stdvec(&three).unwrap());
        let (loaded, document) = (
            postcard::from_bytes(&bytes).unwrap(),
            &corpus.split(Split::Test)[0],
        );
        assert_eq!(entities(&loaded, document), entities(&one, document));
    });
}

#[test]
fn documents_with_no_mention_or_one_are_resolved() {
    let documents = [
        "0:Ash saw 1:Elm and 0:Ash ran .",
        "nothing here .",
        "0:Ash .",
    ]
    .map(plain_document);
    for_each_method(|method| {
        let resolver = train(&documents, method, None);
        assert_eq!(
            [1, 2].map(|at| entities(&resolver, &documents[at])),
            [vec![], vec![0]]
        );
    });
}

#[test]
fn mentions_are_detected_in_a_plain_parse_and_written_with_their_heads() {
    let (corpus, boost) = (demo::corpus().unwrap(), small_boost());
    let resolver = train(
        corpus.split(Split::Train),
        &on_pairs(FeatureSet::Rich, &boost, Link::Entity),
        Some(0.4),
    );
    let key = &corpus.split(Split::Test)[0];
    let plain =
        read(&format::write(&[(key, &[])]).replace("# global.Entity = eid-etype-head-other\n", ""))
            .remove(0);
    let written = read(&format::write(&[(
        &plain,
        &resolver.resolve(&plain).unwrap().mentions,
    )]))
    .remove(0);
    assert_eq!(written.spans(), key.spans());
    assert!(
        written
            .mentions
            .iter()
            .map(|mention| mention.head)
            .eq(key.mentions.iter().map(|mention| mention.head))
    );
    let rules = Rules {
        matching: Matching::Head,
        heads: Heads::Tree,
        ..Rules::EXACT
    };
    assert!(
        counts(&resolver, corpus.split(Split::Test), rules)
            .metric("conll_f")
            .unwrap()
            > 0.7
    );
    assert!(
        Resolver::check_trees(&plain_document("no tree here"))
            .unwrap_err()
            .to_string()
            .contains("UDPipe")
    );
}

#[test]
fn each_kind_of_mistake_is_named() {
    let key = plain_document("0:a 1:b 0:c 1:d 2:e 0:f 1:g");
    let response = plain_document("0:a 1:b 0:c 0:d 1:e 2:f g").mentions;
    let outcomes: Vec<&str> = decisions(&key, &response, true)
        .iter()
        .filter_map(|decision| decision.outcome.name())
        .collect();
    assert_eq!(
        outcomes,
        [
            "correct",
            "correct",
            "correct",
            "wrong link",
            "false link",
            "missed link",
            "missed mention"
        ]
    );
}

#[test]
fn a_division_has_the_shares_of_each_genre() {
    let corpus = demo::corpus()
        .unwrap()
        .divided([60.0, 20.0, 20.0], &mut Random::new(1, "test", 0))
        .unwrap();
    for genre in corpus.genres() {
        assert_eq!(
            Split::ALL.map(|split| corpus
                .split(split)
                .iter()
                .filter(|document| document.genre == genre)
                .count()),
            [6, 2, 2]
        );
    }
}
