//! `name`, `tag` and `note`.

use super::Workspace;
use crate::error::{Error, Result};

const LONGEST_LABEL: usize = 100;

fn tidy<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.chars().count() > LONGEST_LABEL || text.contains(char::is_control) {
        return Err(Error::usage(format!(
            "a {what} is one line of at most {LONGEST_LABEL} letters; use `note` for more"
        )));
    }
    Ok(text.trim())
}

impl Workspace {
    pub(crate) fn run_names(&self) -> Result<Vec<String>> {
        self.store().run_names()
    }

    pub(crate) fn tags(&self) -> Result<Vec<String>> {
        self.store().all_tags()
    }

    /// Gives the name as it is stored, and any other run that had it. An empty name removes the run's own.
    pub(crate) fn set_name<'a>(&self, run: i64, name: &'a str) -> Result<(&'a str, Option<i64>)> {
        let name = tidy("name", name)?.trim_start_matches('@');
        let loser = self.store().run_named(name)?.filter(|&other| other != run);
        self.store().set_name(run, name)?;
        Ok((name, loser))
    }

    /// Adds or removes tags, and gives those that the run then has.
    pub(crate) fn set_tags(
        &self,
        run: i64,
        tags: &[String],
        are_wanted: bool,
    ) -> Result<Vec<String>> {
        let tags = tags.iter().map(|tag| tidy("tag", tag).map(String::from));
        let mut tags: Vec<String> = tags.collect::<Result<_>>()?;
        tags.retain(|tag| !tag.is_empty());
        self.store().set_tags(run, &tags, are_wanted)?;
        self.store().tags_of(run)
    }

    /// Gives the run's note as it then is, and the one that it has taken the place of.
    pub(crate) fn set_note(
        &self,
        run: i64,
        text: &str,
        is_addition: bool,
    ) -> Result<(String, Option<String>)> {
        let (note, old) = self.store().set_note(run, text, is_addition)?;
        let replaced = old.filter(|old| !note.contains(old));
        Ok((note, replaced))
    }
}
