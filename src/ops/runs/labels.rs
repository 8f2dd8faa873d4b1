//! `name`, `tag` and `note`.

use clap::Args;

use crate::error::{Error, Result};
use crate::ops::flags::{Names, RunName, names};
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;

const LONGEST_LABEL: usize = 100;

fn tidy<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.chars().count() > LONGEST_LABEL || text.contains(char::is_control) {
        return Err(Error::usage(format!(
            "a {what} is one line of at most {LONGEST_LABEL} letters; use `note` for more"
        )));
    }
    Ok(text.trim())
}

/// Name a run: @NAME then stands for it, and tables and figures call it so
#[derive(Args, Debug, Clone)]
#[command(after_help = "Example:\n  name last baseline")]
pub struct NameRequest {
    run: RunName,
    /// An empty one removes the name
    #[arg(required = true)]
    text: Vec<String>,
}

impl NameRequest {
    /// An empty name removes the run's own.
    pub fn new(run: impl Into<RunName>, name: &str) -> Self {
        let (run, text) = (run.into(), vec![name.to_string()]);
        Self { run, text }
    }
}

/// A run's name or note, once it has been changed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Labelled {
    /// The run's id.
    pub run: i64,
    /// The name or note, as it is stored.
    pub text: String,
    /// Says what it has taken the place of.
    pub notes: Vec<String>,
}

impl Labelled {
    fn page(self, title: String, field: &str) -> Page {
        let page = Page {
            warnings: self.notes,
            ..Page::titled(title)
        };
        page.field("run", self.run).field(field, self.text)
    }
}

impl Operation for NameRequest {
    type Answer = Labelled;

    fn perform(&self, workspace: &Workspace) -> Result<Labelled> {
        let (store, run) = (workspace.store(), workspace.run(&self.run)?.id);
        let text = tidy("name", &self.text.join(" "))?
            .trim_start_matches('@')
            .to_string();
        let loser = store.run_named(&text)?.filter(|&other| other != run);
        store.set_name(run, &text)?;
        let notes = Vec::from_iter(
            loser.map(|loser| format!("run {loser} had that name, and has none now")),
        );
        Ok(Labelled { run, text, notes })
    }

    fn page(&self, named: Labelled, _: &Context) -> Result<Page> {
        let title = match named.text.as_str() {
            "" => format!("Run {} has no name now.", named.run),
            name => format!("Run {} is now @{name}.", named.run),
        };
        Ok(named.page(title, "name"))
    }
}

/// Tag a run, so that `runs --tag` finds it
#[derive(Args, Debug, Clone)]
#[command(after_help = "Example:\n  tag last paper draft")]
pub struct TagRequest {
    run: RunName,
    #[arg(value_name = "TAG", required = true, value_parser = names)]
    tags: Vec<Names>,
    /// Take these tags off
    #[arg(long)]
    pub remove: bool,
}

impl TagRequest {
    /// Adds the tags, unless `remove` is then set.
    pub fn new(run: impl Into<RunName>, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let (run, tags) = (run.into(), vec![tags.into_iter().map(Into::into).collect()]);
        Self {
            run,
            tags,
            remove: false,
        }
    }
}

/// A run's tags, once they have been changed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tagged {
    /// The run's id.
    pub run: i64,
    /// All that it has.
    pub tags: Vec<String>,
}

impl Operation for TagRequest {
    type Answer = Tagged;

    fn perform(&self, workspace: &Workspace) -> Result<Tagged> {
        let (store, run) = (workspace.store(), workspace.run(&self.run)?.id);
        let tags = self
            .tags
            .iter()
            .flatten()
            .map(|tag| tidy("tag", tag).map(String::from));
        let mut tags: Vec<String> = tags.collect::<Result<_>>()?;
        tags.retain(|tag| !tag.is_empty());
        store.set_tags(run, &tags, !self.remove)?;
        store.tags_of(run).map(|tags| Tagged { run, tags })
    }

    fn page(&self, Tagged { run, tags }: Tagged, _: &Context) -> Result<Page> {
        let title = match tags.is_empty() {
            true => format!("Run {run} has no tags."),
            false => format!("Run {run} has the tags {}.", tags.join(", ")),
        };
        Ok(Page::titled(title).field("run", run).field("tags", tags))
    }
}

/// Write a note on a run; `show` keeps the earlier ones
#[derive(Args, Debug, Clone)]
#[command(after_help = "Example:\n  note last \"the table in section 4\"")]
pub struct NoteRequest {
    run: RunName,
    /// An empty one removes all the run's notes
    #[arg(required = true)]
    text: Vec<String>,
    /// Add to the present note
    #[arg(long)]
    pub append: bool,
}

impl NoteRequest {
    /// An empty note removes all the run's notes.
    pub fn new(run: impl Into<RunName>, note: &str) -> Self {
        let (run, text) = (run.into(), vec![note.to_string()]);
        Self {
            run,
            text,
            append: false,
        }
    }
}

impl Operation for NoteRequest {
    type Answer = Labelled;

    fn perform(&self, workspace: &Workspace) -> Result<Labelled> {
        let run = workspace.run(&self.run)?.id;
        let (text, old) = workspace
            .store()
            .set_note(run, &self.text.join(" "), self.append)?;
        let replaced = old.filter(|old| !text.contains(old)).map(|old| match text.is_empty() {
            true => format!("its note was '{old}'"),
            false => format!("its note was '{old}', which `show {run}` keeps as an earlier one; --append adds to a note"),
        });
        let notes = Vec::from_iter(replaced);
        Ok(Labelled { run, text, notes })
    }

    fn page(&self, noted: Labelled, _: &Context) -> Result<Page> {
        let title = format!("Noted on run {}.", noted.run);
        Ok(noted.page(title, "note"))
    }
}
