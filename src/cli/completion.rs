//! Tab completion, from the grammar and from the store.

use clap::{Arg, Command, CommandFactory};
use rustyline::completion::{Completer, FilenameCompleter, Pair};

use super::grammar::Line;
use crate::engine::words::quote;
use crate::error::Result;
use crate::ops::list::Workspace;
use crate::ops::runs::sql::SchemaRequest;
use crate::ops::runs::sql::query::QUERIES;
use crate::store::tables::ColumnFactsRow;
use crate::store::{ContentKind, RunFilter};
use crate::table::Dataset;

const RUNS_OFFERED: usize = 200;

pub struct Completion {
    pub workspace: Workspace,
    /// The lines of this command that came before the one being edited.
    pub earlier: String,
}

impl rustyline::Helper for Completion {}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}

enum Wanted {
    Words(Vec<String>),
    Files,
}

impl Completer for Completion {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let whole = format!("{}{}", self.earlier, &line[..end]);
        let is_sql = whole
            .trim_start()
            .strip_prefix("sql")
            .is_some_and(|rest| rest.starts_with(char::is_whitespace));
        let parts_words = |letter: char| {
            if is_sql {
                !letter.is_alphanumeric() && letter != '_'
            } else {
                " ,".contains(letter)
            }
        };
        let stem = line[..end].rsplit(parts_words).next().unwrap_or_default();
        let before: Vec<&str> = whole
            .rsplit_once(' ')
            .map_or("", |(before, _)| before)
            .split_whitespace()
            .collect();
        let wanted = if is_sql {
            self.sql_names().map(Wanted::Words)
        } else {
            self.wanted(&before, stem)
        };
        let Wanted::Words(mut words) = wanted.unwrap_or(Wanted::Words(Vec::new())) else {
            return FilenameCompleter::new().complete_path(line, end);
        };
        words.retain(|word| {
            word.trim_start_matches(['\'', '"']).starts_with(stem)
                && !word.contains(char::is_control)
        });
        words.sort_unstable();
        words.dedup();
        Ok((
            end - stem.len(),
            words
                .into_iter()
                .map(|word| Pair {
                    display: word.clone(),
                    replacement: word,
                })
                .collect(),
        ))
    }
}

impl Completion {
    pub fn new(workspace: Workspace) -> Self {
        let earlier = String::new();
        Self { workspace, earlier }
    }

    fn sql_names(&self) -> Result<Vec<String>> {
        let tables = self
            .workspace
            .schema(&SchemaRequest::default())?
            .into_iter();
        Ok(tables
            .flat_map(|table| table.columns.into_iter().chain([table.name]))
            .collect())
    }

    /// Found without loading the dataset.
    fn feature_names(&self, dataset: &str) -> Result<Vec<String>> {
        let store = &self.workspace.lab().store;
        let columns = store.facts::<ColumnFactsRow>(&store.find::<Dataset>(dataset)?.hash)?;
        Ok(columns.into_iter().map(|column| column.name).collect())
    }

    /// What may follow the words `before`.
    fn wanted(&self, before: &[&str], stem: &str) -> Result<Wanted> {
        let mut root = Line::command();
        root.build();
        let (mut command, mut awaiting, mut positionals): (&Command, Option<&Arg>, Vec<&str>) =
            (&root, None, Vec::new());
        for &word in before {
            if let Some(flag) = word.strip_prefix("--") {
                awaiting = command
                    .get_arguments()
                    .find(|arg| arg.get_long() == Some(flag) && arg.get_action().takes_values());
            } else if awaiting.take().is_none() {
                match command.find_subcommand(word) {
                    Some(inner) => command = inner,
                    None => positionals.push(word),
                }
            }
        }
        if stem.starts_with('-') {
            let flags = command
                .get_arguments()
                .filter(|arg| !arg.is_hide_set())
                .filter_map(Arg::get_long);
            return Ok(Wanted::Words(
                flags.map(|flag| format!("--{flag}")).collect(),
            ));
        }
        let positional = command
            .get_positionals()
            .nth(positionals.len())
            .or(command.get_positionals().last());
        match awaiting.or(positional) {
            Some(arg) => self.values(arg, positionals.first().copied().unwrap_or_default()),
            None => Ok(Wanted::Words(
                command
                    .get_subcommands()
                    .map(|inner| inner.get_name().to_string())
                    .collect(),
            )),
        }
    }

    /// An argument's value name says what it takes.
    fn values(&self, arg: &Arg, dataset: &str) -> Result<Wanted> {
        let store = &self.workspace.lab().store;
        let kinds = arg
            .get_value_names()
            .and_then(<[_]>::first)
            .map_or(String::new(), ToString::to_string);
        let mut words: Vec<String> = arg
            .get_possible_values()
            .iter()
            .map(|value| value.get_name().to_string())
            .collect();
        for kind in kinds.split('|') {
            match kind {
                "FILE" | "PATH" | "KEY" | "RESPONSE" => return Ok(Wanted::Files),
                "DATASET" => words.extend(store.names(ContentKind::Dataset)?),
                "CORPUS" => words.extend(store.names(ContentKind::Corpus)?),
                "VECTORS" => words.extend(store.names(ContentKind::Vectors)?),
                "QUERY" => words.extend(QUERIES.iter().map(|(name, _)| name.to_string())),
                "FEATURES" | "COLUMN" => {
                    words.extend(self.feature_names(dataset).unwrap_or_default())
                }
                "RUN" => {
                    let recent = store.list_runs(&RunFilter {
                        limit: Some(RUNS_OFFERED),
                        with_children: true,
                        ..RunFilter::default()
                    })?;
                    words.extend(recent.iter().map(|listed| listed.run.id.to_string()));
                    words.push("last".to_string());
                    words.extend(
                        store
                            .run_names()?
                            .iter()
                            .map(|name| quote(&format!("@{name}"))),
                    );
                }
                "TAG" => words.extend(store.all_tags()?),
                _ => {}
            }
        }
        Ok(Wanted::Words(words))
    }
}
