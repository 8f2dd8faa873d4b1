//! Who is meant by "I" and "you", where a file names its speakers.

use super::{Symbol, Syntax};
use crate::coref::Span;

/// A speaker's name as the text would write it, with its words run together.
pub fn participant(name: &str) -> Option<Symbol> {
    let name = name.trim_start_matches('#');
    (!name.is_empty()).then(|| Symbol::of(&name.to_lowercase().replace([' ', '_'], "")))
}

/// For each span: the speaker if it is a first-person singular pronoun, the addressee if a second-person one.
pub fn voices(syntax: &Syntax, spans: &[Span]) -> Vec<Option<Symbol>> {
    let voice = |span: &Span| {
        let word = &syntax.words[span.first()];
        let sentence = &syntax.text.sentences()[word.sentence];
        match word.feature("Person") {
            _ if span.size() > 1
                || !word.is_personal_pronoun()
                || word.referent_feature("Number") == "Plur" =>
            {
                None
            }
            "1" => participant(&sentence.speaker),
            "2" => participant(&sentence.addressee),
            _ => None,
        }
    };
    spans.iter().map(voice).collect()
}
