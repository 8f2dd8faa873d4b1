//! The entities of a text, each with the name that a reader would know it by.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::features::analysis::{Syntax, Word};
use super::{Mention, Text};

pub struct Entity<'a> {
    /// From 1, as the table `chains` numbers it.
    pub number: u32,
    /// Its commonest proper name, or else description, or else pronoun. A tie goes to the earliest.
    pub name: String,
    /// Its other names and descriptions, in the same order.
    pub aliases: Vec<String>,
    pub mentions: Vec<&'a Mention>,
}

/// In the order in which they make a good name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MentionType {
    Proper,
    Nominal,
    Pronoun,
}

impl MentionType {
    fn of(words: &[&Word]) -> Self {
        let is_in_name =
            |word: &&Word| matches!(word.upos, "PROPN" | "ADP" | "DET" | "NUM") || word.form == "-";
        match words {
            [word] if matches!(word.upos, "PRON" | "DET") => Self::Pronoun,
            [.., last] if last.upos == "PROPN" && words.iter().all(is_in_name) => Self::Proper,
            _ => Self::Nominal,
        }
    }
}

/// Those that have at least `least` mentions, by number.
pub fn entities<'a>(text: &Text, mentions: &'a [Mention], least: usize) -> Vec<Entity<'a>> {
    let mut members: BTreeMap<u32, Vec<&Mention>> = BTreeMap::new();
    for mention in mentions {
        members.entry(mention.entity).or_default().push(mention);
    }
    members.retain(|_, mentions| mentions.len() >= least);
    let syntax = Syntax::new(text);
    let entity = |(entity, mentions): (u32, Vec<&'a Mention>)| {
        let mut spellings = spellings(&syntax, &mentions).into_iter();
        Entity {
            number: entity + 1,
            name: spellings.next().map(|(_, name)| name).unwrap_or_default(),
            aliases: spellings
                .filter(|&(kind, _)| kind != MentionType::Pronoun)
                .map(|(_, alias)| alias)
                .collect(),
            mentions,
        }
    };
    members.into_iter().map(entity).collect()
}

/// The best name first. Letter case makes no other spelling.
fn spellings(syntax: &Syntax, mentions: &[&Mention]) -> Vec<(MentionType, String)> {
    let mut found = BTreeMap::new();
    for mention in mentions {
        let mut nodes = Vec::from_iter(mention.span.nodes());
        let form = |node: &usize| syntax.words[*node].form.as_str();
        if nodes.len() > 1
            && nodes
                .last()
                .is_some_and(|last| ["'s", "’s", "'", "’"].contains(&form(last)))
        {
            nodes.pop();
        }
        let is_emphasis = |node: &usize| form(node).trim_matches(['_', '*']).is_empty();
        if !nodes.iter().all(is_emphasis) {
            nodes.retain(|node| !is_emphasis(node));
        }
        let kind = MentionType::of(&Vec::from_iter(
            nodes.iter().map(|&node| &syntax.words[node]),
        ));
        let spelling = spelt(syntax.text, &nodes);
        let entry = found.entry(spelling.to_lowercase());
        let (_, Reverse(uses), ..) =
            entry.or_insert((kind, Reverse(0usize), mention.span.first(), spelling));
        *uses += 1;
    }
    let mut ranked = Vec::from_iter(found.into_values());
    ranked.sort();
    ranked
        .into_iter()
        .map(|(kind, .., spelling)| (kind, spelling))
        .collect()
}

/// Words with the spaces that they usually have.
fn spelt(text: &Text, nodes: &[usize]) -> String {
    let (mut spelling, mut is_open) = (String::new(), true);
    for form in nodes.iter().map(|&node| text.form(node)) {
        let clings = ["'s", "’s", ",", ".", ";", ":", ")", "”", "-"].contains(&form);
        spelling.extend([if is_open || clings { "" } else { " " }, form]);
        is_open = ["(", "“", "-", "l'", "l’", "d'", "d’"].contains(&form);
    }
    spelling
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::Span;
    use crate::coref::testing::plain_document;

    #[test]
    fn a_proper_name_comes_before_a_description_and_that_before_a_pronoun() {
        let words = "She , the baker , is Anna Novak . The baker sold Anna 's well - made loaf . Anna ate it and she thanked him";
        let spans = [
            (0, 0, 0),
            (2, 3, 0),
            (6, 7, 0),
            (9, 10, 0),
            (12, 13, 0),
            (12, 17, 2),
            (19, 19, 0),
            (21, 21, 2),
            (23, 23, 0),
            (25, 25, 3),
        ];
        let mentions =
            spans.map(|(first, last, entity)| Mention::new(Span::new(first, last), entity));
        let listed = |least| {
            let found = entities(&plain_document(words).text, &mentions, least).into_iter();
            Vec::from_iter(found.map(|entity| {
                format!(
                    "{} {} {:?} {}",
                    entity.number,
                    entity.name,
                    entity.aliases,
                    entity.mentions.len()
                )
            }))
        };
        let expected = [
            r#"1 Anna ["Anna Novak", "the baker"] 7"#,
            "3 Anna's well-made loaf [] 2",
            "4 him [] 1",
        ];
        assert_eq!(listed(1), expected);
        assert_eq!(listed(2), expected[..2]);
    }
}
