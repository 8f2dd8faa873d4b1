//! The table that a resolver's learner is trained on.

use super::dataset::label_column;
use super::{Extractor, FeatureSet, POSITIVE, Pairing, Pairs, Usage, stack};
use crate::coref::Document;
use crate::coref::corpus::example::Example;
use crate::error::{Error, Result};
use crate::table::{Column, Dataset, Feature, Role, Split, partition};

/// A corpus without trees makes a hundred features constant, and a note names only the first.
const MOST_NAMED: usize = 20;
const MOST_NAMED_BRIEFLY: usize = 3;
/// How that note begins.
pub const CONSTANT_FEATURES: &str = "these features are constant in the training pairs";

/// A dataset of all-training rows, with only what a learner reads. A row is (document, group, label).
pub fn learning_table(features: Vec<Column>, rows: &[(usize, u32, bool)]) -> Dataset {
    let groups = rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).enumerate();
    let groups = groups.flat_map(|(group, rows)| std::iter::repeat_n(group as f64, rows.len()));
    let mut columns = vec![
        (
            Role::Document,
            Column::from_numbers("document", rows.iter().map(|row| row.0 as f64)),
        ),
        (Role::Group, Column::from_numbers("anaph_id", groups)),
    ];
    columns.extend(features.into_iter().map(|column| (Role::Feature, column)));
    columns.push((Role::Label, label_column(rows.iter().map(|row| row.2))));
    Dataset::new(columns, [rows.len(), 0, 0], Some(POSITIVE.to_string()))
}

pub fn training_table(examples: &[Example], pairs: Vec<Pairs>) -> Result<Dataset> {
    let mut rows = Vec::new();
    for (document, (Example { entities, .. }, pairs)) in examples.iter().zip(&pairs).enumerate() {
        rows.extend(
            pairs
                .pairs
                .iter()
                .map(|&(j, i)| (document, j, entities[j as usize] == entities[i as usize])),
        );
    }
    if !rows.iter().any(|row| row.2) {
        return Err(Error::failed(
            "no two mentions of the training documents corefer, so there is nothing to learn from",
        ));
    }
    Ok(learning_table(
        stack(pairs.iter().map(|pairs| pairs.columns.as_slice())),
        &rows,
    ))
}

/// The training pairs of some documents.
pub fn training_pairs(documents: &[&Document], set: FeatureSet) -> Result<Dataset> {
    let examples: Vec<Example> = documents
        .iter()
        .map(|document| Example::new(document))
        .collect();
    let (_, pairs) = Extractor::learn(Pairing::latest(set, 0), &Usage::all(set), &examples, 0)?;
    training_table(&examples, pairs)
}

/// Whether every training anaphor has a true antecedent, as under Soon's rule. Such pairs cannot teach "none".
pub fn is_sampled(data: &Dataset) -> bool {
    let rows = data.labelled_rows(Split::Train);
    let is_positive = |&at: &u32| {
        Some(data.label().code(rows[at as usize] as usize) as usize - 1) == data.positive_class()
    };
    partition::units(data.with_role(Role::Group), &rows)
        .iter()
        .all(|group| group.iter().any(is_positive))
}

/// The column that a name stands for, and the level if the name is a one-hot `column.level`.
fn find<'a>(data: &Dataset, name: &'a str) -> Result<(Feature, Option<&'a str>)> {
    let features = data.features();
    let column = |name: &str| {
        features
            .iter()
            .copied()
            .find(|feature| feature.source(data).name == name)
    };
    let mut levels = name
        .match_indices('.')
        .filter_map(|(dot, _)| Some((column(&name[..dot])?, Some(&name[dot + 1..]))));
    let found = column(name)
        .map(|feature| (feature, None))
        .or_else(|| levels.next());
    found.ok_or_else(|| {
        Error::unknown(
            "feature",
            name,
            features.iter().map(|feature| feature.name(data)),
        )
    })
}

/// The named features, in column order; with no names, all.
pub fn named(data: &Dataset, names: &[String]) -> Result<Vec<Feature>> {
    let feature = |name: &String| {
        let (feature, level) = find(data, name)?;
        let column = feature.source(data);
        let code = |level: &str| {
            column
                .code_of(level)
                .ok_or_else(|| Error::unknown("level", level, column.levels()))
        };
        Ok(Feature {
            level: level.map(code).transpose()?,
            ..feature
        })
    };
    let mut features = if names.is_empty() {
        data.features()
    } else {
        names.iter().map(feature).collect::<Result<_>>()?
    };
    features.sort_unstable();
    features.dedup();
    Ok(features)
}

/// Names those of `features` that have one value in all training rows, as some do where a corpus has no syntax.
pub fn constant_features(data: &Dataset, features: &[Feature]) -> Option<String> {
    let train: Vec<u32> = data.range(Split::Train).collect();
    let columns = features
        .iter()
        .filter(|feature| feature.level.is_none())
        .map(|feature| feature.source(data));
    let constant = columns.filter(|column| {
        column
            .counts(&train)
            .iter()
            .filter(|&&rows| rows > 0)
            .count()
            == 1
    });
    let names: Vec<&str> = constant.map(|column| column.name.as_str()).collect();
    let listed = crate::error::first_of(&names, MOST_NAMED);
    (!names.is_empty()).then(|| format!("{CONSTANT_FEATURES}: {listed}"))
}

/// Cuts that note to two lines, and leaves any other as it is.
pub fn abridge_constant_features(mut note: String) -> String {
    let cut = note.match_indices(", ").nth(MOST_NAMED_BRIEFLY - 1);
    if let Some((end, _)) = cut.filter(|_| note.starts_with(CONSTANT_FEATURES)) {
        note.replace_range(end.., " and more");
    }
    note
}
