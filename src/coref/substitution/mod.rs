//! An English text with names in place of its third-person pronouns. A pronoun stays wherever there is doubt.

mod english;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::english::{Class, Form, Pronoun};
use super::entities::{MentionType, Name, Namer, starts_sentence};
use super::{Document, Entity, Mention, Surface};

/// The least score of a pronoun's link, and of each link back to the last name or description.
const LEAST_LINK_SCORE: f32 = 0.8;

pub struct Substituted {
    pub text: String,
    pub replaced: usize,
    /// All that could have been: those in the third person that are not reflexive.
    pub pronouns: usize,
}

/// `link_scores` go with `mentions`, and may be empty.
pub fn substitute(
    document: &Document,
    surface: &Surface,
    mentions: &[Mention],
    link_scores: &[Option<f32>],
) -> Substituted {
    let uses = |mark| surface.text.matches(mark).count();
    let is_typeset = uses('’') + uses('“') > uses('\'') + uses('"');
    let writer = Writer {
        namer: Namer::new(document),
        surface,
        mentions,
        link_scores,
        apostrophe: if is_typeset { "’" } else { "'" },
        has_capitals: surface.text.contains(char::is_uppercase),
    };
    let entities = writer.namer.entities(mentions, 2);
    let mut edits = Vec::from_iter(entities.iter().flat_map(|entity| writer.edits(entity)));
    edits.sort_by_key(|(place, _)| place.start);
    edits.dedup_by(|(next, _), (place, _)| next.start < place.end);
    let (mut text, mut done) = (String::new(), 0);
    for (place, words) in &edits {
        text.extend([&surface.text[done..place.start], words]);
        done = place.end;
    }
    text.push_str(&surface.text[done..]);
    let words = writer.namer.syntax.words.iter();
    Substituted {
        text,
        replaced: edits.len(),
        pronouns: words.filter_map(|word| Pronoun::of(&word.form)).count(),
    }
}

/// Some bytes of the text, and what takes their place.
type Edit = (Range<usize>, String);

struct Writer<'a> {
    namer: Namer<'a>,
    surface: &'a Surface,
    mentions: &'a [Mention],
    link_scores: &'a [Option<f32>],
    apostrophe: &'static str,
    has_capitals: bool,
}

impl Writer<'_> {
    /// A pronoun gets the entity's latest name, or else its latest short description. So it never gets one that the
    /// reader has yet to meet, and a chain that joins two people still names the nearer.
    fn edits(&self, entity: &Entity) -> Vec<Edit> {
        let names = entity
            .mentions
            .iter()
            .map(|mention| self.namer.name(&mention.span));
        let names = Vec::from_iter(names);
        let usual_class = Class::of_most(names.iter().filter_map(|name| self.pronoun(name)));
        let (mut own_name, mut latest): (Option<&Name>, Option<&Name>) = (None, None);
        let (mut edits, mut is_sure, mut open_until) = (Vec::new(), true, 0);
        for (mention, name) in entity.mentions.iter().zip(&names) {
            let is_nested = mention.span.first() < open_until;
            open_until = open_until.max(mention.span.last() + 1);
            let is_firm = self
                .link_score(mention)
                .is_none_or(|score| score >= LEAST_LINK_SCORE);
            if name.kind != MentionType::Pronoun
                && self.can_stand_in(name, usual_class)
                && latest.is_none_or(|latest| name.kind <= latest.kind)
            {
                own_name = own_name.or((name.spelling == entity.name).then_some(name));
                latest = own_name
                    .filter(|own| self.are_variants(own, name))
                    .or(Some(name));
                is_sure = true;
                continue;
            }
            is_sure &= is_firm;
            if let Some((pronoun, antecedent)) = self.pronoun(name).zip(latest)
                && is_sure
                && !is_nested
                && Some(pronoun.class) == usual_class
            {
                edits.extend(self.edit(name.nodes[0], pronoun, antecedent));
            }
        }
        edits
    }

    fn link_score(&self, mention: &Mention) -> Option<f32> {
        let at = self
            .mentions
            .partition_point(|other| other.span < mention.span);
        *self.link_scores.get(at)?
    }

    fn words(&self, name: &Name) -> Vec<&str> {
        let words = &self.namer.syntax.words;
        Vec::from_iter(name.nodes.iter().map(|&node| words[node].form.as_str()))
    }

    fn pronoun(&self, name: &Name) -> Option<Pronoun> {
        match self.words(name)[..] {
            [word] => Pronoun::of(word),
            _ => None,
        }
    }

    /// Whether one is the other with fewer words, as `Darcy` is of `Mr. Darcy`.
    fn are_variants(&self, one: &Name, other: &Name) -> bool {
        let [one, other] = [one, other].map(|name| self.words(name));
        let shortens = |short: &[&str], long: &[&str]| short.iter().all(|word| long.contains(word));
        shortens(&one, &other) || shortens(&other, &one)
    }

    fn can_stand_in(&self, name: &Name, class: Option<Class>) -> bool {
        let (words, is_proper) = (self.words(name), name.kind == MentionType::Proper);
        let may_be_name = is_proper || !self.has_capitals;
        class.is_some_and(|class| {
            class.agrees_with(&words, is_proper)
                && english::is_short_name(&words, may_be_name, class)
        })
    }

    fn edit(&self, node: usize, pronoun: Pronoun, name: &Name) -> Option<Edit> {
        let syntax = &self.namer.syntax;
        let sentence = &syntax.text.sentences()[syntax.words[node].sentence].nodes;
        let start = self.surface.nodes[node].start;
        let (word, clitic) = english::word_and_clitic(&self.surface.text[start..])?;
        // An invisible mark inside the word.
        Pronoun::of(&word.to_lowercase())?;
        let place = start..start + word.len() + clitic.len();
        let form = |node: usize| syntax.words[node].form.as_str();
        let is_word = |&node: &usize| !form(node).trim_matches(['_', '*']).is_empty();
        let before = (sentence.start..node).rfind(is_word).map_or("", form);
        let after =
            (node + 1..sentence.end).filter(|&next| self.surface.nodes[next].start >= place.end);
        let after = after.filter(is_word).map(form).chain(std::iter::repeat(""));
        let after = Vec::from_iter(after.take(2));
        let neighbours = english::Neighbours {
            before,
            after: [after[0], after[1]],
            opens_phrase: self.opens_phrase(node),
        };
        let ending = match pronoun.form_among(&neighbours)? {
            Form::Plain => english::spelt_out(clitic, neighbours.after)?,
            _ if !clitic.is_empty() => return None,
            _ if pronoun.class == Class::Plural && name.spelling.ends_with(['s', 'S']) => {
                self.apostrophe.to_string()
            }
            _ => format!("{}s", self.apostrophe),
        };
        let has_capital =
            word.starts_with(char::is_uppercase) && starts_sentence(syntax.text, node);
        // Such a capital is taken for a name's, unless a noun is as likely.
        let may_be_noun = name.kind == MentionType::Nominal || pronoun.class == Class::Plural;
        if name.has_doubtful_capital
            && may_be_noun
            && !has_capital
            && !english::starts_with_name(&self.words(name))
        {
            return None;
        }
        let mut words = english::made_definite(&name.spelling) + &ending;
        if !word.contains(char::is_lowercase) {
            words = words.to_uppercase();
        } else if has_capital && !words.chars().nth(1).is_some_and(char::is_uppercase) {
            let initial = words.remove(0);
            words.insert_str(0, &initial.to_uppercase().to_string());
        }
        Some((place, words))
    }

    /// Whether a longer mention starts with this node, as `her shop` does.
    fn opens_phrase(&self, node: usize) -> bool {
        let at = self
            .mentions
            .partition_point(|mention| mention.span.first() < node);
        self.mentions[at].span.first() == node && self.mentions[at].span.last() > node
    }
}
