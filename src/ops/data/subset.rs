//! `subset`: the rows or documents that meet a condition.

use clap::Args;

use super::page::stored_page;
use super::stored::{Imported, ImportedCorpus, Stored};
use crate::engine::steps::{Expressions, Step, Subset};
use crate::error::Result;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::ContentKind;

/// Keep the rows of a dataset, or the documents of a corpus, that meet a condition
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  subset pairs --where \"genre IN ('news', 'bio')\" --as written"
)]
#[non_exhaustive]
pub struct SubsetRequest {
    /// What to take them from
    #[arg(value_name = "DATASET|CORPUS")]
    pub source: String,
    /// SQL over any column and `split`; for a corpus, over document, genre, split, words and mentions
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    pub condition: String,
    /// The subset's name
    #[arg(long = "as", value_name = "NAME")]
    pub name: String,
}

requires!(SubsetRequest {
    source: String,
    condition: String,
    name: String
});

impl Operation for SubsetRequest {
    type Answer = Stored;

    fn perform(&self, workspace: &Workspace) -> Result<Stored> {
        let (lab, found) = (&workspace.lab, workspace.store().find_either(&self.source)?);
        let draws = Expressions::may_draw(std::slice::from_ref(&self.condition));
        let subset = Subset {
            source: self.source.clone(),
            condition: self.condition.clone(),
            expressions: Expressions::new(workspace.seed_if(draws)?),
        };
        let (step, source) = (Step::Subset(subset.clone()), &found.data);
        if found.kind == ContentKind::Dataset {
            let data = subset.of_dataset(&*lab.dataset(source)?, false)?;
            let made = lab.put(&self.name, &data, &step, Some(source))?;
            return Ok(Stored::Dataset(Imported::new(made, data, Vec::new())));
        }
        let corpus = subset.of_corpus(&*lab.corpus(source)?, false)?;
        let made = lab.put(&self.name, &corpus, &step, Some(source))?;
        ImportedCorpus::listed(lab, made).map(Stored::Corpus)
    }

    fn page(&self, subset: Stored, _: &Context) -> Result<Page> {
        Ok(stored_page(&subset))
    }
}
