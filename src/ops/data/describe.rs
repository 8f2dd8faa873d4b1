//! `describe`: what a dataset or corpus holds, and where it came from.

use clap::Args;

use super::page::{lineage, named_columns, stored_page, with_label_type};
use super::stored::Stored;
use crate::error::Result;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::legend::Legend;
use crate::ops::workspace::Workspace;
use crate::render::Page;

/// Profile a dataset or corpus, and show its lineage
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  describe pairs")]
#[non_exhaustive]
pub struct DescribeRequest {
    /// Or a run on a table, for that table as the run had it
    #[arg(value_name = "DATASET|CORPUS")]
    pub name: String,
}

requires!(DescribeRequest { name: String });

impl Operation for DescribeRequest {
    type Answer = Stored;

    fn perform(&self, workspace: &Workspace) -> Result<Stored> {
        Stored::named(&workspace.lab, &self.name)
    }

    fn page(&self, stored: Stored, context: &Context) -> Result<Page> {
        let (mut page, lab) = (stored_page(&stored), context.lab());
        if let Stored::Dataset(dataset) = &stored {
            let legend = match context.style.is_for_programs() {
                true => Legend::default(),
                false => Legend::of_data(lab, &dataset.source())?,
            };
            let mut columns = named_columns(&dataset.data, 0, &legend);
            // The names of codes are not told anywhere else, so they stay whole.
            if legend.is_empty() {
                columns.cut_last_column(&context.style);
            }
            page.table(columns);
            page = with_label_type(page, dataset.data.classes(), dataset.label_type());
        }
        page.table(lineage(lab, &stored.source())?);
        Ok(page)
    }
}
