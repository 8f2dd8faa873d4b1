use super::ErrorType::*;
use super::*;
use crate::coref::score::Singletons;
use crate::coref::testing::plain_document;
use crate::coref::{Document, Mention};
use crate::random::Random;

const KEEP: Rules = Rules {
    singletons: Singletons::Keep,
    ..Rules::EXACT
};
const STORY: &str = "0:Ann met 1:the_baker . 0:she paid 1:him and 0:she left";

fn errors_of(key: &Document, response: &[Mention], rules: Rules) -> [Errors; 7] {
    classify(&Answer::new(key, &key.text, response), rules)
}

/// The types that occur, with their counts and gains.
fn found(key: &str, response: &str, rules: Rules) -> Vec<(ErrorType, usize, f64)> {
    let errors = errors_of(
        &plain_document(key),
        &plain_document(response).mentions,
        rules,
    );
    let found = ErrorType::ALL
        .into_iter()
        .zip(errors)
        .filter(|(_, tally)| tally.count > 0);
    found
        .map(|(error, tally)| (error, tally.count, tally.conll_gain()))
        .collect()
}

fn counts(key: &str, response: &str) -> Vec<(ErrorType, usize)> {
    found(key, response, Rules::EXACT)
        .into_iter()
        .map(|(error, count, _)| (error, count))
        .collect()
}

#[test]
fn fixing_the_only_error_gives_a_perfect_score() {
    for (response, error) in [
        (
            "0:Ann met the 1:baker . 0:she paid 1:him and 0:she left",
            SpanError,
        ),
        (
            "0:Ann met 1:the_baker . 0:she paid 1:him and 0:she 1:left",
            ExtraMention,
        ),
        (
            "0:Ann 2:met 1:the_baker . 0:she 2:paid 1:him and 0:she left",
            ExtraEntity,
        ),
        (
            "0:Ann met 1:the_baker . 0:she paid 1:him and she left",
            MissingMention,
        ),
        (
            "0:Ann met the baker . 0:she paid him and 0:she left",
            MissingEntity,
        ),
        (
            "0:Ann met 0:the_baker . 0:she paid 0:him and 0:she left",
            ConflatedEntities,
        ),
        (
            "Ann met 1:the_baker . 0:she paid 1:him and 0:she left",
            DividedEntity,
        ),
    ] {
        let (key, answer) = (plain_document(STORY), plain_document(response));
        let scored = score::score(
            &key,
            (&key.text, &answer.mentions),
            Rules::EXACT,
            &mut Vec::new(),
        );
        let lost = 1.0 - scored.metric("conll_f").unwrap();
        assert!(lost > 0.0);
        assert_eq!(
            found(STORY, response, Rules::EXACT),
            [(error, 1, lost)],
            "{response}"
        );
    }
    assert_eq!(counts(STORY, STORY), []);
}

#[test]
fn a_pronoun_in_the_wrong_entity_counts_twice() {
    let response = "0:Ann met 1:the_baker . 0:she paid 1:him and 1:she left";
    assert_eq!(
        counts(STORY, response),
        [(ConflatedEntities, 1), (DividedEntity, 1)]
    );
}

#[test]
fn a_lone_singleton_is_an_entity_error_only_where_singletons_count() {
    let (key, response) = ("0:Ann 1:came 0:she said", "0:Ann came 0:she 1:said");
    assert_eq!(counts(key, response), []);
    let kept: Vec<ErrorType> = found(key, response, KEEP)
        .iter()
        .map(|error| error.0)
        .collect();
    assert_eq!(kept, [ExtraEntity, MissingEntity]);
}

#[test]
fn a_span_is_mended_only_where_one_mention_of_each_side_qualifies() {
    let key = plain_document("0:the_old_baker slept and 0:he snored");
    let span_errors = |spans: &[(usize, usize)]| {
        let mention = |&(first, last): &(usize, usize)| Mention::new(Span::new(first, last), 0);
        errors_of(
            &key,
            &Vec::from_iter(spans.iter().map(mention)),
            Rules::EXACT,
        )[0]
        .count
    };
    assert_eq!(span_errors(&[(2, 2), (5, 5)]), 1);
    assert_eq!(
        span_errors(&[(1, 2), (2, 2), (5, 5)]),
        1,
        "trimming decides before heads do"
    );
    let key = plain_document("0:a_very_old_baker slept and 0:he snored");
    let rivals =
        [(2, 3), (3, 3), (6, 6)].map(|(first, last)| Mention::new(Span::new(first, last), 0));
    assert_eq!(errors_of(&key, &rivals, Rules::EXACT)[0].count, 0);
}

#[test]
fn swapping_the_key_and_the_response_swaps_the_types() {
    let mut random = Random::new(1, "errors", 0);
    for _ in 0..300 {
        let words: Vec<&str> = (0..14)
            .map(|_| ["she", "Ann", "bread"][random.below(3)])
            .collect();
        let [one, other] = [(); 2].map(|()| {
            let marked = |word: &&str| match random.below(6) {
                entity @ 0..4 => format!("{entity}:{word}"),
                _ => word.to_string(),
            };
            plain_document(&words.iter().map(marked).collect::<Vec<_>>().join(" "))
        });
        for rules in [KEEP, Rules::EXACT] {
            let forth = errors_of(&one, &other.mentions, rules).map(|tally| tally.count);
            let back = errors_of(&other, &one.mentions, rules).map(|tally| tally.count);
            assert_eq!(forth, [0, 3, 4, 1, 2, 6, 5].map(|opposite| back[opposite]));
        }
    }
}
