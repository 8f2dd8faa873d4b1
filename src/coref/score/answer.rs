//! A system's answer to one document of a key.

use super::align::Pairing;
use super::matching::match_mentions;
use super::overlap::{KEY, RESPONSE};
use super::places::Places;
use super::side::{Annotation, ScoredSide};
use super::{Counts, Matching, Rules};
use crate::coref::{Document, Format, Mention, Text};

pub struct Answer<'a> {
    pub key: &'a Document,
    pub(super) response: Annotation<'a>,
    /// The terms in which the mentions of the key and of the response are compared.
    pub(super) places: [Places; 2],
}

impl<'a> From<Pairing<'a>> for Answer<'a> {
    fn from(
        Pairing {
            key,
            response,
            places,
        }: Pairing<'a>,
    ) -> Self {
        let no_answer = Annotation {
            mentions: &[],
            ..Annotation::of(key)
        };
        let response = response.map_or(no_answer, Annotation::of);
        Self {
            key,
            response,
            places,
        }
    }
}

impl<'a> Answer<'a> {
    /// Mentions in the order of their spans, in a text that has the key's words and perhaps other empty nodes.
    pub fn new(key: &'a Document, text: &'a Text, mentions: &'a [Mention]) -> Self {
        Self {
            key,
            response: Annotation {
                text,
                mentions,
                source: None,
            },
            places: [&key.text, text].map(|text| Places::of(key.format, text)),
        }
    }

    /// The key and the response, as `rules` have them scored.
    pub(in crate::coref) fn sides(&self, rules: Rules) -> [ScoredSide<'a>; 2] {
        [(Annotation::of(self.key), KEY), (self.response, RESPONSE)]
            .map(|(given, side)| ScoredSide::new(self.key.format, given, &self.places[side], rules))
    }

    pub fn counts(&self, rules: Rules, warnings: &mut Vec<String>) -> Counts {
        let [key, response] = self.sides(rules);
        warnings.extend(self.repeats("key", &key, &self.key.text));
        warnings.extend(self.repeats("response", &response, self.response.text));
        count([&key, &response], self.key.format, rules.matching)
    }

    fn repeats(&self, name: &str, side: &ScoredSide, text: &Text) -> Vec<String> {
        let warning = |(nodes, treatment): (&Vec<usize>, &str)| {
            let (count, place, id) = (nodes.len(), text.place(*nodes.first()?), &self.key.id);
            Some(format!(
                "the {name} repeats {count} mention(s) of document '{id}', first at {place}; {treatment}"
            ))
        };
        let as_copies = "a span counts in each entity that has it, as in the CorefUD scorer";
        let kinds = [
            (&side.repeats, "each span counts once"),
            (&side.copies, as_copies),
        ];
        kinds.into_iter().filter_map(warning).collect()
    }
}

/// `format` is the key's, which decides whose rules hold.
pub(in crate::coref) fn count(
    sides: [&ScoredSide; 2],
    format: Format,
    matching: Matching,
) -> Counts {
    let matches = match_mentions(sides[KEY], sides[RESPONSE], matching);
    Counts::of(sides, &matches, format != Format::Conllu)
}
