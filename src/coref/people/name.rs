//! A person's name as a mention spells it.

use foldhash::HashSet;

use super::english::{self, BEFORE_GIVEN_NAMES, PARTICLES, Title};
use crate::coref::Span;
use crate::coref::entities::{lists, starts_sentence};
use crate::coref::features::analysis::{Symbol, Syntax};

/// A longer run of capitals is a heading.
const MOST_WORDS: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub title: Option<Title>,
    /// In lower case, without full stops and particles. There is at least one.
    pub words: Vec<String>,
}

impl Name {
    pub fn key(&self) -> Symbol {
        let title = Symbol::of(self.title.map_or("", |title| title.word));
        self.words
            .iter()
            .fold(title, |key, word| key.and_text(word))
    }

    /// Whether each of its words is one of the other's, in order. A given name may be in a familiar form.
    pub fn is_part_of(&self, other: &Self) -> bool {
        if self.is_surname() {
            return other.words.last() == self.words.first();
        }
        // `Kitty` may be `Miss Catherine`, but is not `Lady Catherine`.
        let is_plain = |name: &Self| name.title.is_none() || name.has_title("mr miss");
        let is_familiar = self.title == other.title || is_plain(self) && is_plain(other);
        let is_given_name = |word: &str, its: &str| {
            is_familiar && !other.is_surname() && english::are_one_name(word, its)
        };
        let mut others = other.words.iter().enumerate();
        let is_there = |word: &String| {
            others.any(|(at, its)| word == its || at == 0 && is_given_name(word, its))
        };
        self.words.iter().all(is_there)
    }

    pub fn has_title(&self, titles: &str) -> bool {
        self.title.is_some_and(|title| lists(titles, title.word))
    }

    /// `Colonel Fitzwilliam` is not `Fitzwilliam Darcy`.
    fn is_surname(&self) -> bool {
        self.words.len() == 1 && self.title.is_some() && !self.has_title(BEFORE_GIVEN_NAMES)
    }
}

pub struct NameReader<'a> {
    syntax: &'a Syntax<'a>,
    /// The forms of the words that start no sentence.
    inner_forms: HashSet<&'a str>,
}

impl<'a> NameReader<'a> {
    pub fn new(syntax: &'a Syntax<'a>) -> Self {
        let text = syntax.text;
        let inner = text.words().filter(|&node| !starts_sentence(text, node));
        let inner_forms = inner.map(|node| text.form(node)).collect();
        Self {
            syntax,
            inner_forms,
        }
    }

    /// The name at the head of a mention, as in `my dear Mrs. Weston's` or `Tom Harper, the baker`.
    pub fn read(&self, span: &Span) -> Option<Name> {
        let form = |node: usize| self.syntax.words[node].form.as_str();
        let is_filler = |&node: &usize| !lists(". _ * -", form(node));
        let ends_core = |node: usize| {
            node > span.first()
                && (lists(", ( who whom whose that", form(node))
                    || self.syntax.words[node].upos == "ADP")
        };
        let core = span.nodes().take_while(|&node| !ends_core(node));
        let mut core = Vec::from_iter(core.filter(is_filler).take(3 * MOST_WORDS));
        while core
            .last()
            .is_some_and(|&last| lists("'s ’s ' ’ himself herself", form(last)))
        {
            core.pop();
        }
        let is_plural = span
            .nodes()
            .take(3 * MOST_WORDS)
            .any(|node| lists("and or &", form(node)));
        let (mut title, mut words) = (None, Vec::new());
        while let Some(&node) = core.last().filter(|_| title.is_none()) {
            let word = form(node).trim_end_matches('.');
            let stem = word.strip_suffix("'s").or(word.strip_suffix("’s"));
            let follows_name = || {
                core.len() > 1
                    && self.syntax.words[core[core.len() - 2]].upos == "PROPN"
                    && self.has_capital(core[core.len() - 2])
            };
            match english::title(word) {
                // `Miss King`
                Some(_) if words.is_empty() && self.has_capital(node) && follows_name() => {
                    words.push(word.to_string())
                }
                Some(_) if words.is_empty() => return None,
                Some(found) if self.has_capital(node) => title = Some(found),
                _ if !words.is_empty() && lists(PARTICLES, word) => {}
                None if self.is_proper(node) && (stem.is_none() || words.is_empty()) => {
                    let lemma = self.syntax.words[node].lemma.trim_end_matches('.');
                    words.insert(0, stem.unwrap_or(lemma).to_string());
                }
                _ => break,
            }
            core.pop();
        }
        // `the Frenchman` names nobody for good, but `the boy Tom` does.
        let is_common = title.is_none()
            && core
                .first()
                .is_some_and(|&first| lists("a an the this that", form(first)))
            && core
                .last()
                .is_some_and(|&last| english::noun_gender(form(last)).is_none());
        (!is_plural && !is_common && (1..=MOST_WORDS).contains(&words.len()))
            .then_some(Name { title, words })
    }

    fn has_capital(&self, node: usize) -> bool {
        self.syntax.text.form(node).starts_with(char::is_uppercase)
    }

    /// At the start of a sentence, a capital tells nothing of a word that is usually without one.
    fn is_proper(&self, node: usize) -> bool {
        let (text, word) = (self.syntax.text, &self.syntax.words[node]);
        let is_usual = || {
            self.inner_forms.contains(text.form(node)) || !self.inner_forms.contains(&*word.form)
        };
        word.upos == "PROPN"
            && self.has_capital(node)
            && english::noun_gender(&word.form).is_none()
            && !lists("dear poor old little young", &word.form)
            && (!starts_sentence(text, node) || is_usual())
    }
}
