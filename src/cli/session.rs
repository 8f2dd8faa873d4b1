//! Runs command lines one after another, keeping the settings and the open store between them.

use std::ffi::OsString;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::CommandFactory;

use super::globals::Globals;
use super::grammar::{Command, Line, parse};
use super::output::{note, print, show};
use super::pager::Paging;
use super::progress::ProgressLine;
use super::shell::Shell;
use super::terminal::terminal_width;
use super::{lines, signals};
use crate::error::{Error, Result};
use crate::ops::Context;
use crate::ops::list::Work;
use crate::ops::list::Workspace;

const DEEPEST_SOURCE: usize = 16;

pub struct Session {
    pub defaults: Globals,
    /// With the name that it was opened by.
    open: Option<(PathBuf, Workspace)>,
    /// How many scripts are running, one inside another.
    depth: usize,
    pub paging: Paging,
    pub quitting: bool,
}

impl Session {
    pub fn new(defaults: Globals) -> Self {
        Self {
            defaults,
            open: None,
            depth: 0,
            paging: Paging::Never,
            quitting: false,
        }
    }

    /// Runs one command of a script or of the prompt. A leading `coreflab` is allowed, so that examples can be pasted.
    pub fn run(&mut self, words: &[String]) -> Result<()> {
        let program = ["coreflab".to_string()];
        let words = words.strip_prefix(&program).unwrap_or(words);
        let arguments: Vec<OsString> = program.iter().chain(words).map(OsString::from).collect();
        match parse(&arguments, self.paging)? {
            Some(Line {
                command: Some(command),
                globals,
            }) => self.execute(command, globals.over(&self.defaults)),
            Some(_) if !words.is_empty() => Err(Error::usage(
                "flags need a command; to keep one, write as in `set seed 7`",
            )),
            _ => Ok(()),
        }
    }

    pub fn run_standard_input(&mut self) -> Result<()> {
        let source = Path::new("standard input");
        let lines = std::io::stdin().lock().lines();
        let mut lines = lines
            .map(|line| line.map_err(|cause| Error::in_file(source, cause)))
            .peekable();
        // A script whose lines end in CR alone arrives as one line, with nothing after it.
        let first = lines.next_if(|line| line.as_ref().is_ok_and(|line| line.contains('\r')));
        if let Some(Ok(whole)) = &first
            && lines.peek().is_none()
        {
            return self.run_text(source, &whole.replace('\r', "\n"));
        }
        self.run_script(source, first.into_iter().chain(lines))
    }

    pub fn run_text(&mut self, source: &Path, text: &str) -> Result<()> {
        let outer = std::mem::replace(&mut self.paging, Paging::Never);
        let outcome = self.run_script(source, text.lines().map(|line| Ok(line.to_string())));
        self.paging = outer;
        outcome
    }

    /// Stops at the first error, and names its line.
    fn run_script(
        &mut self,
        source: &Path,
        lines: impl Iterator<Item = Result<String>>,
    ) -> Result<()> {
        let mut lines = (1..).zip(lines).peekable();
        while !self.quitting
            && let Some((number, text)) = lines::next_command(&mut lines)?
        {
            let words = lines::words(&text).ok_or_else(|| Error::usage("a quote is not closed"));
            words
                .and_then(|words| self.run(&words))
                .map_err(|error| match error {
                    Error::Usage(cause) => Error::usage(Error::at_line(source, number, cause)),
                    Error::Interrupted => error,
                    cause => Error::at_line(source, number, cause),
                })?;
        }
        Ok(())
    }

    /// The store that these flags name. It stays open for the next command.
    pub fn workspace(&mut self, globals: &Globals) -> Result<Workspace> {
        let path = globals.store_path();
        if let Some((_, workspace)) = self
            .open
            .as_ref()
            .filter(|(open, _)| *open == path && path.exists())
        {
            return Ok(workspace.clone());
        }
        let workspace = Workspace::open(&path)?;
        if let Some(backup) = workspace.lab().store.upgrade_backup() {
            let (store, backup) = (path.display(), backup.display());
            let notice = format!(
                "{store} has been upgraded to a format that an older coreflab cannot open; \
                 its old form is kept in {backup}, which you may delete"
            );
            note(&notice, terminal_width());
        }
        self.open = Some((path, workspace.clone()));
        Ok(workspace)
    }

    pub fn execute(&mut self, command: Command, globals: Globals) -> Result<()> {
        match command {
            Command::Shell(command) => self.shell(command, globals),
            Command::Work(command) => self.work(*command, &globals),
        }
    }

    fn work(&mut self, command: Work, globals: &Globals) -> Result<()> {
        if globals.require_trust && !globals.trust {
            return Err(Error::failed(
                "this runs Python code from a store, which could do anything on this machine; \
                 if you trust whoever made the run, add --trust, as in `coreflab --trust < script`",
            ));
        }
        let (style, line) = (globals.style(), Arc::new(ProgressLine::new()));
        let shown = Arc::clone(&line);
        let workspace = self
            .workspace(globals)?
            .with_seeds(globals.seed.iter().flatten().copied())
            .with_threads(globals.threads.unwrap_or_default())
            .with_placement(globals.placement()?)
            .with_trust(globals.trust)
            .with_progress(move |progress| shown.show(progress));
        let page = signals::while_working(|token| {
            let execute = |workspace: &Workspace| {
                command.execute(&Context {
                    workspace,
                    store_name: globals.store_path(),
                    style,
                    screen: super::terminal::screen(&style),
                    row_limit: globals.row_limit(),
                    is_limit_given: globals.limit.is_some(),
                })
            };
            workspace.with_cancel_token(token).perform(execute)
        });
        line.clear();
        show(page?, &style, globals.row_limit(), self.paging)
    }

    fn shell(&mut self, command: Shell, globals: Globals) -> Result<()> {
        match command {
            Shell::Quit => self.quitting = true,
            Shell::Grammar => print(format!("{}\n", super::grammar::as_json()).as_bytes())?,
            Shell::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Line::command(), "coreflab", &mut script);
                print(&script)?;
            }
            Shell::Set { name: None, .. } => show(
                Shell::settings(&self.defaults),
                &globals.style(),
                None,
                self.paging,
            )?,
            Shell::Set {
                name: Some(name),
                value,
            } => Shell::set(&mut self.defaults, name, value.as_deref())?,
            Shell::Source { file } => self.source(&file, globals)?,
        }
        Ok(())
    }

    /// What the script sets, and its `quit`, end with it.
    fn source(&mut self, file: &Path, globals: Globals) -> Result<()> {
        if self.depth == DEEPEST_SOURCE {
            let fault =
                format!("scripts are nested over {DEEPEST_SOURCE} deep; does it source itself?");
            return Err(Error::in_file(file, fault));
        }
        let text = crate::text::with_line_feeds(crate::text::read(file, None)?);
        let outer = std::mem::replace(&mut self.defaults, globals);
        self.depth += 1;
        let outcome = self.run_text(file, &text);
        self.depth -= 1;
        (self.defaults, self.quitting) = (outer, false);
        outcome
    }
}
