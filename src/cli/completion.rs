//! Tab completion, from the grammar and from the store.

use rustyline::completion::{Completer, FilenameCompleter, Pair};

use super::editor::Assistant;
use super::lines::bare_sql;
use super::names::List;
use super::position::{Position, choices, takes_files, unquoted};
use super::sql_words::{self, is_part_of_a_word};
use crate::engine::words::quote;
use crate::store::tokens;

/// What may stand at the end of a line.
#[derive(Default)]
pub struct Offer {
    /// What has been typed of it.
    pub stem: String,
    words: Vec<String>,
    lists: Vec<List>,
    is_sql: bool,
    takes_files: bool,
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        if bare_sql(&self.with_earlier(line)).is_some() {
            self.names.refresh(&List::Tables);
        }
        let offer = self.offer(line, end);
        if offer.takes_files {
            return FilenameCompleter::new().complete_path(line, end);
        }
        offer.lists.iter().for_each(|list| self.names.refresh(list));
        let pair = |word: String| Pair {
            display: word.clone(),
            replacement: word,
        };
        let words = self.candidates(&offer, usize::MAX).into_iter();
        Ok((end - offer.stem.len(), words.map(pair).collect()))
    }
}

impl Assistant {
    /// For the place `end` in a line.
    pub fn offer(&self, line: &str, end: usize) -> Offer {
        let before = self.with_earlier(&line[..end]);
        let offer = match bare_sql(&before) {
            Some(_) if before.trim_start() != "sql" => {
                self.offer_in_sql(&before, &self.with_earlier(line))
            }
            _ => self.offer_in_command(&before).unwrap_or_default(),
        };
        // A quoted word that began on an earlier line cannot be replaced.
        if offer.stem.len() <= end {
            offer
        } else {
            Offer::default()
        }
    }

    fn offer_in_command(&self, before: &str) -> Option<Offer> {
        let (position, word) =
            Position::at_end(&self.grammar, before).filter(|(position, _)| !position.is_lost)?;
        let mut offer = Offer {
            stem: word.rsplit(',').next()?.to_string(),
            ..Offer::default()
        };
        match position.expected().filter(|_| !word.starts_with('-')) {
            Some(arg) => {
                (offer.words, offer.lists) = (choices(arg), position.lists(arg));
                offer.takes_files = takes_files(arg);
            }
            None if position.command.has_subcommands() && !word.starts_with('-') => {
                offer
                    .words
                    .extend(position.visible_commands().map(str::to_string));
            }
            None => {
                let flags = position.visible_flags().filter_map(clap::Arg::get_long);
                offer.words.extend(flags.map(|flag| format!("--{flag}")));
            }
        }
        Some(offer)
    }

    /// The tables may be named after the cursor, in the `whole` query.
    fn offer_in_sql(&self, before: &str, whole: &str) -> Offer {
        let (rest, stem) = before.split_at(before.trim_end_matches(is_part_of_a_word).len());
        let mut offer = Offer {
            stem: stem.to_string(),
            is_sql: true,
            ..Offer::default()
        };
        let typed = tokens(before);
        match typed.iter().rfind(|token| token.start < rest.len()) {
            Some(last) if last.end() > rest.len() => {}
            Some(last) if sql_words::introduces_a_table(last) => offer.lists.push(List::Tables),
            last => {
                if typed.len() > 2 {
                    offer.lists = sql_words::columns(&tokens(whole), &self.names);
                }
                if !stem.is_empty() && last.is_none_or(|last| !last.is(".")) {
                    let spell = if stem.starts_with(char::is_uppercase) {
                        str::to_uppercase
                    } else {
                        str::to_lowercase
                    };
                    offer.words.extend(sql_words::keywords().map(spell));
                    offer
                        .words
                        .extend(sql_words::functions().map(|name| spell(name) + "("));
                }
            }
        }
        offer
    }

    /// What may replace the stem, as it must be typed. No list gives more than `most`.
    pub fn candidates(&self, offer: &Offer, most: usize) -> Vec<String> {
        let stem = unquoted(&offer.stem);
        let listed = offer
            .lists
            .iter()
            .flat_map(|list| self.names.starting(list, &stem, most));
        let spell = |name: String| match offer.is_sql {
            false => quote(&name),
            true if name.chars().all(is_part_of_a_word) => name,
            true => format!("\"{}\"", name.replace('"', "\"\"")),
        };
        let fixed = offer
            .words
            .iter()
            .filter(|word| word.starts_with(&stem))
            .cloned();
        let mut words = Vec::from_iter(listed.map(spell).chain(fixed));
        words.retain(|word| is_printable(word));
        words.sort_unstable();
        words.dedup();
        words
    }
}

/// Whether a text can go into the line as it is.
pub fn is_printable(text: &str) -> bool {
    !text.contains('\n') && crate::render::format::printable(text) == text
}
