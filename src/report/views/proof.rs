//! The pages of `reproduce`, `cite` and `doctor`.

use std::path::Path;

use crate::error::Error;
use crate::experiment::Verdict;
use crate::report::format::Style;
use crate::report::{Page, Table};
use crate::store::row;
use crate::workspace::proof::{Checkup, Citation, Reproduced, Reproduction};

const DIGEST_SHOWN: usize = 16;

pub fn reproduction(reproduction: Reproduction, style: &Style) -> Page {
    let mut table = Table::new("runs", "", &["run", "kind", "children", "digest", "result"]);
    let (mut notes, mut failures) = (Vec::new(), reproduction.schema_faults);
    for Reproduced {
        run,
        children,
        verdict,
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
                "run {} differs only where a wrong result has been corrected since ({}); run it anew for today's",
                run.id,
                corrections.join("; ")
            )),
            Verdict::Differs(fault) | Verdict::CannotRun(fault) if failures.contains(&fault) => {}
            Verdict::Differs(fault) | Verdict::CannotRun(fault) => failures.push(fault),
        }
    }
    let mut page = Page::list(table);
    page.warn(notes);
    page.failure = (!failures.is_empty()).then(|| Error::failed(failures.join("\n")));
    page
}

/// What identifies a result, one fact a line.
pub fn citation(citation: &Citation) -> String {
    let run = &citation.run;
    let mut lines = vec![
        format!("UUID     {}", run.uuid),
        format!("digest   {}", run.digest.as_deref().unwrap_or("none yet")),
    ];
    lines.extend(
        citation
            .inputs
            .iter()
            .map(|uuid| format!("of run   {uuid}")),
    );
    lines.extend(
        citation
            .data
            .iter()
            .map(|data| format!("data     {} {}", data.hash, data.name)),
    );
    lines.push(format!(
        "version  coreflab {} ({})",
        run.version, run.revision
    ));
    lines.push(format!("command  coreflab {}", citation.command));
    lines.join("\n")
}

pub fn megabytes(bytes: i64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}

pub fn checkup(store: &Path, checkup: Checkup) -> Page {
    let Checkup {
        bytes,
        free_bytes,
        vector_kernels,
        ..
    } = checkup;
    let title = format!(
        "{}: {}, of which {} is free. Vector kernels: {vector_kernels}.",
        store.display(),
        megabytes(bytes),
        megabytes(free_bytes)
    );
    let faults: usize = checkup.checks.iter().map(|(_, faults)| faults.len()).sum();
    let mut page = Page::titled(title)
        .field("bytes", bytes)
        .field("free_bytes", free_bytes)
        .field("simd", vector_kernels)
        .field("faults", faults);
    let mut checks = Table::new("checks", "", &["check", "result"]);
    for (check, faults) in checkup.checks {
        checks
            .rows
            .extend(faults.is_empty().then(|| row![check, "ok"]));
        checks
            .rows
            .extend(faults.into_iter().map(|fault| row![check, fault]));
    }
    page.table(checks);
    page.table(Table::of("space", "", checkup.space));
    for id in checkup.interrupted_runs {
        page.warnings.push(format!(
            "run {id} is interrupted; `resume {id}` finishes it"
        ));
    }
    page.failure =
        (faults > 0).then(|| Error::failed(format!("faults found in the store: {faults}")));
    page
}
