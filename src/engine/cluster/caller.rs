//! Shards that the calling program runs.
//!
//! A task is a file `shard-I.task` with the words of its command as JSON. The caller leaves `shard-I.db`, or the cause of
//! a failure in `shard-I.log`, and then deletes the task.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Scheduler, files_in};
use crate::error::Result;
use crate::files::Output;

pub(super) struct Caller<'a> {
    folder: &'a Path,
    count: usize,
}

impl<'a> Caller<'a> {
    pub fn new(folder: &'a Path, count: usize) -> Self {
        Self { folder, count }
    }
}

impl Scheduler for Caller<'_> {
    fn submit(&mut self, shards: &BTreeSet<usize>, words: &[String]) -> Result<()> {
        for shard in shards {
            let words = [&[format!("--shard={shard}/{}", self.count)], words].concat();
            let task = self.folder.join(format!("shard-{shard}.task"));
            Output::new(&task, &[])?.write(serde_json::Value::from(words).to_string())?;
        }
        Ok(())
    }

    fn is_busy(&mut self) -> Result<bool> {
        Ok(!files_in(self.folder, "task").is_empty())
    }

    /// The caller does that when this process ends.
    fn cancel(&mut self) -> Result<()> {
        Ok(())
    }
}
