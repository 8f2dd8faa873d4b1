//! `derive` and `subset`.

use std::path::PathBuf;

use clap::Args;

use super::datasets::Stored;
use crate::cli::arguments::{Names, ReadFlags, names};
use crate::cli::context::Context;
use crate::coref::Corpus;
use crate::error::Result;
use crate::experiment::derive;
use crate::report::Page;
use crate::report::views::dataset;
use crate::store::DataRef;
use crate::table::Dataset;
use crate::table::join::{JoinOptions, join};

/// Make a dataset with features of your own
#[derive(Args)]
#[command(
    after_help = "Example:\n  derive pairs --as mine --add 'near=sent_dist = 0 AND cand_ord < 3'"
)]
pub struct Derive {
    dataset: String,
    /// The new dataset's name
    #[arg(long = "as", value_name = "NAME")]
    name: String,
    /// A feature computed by SQL from any column but the label; may be repeated
    #[arg(long, value_name = "NAME=EXPRESSION", required_unless_present = "join")]
    add: Vec<String>,
    /// A table whose further columns become features, before any --add
    #[arg(long, value_name = "FILE", requires = "key")]
    join: Option<PathBuf>,
    /// The columns by which --join matches rows, such as anaph_mention,cand_mention
    #[arg(long, value_name = "COLUMNS", requires = "join")]
    key: Option<Names>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Derive {
    pub(super) fn reads_a_file(&self) -> bool {
        self.join.is_some()
    }

    /// The new dataset, and notes for the user.
    pub(super) fn dataset(
        &self,
        context: &Context,
        source: &DataRef,
    ) -> Result<(Dataset, Vec<String>)> {
        let (mut data, mut notes) = (Dataset::clone(&*context.lab.dataset(source)?), Vec::new());
        if let Some(file) = &self.join {
            let options = JoinOptions {
                file: file.clone(),
                keys: names(&self.key),
                reading: self.reading.options(),
            };
            notes = join(&mut data, &options)?;
        }
        self.add
            .iter()
            .try_for_each(|definition| derive::add_expression(&mut data, definition))?;
        Ok((data, notes))
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        let source = context.dataset(&self.dataset)?;
        let (data, notes) = self.dataset(context, &source)?;
        let old_width = context.lab.dataset(&source)?.columns.len();
        let derived = context
            .store()
            .put(&self.name, &data, context.lineage(Some(&source)))?;
        let mut page = dataset::summary(&derived, &data);
        let mut columns = dataset::columns(&data);
        columns.rows.drain(..old_width);
        page.table(columns);
        let constant = data.columns[old_width..]
            .iter()
            .filter(|column| column.distinct() < 2);
        page.warnings = notes
            .into_iter()
            .chain(
                constant
                    .map(|c| format!("'{}' has the same value in every row that has one", c.name)),
            )
            .collect();
        Ok(page)
    }
}

/// Keep the rows of a dataset, or the documents of a corpus, that meet a condition
#[derive(Args)]
#[command(
    after_help = "Example:\n  subset pairs --where \"genre IN ('news', 'bio')\" --as written"
)]
pub struct Subset {
    #[arg(value_name = "DATASET|CORPUS")]
    source: String,
    /// SQL over any column and `split`; for a corpus, over document, genre, split, words and mentions
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    condition: String,
    /// The subset's name
    #[arg(long = "as", value_name = "NAME")]
    name: String,
}

impl Subset {
    pub(super) fn dataset(&self, context: &Context, source: &DataRef) -> Result<Dataset> {
        derive::subset(&*context.lab.dataset(source)?, &self.condition)
    }

    pub(super) fn corpus(&self, context: &Context, source: &DataRef) -> Result<Corpus> {
        derive::corpus_subset(&*context.lab.load::<Corpus>(source)?, &self.condition)
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        match Stored::find(context, &self.source)? {
            Stored::Dataset(source) => {
                let data = self.dataset(context, &source)?;
                Ok(dataset::summary(
                    &context
                        .store()
                        .put(&self.name, &data, context.lineage(Some(&source)))?,
                    &data,
                ))
            }
            Stored::Corpus(source) => {
                let corpus = self.corpus(context, &source)?;
                dataset::corpus_summary(
                    context.store(),
                    &context
                        .store()
                        .put(&self.name, &corpus, context.lineage(Some(&source)))?,
                )
            }
        }
    }
}
