//! Who is meant by "I" and "you", where a file names its speakers.

use super::{Symbol, Syntax, Word};
use crate::coref::Span;

/// A speaker's name as the text would write it, with its words run together.
pub fn participant(name: &str) -> Option<Symbol> {
    let name = name.trim_start_matches('#');
    (!name.is_empty()).then(|| Symbol::of(&name.to_lowercase().replace([' ', '_'], "")))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Speaker,
    Addressee,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Speaker, Self::Addressee];

    /// That of a singular pronoun of the first or second person.
    pub fn of(word: &Word) -> Option<Self> {
        match word.feature("Person") {
            _ if !word.is_personal_pronoun() || word.referent_feature("Number") == "Plur" => None,
            "1" => Some(Self::Speaker),
            "2" => Some(Self::Addressee),
            _ => None,
        }
    }

    pub fn of_span(syntax: &Syntax, span: &Span) -> Option<Self> {
        Self::of(&syntax.words[span.first()]).filter(|_| span.size() == 1)
    }
}

/// For each span: the speaker if it is a first-person singular pronoun, the addressee if a second-person one.
pub fn voices(syntax: &Syntax, spans: &[Span]) -> Vec<Option<Symbol>> {
    let voice = |span: &Span| {
        let sentence = &syntax.text.sentences()[syntax.words[span.first()].sentence];
        participant(match Role::of_span(syntax, span)? {
            Role::Speaker => &sentence.speaker,
            Role::Addressee => &sentence.addressee,
        })
    };
    spans.iter().map(voice).collect()
}
