//! `reproduce`: runs that are run again, and compared with what they stored.

use clap::Args;

use super::bundle::needs::choosers_of_other_data;
use crate::engine::Verdict;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::format::Style;
use crate::render::{Page, Table};
use crate::store::{RunRecord, row};

const DIGEST_SHOWN: usize = 16;

/// Run again from the store alone, and compare every stored row
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  reproduce last")]
#[non_exhaustive]
pub struct ReproduceRequest {
    /// Finished runs
    #[arg(value_name = "RUN", required_unless_present = "all")]
    pub runs: Vec<RunName>,
    /// Every finished run
    #[arg(long, conflicts_with = "runs")]
    pub all: bool,
}

/// What running some runs again has shown.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reproduction {
    /// Each run, with its verdict.
    pub runs: Vec<Reproduced>,
    /// The choosers that a bundle holds without their data, and that cannot run.
    pub passed_over: Vec<i64>,
    /// Redefined views and added triggers, by which other tools could be misled about these runs.
    pub schema_faults: Vec<String>,
}

/// One run that has been run again.
#[derive(Debug, Clone)]
pub struct Reproduced {
    /// Its id.
    pub id: i64,
    /// It covers the run's children too.
    pub verdict: Verdict,
    children: usize,
    run: RunRecord,
}

impl Workspace {
    /// Runs a finished run again from the store alone, with its children, and compares all that it stored.
    pub fn reproduce(&self, run: i64) -> Result<Verdict> {
        let request = ReproduceRequest {
            runs: vec![run.into()],
            all: false,
        };
        let mut found = self.reproduce_runs(&request)?;
        let altered = found.schema_faults.into_iter().next().map(Verdict::Differs);
        Ok(altered.unwrap_or_else(|| found.runs.remove(0).verdict))
    }
}

impl Operation for ReproduceRequest {
    type Answer = Reproduction;

    fn perform(&self, workspace: &Workspace) -> Result<Reproduction> {
        let runs: Vec<RunRecord> = match self.all {
            false if self.runs.is_empty() => return Err(Error::usage("give the runs, or --all")),
            false => self
                .runs
                .iter()
                .map(|run| workspace.finished(run))
                .collect::<Result<_>>()?,
            true => workspace.store().finished_roots()?,
        };
        if runs.is_empty() {
            let path = workspace.path().display();
            return Err(Error::failed(format!(
                "{path} has no finished runs; check --db"
            )));
        }
        let whole = Vec::from_iter(runs.iter().filter(|run| !run.withheld).map(|run| run.id));
        let choosers = match self.all && whole.len() < runs.len() {
            // A spec that cannot be read gets its own verdict.
            true => choosers_of_other_data(workspace, &whole).unwrap_or_default(),
            false => Default::default(),
        };
        let reproduce = |run: RunRecord| {
            // A lab for each, so that memory does not grow with the store.
            let verdict = workspace.lab.fresh().reproduce(&run)?;
            interrupt::check()?;
            let children = workspace.store().children(run.id)?.len();
            Ok(Reproduced {
                id: run.id,
                run,
                children,
                verdict,
            })
        };
        let mut runs: Vec<_> = runs.into_iter().map(reproduce).collect::<Result<_>>()?;
        let passed_over = runs.extract_if(.., |Reproduced { run, verdict, .. }| {
            run.withheld && choosers.contains(&run.id) && matches!(verdict, Verdict::CannotRun(_))
        });
        Ok(Reproduction {
            passed_over: passed_over.map(|passed| passed.run.id).collect(),
            runs,
            schema_faults: workspace.store().schema_faults(),
        })
    }

    fn page(&self, found: Reproduction, context: &Context) -> Result<Page> {
        Ok(reproduction(found, &context.style))
    }
}

fn reproduction(reproduction: Reproduction, style: &Style) -> Page {
    let mut table = Table::new("runs", "", &["run", "kind", "children", "digest", "result"]);
    let (mut notes, mut failures) = (Vec::new(), reproduction.schema_faults);
    for Reproduced {
        run,
        children,
        verdict,
        ..
    } in reproduction.runs
    {
        let shown = if style.is_for_programs() {
            usize::MAX
        } else {
            DIGEST_SHOWN
        };
        let digest = run
            .digest
            .map(|digest| String::from_iter(digest.chars().take(shown)));
        table
            .rows
            .push(row![run.id, run.kind, children, digest, verdict.name()]);
        match verdict {
            Verdict::Identical => {}
            Verdict::Corrected(corrections) => notes.push(format!(
                "run {} differs only where a wrong result has been corrected since ({}); coreflab {} gives the stored result, and a new run today's",
                run.id,
                corrections.join("; "),
                run.version
            )),
            Verdict::Differs(fault) | Verdict::CannotRun(fault) if failures.contains(&fault) => {}
            Verdict::Differs(fault) | Verdict::CannotRun(fault) => failures.push(fault),
        }
    }
    notes.extend(reproduction.passed_over.iter().map(|id| {
        format!("run {id} is passed over: it is here without its data, only because it chose another run's features; `reproduce {id}` says what it needs")
    }));
    let mut page = Page::list(table);
    page.warn(notes);
    page.failure = (!failures.is_empty()).then(|| Error::failed(failures.join("\n")));
    page
}
