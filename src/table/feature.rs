//! What a ranking ranks and a model reads.

use super::{Column, Dataset};

/// A whole column, or the 0/1 indicator of one of its levels. The order is the dataset's column order.
///
/// An indicator is a view, so one-hot columns are never stored. It is numeric, and 0 where the level is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    /// An index into the dataset's columns.
    pub column: usize,
    /// The code of the level that is indicated.
    pub level: Option<u32>,
}

impl Feature {
    pub fn whole(column: usize) -> Self {
        Self {
            column,
            level: None,
        }
    }

    pub fn source(self, data: &Dataset) -> &Column {
        &data.columns[self.column]
    }

    /// The columns that `features` read. In a wide table, binding to these alone saves a pass over all names.
    pub fn sources<'a>(features: &[Self], data: &'a Dataset) -> impl Iterator<Item = &'a Column> {
        let runs = features.chunk_by(|a, b| a.column == b.column);
        runs.map(|run| run[0].source(data))
    }

    pub fn name(self, data: &Dataset) -> String {
        let column = self.source(data);
        match self.level {
            Some(code) => format!("{}.{}", column.name, column.value(code)),
            None => column.name.clone(),
        }
    }

    /// Puts in each categorical column's place one indicator for each level found in `rows`.
    pub fn one_hot(features: &[Self], data: &Dataset, rows: &[u32]) -> Vec<Self> {
        let mut expanded = Vec::new();
        for &feature in features {
            let column = feature.source(data);
            if column.is_numeric() || feature.level.is_some() {
                expanded.push(feature);
                continue;
            }
            let counts = column.counts(rows);
            let present = (1..counts.len() as u32).filter(|&code| counts[code as usize] > 0);
            expanded.extend(present.map(|code| Self {
                level: Some(code),
                ..feature
            }));
        }
        expanded
    }
}
