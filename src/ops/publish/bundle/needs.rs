//! Which runs and contents a bundle must hold.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::Spec;
use crate::engine::steps::PairSource;
use crate::error::Result;
use crate::ops::apply::documents::ApplyDocuments;
use crate::ops::apply::model::ModelRef;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::output::data_of;
use crate::ops::workspace::Workspace;
use crate::store::{DataRef, RunRecord};

/// These runs, their children and the runs whose results they use, at any depth. A run's choosers are none of those.
fn runs_used_by(workspace: &Workspace, ids: &[i64]) -> Result<Vec<RunRecord>> {
    let (mut used, mut unvisited) = (BTreeMap::new(), ids.to_vec());
    while let Some(id) = unvisited.pop() {
        if used.contains_key(&id) {
            continue;
        }
        let (run, children) = (workspace.store().run(id)?, workspace.store().children(id)?);
        let mut inputs = workspace.store().inputs(id)?;
        // A parent lists its children's inputs too. A run that is also used is listed once more, or by a child.
        for reader in children.iter().chain([&run]) {
            for chooser in Spec::of(reader)?.choosers() {
                if let Some(at) = inputs.iter().position(|input| input.uuid == chooser.uuid) {
                    inputs.remove(at);
                }
            }
        }
        unvisited.extend(children.iter().chain(&inputs).map(|next| next.id));
        used.insert(id, run);
    }
    Ok(used.into_values().collect())
}

/// The runs that these need only because of a chooser, and that rest on data which no used run reads.
pub fn choosers_of_other_data(workspace: &Workspace, ids: &[i64]) -> Result<BTreeSet<i64>> {
    let used = runs_used_by(workspace, ids)?;
    let read = BTreeSet::from_iter(data_of(&used)?.into_iter().map(|data| data.hash));
    let used = BTreeSet::from_iter(used.iter().map(|run| run.id));
    let mut choosers = BTreeSet::new();
    for run in workspace.store().runs_needed_by(ids)? {
        if !used.contains(&run.id) {
            let its_data = data_of(&runs_used_by(workspace, &[run.id])?)?;
            choosers.extend(
                its_data
                    .iter()
                    .any(|data| !read.contains(&data.hash))
                    .then_some(run.id),
            );
        }
    }
    Ok(choosers)
}

/// Applying a resolver of stored pairs extracts pairs again, and so reads more than its spec names.
pub fn extraction_repeated_by(workspace: &Workspace, spec: &Spec) -> Result<Vec<DataRef>> {
    let Some(ModelRef::Run(model)) = spec.get::<ApplyDocuments>().map(|apply| &apply.model) else {
        return Ok(Vec::new());
    };
    let model = Spec::of(&workspace.lab.record(model)?)?;
    let Some(pairs) = model
        .acting_as::<Resolve>()
        .and_then(|resolver| resolver.pairs.table.as_ref())
    else {
        return Ok(Vec::new());
    };
    let source = PairSource::of(&workspace.lab, pairs)?;
    Ok([source.corpus, source.pairs]
        .into_iter()
        .chain(source.extraction.vectors)
        .collect())
}
