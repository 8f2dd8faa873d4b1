//! Collects feature values into columns.

use super::values::UNDEFINED;
use crate::table::{Column, ColumnBuilder};

/// Takes the features of one row. Every row gives the same features in the same order.
pub trait FeatureSink {
    fn count(&mut self, name: &str, value: usize);

    /// An empty level is written `undef`.
    fn level(&mut self, name: &str, level: &str);

    fn flag(&mut self, name: &str, holds: bool) {
        self.count(name, usize::from(holds));
    }
}

#[derive(Default)]
pub struct Columns {
    builders: Vec<ColumnBuilder>,
    at: usize,
}

impl Columns {
    /// One row for each item. No items give no columns.
    pub fn of<T>(
        items: impl IntoIterator<Item = T>,
        mut describe: impl FnMut(T, &mut Self),
    ) -> Vec<Column> {
        let mut columns = Self::default();
        for item in items {
            columns.at = 0;
            describe(item, &mut columns);
        }
        columns
            .builders
            .into_iter()
            .map(ColumnBuilder::finish)
            .collect()
    }

    fn next(&mut self, name: &str, new: fn(&str) -> ColumnBuilder) -> &mut ColumnBuilder {
        if self.at == self.builders.len() {
            self.builders.push(new(name));
        }
        self.at += 1;
        &mut self.builders[self.at - 1]
    }

    pub fn number(&mut self, name: &str, value: f64) {
        self.next(name, ColumnBuilder::numeric).push_number(value);
    }
}

impl FeatureSink for Columns {
    fn count(&mut self, name: &str, value: usize) {
        self.number(name, value as f64);
    }

    fn level(&mut self, name: &str, level: &str) {
        self.next(name, ColumnBuilder::categorical)
            .push_level(if level.is_empty() { UNDEFINED } else { level });
    }
}

/// One document's pairs of mentions, and their features.
#[derive(Default)]
pub struct Pairs {
    /// Anaphor and candidate. An anaphor's rows are adjacent, with the closest candidate first.
    pub pairs: Vec<(u32, u32)>,
    pub columns: Vec<Column>,
}

/// The rows of the parts one after another. A part with no rows may lack the columns.
pub fn stack<'a>(parts: impl Iterator<Item = &'a [Column]>) -> Vec<Column> {
    use rayon::prelude::*;
    let parts: Vec<&[Column]> = parts
        .filter(|part| part.first().is_some_and(|column| column.len() > 0))
        .collect();
    let width = parts.first().map_or(0, |part| part.len());
    (0..width)
        .into_par_iter()
        .map(|at| Column::concat(&parts.iter().map(|part| &part[at]).collect::<Vec<_>>()))
        .collect()
}
