//! The versions of the Python code behind a run's results.

use std::collections::BTreeMap;

use super::Run;
use crate::engine::lab::Lab;
use crate::engine::spec::Spec;
use crate::error::{Error, Result};
use crate::learn::python::current_versions;
use crate::store::RunRecord;
use crate::store::tables::PackageRow;

impl Run<'_> {
    /// Stores what the run's estimator has loaded so far. It comes before each result that outlasts a failure.
    pub fn emit_packages(&self) {
        let count = self.python.package_count();
        if self.job.spec.runs_python() && self.state().packages < count {
            for (name, version) in self.python.packages() {
                self.emit(PackageRow { name, version });
            }
            self.state().packages = count;
        }
    }
}

/// Such as `sklearn was 1.6.1 and is 1.7.0`, for each that has changed.
pub fn changes(then: &[PackageRow], today: &BTreeMap<String, String>) -> Option<String> {
    let change = |PackageRow { name, version }: &PackageRow| {
        let now = today.get(name).filter(|&now| now != version)?;
        Some(format!("{name} was {version} and is {now}"))
    };
    let changes = Vec::from_iter(then.iter().filter_map(change));
    (!changes.is_empty()).then(|| changes.join(", "))
}

impl Lab {
    /// Refuses to go on from steps or finished children that another version of an estimator gave.
    pub fn check_same_estimator(&self, record: &RunRecord) -> Result<()> {
        let mut waiting = vec![record.clone()];
        while let Some(run) = waiting.pop() {
            waiting.extend(self.store.children(run.id)?);
            let then: Vec<PackageRow> = self.store.rows(run.id)?;
            if then.is_empty() {
                continue;
            }
            for object in Spec::of(&run)?.python_objects() {
                let names = Vec::from_iter(then.iter().map(|row| row.name.as_str()));
                if let Some(changes) = changes(&then, &current_versions(&object, &names)?) {
                    return Err(Error::failed(format!(
                        "run {} has results from another version of its estimator: {changes}; \
                         restore that version, or start the run anew",
                        record.id
                    )));
                }
            }
        }
        Ok(())
    }
}
