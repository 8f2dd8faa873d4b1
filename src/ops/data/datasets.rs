//! `datasets`: what the store holds.

use clap::Args;

use crate::error::Result;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::Rows;

/// List the datasets, corpora and word vectors
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  datasets")]
pub struct DatasetsRequest {
    /// List the corpora alone, as CSV and JSON need
    #[arg(long)]
    corpora: bool,
}

/// The data that have names, each with its sizes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Contents {
    /// The tables.
    pub datasets: Rows,
    /// The corpora.
    pub corpora: Rows,
    /// The word vectors.
    pub vectors: Rows,
}

impl Operation for DatasetsRequest {
    type Answer = Contents;

    fn perform(&self, workspace: &Workspace) -> Result<Contents> {
        let store = workspace.store();
        Ok(Contents {
            datasets: store.list_datasets()?,
            corpora: store.list_corpora()?,
            vectors: store.list_vectors()?,
        })
    }

    fn page(&self, contents: Contents, context: &Context) -> Result<Page> {
        let corpora = Table::of("corpora", "Corpora", contents.corpora);
        let datasets = Table::of("datasets", "Datasets", contents.datasets);
        if self.corpora || context.style.is_for_programs() {
            return Ok(Page::list(if self.corpora { corpora } else { datasets }));
        }
        let mut page = Page::default();
        page.table(datasets.keeping(|table, at| table.columns[at] != "hash"));
        page.table(corpora);
        page.table(Table::of("vectors", "Word vectors", contents.vectors));
        if page.blocks.is_empty() {
            page.paragraph("Nothing is stored yet. See `help import`, or try `demo`.");
        }
        Ok(page)
    }
}
