use super::*;
use crate::coref::Span;
use crate::coref::testing::{conll, conllu, read};

const KEEP: Rules = Rules {
    matching: Matching::Exact,
    singletons: Singletons::Keep,
    heads: Heads::File,
};
const DROP: Rules = Rules {
    singletons: Singletons::Drop,
    ..KEEP
};

fn scored(key: &str, response: &str, rules: Rules) -> (Counts, Vec<String>) {
    let mut warnings = Vec::new();
    let counts = score_all(&read(key), &read(response), rules, &mut warnings).unwrap();
    (counts.iter().sum(), warnings)
}

fn f_scores(counts: Counts) -> [f64; 7] {
    ["muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions"]
        .map(|measure| counts.metric(&format!("{measure}_f")).unwrap())
}

#[test]
fn a_case_worked_by_hand() {
    // The key is {a, b, c} {d, e, f, g}, and the response {a, b} {c, d} {f, g, h, i}.
    let key = conll(&["(0)", "(0)", "(0)", "(1)", "(1)", "(1)", "(1)", "-", "-"]);
    let response = conll(&["(0)", "(0)", "(1)", "(1)", "-", "(2)", "(2)", "(2)", "(2)"]);
    let counts = scored(&key, &response, KEEP).0;
    let expected = [
        ("muc_r", 2.0 / 5.0),
        ("bcub_r", (5.0 / 3.0 + 5.0 / 4.0) / 7.0),
        ("bcub_p", 0.5),
        ("ceafm_r", 4.0 / 7.0),
        ("ceafe_p", (0.8 + 0.5) / 3.0),
        ("lea_r", (1.0 + 4.0 / 6.0) / 7.0),
        ("blanc_r", (2.0 / 9.0 + 8.0 / 12.0) / 2.0),
        ("blanc_p", (2.0 / 8.0 + 8.0 / 20.0) / 2.0),
    ];
    expected.iter().for_each(|(name, value)| {
        assert!(
            (counts.metric(name).unwrap() - value).abs() < 1e-12,
            "{name}"
        )
    });
    let mut stored = Counts::default();
    counts
        .rows()
        .for_each(|(name, numerator, denominator)| stored.add_row(name, numerator, denominator));
    assert_eq!(stored, counts);
}

#[test]
fn composed_and_decomposed_accents_are_the_same_word() {
    let document = |name: &str| {
        conllu(&format!(
            "1 {name} _ _ _ _ _ _ _ Entity=(e1--1)
             2 elle _ _ _ _ _ _ _ Entity=(e1--1)"
        ))
    };
    let key = document("Zo\u{eb}");
    let cut_otherwise =
        r#"{"sentences": [["Z", "oe\u0308", "elle"]], "clusters": [[[0, 1], [2, 2]]]}"#;
    for response in [&document("Zoe\u{308}"), cut_otherwise] {
        let (counts, warnings) = scored(&key, response, KEEP);
        assert_eq!(
            (counts.metric("conll_f"), warnings),
            (Some(1.0), Vec::new())
        );
    }
}

#[test]
fn repeated_mentions_count_once_with_a_warning() {
    let (counts, warnings) = scored(&conll(&["(0)"; 12]), &conll(&["(0)|(0)"; 12]), KEEP);
    assert_eq!(f_scores(counts), [1.0; 7]);
    assert!(
        warnings[0].contains("response repeats 12") && warnings[0].contains("sentence 1, word 1"),
        "{warnings:?}"
    );
}

#[test]
fn singletons_are_dropped_on_both_sides() {
    let file = conll(&["(0)", "(0)", "(1)"]);
    for (rules, entities) in [(KEEP, 2.0), (DROP, 1.0)] {
        assert!(
            scored(&file, &file, rules)
                .0
                .rows()
                .any(|row| row == ("ceafe_p", entities, entities))
        );
    }
}

#[test]
fn muc_is_zero_for_a_perfect_answer_of_singletons() {
    let file = conll(&["(0)", "(1)"]);
    assert_eq!(
        f_scores(scored(&file, &file, KEEP).0),
        [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
    );
}

fn with_zeros(ids: [&str; 2], relations: [&str; 2]) -> String {
    conllu(&format!(
        "1 saw _ _ _ _ 0 _ _ _
         {} _ _ _ _ _ _ _ 1:{} Entity=(e1--1)
         {} _ _ _ _ _ _ _ 1:{} Entity=(e2--1)
         2 a _ _ _ _ 0 _ _ Entity=(e1--1)
         3 b _ _ _ _ 0 _ _ Entity=(e2--1)",
        ids[0], relations[0], ids[1], relations[1]
    ))
}

#[test]
fn zeros_are_aligned_by_their_dependencies_and_then_in_order() {
    for relations in [["nsubj", "obj"], ["obl", "obl"]] {
        let (key, response) = (
            with_zeros(["1.1", "1.2"], relations),
            with_zeros(["1.2", "1.3"], relations),
        );
        assert_eq!(
            f_scores(scored(&key, &response, Rules::of(Format::Conllu)).0),
            [1.0; 7]
        );
    }
}

#[test]
fn partial_matching_wants_the_head_inside_and_head_matching_the_same_head() {
    let file = |marks: [&str; 3]| {
        let lines = marks
            .iter()
            .zip(1..)
            .map(|(marks, word)| format!("{word} w _ _ _ _ 0 _ _ {marks}\n"));
        conllu(&lines.collect::<String>())
    };
    let key = file(["Entity=(e1--2", "Entity=e1)", "_"]);
    let found = |response: [&str; 3]| {
        [Matching::Exact, Matching::Partial, Matching::Head].map(|matching| {
            scored(&key, &file(response), Rules { matching, ..KEEP })
                .0
                .metric("mentions_r")
                == Some(1.0)
        })
    };
    assert_eq!(found(["_", "Entity=(e1--1)", "_"]), [false, true, true]);
    assert_eq!(
        found(["_", "Entity=(e1--1", "Entity=e1)"]),
        [false, false, true]
    );
    assert_eq!(
        found(["Entity=(e1--1", "Entity=e1)", "_"]),
        [true, true, false]
    );
}

#[test]
fn files_that_do_not_align_are_told_where() {
    let key = conllu("# sent_id = s1\n1 a _ _ _ _ 0 _ _ _\n2 b _ _ _ _ 0 _ _ _");
    let error = score_all(
        &read(&key),
        &read(&key.replace("\tb\t", "\tc\t")),
        KEEP,
        &mut Vec::new(),
    )
    .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("sentence s1, word 2 ('b') where the response has sentence s1, word 2 ('c')")
    );
    let (counts, warnings) = scored(
        &conll(&["(0)"]),
        &conll(&["(0)"]).replace("part 000", "part 0"),
        KEEP,
    );
    assert_eq!(
        (counts.metric("mentions_r"), warnings.len()),
        (Some(0.0), 2)
    );
}

#[test]
fn twenty_thousand_mentions_in_one_tangle_are_scored() {
    let mut key = read(&conll(&["-"; 20_000])).remove(0);
    let pairs = |shift: usize| {
        (0..20_000)
            .map(|at| Mention::new(Span::new(at, at), (at + shift) as u32 / 2))
            .collect()
    };
    key.mentions = pairs(0);
    let response: Vec<Mention> = pairs(1);
    assert_eq!(
        score(&key, (&key.text, &response), KEEP, &mut Vec::new()).metric("ceafm_r"),
        Some(0.5)
    );
}

/// CoNLL-U of one sentence, from each word and its marks.
fn marked_words(words: &[(&str, &str)]) -> String {
    let line = |((word, marks), number): (&(&str, &str), usize)| match *marks {
        "" => format!("{number} {word} _ _ _ _ 0 _ _ _\n"),
        _ => format!("{number} {word} _ _ _ _ 0 _ _ Entity={marks}\n"),
    };
    conllu(&words.iter().zip(1..).map(line).collect::<String>())
}

#[test]
fn a_span_in_two_entities_counts_in_each_and_is_found_in_the_last_by_its_id() {
    let key = marked_words(&[("Ivo", "(e1--1)"), ("he", "(e1--1)"), ("them", "")]);
    let muc = |with_he: &str, with_them: &str| {
        let marks = [
            format!("({with_he}--1)({with_them}--1)"),
            format!("({with_he}--1)"),
            format!("({with_them}--1)"),
        ];
        let response = marked_words(&[("Ivo", &marks[0]), ("he", &marks[1]), ("them", &marks[2])]);
        let (counts, warnings) = scored(&key, &response, DROP);
        assert!(warnings[0].contains("counts in each entity"));
        ["muc_r", "muc_p"].map(|name| counts.metric(name).unwrap())
    };
    assert_eq!(muc("e9", "e10"), [1.0, 0.5]);
    assert_eq!(muc("e10", "e9"), [0.0, 0.5]);
}

#[test]
fn words_that_are_cut_differently_are_compared_by_their_characters() {
    let key = conllu(
        "1 -LRB- _ _ _ _ 0 _ _ _
         2-3 del _ _ _ _ _ _ _ _
         2 de _ _ _ _ 0 _ _ _
         3 el _ _ _ _ 0 _ _ _
         4 ex-rey _ _ _ _ 0 _ _ Entity=(e1--1)
         5 él _ _ _ _ 0 _ _ Entity=(e1--1)",
    );
    let response =
        r#"{"text": "(del ex - rey\n él", "clusters": [[[5, 13], [15, 17]]]}"#.replace('\n', "\\n");
    assert_eq!(f_scores(scored(&key, &response, KEEP).0), [1.0; 7]);
    let other_text = read(&response.replace("rey", "ley"));
    let error = score_all(&read(&key), &other_text, KEEP, &mut Vec::new()).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("('ex-rey') where the response has sentence 1, word 5 ('ley')")
    );
    let by_heads = score_all(
        &read(&key),
        &read(&response),
        Rules::of(Format::Conllu),
        &mut Vec::new(),
    );
    assert!(by_heads.unwrap_err().to_string().contains("--match exact"));
}

#[test]
fn a_part_answers_to_its_joined_name_and_an_only_part_to_the_bare_one() {
    let part = |number: &str| conll(&["(0)"]).replace("part 000", number);
    let recall = |key: &str, name: &str| {
        let response =
            serde_json::json!({"doc_key": name, "tokens": ["w0"], "clusters": [[[0, 0]]]});
        scored(key, &response.to_string(), KEEP)
            .0
            .metric("mentions_r")
            .unwrap()
    };
    let two_parts = part("part 000") + &part("part 007");
    assert_eq!(
        [
            recall(&two_parts, "d_7"),
            recall(&two_parts, "d"),
            recall(&part("part 007"), "d")
        ],
        [0.5, 0.0, 1.0]
    );
}

#[test]
fn a_side_without_mentions_says_so() {
    let (marked, bare) = (conll(&["(0)"]), conll(&["-"]));
    assert!(scored(&marked, &bare, KEEP).1[0].starts_with("the response marks no mention"));
    assert!(scored(&bare, &marked, KEEP).1[0].starts_with("the key marks no mention"));
}
