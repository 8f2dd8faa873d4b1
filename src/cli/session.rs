//! Runs command lines one after another, keeping the settings and the open store between them.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use super::commands::Command;
use super::commands::shell::Shell;
use super::context::Context;
use super::grammar::{Globals, Line};
use super::progress::Progress;
use super::{repl, script, signals};
use crate::error::{Error, Result};
use crate::experiment::flags::quote;
use crate::experiment::{Lab, thread_pool};
use crate::report::format::{Style, printable, wrap};
use crate::report::{Block, Page};
use crate::store::Store;

const DEEPEST_SOURCE: usize = 16;

#[derive(Default)]
pub struct Session {
    pub defaults: Globals,
    store: Option<(PathBuf, Arc<Store>)>,
    depth: usize,
    pub quitting: bool,
}

impl Session {
    pub fn start(&mut self, arguments: Vec<OsString>) -> Result<()> {
        crate::simd::Simd::chosen()?;
        let Some(line) = parse(&arguments)? else {
            return Ok(());
        };
        self.defaults = line.globals;
        match line.command {
            Some(command) => self.execute(command, self.defaults.clone(), &arguments),
            None if std::io::stdin().is_terminal() => repl::converse(self),
            None => script::run_standard_input(self),
        }
    }

    /// Runs one command of a script or of the prompt. A leading `coreflab` is allowed, so that examples can be pasted.
    pub fn run(&mut self, words: &[String]) -> Result<()> {
        let words = words.iter().skip(usize::from(
            words.first().is_some_and(|word| word == "coreflab"),
        ));
        let arguments: Vec<OsString> = ["coreflab".into()]
            .into_iter()
            .chain(words.map(OsString::from))
            .collect();
        match parse(&arguments)? {
            Some(Line {
                command: Some(command),
                globals,
            }) => self.execute(command, globals.over(&self.defaults), &arguments),
            Some(_) if arguments.len() > 1 => Err(Error::usage(
                "flags need a command; to keep one, write as in `set seed 7`",
            )),
            _ => Ok(()),
        }
    }

    pub fn store(&mut self, globals: &Globals) -> Result<Arc<Store>> {
        let path = globals.store_path();
        match &self.store {
            Some((open, store)) if *open == path && path.exists() => {
                store.mark_abandoned_runs().map(|()| Arc::clone(store))
            }
            _ => Ok(Arc::clone(
                &self
                    .store
                    .insert((path.clone(), Arc::new(Store::open(&path)?)))
                    .1,
            )),
        }
    }

    fn execute(
        &mut self,
        command: Command,
        globals: Globals,
        arguments: &[OsString],
    ) -> Result<()> {
        let format = globals.format.unwrap_or_default();
        let style = Style {
            format,
            digits: globals.digits,
            percent: globals.percent,
            width: terminal_width(),
        };
        let command = match command {
            Command::Shell(command) => return self.shell(command, &globals, &style),
            Command::Work(command) => command,
        };
        let progress = Arc::new(Progress::new());
        let lab = Lab::new(self.store(&globals)?, Arc::clone(&progress) as _);
        let pool = thread_pool(globals.threads.unwrap_or(0))?;
        let context = Context {
            lab,
            typed: typed(arguments, &globals),
            globals,
            style,
        };
        let page = signals::while_working(|| pool.install(|| command.execute(&context)));
        progress.clear();
        show(page?, &style, context.row_limit())
    }

    fn shell(&mut self, command: Shell, globals: &Globals, style: &Style) -> Result<()> {
        match command {
            Shell::Quit => self.quitting = true,
            Shell::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Line::command(), "coreflab", &mut script);
                print(&script)?;
            }
            Shell::Set { name: None, .. } => show(Shell::settings(&self.defaults), style, None)?,
            Shell::Set {
                name: Some(name),
                value,
            } => Shell::set(&mut self.defaults, &name, value.as_deref())?,
            Shell::Source { file } if self.depth == DEEPEST_SOURCE => {
                return Err(Error::in_file(
                    &file,
                    format!(
                        "scripts are nested over {DEEPEST_SOURCE} deep; does it source itself?"
                    ),
                ));
            }
            Shell::Source { file } => {
                let text = crate::text::with_line_feeds(crate::text::read(&file, None)?);
                let outer = std::mem::replace(&mut self.defaults, globals.clone());
                self.depth += 1;
                let outcome =
                    script::run(self, &file, text.lines().map(|line| Ok(line.to_string())));
                (self.depth, self.defaults, self.quitting) = (self.depth - 1, outer, false);
                outcome?;
            }
        }
        Ok(())
    }
}

/// `None` where the line only asked for help, which has been printed.
fn parse(arguments: &[OsString]) -> Result<Option<Line>> {
    match Line::try_parse_from(arguments) {
        Ok(line) => Ok(Some(line)),
        Err(fault) if fault.use_stderr() => Err(Error::usage(
            fault.to_string().trim_start_matches("error: ").trim_end(),
        )),
        Err(help) => print(help.to_string().as_bytes()).map(|()| None),
    }
}

fn typed(arguments: &[OsString], globals: &Globals) -> String {
    const LEFT_OUT: [&str; 6] = [
        "--db",
        "--format",
        "--threads",
        "--digits",
        "--limit",
        "--seed",
    ];
    let mut words = arguments.iter().skip(1).map(|word| word.to_string_lossy());
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            None if LEFT_OUT.contains(&&*word) => drop(words.next()),
            Some((flag, _)) if LEFT_OUT.contains(&flag) => {}
            _ => kept.push(quote(&word)),
        }
    }
    kept.extend(
        globals
            .seed
            .iter()
            .flatten()
            .take(1)
            .map(|seed| format!("--seed {seed}")),
    );
    kept.join(" ")
}

fn terminal_width() -> usize {
    let stated = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    comfy_table::Table::new()
        .width()
        .filter(|&width| width > 0)
        .or(stated)
        .map_or(80, usize::from)
        .clamp(30, 1000)
}

fn show(mut page: Page, style: &Style, row_limit: Option<usize>) -> Result<()> {
    for block in &mut page.blocks {
        if let (Block::Table(table), Some(limit)) = (block, row_limit)
            && table.rows.len() > limit
        {
            let (rows, left_out) = (table.rows.len(), table.rows.len() - limit);
            page.warnings.push(format!(
                "{left_out} of {rows} rows of {} are left out; add --limit 0 for all",
                table.key
            ));
            table.rows.truncate(limit);
        }
    }
    print(style.render(&page).as_bytes())?;
    page.warnings
        .iter()
        .for_each(|warning| warn(&wrap(&format!("note: {warning}"), style.width)));
    page.failure.map_or(Ok(()), Err)
}

/// A reader that has had enough, as `head` has, is no failure.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    }
}

fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn complain(error: &Error) {
    warn(&format!("error: {error}"));
}
