//! Shards as a Slurm job array. The array is found again by its name, so no job id need be kept.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{Scheduler, short_name};
use crate::engine::words::{quote, split_words};
use crate::error::{Error, Result};
use crate::files::Output;
use crate::store::RunRecord;

/// Holds the number of shards, and on the next line the options.
const SETTINGS: &str = "slurm.txt";
const SCRIPT: &str = "shard.sh";
/// The controller is asked less often as a job goes on, since all users share it.
const SHORTEST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A busy controller may fail to answer now and then.
const UNANSWERED: usize = 5;

/// What `--sbatch` gave.
#[derive(Debug, Clone)]
pub(super) enum Options {
    Given(String),
    /// Those of an earlier command. A file beside a store may come from anyone, so they are shown and never run.
    Recalled(String),
}

pub(super) fn recall(folder: &Path) -> Option<(String, Options)> {
    let text = crate::text::read(&folder.join(SETTINGS), None).ok()?;
    let (count, options) = text.split_once('\n')?;
    let options = match options.trim() {
        "" => Options::Given(String::new()),
        options => Options::Recalled(options.to_string()),
    };
    Some((count.to_string(), options))
}

pub(super) struct Slurm<'a> {
    folder: PathBuf,
    name: String,
    run: i64,
    count: usize,
    options: &'a Options,
    started: Instant,
    next_question: Instant,
    unanswered: usize,
}

impl<'a> Slurm<'a> {
    pub fn new(
        folder: PathBuf,
        run: &RunRecord,
        count: usize,
        options: &'a Options,
    ) -> Result<Self> {
        let slurm = Self {
            folder,
            name: format!("coreflab-{}", short_name(run)),
            run: run.id,
            count,
            options,
            started: Instant::now(),
            next_question: Instant::now(),
            unanswered: 0,
        };
        // Without Slurm, no folder is left behind that would send `resume` to it.
        slurm
            .is_queued()
            .map_err(|fault| match slurm.folder.exists() {
                true => Error::failed(format!(
                    "{fault}; or, to finish the run here, remove {}",
                    slurm.folder.display()
                )),
                false => fault,
            })?;
        std::fs::create_dir_all(&slurm.folder)
            .map_err(|cause| Error::in_file(&slurm.folder, cause))?;
        Ok(slurm)
    }

    fn is_queued(&self) -> Result<bool> {
        let jobs = output_of(Command::new("squeue").args([
            "--me",
            "--noheader",
            "--format=%i",
            "--name",
            &self.name,
        ]))?;
        Ok(!jobs.trim().is_empty())
    }

    fn write(&self, name: &str, content: &str) -> Result<()> {
        Output::new(&self.folder.join(name), &[])?.write(content)
    }
}

impl Scheduler for Slurm<'_> {
    fn submit(&mut self, shards: &BTreeSet<usize>, words: &[String]) -> Result<()> {
        let options = match self.options {
            Options::Given(options) => options,
            Options::Recalled(options) => {
                let (run, count, options) = (self.run, self.count, quote(options));
                return Err(Error::failed(format!(
                    "run {run} has shards left, and they had options of their own; to submit them as before, type\n  \
                     resume {run} --cluster slurm:{count} --sbatch {options}"
                )));
            }
        };
        let unclosed = || Error::usage("a quote in --sbatch is not closed");
        let program = std::env::current_exe()
            .map_err(|cause| Error::failed(format!("cannot find coreflab itself: {cause}")))?;

        self.write(SCRIPT, include_str!("shard.sh"))?;
        let array = Vec::from_iter(shards.iter().map(usize::to_string)).join(",");
        let logs = self.folder.display().to_string().replace('%', "%%");
        let mut sbatch = Command::new("sbatch");
        // Of two equal options the later wins, so the user's come first.
        sbatch.args(split_words(options).ok_or_else(unclosed)?);
        sbatch
            .arg(format!("--job-name={}", self.name))
            .arg(format!("--array={array}"));
        sbatch
            .arg(format!("--output={logs}/shard-%a.log"))
            .arg(self.folder.join(SCRIPT));
        output_of(
            sbatch
                .arg(&self.folder)
                .arg(self.count.to_string())
                .arg(program)
                .args(words),
        )?;
        self.started = Instant::now();
        self.write(SETTINGS, &format!("{}\n{options}\n", self.count))
    }

    fn is_busy(&mut self) -> Result<bool> {
        if Instant::now() < self.next_question {
            return Ok(true);
        }
        self.next_question =
            Instant::now() + (self.started.elapsed() / 10).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        let answer = self.is_queued();
        self.unanswered = if answer.is_err() {
            self.unanswered + 1
        } else {
            0
        };
        answer.or_else(|fault| {
            if self.unanswered < UNANSWERED {
                Ok(true)
            } else {
                Err(fault)
            }
        })
    }

    fn cancel(&mut self) -> Result<()> {
        output_of(Command::new("scancel").args(["--name", &self.name])).map(drop)
    }
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    // In a group of its own it does not get the terminal's Ctrl-C, which could leave a job submitted and unknown.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|cause| {
        Error::failed(format!(
            "cannot run Slurm's {program} ({cause}); use --cluster on a login node"
        ))
    })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(Error::failed(format!(
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}
