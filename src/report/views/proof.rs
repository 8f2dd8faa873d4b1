//! The pages of `reproduce`, `cite`, `bundle` and `doctor`.

use std::path::Path;

use crate::error::Error;
use crate::experiment::Verdict;
use crate::report::format::Style;
use crate::report::{Page, Table};
use crate::store::{ContentKind, row};
use crate::workspace::bundle::Bundled;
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

pub fn bundle(path: &Path, bundled: Bundled) -> Page {
    let (path, runs) = (path.display().to_string(), bundled.runs);
    let first = match bundled.contents.is_empty() {
        true => "Once the same data are imported there, verify",
        false => "Verify",
    };
    let has_python = !bundled.packages.is_empty();
    let trust = if has_python { " --trust" } else { "" };
    let title = format!(
        "Wrote {runs} runs to {path}. {first} them with:\n  coreflab --db {path} reproduce --all{trust}"
    );
    let mut page = Page::titled(title).field("out", path).field("runs", runs);
    let columns = ["name", "kind", "rows", "documents", "ignored_columns"];
    let mut table = Table::new("contents", "The data that it holds", &columns);
    for content in bundled.contents {
        let is_dataset = content.kind == ContentKind::Dataset;
        let [rows, documents] = [is_dataset, !is_dataset].map(|has| has.then_some(content.size));
        let ignored = Some(content.ignored_columns).filter(|columns| !columns.is_empty());
        table.rows.push(row![
            content.name,
            content.kind.name(),
            rows,
            documents,
            ignored
        ]);
    }
    page.table(table.without_empty_columns());
    if has_python {
        let packages = bundled
            .packages
            .iter()
            .map(|(name, version)| format!("{name} {version}"));
        page.paragraph(format!(
            "Its estimators ran with {}.",
            Vec::from_iter(packages).join(", ")
        ));
    }
    if !bundled.withheld_choosers.is_empty() {
        let ids = Vec::from_iter(bundled.withheld_choosers.iter().map(i64::to_string)).join(", ");
        page.paragraph(format!(
            "It holds run {ids} only for having chosen features, and so without data; --with-ancestors adds those."
        ));
    }
    for name in bundled.absent {
        page.warnings.push(format!(
            "the bundle lacks the content of '{name}', since this store does too"
        ));
    }
    for module in bundled.local_modules {
        page.warnings.push(format!(
            "an estimator needs the Python module '{module}', which the bundle does not hold; send it along"
        ));
    }
    page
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
