//! A parent's children, run as shards on other machines. A scheduler places them; this only cuts, retries and merges.
//!
//! Each round leaves `base.db` in a folder, with the parent and all that it needs. A shard copies that, resumes its
//! part of the parent, and leaves its own store in the folder.

mod caller;
mod slurm;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use super::values::Part;
use super::{Children, Lab};
use crate::error::{Error, Result};
use crate::store::{BundledData, RunRecord, Status};
use crate::{files, interrupt};

const BASE: &str = "base.db";
/// After so many rounds in a row that finish no run, another would not help.
const FRUITLESS_ROUNDS: usize = 3;
const POLL: Duration = Duration::from_millis(50);
const LOG_LINES_SHOWN: usize = 4;

/// Where shards run, and how many there are.
#[derive(Debug, Clone)]
pub struct Cluster {
    shards: usize,
    backend: Backend,
}

#[derive(Debug, Clone)]
enum Backend {
    Slurm(slurm::Options),
    /// The Python package, which watches this folder and hands each task to an executor.
    Caller(PathBuf),
}

impl FromStr for Cluster {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.splitn(3, ':');
        let (name, count) = (
            parts.next().unwrap_or_default(),
            parts.next().unwrap_or_default(),
        );
        let backend = match (name.trim().to_lowercase().as_str(), parts.next()) {
            ("slurm", None) => Some(Backend::Slurm(slurm::Options::Given(String::new()))),
            ("caller", Some(folder)) => Some(Backend::Caller(folder.into())),
            _ => None,
        };
        let shards = format!("1/{count}").parse().ok().map(|part: Part| part.of);
        let cluster = shards
            .zip(backend)
            .map(|(shards, backend)| Self { shards, backend });
        cluster.ok_or("expected slurm:N, with N shards from 1 to 10000")
    }
}

/// What runs shards. It may be asked of those that an earlier process submitted.
trait Scheduler {
    /// Each shard runs `coreflab` with its own `--db` and `--shard`, and then these `words`.
    fn submit(&mut self, shards: &BTreeSet<usize>, words: &[String]) -> Result<()>;

    /// Whether any shard is waiting or running. It is asked often.
    fn is_busy(&mut self) -> Result<bool>;

    fn cancel(&mut self) -> Result<()>;
}

impl Cluster {
    /// Adds the options of `--sbatch`.
    pub fn with_options(mut self, options: &str) -> Self {
        if let Backend::Slurm(given) = &mut self.backend {
            *given = slurm::Options::Given(options.to_string());
        }
        self
    }

    /// An executor belongs to a whole Python session, and leaves a run without children where it is.
    pub fn insists(&self) -> bool {
        matches!(self.backend, Backend::Slurm(_))
    }

    /// The one that an unfinished run was sent to.
    pub fn of_run(lab: &Lab, run: &RunRecord) -> Option<Self> {
        let (shards, options) = slurm::recall(&folder_beside(lab, run))?;
        let cluster: Self = format!("slurm:{shards}").parse().ok()?;
        Some(Self {
            backend: Backend::Slurm(options),
            ..cluster
        })
    }

    /// Brings the finished `children` of `parent` into the store. `trust` lets the shards run stored Python code.
    pub(super) fn run(
        &self,
        lab: &Lab,
        parent: &RunRecord,
        children: &Children,
        trust: bool,
    ) -> Result<()> {
        let (folder, mut scheduler): (_, Box<dyn Scheduler>) = match &self.backend {
            Backend::Slurm(options) => {
                let folder = folder_beside(lab, parent);
                (
                    folder.clone(),
                    Box::new(slurm::Slurm::new(folder, parent, self.shards, options)?),
                )
            }
            Backend::Caller(folder) => (
                folder.clone(),
                Box::new(caller::Caller::new(folder, self.shards)),
            ),
        };
        let mut words = Vec::from_iter(trust.then(|| "--trust".to_string()));
        words.extend(["resume".to_string(), parent.uuid.clone()]);
        let rounds = Rounds {
            lab,
            parent,
            children,
            folder: &folder,
        };
        let outcome = rounds.repeat(scheduler.as_mut(), self.shards, &words);
        match &outcome {
            Ok(()) => drop(std::fs::remove_dir_all(&folder)),
            // After a lost login the shards go on, and `resume` collects them.
            Err(Error::Interrupted) if !interrupt::was_terminated() => scheduler.cancel()?,
            // Nothing was ever submitted.
            Err(_) if self.insists() && slurm::recall(&folder).is_none() => {
                drop(std::fs::remove_dir_all(&folder))
            }
            Err(_) => {}
        }
        outcome
    }
}

/// A store may come from anyone, so only the hex digits of a UUID go into a name.
fn short_name(run: &RunRecord) -> String {
    run.uuid
        .chars()
        .filter(char::is_ascii_hexdigit)
        .take(12)
        .collect()
}

fn folder_beside(lab: &Lab, run: &RunRecord) -> PathBuf {
    files::with_suffix(lab.store.path(), &format!(".shards-{}", short_name(run)))
}

/// The files in a folder that have this ending, in order.
fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.retain(|path| files::ending(path) == ending && !path.ends_with(BASE));
    paths.sort_unstable();
    paths
}

struct Rounds<'a> {
    lab: &'a Lab,
    parent: &'a RunRecord,
    children: &'a Children,
    folder: &'a Path,
}

impl Rounds<'_> {
    /// Submits the shards that still have work, until none has.
    fn repeat(&self, scheduler: &mut dyn Scheduler, count: usize, words: &[String]) -> Result<()> {
        let (mut left_before, mut fruitless) = (None, 0);
        loop {
            let left = self.wait(scheduler)?;
            let shards = BTreeSet::from_iter(left.iter().map(|position| position % count + 1));
            let Some(&first) = shards.first() else {
                return Ok(());
            };
            fruitless = if left_before == Some(left.len()) {
                fruitless + 1
            } else {
                0
            };
            if fruitless == FRUITLESS_ROUNDS {
                return Err(self.stalled(first, left.len()));
            }
            if left_before.replace(left.len()).is_some() {
                self.lab.tell(&format!(
                    "{} shard(s) ended unfinished, and are submitted again",
                    shards.len()
                ));
            }
            self.write_base()?;
            scheduler.submit(&shards, words)?;
        }
    }

    /// Merges each shard as it ends. Gives the positions of the children that are left when all have.
    fn wait(&self, scheduler: &mut dyn Scheduler) -> Result<BTreeSet<usize>> {
        let (total, mut left) = (self.children.jobs.len(), self.left()?);
        loop {
            interrupt::check()?;
            self.lab.progress("runs", total - left.len(), Some(total));
            // It is asked first, since a shard writes its store before it ends.
            let is_busy = scheduler.is_busy()?;
            for shard in files_in(self.folder, "db") {
                self.collect(&shard)?;
                left = self.left()?;
                self.fail_with_a_child(scheduler)?;
            }
            if !is_busy {
                return Ok(left);
            }
            std::thread::sleep(POLL);
        }
    }

    /// A shard that cannot be merged is set aside, and counts as lost.
    fn collect(&self, shard: &Path) -> Result<()> {
        let merged = self.lab.store.merge(&[shard]);
        interrupt::check()?;
        let cleared = match merged {
            Ok(_) => std::fs::remove_file(shard),
            Err(fault) => {
                self.lab.tell(&format!(
                    "a shard is set aside, since it cannot be merged ({fault})"
                ));
                std::fs::rename(shard, shard.with_extension("unmerged"))
            }
        };
        cleared.map_err(|cause| Error::in_file(shard, cause))
    }

    fn left(&self) -> Result<BTreeSet<usize>> {
        let mut left = BTreeSet::from_iter(0..self.children.jobs.len());
        for child in self.lab.store.children(self.parent.id)? {
            if child.status == Status::Done
                || (child.status == Status::Failed && self.children.may_fail)
            {
                left.remove(&child.position);
            }
        }
        Ok(left)
    }

    /// A child's own failure would only repeat itself.
    fn fail_with_a_child(&self, scheduler: &mut dyn Scheduler) -> Result<()> {
        let mut children = self.lab.store.children(self.parent.id)?.into_iter();
        match children.find(|child| child.status == Status::Failed && !self.children.may_fail) {
            Some(child) => {
                scheduler.cancel()?;
                self.lab.store.mark_for_retry(child.id)?;
                Err(Error::failed(child.error.unwrap_or_default()))
            }
            None => Ok(()),
        }
    }

    fn write_base(&self) -> Result<()> {
        let (store, base) = (&self.lab.store, self.folder.join(BASE));
        let _ = std::fs::remove_file(&base);
        let runs = store.runs_needed_by(&[self.parent.id])?;
        store
            .bundle(
                &runs,
                &BTreeSet::new(),
                BTreeSet::new(),
                BundledData::WithAncestors,
                &base,
            )
            .map(drop)
    }

    fn stalled(&self, shard: usize, left: usize) -> Error {
        let log = crate::text::read(&self.folder.join(format!("shard-{shard}.log")), None);
        let log = log.unwrap_or_else(|_| {
            format!("nothing; can the nodes write to {}?", self.folder.display())
        });
        let lines = Vec::from_iter(log.lines());
        Error::Transient(format!(
            "{FRUITLESS_ROUNDS} rounds of shards have finished none of the last {left} runs; once the cause is \
             mended, `resume {}` goes on. Shard {shard} said: {}",
            self.parent.id,
            lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n")
        ))
    }
}
