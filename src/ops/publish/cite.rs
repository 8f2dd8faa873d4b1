//! `cite`: what identifies a result.

use std::fmt;

use clap::Args;

use crate::engine::{Job, Lab};
use crate::error::Result;
use crate::learn::python::without_pickles;
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::heading::heading;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::{DataRef, RunRecord};

/// Print what identifies a result: UUID, digest, data hash, version and command
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  cite last")]
#[non_exhaustive]
pub struct CiteRequest {
    /// A finished run
    pub run: RunName,
}

requires!(CiteRequest { run: RunName });

/// What identifies a result. It prints as one fact a line, without the bytes of a pickled estimator.
#[derive(Debug, Clone)]
pub struct Citation {
    /// Names the run in any store.
    pub uuid: String,
    /// The UUIDs of the runs that it reads.
    pub inputs: Vec<String>,
    /// What it and those runs read.
    pub data: Vec<DataRef>,
    /// The line that makes it again.
    pub command: String,
    run: RunRecord,
}

impl Citation {
    pub(super) fn of(lab: &Lab, run: RunRecord) -> Result<Self> {
        let line = lab.justified_job(&run)?.command_line();
        let (command, mut data, mut inputs) = (line.command(), line.data, Vec::new());
        for input in lab.store.inputs(run.id)? {
            let mut more = Job::of(&input)?.command_line().data;
            more.retain(|source| !data.contains(source));
            data.extend(more);
            inputs.push(input.uuid);
        }
        let uuid = run.uuid.clone();
        Ok(Self {
            uuid,
            inputs,
            data,
            command,
            run,
        })
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = &self.run;
        writeln!(out, "UUID     {}", self.uuid)?;
        writeln!(
            out,
            "digest   {}",
            run.digest.as_deref().unwrap_or("none yet")
        )?;
        for uuid in &self.inputs {
            writeln!(out, "of run   {uuid}")?;
        }
        for DataRef { name, hash } in &self.data {
            writeln!(out, "data     {hash} {name}")?;
        }
        writeln!(out, "version  coreflab {} ({})", run.version, run.revision)?;
        let command = without_pickles(&self.command);
        write!(out, "command  coreflab {command}")?;
        if command != self.command {
            write!(
                out,
                "\n         `history {:.13}` has the pickled estimator in full",
                self.uuid
            )?;
        }
        Ok(())
    }
}

impl Operation for CiteRequest {
    type Answer = Citation;

    fn perform(&self, workspace: &Workspace) -> Result<Citation> {
        Citation::of(&workspace.lab, workspace.finished(&self.run)?)
    }

    fn page(&self, citation: Citation, context: &Context) -> Result<Page> {
        let mut page = heading(context.lab(), &citation.run, false)?;
        page.listing(citation.to_string());
        Ok(page)
    }
}
