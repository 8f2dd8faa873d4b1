use super::quotations::quotations;
use super::*;
use crate::coref::Document;
use crate::coref::testing::plain_document;

fn quoted(text: &str) -> Vec<String> {
    let document = plain_document(text);
    let found = quotations(&Syntax::new(&document.text)).into_iter();
    found.map(|nodes| document.text.join(nodes)).collect()
}

/// The words of each quoted "I" and "you", with those of its anchor.
fn anchors(model: &Attributor, document: &Document) -> Vec<String> {
    let (text, spans) = (&document.text, document.spans());
    let dialogue = model.dialogue(&Syntax::new(text), &spans).unwrap();
    let words = |mention: usize| text.join(spans[mention].nodes());
    let tied = dialogue.ties.iter().enumerate();
    let named =
        |(at, tie): (usize, &Tie)| Some(format!("{}: {}", words(at), words(tie.anchor?.mention)));
    tied.filter_map(named).collect()
}

#[test]
fn speech_is_found_in_any_marks_and_a_title_is_none() {
    for [open, close] in [
        ["“", "”"],
        ["\"", "\""],
        ["‘", "’"],
        ["'", "'"],
        ["«", "»"],
        ["„", "“"],
        ["``", "''"],
    ] {
        let text = format!(
            "Tom said , {open} the boys ' boots are wet , {close} at the {open} Red Lion {close} inn ."
        );
        assert_eq!(
            quoted(&text),
            [format!("{open} the boys ' boots are wet , {close}")]
        );
    }
    assert_eq!(
        quoted("“ She said ‘ go , ’ and went , ” he said"),
        ["“ She said ‘ go , ’ and went , ”"]
    );
    assert_eq!(quoted("” Nobody closes “ this one , or does he"), [""; 0]);
}

#[test]
fn with_nothing_learnt_the_conventions_of_dialogue_tell_the_parties() {
    let document = plain_document(
        "“ 0:I am tired , ” said 0:Tom . “ Then 0:you should rest , ” said 1:Mary , “ and 1:I will wait . ” \
         “ 0:My boots are wet . ”",
    );
    assert_eq!(
        anchors(&Attributor::learn(&[]).unwrap(), &document),
        ["I: Tom", "you: Tom", "I: Mary", "My: Tom"]
    );
}

#[test]
fn another_convention_is_learnt_from_the_chains() {
    let exchange = |[first, second]: [&str; 2]| {
        plain_document(&format!(
            "“ 0:I am here , ” heard 1:{first} from 0:{second} ."
        ))
    };
    let documents = Vec::from_iter(std::iter::repeat_n(exchange(["Ann", "Eve"]), 8));
    let mut examples = Vec::from_iter(documents.iter().map(Example::new));
    let model = Attributor::learn_and_attribute(&mut examples).unwrap();
    assert_eq!(anchors(&model, &exchange(["Ida", "Joy"])), ["I: Joy"]);
    assert!(examples.iter().all(|example| example.dialogue.is_some()));
}

#[test]
fn speakers_that_a_file_names_are_not_guessed() {
    let mut document = plain_document("“ 0:I am tired , ” said 0:Tom .");
    let model = Attributor::learn(&[]).unwrap();
    let is_guessed = |it: &Document| {
        model
            .dialogue(&Syntax::new(&it.text), &it.spans())
            .is_some()
    };
    assert!(is_guessed(&document));
    document.text.sentences[0].speaker = "Mary".into();
    assert!(!is_guessed(&document));
}
