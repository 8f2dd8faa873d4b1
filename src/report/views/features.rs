//! A feature set, as its declarations describe it.

use crate::coref::features::{Entry, FeatureSet, Source, Stage};
use crate::report::format::Style;
use crate::report::{Page, Table};
use crate::store::row;

pub fn features(set: FeatureSet, style: &Style) -> Page {
    let mut entries = set.entries();
    if style.is_for_programs() {
        return Page::list(feature_table(entries));
    }
    entries.sort_by_key(|entry| entry.group);
    let mut page = Page::default();
    page.table(group_table(set));
    page.table(feature_table(entries));
    page.table(source_table(set.sources()));
    page
}

fn group_table(set: FeatureSet) -> Table {
    let groups = set.groups().into_iter();
    let rows = groups.map(|(group, names)| row![group.name(), names.len(), group.meaning()]);
    Table::new("groups", "Groups", &["group", "features", "meaning"]).with_rows(rows)
}

fn feature_table(entries: Vec<Entry>) -> Table {
    let line = |Entry {
                    name,
                    group,
                    meaning,
                    values,
                }| row![name, group.name(), values.kind(), meaning, values.legend()];
    let columns = ["name", "group", "kind", "meaning", "values"];
    Table::new("features", "Features", &columns).with_rows(entries.into_iter().map(line))
}

fn source_table(sources: Vec<(Stage, Source)>) -> Table {
    let line = |(stage, source): (Stage, Source)| {
        row![stage.name(), source.meaning, source.features.join(", ")]
    };
    let title = "What else a resolver reads, if these features are in use";
    Table::new("sources", title, &["stage", "source", "features"])
        .with_rows(sources.into_iter().map(line))
}
