//! What the line editor asks while a line is typed: its completions, its colours and its hint.

use std::cell::Cell;

use clap::CommandFactory;

use super::grammar::Line;
use super::names::Names;
use crate::ops::list::Workspace;

/// A longer line, as from a paste, gets no colours or hints, which are worked out again at each key.
pub const LONGEST_ASSISTED: usize = 10_000;

pub struct Assistant {
    pub grammar: clap::Command,
    pub names: Names,
    /// The lines of this command that came before the one being edited.
    pub earlier: String,
    /// Where the hint on the screen begins, from 0.
    pub hint_column: Cell<Option<usize>>,
}

impl rustyline::Helper for Assistant {}
impl rustyline::validate::Validator for Assistant {}

impl Assistant {
    pub fn new(workspace: Workspace) -> Self {
        let mut grammar = Line::command();
        grammar.build();
        Self {
            grammar,
            names: Names::new(workspace),
            earlier: String::new(),
            hint_column: Cell::new(None),
        }
    }

    /// The command so far.
    pub fn with_earlier(&self, line: &str) -> String {
        format!("{}{line}", self.earlier)
    }
}
