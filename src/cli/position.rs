//! Follows a line that is still being typed through the grammar: what each word is, and what may come next.

use std::ops::Range;

use clap::{Arg, Command};

use super::names::List;
use crate::engine::words::split_words;
use crate::store::ContentKind;

/// The words of the first command in `text`, with their quotes, and where they end: at a comment or a line break.
///
/// A quote may be open. `--flag=value` is two words.
pub fn spans(text: &str) -> (Vec<Range<usize>>, usize) {
    let (mut spans, mut start, mut quote, mut end) = (Vec::new(), None, None, text.len());
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (quote, letter) {
            (None, '\n') | (None, '#') if letter == '\n' || start.is_none() => {
                end = at;
                break;
            }
            (None, ' ' | '\t') => spans.extend(start.take().map(|start| start..at)),
            (None, '\\')
                if start.is_none()
                    && matches!(&text[at + 1..].bytes().next(), None | Some(b'\n')) =>
            {
                letters.next();
            }
            _ => {
                let first = *start.get_or_insert(at);
                match (quote, letter) {
                    (None | Some('"'), '\\') => drop(letters.next()),
                    (None, '"' | '\'') => quote = Some(letter),
                    (Some(open), _) if open == letter => quote = None,
                    (None, '=') if text[first..].starts_with("--") => {
                        spans.extend(start.take().map(|start| start..at + 1))
                    }
                    _ => {}
                }
            }
        }
    }
    spans.extend(start.map(|start| start..end));
    (spans, end)
}

/// A word without its quotes, even if they are open.
pub fn unquoted(word: &str) -> String {
    let whole = split_words(word).and_then(|mut words| words.pop());
    whole.unwrap_or_else(|| word.trim_start_matches(['"', '\'']).to_string())
}

#[derive(Clone, Copy)]
pub enum Role<'g> {
    Command,
    Flag(&'g Arg),
    Value(&'g Arg),
    /// Neither a command nor a flag, where it must be one.
    Unknown,
    Other,
}

#[derive(Clone)]
pub struct Position<'g> {
    pub command: &'g Command,
    /// The flag whose value comes next.
    pub awaiting: Option<&'g Arg>,
    pub positionals: Vec<String>,
    pub flags: Vec<&'g Arg>,
    /// After an unknown command, nothing is known.
    pub is_lost: bool,
}

impl<'g> Position<'g> {
    /// Before the first word.
    pub fn new(grammar: &'g Command) -> Self {
        Self {
            command: grammar,
            awaiting: None,
            positionals: Vec::new(),
            flags: Vec::new(),
            is_lost: false,
        }
    }

    /// Before the word that ends the last command of `text`, and that word. It is empty after a space.
    /// `None` in a comment.
    pub fn at_end<'t>(grammar: &'g Command, text: &'t str) -> Option<(Self, &'t str)> {
        let (mut text, (mut words, mut end)) = (text, spans(text));
        while end < text.len() {
            text = text[end..].split_once('\n')?.1;
            (words, end) = spans(text);
        }
        let is_typed = |last: &mut Range<usize>| {
            last.end == end && !(text[last.clone()].starts_with("--") && text.ends_with('='))
        };
        let last = words.pop_if(is_typed).map_or("", |last| &text[last]);
        let mut position = Self::new(grammar);
        for word in words {
            position.advance(&unquoted(&text[word]));
        }
        Some((position, last))
    }

    pub fn advance(&mut self, word: &str) -> Role<'g> {
        let may_be_value = |arg: Option<&Arg>| arg.is_some_and(Arg::is_allow_hyphen_values_set);
        if self.is_lost || word == "--" || word == self.command.get_name() && word == "coreflab" {
            return Role::Other;
        }
        if word.starts_with('-') && !may_be_value(self.awaiting) {
            if let Some(flag) = self.flag(word.trim_end_matches('=')) {
                self.awaiting = Some(flag).filter(|flag| flag.get_action().takes_values());
                self.flags.push(flag);
                return Role::Flag(flag);
            }
            if word.starts_with("--") && !may_be_value(self.expected()) {
                self.awaiting = None;
                return Role::Unknown;
            }
        }
        let expected = self.expected();
        if self.awaiting.take().is_none() {
            if let Some(inner) = self.command.find_subcommand(word) {
                self.command = inner;
                return Role::Command;
            }
            if self.command.has_subcommands() {
                self.is_lost = true;
                return Role::Unknown;
            }
            self.positionals.push(word.to_string());
        }
        expected.map_or(Role::Other, Role::Value)
    }

    fn flag(&self, word: &str) -> Option<&'g Arg> {
        let is_named = |arg: &&Arg| {
            let mut longs = arg
                .get_long()
                .into_iter()
                .chain(arg.get_all_aliases().unwrap_or_default());
            longs.any(|long| word.strip_prefix("--") == Some(long))
                || arg
                    .get_short()
                    .is_some_and(|short| word == format!("-{short}"))
        };
        self.command.get_arguments().find(is_named)
    }

    /// The argument that the next word is a value of, unless that word is a flag.
    pub fn expected(&self) -> Option<&'g Arg> {
        let kept = match &self.positionals[..] {
            [flag] if self.command.get_name() == "set" => self.flag(&format!("--{flag}")),
            _ => None,
        };
        let repeats = |arg: &&Arg| matches!(arg.get_action(), clap::ArgAction::Append);
        let positionals = || self.command.get_positionals();
        self.awaiting
            .or(kept.filter(|flag| flag.get_action().takes_values()))
            .or(positionals().nth(self.positionals.len()))
            .or(positionals().last().filter(repeats))
    }

    /// The flags that `help` lists.
    pub fn visible_flags(&self) -> impl Iterator<Item = &'g Arg> + use<'g> {
        self.command
            .get_arguments()
            .filter(|arg| !arg.is_hide_set() && arg.get_long().is_some())
    }

    pub fn visible_commands(&self) -> impl Iterator<Item = &'g str> + use<'g> {
        let visible = self
            .command
            .get_subcommands()
            .filter(|inner| !inner.is_hide_set());
        visible.map(Command::get_name)
    }

    /// The columns of the dataset that the command works on.
    pub fn features(&self) -> List {
        List::Features(self.positionals.first().cloned().unwrap_or_default())
    }

    /// Where the values of an argument come from, which its value name says.
    pub fn lists(&self, arg: &Arg) -> Vec<List> {
        let list = |kind| match kind {
            "DATASET" => Some(List::Contents(ContentKind::Dataset)),
            "CORPUS" => Some(List::Contents(ContentKind::Corpus)),
            "VECTORS" => Some(List::Contents(ContentKind::Vectors)),
            "QUERY" => Some(List::Queries),
            "FEATURES" | "COLUMN" | "COLUMNS" => Some(self.features()),
            "RUN" | "RUNS" => Some(List::Runs),
            "TAG" => Some(List::Tags),
            _ => None,
        };
        value_name(arg).split('|').filter_map(list).collect()
    }
}

pub fn value_name(arg: &Arg) -> &str {
    arg.get_value_names()
        .and_then(<[_]>::first)
        .map_or("", |name| name.as_str())
}

pub fn takes_files(arg: &Arg) -> bool {
    value_name(arg)
        .split('|')
        .any(|kind| ["FILE", "PATH"].contains(&kind))
}

/// The values that the grammar itself lists.
pub fn choices(arg: &Arg) -> Vec<String> {
    let visible = arg
        .get_possible_values()
        .into_iter()
        .filter(|value| !value.is_hide_set());
    visible.map(|value| value.get_name().to_string()).collect()
}
