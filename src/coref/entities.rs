//! The entities of a text, each with the name that a reader would know it by.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::features::analysis::Syntax;
use super::{Document, Mention, Span, Surface, Text};

/// English pronouns that a text without tags does not show as such.
const OTHER_PRONOUNS: &str = "one someone somebody something anyone anybody anything everyone everybody everything nobody \
                              nothing none each both all some others what here there ye thine thyself";
/// The words in lower case that a proper name may have, beside prepositions and articles.
const PARTICLES: &str = "- & . de du la le da di del van von der den bin al";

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
pub(super) enum MentionType {
    Proper,
    Nominal,
    Pronoun,
}

/// What one mention calls its entity.
#[derive(Clone)]
pub(super) struct Name {
    pub kind: MentionType,
    /// As it would stand in the middle of a sentence.
    pub spelling: String,
    /// Without a closing `'s` and marks of emphasis.
    pub nodes: Vec<usize>,
    /// Whether it starts a sentence, and nothing tells whether it would have its capital elsewhere.
    pub has_doubtful_capital: bool,
}

/// Reads the names in one document.
pub(super) struct Namer<'a> {
    pub syntax: Syntax<'a>,
    surface: Surface,
    /// The forms of the words that start no sentence.
    inner_forms: HashSet<&'a str>,
}

/// Those that have at least `least` mentions, by number.
pub fn entities<'a>(document: &Document, mentions: &'a [Mention], least: usize) -> Vec<Entity<'a>> {
    Namer::new(document).entities(mentions, least)
}

/// Whether `word` is in a list with spaces between its words.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether any word would have a capital here: at the start of a sentence or a quotation, or after a colon or a dash.
pub(super) fn starts_sentence(text: &Text, node: usize) -> bool {
    let sentence = &text.sentences()[text.nodes()[node].sentence as usize];
    let goes_on = |letter: char| letter.is_alphanumeric() || ",;&-".contains(letter);
    node == sentence.nodes.start || !text.form(node - 1).contains(goes_on)
}

impl<'a> Namer<'a> {
    pub fn new(document: &'a Document) -> Self {
        let text = &document.text;
        let inner = text.words().filter(|&node| !starts_sentence(text, node));
        Self {
            syntax: Syntax::new(text),
            surface: Surface::of(document),
            inner_forms: inner.map(|node| text.form(node)).collect(),
        }
    }

    pub fn entities<'m>(&self, mentions: &'m [Mention], least: usize) -> Vec<Entity<'m>> {
        let mut members: BTreeMap<u32, Vec<&Mention>> = BTreeMap::new();
        for mention in mentions {
            members.entry(mention.entity).or_default().push(mention);
        }
        members.retain(|_, mentions| mentions.len() >= least);
        let entity = |(entity, mentions): (u32, Vec<&'m Mention>)| {
            let mut spellings = self.spellings(&mentions).into_iter();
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

    /// The best name first. Letter case makes no other spelling, and capitals throughout yield to any other.
    fn spellings(&self, mentions: &[&Mention]) -> Vec<(MentionType, String)> {
        let mut found = BTreeMap::new();
        for mention in mentions {
            let Name { kind, spelling, .. } = self.name(&mention.span);
            let (known_kind, Reverse(uses), _, known) = found
                .entry(spelling.to_lowercase())
                .or_insert_with(|| (kind, Reverse(0usize), mention.span.first(), String::new()));
            *uses += 1;
            if !known.contains(char::is_lowercase) {
                (*known_kind, *known) = (kind, spelling);
            }
        }
        let mut ranked = Vec::from_iter(found.into_values());
        ranked.sort();
        ranked
            .into_iter()
            .map(|(kind, .., spelling)| (kind, spelling))
            .collect()
    }

    pub fn name(&self, span: &Span) -> Name {
        let (text, words) = (self.syntax.text, &self.syntax.words);
        let is_spelt = |&node: &usize| {
            !text.is_empty_node(node) && !text.form(node).trim_matches(['_', '*']).is_empty()
        };
        let mut nodes = Vec::from_iter(span.nodes().filter(is_spelt));
        match nodes[..] {
            [] => nodes.push(span.first()),
            [_, .., last] if lists("'s ’s ' ’", &words[last].form) => drop(nodes.pop()),
            _ => {}
        }
        let mut spelling = self.surface.spelling(&nodes);
        let owns_capital = self.owns_capital(&nodes);
        if owns_capital == Some(false) {
            let initial = spelling.remove(0);
            spelling.insert_str(0, &initial.to_lowercase().to_string());
        }
        let is_proper = |node: usize| {
            // As `eBay` has.
            let form = text.form(node);
            let has_inner_capital =
                form.starts_with(char::is_lowercase) && form.contains(char::is_uppercase);
            has_inner_capital
                || words[node].upos == "PROPN" && (node != nodes[0] || owns_capital != Some(false))
        };
        let is_in_name = |&node: &usize| {
            is_proper(node)
                || matches!(words[node].upos, "ADP" | "DET" | "NUM")
                || lists(PARTICLES, &words[node].form)
        };
        let kind = match nodes[..] {
            [node] if self.is_function_word(node) => MentionType::Pronoun,
            [.., last] if is_proper(last) && nodes.iter().all(is_in_name) => MentionType::Proper,
            _ => MentionType::Nominal,
        };
        Name {
            kind,
            spelling,
            nodes,
            has_doubtful_capital: owns_capital.is_none(),
        }
    }

    fn is_function_word(&self, node: usize) -> bool {
        let word = &self.syntax.words[node];
        let stem = word.form.split(['\'', '’']).next().unwrap_or_default();
        matches!(word.upos, "PRON" | "DET")
            || lists(OTHER_PRONOUNS, &word.form)
            || stem != word.form && lists("i you he she it we they", stem)
            || self.syntax.text.is_empty_node(node)
    }

    /// Whether the first word would be spelt as it is in the middle of a sentence too, if the text tells.
    fn owns_capital(&self, nodes: &[usize]) -> Option<bool> {
        let (text, word) = (self.syntax.text, &self.syntax.words[nodes[0]]);
        let has_capital = |node: &usize| text.form(*node).starts_with(char::is_uppercase);
        let form = text.form(nodes[0]);
        let has_more_capitals = form.chars().skip(1).any(char::is_uppercase);
        if !has_capital(&nodes[0]) || !starts_sentence(text, nodes[0]) || has_more_capitals {
            Some(true)
        } else if self.is_function_word(nodes[0]) {
            Some(form == "I")
        } else if nodes.get(1).is_some_and(has_capital) || self.inner_forms.contains(form) {
            Some(true)
        } else {
            self.inner_forms.contains(&*word.form).then_some(false)
        }
    }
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
            let found = entities(&plain_document(words), &mentions, least).into_iter();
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

    #[test]
    fn a_capital_that_only_starts_a_sentence_makes_no_name() {
        let document = plain_document(
            "0:Children ran to the inn . 0:The_children met 1:Lady_Catherine_de_Bourgh , 1:a_lady . 2:Nobody saw 2:Will . \
             2:Will will go . 3:I said",
        );
        let names = entities(&document, &document.mentions, 1).into_iter();
        let names = names.map(|entity| [vec![entity.name], entity.aliases].concat().join("; "));
        assert_eq!(
            Vec::from_iter(names),
            [
                "children; the children",
                "Lady Catherine de Bourgh; a lady",
                "Will",
                "I"
            ]
        );
    }
}
