//! The faint text after the cursor: the rest of an earlier line or of a name, or what the grammar wants next.

use clap::Arg;
use rustyline::hint::{Hinter, HistoryHinter};
use unicode_width::UnicodeWidthStr;

use super::completion::is_printable;
use super::editor::{Assistant, LONGEST_ASSISTED};
use super::lines::bare_sql;
use super::names::List;
use super::position::{Position, Role, choices, unquoted, value_name};
use super::repl::PROMPT;
use super::sql_words;
use super::terminal::{takes_colour, terminal_width};
use crate::render::format::cut;
use crate::store::tokens;

/// More names than this never fit in a line.
const MOST_NAMES: usize = 40;

pub struct Hint {
    shown: String,
    /// What the right arrow adds to the line. A hint that only explains has none.
    rest: Option<String>,
}

impl rustyline::hint::Hint for Hint {
    fn display(&self) -> &str {
        &self.shown
    }

    fn completion(&self) -> Option<&str> {
        self.rest.as_deref()
    }
}

impl Hinter for Assistant {
    type Hint = Hint;

    fn hint(&self, line: &str, cursor: usize, context: &rustyline::Context<'_>) -> Option<Hint> {
        self.hint_column.set(None);
        let text = self.with_earlier(line);
        let is_wanted = cursor == line.len() && !line.trim().is_empty() && !line.contains('\n');
        // Without colour, a hint could not be told from what has been typed.
        if !is_wanted || text.len() > LONGEST_ASSISTED || !takes_colour(&std::io::stdout()) {
            return None;
        }
        let recalled = HistoryHinter::new().hint(line, cursor, context);
        let recalled = recalled.filter(|rest| self.earlier.is_empty() && is_printable(rest));
        let advice = || match bare_sql(&text) {
            Some(sql) if text.trim_start() != "sql" => self.advice_in_sql(sql, text.ends_with(' ')),
            _ => self.advice_in_command(&text),
        };
        let (shown, rest) = match recalled {
            Some(rest) => (rest.clone(), Some(rest)),
            None => match advice() {
                Some(advice) => (advice, None),
                None => self
                    .rest_of_word(line)
                    .map(|rest| (rest.clone(), Some(rest)))?,
            },
        };
        // It stays in the cursor's line, so that the screen never scrolls for it.
        let width = terminal_width();
        let column = (PROMPT.len() + line.width()) % width;
        self.hint_column.set(Some(column));
        Some(Hint {
            shown: cut(&shown, width - 1 - column),
            rest,
        })
    }
}

impl Assistant {
    /// The escape sequences that erase the hint which the line editor leaves above the cursor at Ctrl-C.
    pub fn hint_eraser(&self) -> Option<String> {
        let column = self.hint_column.take()? + 1;
        Some(format!("\x1b[A\x1b[{column}G\x1b[K\r\n"))
    }

    /// Where only one word can be meant.
    fn rest_of_word(&self, line: &str) -> Option<String> {
        let offer = Some(self.offer(line, line.len())).filter(|offer| !offer.stem.is_empty())?;
        match &self.candidates(&offer, 2)[..] {
            [only] => only.strip_prefix(&offer.stem).map(str::to_string),
            _ => None,
        }
    }

    /// After a space, what comes next. After a whole word, what it means.
    fn advice_in_command(&self, text: &str) -> Option<String> {
        let (mut position, word) =
            Position::at_end(&self.grammar, text).filter(|(position, _)| !position.is_lost)?;
        if word.is_empty() {
            return Some(self.next_words(&position));
        }
        match position.advance(&unquoted(word)) {
            Role::Command => Some(format!("  {}", position.command.get_about()?)),
            Role::Flag(flag) if position.awaiting.is_some() => {
                Some(format!(" {}", self.value_of(flag, &position)))
            }
            Role::Flag(flag) => Some(format!("  {}", flag.get_help()?)),
            Role::Value(arg) if position.lists(arg).contains(&List::Runs) => {
                Some(format!("  {}", self.names.command_of(&unquoted(word))?))
            }
            _ => None,
        }
    }

    /// What the command still needs or, once it has that, the flags that it may take.
    fn next_words(&self, position: &Position) -> String {
        if let Some(flag) = position.expected().filter(|arg| !arg.is_positional()) {
            return self.value_of(flag, position);
        }
        if position.command.has_subcommands() {
            return Vec::from_iter(position.visible_commands()).join("|");
        }
        let unused = position
            .visible_flags()
            .filter(|flag| !flag.is_global_set() && !position.flags.contains(flag));
        let (required, optional): (Vec<_>, Vec<_>) =
            unused.partition(|flag| flag.is_required_set());
        let long = |flag: &Arg| format!("--{}", flag.get_long().unwrap_or_default());
        let positionals = Vec::from_iter(
            position
                .command
                .get_positionals()
                .skip(position.positionals.len()),
        );
        let mut words = Vec::from_iter(positionals.iter().map(|arg| match arg.is_required_set() {
            true => placeholder(arg),
            false => format!("[{}]", placeholder(arg)),
        }));
        words.extend(
            required
                .iter()
                .map(|flag| format!("{} {}", long(flag), placeholder(flag))),
        );
        if words.is_empty() {
            words.extend(
                position
                    .expected()
                    .map(|repeated| format!("[{}…]", placeholder(repeated))),
            );
            let flags = optional
                .into_iter()
                .map(long)
                .filter(|flag| flag != "--help");
            words.extend(flags.map(|flag| format!("[{flag}]")));
        }
        let next = positionals.first().or(required.first());
        words.join(" ") + &next.map_or(String::new(), |arg| self.explanation(arg, position))
    }

    fn value_of(&self, flag: &Arg, position: &Position) -> String {
        placeholder(flag) + &self.explanation(flag, position)
    }

    /// The names that an argument may take where those are few and telling, and else its help.
    fn explanation(&self, arg: &Arg, position: &Position) -> String {
        let lists = position.lists(arg).into_iter();
        let telling =
            lists.filter(|list| matches!(list, List::Contents(_) | List::Tags | List::Queries));
        let names =
            Vec::from_iter(telling.flat_map(|list| self.names.starting(&list, "", MOST_NAMES)));
        match names.is_empty() {
            true => arg
                .get_help()
                .map_or(String::new(), |help| format!("  {help}")),
            false => format!("  {}", names.join(", ")),
        }
    }

    fn advice_in_sql(&self, sql: &str, is_after_a_space: bool) -> Option<String> {
        match &tokens(sql)[..] {
            [] => Some("SELECT … FROM …  `schema` lists the tables".to_string()),
            [.., function, last] if last.is("(") => {
                Some(format!("{})", sql_words::arguments_of(function)?))
            }
            [.., last] if is_after_a_space && sql_words::introduces_a_table(last) => Some(format!(
                "TABLE  {}",
                self.names
                    .starting(&List::Tables, "", MOST_NAMES)
                    .join(", ")
            )),
            _ => None,
        }
    }
}

fn placeholder(arg: &Arg) -> String {
    match choices(arg).join("|") {
        choices if choices.is_empty() => value_name(arg).to_string(),
        choices => choices,
    }
}
