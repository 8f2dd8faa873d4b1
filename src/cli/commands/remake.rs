//! Makes again the derived tables that a bundle left out, once their source has been imported.

use std::path::Path;

use clap::Parser;

use super::{Command, Work};
use crate::cli::context::Context;
use crate::cli::grammar::Line;
use crate::error::Result;
use crate::experiment::Job;
use crate::store::{DataRef, RunRecord, Version};

/// What cannot be made is passed over; `reproduce` then names it.
pub(super) fn missing_data(context: &Context, run: &RunRecord) -> Result<()> {
    let store = context.store();
    for input in store.inputs(run.id)? {
        missing_data(context, &input)?;
    }
    for data in Job::of(run)?.data() {
        for [source, derived] in store.lineage(&data)?.array_windows() {
            if !store.has_blob(&derived.hash)? && store.has_blob(&source.hash)? {
                remake(
                    context,
                    &DataRef {
                        name: source.name.clone(),
                        hash: source.hash.clone(),
                    },
                    derived,
                )?;
            }
        }
    }
    Ok(())
}

/// A bundle may come from anyone, so only the commands that compute from stored data are repeated, and no name changes.
fn remake(context: &Context, source: &DataRef, derived: &Version) -> Result<()> {
    let words = shlex::split(&format!("coreflab {}", derived.command)).unwrap_or_default();
    let Ok(Line {
        command: Some(Command::Work(command)),
        globals,
    }) = Line::try_parse_from(words)
    else {
        return Ok(());
    };
    let (store, unnamed) = (context.store(), Path::new(""));
    let seed = globals
        .seed
        .and_then(|seeds| seeds.first().copied())
        .unwrap_or(1);
    match &*command {
        Work::Extract(extract) => store.put_unnamed(
            unnamed,
            &*extract.spec(source.clone())?.dataset(&context.lab, seed)?,
        ),
        Work::Derive(derive) if !derive.reads_a_file() => {
            store.put_unnamed(unnamed, &derive.dataset(context, source)?.0)
        }
        Work::Subset(subset) if derived.kind == "corpus" => {
            store.put_unnamed(unnamed, &subset.corpus(context, source)?)
        }
        Work::Subset(subset) => store.put_unnamed(unnamed, &subset.dataset(context, source)?),
        _ => return Ok(()),
    }
    .map(drop)
}
