//! `features`: a feature set, as its declarations describe it.

use clap::Args;

use crate::coref::features::{Entry, FeatureSet, Group, Source, Stage};
use crate::error::Result;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::row;

/// List a set of pair features, with their groups, meanings and values
#[derive(Args, Debug, Clone)]
#[command(after_help = "Example:\n  features rich")]
#[non_exhaustive]
pub struct FeaturesRequest {
    /// The set
    #[arg(ignore_case = true)]
    pub set: FeatureSet,
    /// Also list the group that word vectors add
    #[arg(long)]
    pub vectors: bool,
}

impl FeaturesRequest {
    /// Without the group that word vectors add.
    pub fn new(set: FeatureSet) -> Self {
        Self {
            set,
            vectors: false,
        }
    }
}

/// One column of a feature set.
#[derive(Debug, Clone)]
pub struct PairFeature {
    /// The column's name.
    pub name: String,
    /// The group that `use`, `without` and `ablate` know it by.
    pub group: &'static str,
    /// What kind of value it has.
    pub kind: &'static str,
    /// What it tells of a pair.
    pub meaning: String,
    /// What its codes stand for.
    pub values: String,
    order: Group,
}

impl Operation for FeaturesRequest {
    type Answer = Vec<PairFeature>;

    fn perform(&self, _: &Workspace) -> Result<Self::Answer> {
        let feature = |entry: Entry| PairFeature {
            name: entry.name,
            group: entry.group.name(),
            kind: entry.values.kind(),
            meaning: entry.meaning,
            values: entry.values.legend(),
            order: entry.group,
        };
        Ok(self
            .set
            .with_vectors_if(self.vectors)
            .entries()
            .into_iter()
            .map(feature)
            .collect())
    }

    fn page(&self, mut features: Self::Answer, context: &Context) -> Result<Page> {
        if context.style.is_for_programs() {
            return Ok(Page::list(feature_table(features)));
        }
        features.sort_by_key(|feature| feature.order);
        let (mut page, set) = (Page::default(), self.set.with_vectors_if(self.vectors));
        page.table(group_table(set));
        page.table(feature_table(features));
        page.table(source_table(set.sources()));
        Ok(page)
    }
}

fn feature_table(features: Vec<PairFeature>) -> Table {
    let line = |of: PairFeature| row![of.name, of.group, of.kind, of.meaning, of.values];
    let columns = ["name", "group", "kind", "meaning", "values"];
    Table::new("features", "Features", &columns).with_rows(features.into_iter().map(line))
}

fn group_table(set: FeatureSet) -> Table {
    let groups = set.groups().into_iter();
    let rows = groups.map(|(group, names)| row![group.name(), names.len(), group.meaning()]);
    Table::new("groups", "Groups", &["group", "features", "meaning"]).with_rows(rows)
}

fn source_table(sources: Vec<(Stage, Source)>) -> Table {
    let line = |(stage, source): (Stage, Source)| {
        row![stage.name(), source.meaning, source.features.join(", ")]
    };
    let title = "What else a resolver reads, if these features are in use";
    Table::new("sources", title, &["stage", "source", "features"])
        .with_rows(sources.into_iter().map(line))
}
