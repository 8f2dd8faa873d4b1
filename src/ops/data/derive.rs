//! `derive`: a dataset with a user's own features.

use std::path::PathBuf;

use clap::Args;

use super::page::{dataset_page, named_columns};
use super::stored::Imported;
use crate::engine::steps::{Derive, Expressions, Recipe, Step};
use crate::error::{Error, Result};
use crate::ops::flags::reading::TableReading;
use crate::ops::flags::{ArgExt, Names, names};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::legend::Legend;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::table::join::JoinOptions;
use crate::table::{Dataset, Role};

/// Make a dataset with features of your own
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "5 / 2 is 2.5. With //, two whole numbers drop the remainder, as in SQLite.\n\nExample:\n  derive pairs --as mine --add 'near=sent_dist = 0 AND cand_ord < 3'"
)]
#[non_exhaustive]
pub struct DeriveRequest {
    /// The dataset to start from
    pub dataset: String,
    /// The new dataset's name
    #[arg(long = "as", value_name = "NAME")]
    pub name: String,
    /// A feature computed by SQL from any column but the label, which only lag(LABEL) OVER (ORDER BY TIME) reads; may be repeated
    #[arg(long, value_name = "NAME=EXPRESSION", required_unless_present = "join")]
    pub add: Vec<String>,
    /// A table whose further columns become features, before any --add
    #[arg(long, value_name = "FILE", requires = "key")]
    pub join: Option<PathBuf>,
    /// The columns by which --join matches rows, such as anaph_mention,cand_mention
    #[arg(long, value_name = "COLUMNS", requires = "join", value_parser = names, optional())]
    pub key: Names,
    /// How the file of `join` is read.
    #[command(flatten)]
    pub reading: TableReading,
}

requires!(DeriveRequest {
    dataset: String,
    name: String
});

/// A dataset that has been derived.
#[derive(Debug, Clone)]
pub struct Derived {
    /// The new dataset.
    pub dataset: Imported,
    /// How many of its columns the source had.
    old_columns: usize,
}

impl Operation for DeriveRequest {
    type Answer = Derived;

    fn perform(&self, workspace: &Workspace) -> Result<Derived> {
        if self.join.is_some() == self.key.is_empty()
            || (self.join.is_none() && self.add.is_empty())
        {
            return Err(Error::usage("give --add, or --join with its --key"));
        }
        let source = workspace.store().find::<Dataset>(&self.dataset)?;
        let join = |file| JoinOptions {
            file,
            keys: self.key.clone(),
            reading: self.reading.options(),
        };
        let derive = Derive {
            source: self.dataset.clone(),
            join: self.join.clone().map(join).map(Box::new),
            expressions: Expressions::new(workspace.seed_if(Expressions::may_draw(&self.add))?),
            add: self.add.clone(),
        };
        let old = workspace.lab.dataset(&source)?;
        if old.with_role(Role::Time).is_some() {
            Recipe::of(&workspace.lab, &source)?.admit(&self.add, &old)?;
        }
        let (data, mut notes) = derive.apply(&old, false)?;
        let old_columns = old.columns.len();
        for column in data.columns[old_columns..]
            .iter()
            .filter(|column| column.distinct() < 2)
        {
            notes.push(format!(
                "'{}' has the same value in every row that has one",
                column.name
            ));
        }
        let made = workspace
            .lab
            .put(&self.name, &data, &Step::Derive(derive), Some(&source))?;
        let dataset = Imported::new(made, data, notes);
        Ok(Derived {
            dataset,
            old_columns,
        })
    }

    fn page(&self, derived: Derived, _: &Context) -> Result<Page> {
        let mut page = dataset_page(&derived.dataset);
        page.table(named_columns(
            &derived.dataset.data,
            derived.old_columns,
            &Legend::default(),
        ));
        Ok(page)
    }
}
