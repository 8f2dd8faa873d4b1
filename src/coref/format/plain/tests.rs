use super::*;
use crate::coref::testing::plain_document;
use crate::coref::{Mention, Text, entities};
use crate::random::Random;

/// What a corpus teaches that has these words five times, as five sentences.
fn taught_by(words: &str) -> Conventions {
    let mut text = Text::default();
    for _ in 0..5 {
        words.split(' ').for_each(|word| text.push_word(word, ""));
        text.end_sentence(Default::default());
    }
    Conventions::learn(&[&text])
}

fn read(text: &str, conventions: &Conventions) -> (Document, Places) {
    let file = TextFile {
        path: "notes/my story.txt".into(),
        text: text.into(),
    };
    let (corpus, mut places) = corpus(vec![file], conventions).unwrap();
    let (_, document) = corpus.documents().next().unwrap();
    (document.clone(), places.remove(0))
}

/// With a bar after each sentence, and a pilcrow before each later paragraph.
fn cut(text: &str, conventions: &Conventions) -> String {
    let text = read(text, conventions).0.text;
    let sentences = text.sentences().iter().map(|sentence| {
        let mark = if sentence.starts_paragraph && sentence.nodes.start > 0 {
            "¶ "
        } else {
            ""
        };
        format!("{mark}{}", text.join(sentence.nodes.clone()))
    });
    Vec::from_iter(sentences).join(" | ")
}

#[test]
fn clitics_abbreviations_and_hyphens_follow_the_corpus() {
    let text = "Dr. Elm doesn’t like Ann's well-known cats, dogs etc. The rest do.";
    let english = taught_by("The Dr. does n't know Ash 's red - brown etc. .");
    assert_eq!(
        cut(text, &english),
        "Dr. Elm does n’t like Ann 's well - known cats , dogs etc. | The rest do ."
    );
    let other = taught_by("'s avonds auto's foto's rood-bruin .");
    assert_eq!(
        cut(text, &other),
        "Dr. Elm doesn’t like Ann's well-known cats , dogs etc. | The rest do ."
    );
    assert_eq!(cut("Zie dhr. Elm", &other), "Zie dhr . | Elm");
    assert_eq!(
        cut("Zie dhr. Elm", &taught_by("aan dhr. Ash")),
        "Zie dhr. Elm"
    );
    assert_eq!(
        cut("L'homme qu'il voit", &taught_by("l' eau qu' on boit")),
        "L' homme qu' il voit"
    );
}

#[test]
fn initials_numbers_addresses_and_quotations_do_not_end_a_sentence() {
    let text = "J. Ash paid 3.50 in the U.K. today... \"Why?\" she asked (see https://a.example/b?c=1). 好。是";
    let expected = "J. Ash paid 3.50 in the U.K. today ... | \" Why ? \" she asked ( see https://a.example/b?c=1 ) . | 好 。 | 是";
    assert_eq!(cut(text, &Conventions::default()), expected);
}

#[test]
fn a_wrapped_line_goes_on_and_a_heading_or_a_blank_line_does_not() {
    let text = "A title\nThis line is long enough to have been wrapped by\nAnn, who stops\n\nhere.";
    let expected =
        "A title | ¶ This line is long enough to have been wrapped by Ann , who stops | ¶ here .";
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            cut(&text.replace('\n', line_end), &Conventions::default()),
            expected
        );
    }
}

#[test]
fn chains_are_given_in_code_points_of_the_text_as_it_was() {
    let (document, places) = read("  Zoë 😀\r\nsaw her dog.", &Conventions::default());
    let mentions = [(0, 0, 0), (3, 4, 1), (3, 3, 0)]
        .map(|(first, last, entity)| Mention::new(Span::new(first, last), entity));
    let expected = r#"{"doc_key":"my story","text":"  Zoë 😀\r\nsaw her dog.","char_clusters":[[[2,5],[13,16]]],"entities":[{"entity":1,"name":"Zoë","aliases":[],"count":2}]}"#;
    assert_eq!(
        places
            .json_line(&document, &entities(&document, &mentions, 2))
            .trim_end(),
        expected
    );
}

#[test]
fn any_text_gives_words_that_cover_all_but_its_blanks() {
    const PIECES: [&str; 26] = [
        "a", "İ", "n't", "'s", "’", ".", "-", " ", "\n", "\t", "\0", "#", "_", "\u{301}", "@",
        "://", "Mr", "1", "|", "\u{2028}", "*", "/", "www.", "\u{200e}", "\u{2060}", "?",
    ];
    let conventions =
        Conventions::learn(&[&plain_document("Mr. Mr. n't n't 's 's a' a' a-a").text]);
    let mut random = Random::new(3, "plain text", 0);
    for _ in 0..300 {
        let text: String = (0..random.below(30))
            .map(|_| PIECES[random.below(PIECES.len())])
            .chain(["z"])
            .collect();
        let (document, places) = read(&text, &conventions);
        let letters = Vec::from_iter(text.chars());
        let covered =
            String::from_iter(places.words.iter().flat_map(|word| &letters[word.clone()]));
        let marks = ['\u{200e}', '\u{2060}'];
        assert_eq!(
            covered.replace(marks, ""),
            text.replace(words::is_blank, "").replace(marks, "")
        );
        assert_eq!(
            document.text.words().count(),
            places.words.len(),
            "{text:?}"
        );
    }
}

#[test]
fn a_separate_accent_joins_its_letter_and_keeps_its_place() {
    let (document, places) = read("Le cafe\u{301} ferme.", &Conventions::default());
    assert_eq!(document.text.form(1), "café");
    assert_eq!(places.words[1..3], [3..8, 9..14]);
}

fn assert_cuts(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(cut(text, &Conventions::default()), *expected);
    }
}

#[test]
fn marks_of_emphasis_are_words_of_their_own_and_stay_with_their_sentence() {
    assert_cuts(&[
        (
            "Then _she_ saw __him__ in my_file.",
            "Then _ she _ saw __ him __ in my_file .",
        ),
        (
            "_He left._ *She* stayed. **Go!** Now.",
            "_ He left . _ | * She * stayed . | ** Go ! ** | Now .",
        ),
        (
            "\"Why?\" _she_ asked _Mr._ Elm.",
            "\" Why ? \" _ she _ asked _ Mr. _ Elm .",
        ),
    ]);
}

#[test]
fn an_address_ends_at_a_dash_or_other_punctuation() {
    assert_cuts(&[
        (
            "To him—a.b-c@my-site.org—she",
            "To him — a.b-c@my-site.org — she",
        ),
        (
            "To a@b.org--she, c@d1.org-he",
            "To a@b.org -- she , c@d1.org - he",
        ),
        ("To a@b.org,c@d.org…she", "To a@b.org , c@d.org … she"),
        (
            "At https://b.org/c-d?e=1–it www.b.org--it",
            "At https://b.org/c-d?e=1 – it www.b.org -- it",
        ),
        (
            "See [it](http://b.org:80/c/).",
            "See [ it ] ( http://b.org:80/c/ ) .",
        ),
    ]);
}

#[test]
fn common_abbreviations_end_a_sentence_only_before_an_opening_word() {
    assert_cuts(&[
        (
            "Dr. Elm met Gen. Ash in St. Ives. Tom left.",
            "Dr. Elm met Gen. Ash in St. Ives . | Tom left .",
        ),
        (
            "Go to Baker St. She is at No. 10.",
            "Go to Baker St. | She is at No. 10 .",
        ),
        (
            "Ask Jan. No. Ask the rep. Tom can.",
            "Ask Jan . | No . | Ask the rep . | Tom can .",
        ),
        ("Ask Mr. He or Mrs.\nElm.", "Ask Mr. He or Mrs. Elm ."),
    ]);
}

#[test]
fn a_text_without_capitals_is_cut_at_its_stops() {
    assert_cuts(&[
        (
            "ann met dr. elm. did she? yes! _he_ left.",
            "ann met dr. elm . | did she ? | yes ! | _ he _ left .",
        ),
        (
            "\"why?\" she asked... and j. ash paid 3.50. \"no.\" he left",
            "\" why ? \" she asked ... and j . ash paid 3.50 . | \" no . \" | he left",
        ),
        (
            "Ann came. she saw Tom. he left.",
            "Ann came . | she saw Tom . | he left .",
        ),
        (
            "It is 5 lbs. or so. He left.",
            "It is 5 lbs . or so . | He left .",
        ),
        ("hi there\nhow are you", "hi there | ¶ how are you"),
    ]);
}

#[test]
fn invisible_marks_change_no_word_and_keep_their_places() {
    let text = "\u{feff}Ann\u{200f} met\u{200d} Mr\u{2060}. Elm.\u{202c} \u{200e}He \u{ad} sa\u{200b}w her\u{ad}\r\nself.";
    assert_cuts(&[
        (text, "Ann met Mr. Elm . | He saw herself ."),
        (
            "می\u{200c}روم 👩\u{200d}🔬 ❤\u{fe0f}",
            "می\u{200c}روم 👩\u{200d}🔬 ❤\u{fe0f}",
        ),
    ]);
    let (letters, places) = (
        Vec::from_iter(text.chars()),
        read(text, &Conventions::default()).1,
    );
    let words = places
        .words
        .into_iter()
        .map(|word| String::from_iter(&letters[word]));
    assert_eq!(
        Vec::from_iter(words).join(" "),
        "Ann met Mr\u{2060}. Elm . He sa\u{200b}w her\u{ad}\r\nself ."
    );
}
