//! `derive`, `subset` and `extract`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::arguments::{Names, names, within};
use crate::cli::context::Context;
use crate::cli::reading_flags::ReadFlags;
use crate::coref::features::FeatureSet;
use crate::error::Result;
use crate::experiment::limits;
use crate::report::Page;
use crate::report::views::dataset;
use crate::table::join::JoinOptions;
use crate::workspace::data::{DeriveRequest, ExtractRequest, SubsetRequest};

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
    /// Let / drop the remainder of whole numbers, as it did in stores of format 1
    #[arg(long)]
    integer_division: bool,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Derive {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let join = self.join.clone().map(|file| JoinOptions {
            file,
            keys: names(&self.key),
            reading: self.reading.options(),
        });
        let derived = context.workspace.derive(DeriveRequest {
            source: self.dataset.clone(),
            name: self.name.clone(),
            join,
            add: self.add.clone(),
            integer_division: self.integer_division,
        })?;
        let mut page = dataset::summary(&derived.dataset);
        page.table(dataset::columns(&derived.dataset.data, derived.old_columns));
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
    /// Let / drop the remainder of whole numbers, as it did in stores of format 1
    #[arg(long)]
    integer_division: bool,
}

impl Subset {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let subset = context.workspace.subset(SubsetRequest {
            source: self.source.clone(),
            name: self.name.clone(),
            condition: self.condition.clone(),
            integer_division: self.integer_division,
        })?;
        dataset::summary_of_either(context.lab(), &subset)
    }
}

/// Make a dataset of mention pairs from a corpus
#[derive(Args)]
#[command(after_help = "Example:\n  extract gum --features pronoun --as pairs")]
pub struct Extract {
    corpus: String,
    /// The pairs and their features
    #[arg(long, ignore_case = true)]
    features: FeatureSet,
    /// For pronoun and rich: add the columns of these word vectors (see `embed`)
    #[arg(long, value_name = "NAME")]
    vectors: Option<String>,
    /// The new dataset's name
    #[arg(long = "as", value_name = "NAME")]
    name: String,
    /// For soon: how many mentions back the dev and test pairs reach [default: 200]
    #[arg(long, value_name = "N", value_parser = within(limits::WINDOW))]
    window: Option<usize>,
}

impl Extract {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let extracted = context.workspace.extract(ExtractRequest {
            corpus: self.corpus.clone(),
            name: self.name.clone(),
            features: self.features,
            window: self.window,
            vectors: self.vectors.clone(),
        })?;
        let mut page = context.page(extracted.run)?;
        page.blocks = dataset::summary(&extracted.dataset).blocks;
        let reach = extracted.window.map_or(String::new(), |window| {
            format!(" Training pairs follow Soon's rule; the others reach {window} mentions back.")
        });
        page.paragraph(format!("Stored as '{}'.{reach}", self.name));
        Ok(page)
    }
}
