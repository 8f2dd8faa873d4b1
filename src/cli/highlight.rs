//! The colours of the line being typed.

use std::borrow::Cow;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use clap::Arg;
use rustyline::highlight::{CmdKind, Highlighter};

use super::editor::{Assistant, LONGEST_ASSISTED};
use super::lines::{bare_sql, split_flags};
use super::names::List;
use super::position::{Position, Role, choices, spans, unquoted, value_name};
use super::sql_words;
use super::terminal::takes_colour;
use crate::store::tokens;

const PROMPT: Style = Style::new().bold();
const COMMAND: Style = AnsiColor::Green.on_default().bold();
const FLAG: Style = AnsiColor::BrightBlue.on_default();
const KEYWORD: Style = FLAG.bold();
const FUNCTION: Style = AnsiColor::Green.on_default();
/// Of what the store or the grammar knows.
const NAME: Style = AnsiColor::Cyan.on_default();
const STRING: Style = AnsiColor::Yellow.on_default();
const NUMBER: Style = AnsiColor::Magenta.on_default();
const UNKNOWN: Style = AnsiColor::Red.on_default();
/// Of comments and hints.
const FAINT: Style = Style::new().dimmed();

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        let (text, start) = (self.with_earlier(line), self.earlier.len());
        if text.len() > LONGEST_ASSISTED || !takes_colour(&std::io::stdout()) {
            return line.into();
        }
        let mut painter = Painter {
            assistant: self,
            text: &text,
            cursor: start + cursor,
            stretches: Vec::new(),
        };
        let mut next = 0;
        while next < text.len() {
            next = painter.command(next);
        }
        let (mut painted, mut done) = (String::new(), start);
        for (span, style) in painter.stretches {
            let from = span.start.max(done);
            if from < span.end {
                painted += &format!(
                    "{}{style}{}{style:#}",
                    &text[done..from],
                    &text[from..span.end]
                );
                done = span.end;
            }
        }
        (painted + &text[done..]).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("{PROMPT}{prompt}{PROMPT:#}").into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{FAINT}{hint}{FAINT:#}").into()
    }

    fn highlight_char(&self, line: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor && line.len() <= LONGEST_ASSISTED
    }
}

struct Painter<'a> {
    assistant: &'a Assistant,
    text: &'a str,
    cursor: usize,
    /// From left to right.
    stretches: Vec<(Range<usize>, Style)>,
}

impl Painter<'_> {
    /// Paints the command that starts here, and gives the start of the next.
    fn command(&mut self, start: usize) -> usize {
        let text = &self.text[start..];
        if bare_sql(text).is_some() {
            let text = text.split_inclusive(";\n").next().unwrap_or(text);
            let (query, end) = (
                start + text.find("sql").unwrap_or(0) + "sql".len(),
                start + text.len(),
            );
            let flags = query + split_flags(&self.text[query..end]).0.len();
            self.stretches.push((start..query, COMMAND));
            self.sql(query..flags, None);
            self.stretches.push((flags..end, FLAG));
            return end;
        }
        let ((words, end), mut position) = (spans(text), Position::new(&self.assistant.grammar));
        for word in words {
            let span = start + word.start..start + word.end;
            let (word, before) = (unquoted(&text[word]), position.clone());
            match position.advance(&word) {
                Role::Command => self.stretches.push((span, COMMAND)),
                Role::Flag(_) => self.stretches.push((span, FLAG)),
                Role::Value(arg) => self.value(span, arg, &position),
                Role::Unknown if span.end == self.cursor && may_become_known(&word, &before) => {}
                Role::Unknown => self.stretches.push((span, UNKNOWN)),
                Role::Other => {}
            }
        }
        let line_end = text[end..].find('\n').map_or(text.len(), |at| end + at);
        self.stretches.push((start + end..start + line_end, FAINT));
        start + line_end + 1
    }

    fn value(&mut self, span: Range<usize>, arg: &Arg, position: &Position) {
        let (typed, names) = (&self.text[span.clone()], &self.assistant.names);
        let (choices, lists) = (choices(arg), position.lists(arg));
        let is_known = |name: &str| {
            choices.iter().any(|choice| choice == name)
                || lists.iter().any(|list| names.has(list, name))
        };
        let quote = typed
            .chars()
            .next()
            .filter(|first| ['"', '\''].contains(first));
        if value_name(arg) == "SQL" || value_name(arg).ends_with("EXPRESSION") {
            let inside = quote.map_or(typed, |quote| {
                typed[1..].strip_suffix(quote).unwrap_or(&typed[1..])
            });
            let start = span.start + usize::from(quote.is_some());
            let columns = (value_name(arg) != "SQL").then(|| position.features());
            self.sql(start..start + inside.len(), columns);
        } else if quote.is_some() {
            self.stretches.push((
                span,
                if is_known(&unquoted(typed)) {
                    NAME
                } else {
                    STRING
                },
            ));
        } else {
            let mut start = span.start;
            for item in typed.split(',') {
                if is_known(&unquoted(item)) {
                    self.stretches.push((start..start + item.len(), NAME));
                } else if item.parse().is_ok_and(f64::is_finite) {
                    self.stretches.push((start..start + item.len(), NUMBER));
                }
                start += item.len() + 1;
            }
        }
    }

    /// A query or, with its `columns`, an expression.
    fn sql(&mut self, span: Range<usize>, columns: Option<List>) {
        let (sql, names) = (&self.text[span.clone()], &self.assistant.names);
        let tokens = tokens(sql);
        let lists = match columns {
            Some(columns) => vec![columns],
            None => [vec![List::Tables], sql_words::columns(&tokens, names)].concat(),
        };
        let mut paint = |from: usize, to: usize, style| {
            if !sql[from..to].trim().is_empty() {
                self.stretches
                    .push((span.start + from..span.start + to, style));
            }
        };
        let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
        let mut done = 0;
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).map_or("", |next| next.text);
            // Only spaces and comments lie between tokens.
            paint(done, token.start, FAINT);
            done = token.end();
            let style = match token.text {
                text if text.starts_with('\'') => STRING,
                text if is_number(text) || text == "." && is_number(next) => NUMBER,
                _ if sql_words::keywords().any(|keyword| token.is(keyword)) => KEYWORD,
                text if next == "(" && text.starts_with(char::is_alphabetic) => FUNCTION,
                _ if lists
                    .iter()
                    .any(|list| names.has(list, sql_words::name(token))) =>
                {
                    NAME
                }
                _ => continue,
            };
            paint(token.start, done, style);
        }
        paint(done, sql.len(), FAINT);
    }
}

/// Whether a word is the start of a command or a flag.
fn may_become_known(word: &str, position: &Position) -> bool {
    let mut flags = position.visible_flags().filter_map(Arg::get_long);
    flags.any(|flag| format!("--{flag}").starts_with(word))
        || position
            .visible_commands()
            .chain(["coreflab", "exit"])
            .any(|name| name.starts_with(word))
}
