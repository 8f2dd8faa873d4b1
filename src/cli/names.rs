//! The names that the store knows, for the line being typed. They are read on other threads, so that no key waits for the store.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use crate::error::Result;
use crate::ops::list::Workspace;
use crate::ops::runs::sql::query::QUERIES;
use crate::ops::runs::sql::virtual_tables::{columns, schema};
use crate::store::{ContentKind, RunFilter};

const RUNS_OFFERED: usize = 200;
/// How long the first key that needs a list waits for it. Later keys use the list once it is there.
const PATIENCE: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Contents(ContentKind),
    /// Of this dataset.
    Features(String),
    Tags,
    Queries,
    /// The latest ids, and all names.
    Runs,
    /// The command of the run that this refers to, if there is one.
    Run(String),
    Tables,
    /// Of this SQL table, or of all.
    Columns(Option<String>),
}

type Slot = Arc<OnceLock<BTreeSet<String>>>;

/// It lasts for one command, since the next may find other names.
pub struct Names {
    pub workspace: Workspace,
    slots: RefCell<BTreeMap<List, Slot>>,
}

impl Names {
    pub fn new(workspace: Workspace) -> Self {
        Self {
            workspace,
            slots: RefCell::default(),
        }
    }

    fn slot(&self, list: &List) -> Slot {
        let start = || {
            let (slot, (done, finished)) = (Slot::default(), mpsc::channel());
            let (filled, list, workspace) =
                (Arc::clone(&slot), list.clone(), self.workspace.clone());
            // Without a thread, the list is read at the next Tab.
            let _ = std::thread::Builder::new().spawn(move || {
                filled.get_or_init(|| read(&workspace, &list));
                let _ = done.send(());
            });
            let _ = finished.recv_timeout(PATIENCE);
            slot
        };
        Arc::clone(
            self.slots
                .borrow_mut()
                .entry(list.clone())
                .or_insert_with(start),
        )
    }

    /// Reads a list now, however long it takes.
    pub fn refresh(&self, list: &List) {
        let slot = Arc::new(read(&self.workspace, list).into());
        self.slots.borrow_mut().insert(list.clone(), slot);
    }

    pub fn has(&self, list: &List, name: &str) -> bool {
        match list {
            List::Runs => self.command_of(name).is_some(),
            _ => self
                .slot(list)
                .get()
                .is_some_and(|names| names.contains(name)),
        }
    }

    pub fn command_of(&self, run: &str) -> Option<String> {
        self.starting(&List::Run(run.to_string()), "", 1).pop()
    }

    /// The first few that start with `stem`, in order.
    pub fn starting(&self, list: &List, stem: &str, most: usize) -> Vec<String> {
        let slot = self.slot(list);
        let from_stem = (Bound::Included(stem), Bound::Unbounded);
        let later = slot
            .get()
            .into_iter()
            .flat_map(|names| names.range::<str, _>(from_stem));
        later
            .take_while(|name| name.starts_with(stem))
            .take(most)
            .cloned()
            .collect()
    }
}

/// A list that cannot be read is empty. The command that needs it will say why.
fn read(workspace: &Workspace, list: &List) -> BTreeSet<String> {
    BTreeSet::from_iter(try_to_read(workspace, list).unwrap_or_default())
}

fn try_to_read(workspace: &Workspace, list: &List) -> Result<Vec<String>> {
    let store = &workspace.lab().store;
    let lab = || Arc::new(workspace.lab().fresh());
    Ok(match list {
        List::Contents(kind) => store.names(*kind)?,
        List::Features(dataset) => store.column_names(dataset)?,
        List::Tags => store.all_tags()?,
        List::Queries => QUERIES.iter().map(|(name, _)| name.to_string()).collect(),
        List::Runs => {
            let recent = store.list_runs(&RunFilter {
                limit: Some(RUNS_OFFERED),
                with_children: true,
                ..RunFilter::default()
            })?;
            let ids = recent.iter().map(|listed| listed.run.id.to_string());
            let named = store
                .run_names()?
                .into_iter()
                .map(|name| format!("@{name}"));
            ids.chain(named).chain(["last".to_string()]).collect()
        }
        List::Run(reference) => vec![store.find_run(reference)?.command],
        List::Tables => schema(&lab())?
            .into_iter()
            .map(|table| table.name)
            .collect(),
        List::Columns(table) => columns(&lab(), table.as_deref())?,
    })
}
