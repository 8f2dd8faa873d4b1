//! A labelled table with its splits.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::binning::{equal_frequency, interval};
use super::roles::ColumnRoles;
use super::{Cell, Column, Dictionary, Feature, MISSING, Role};
use crate::error::{Error, Result};

/// A part of a dataset or corpus: what is learnt from, what choices are made on, and what gives the final score.
#[expect(missing_docs)]
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Train,
    Dev,
    Test,
}

impl Split {
    pub(crate) const ALL: [Self; 3] = [Self::Train, Self::Dev, Self::Test];

    pub(crate) fn name(self) -> &'static str {
        ["train", "dev", "test"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    pub columns: Vec<Column>,
    /// One for each column, with exactly one label.
    pub roles: ColumnRoles,
    /// The rows of train, dev and test, which lie in that order.
    pub sizes: [usize; 3],
    /// The class that F is taken of; `None` means macro averages.
    pub positive: Option<String>,
    /// In a table that has no group, a value for each set of rows that are copies of one another.
    pub copies: Option<Column>,
}

impl Dataset {
    pub fn new(columns: Vec<(Role, Column)>, sizes: [usize; 3], positive: Option<String>) -> Self {
        debug_assert!(
            columns
                .iter()
                .all(|(_, column)| column.len() == sizes.iter().sum::<usize>())
        );
        let (roles, columns): (Vec<Role>, _) = columns.into_iter().unzip();
        Self {
            columns,
            roles: roles.into(),
            sizes,
            positive,
            copies: None,
        }
    }

    pub fn len(&self) -> usize {
        self.sizes.iter().sum()
    }

    pub fn range(&self, split: Split) -> Range<u32> {
        let start: usize = self.sizes[..split as usize].iter().sum();
        start as u32..(start + self.sizes[split as usize]) as u32
    }

    /// The rows of a split that can train or score a model.
    pub fn labelled_rows(&self, split: Split) -> Vec<u32> {
        self.range(split).filter(self.is_labelled()).collect()
    }

    /// Tells whether a row has a label. One of weight 0 counts as no row, and so as unlabelled.
    pub fn is_labelled(&self) -> impl Fn(&u32) -> bool {
        let (label, weight) = (self.label(), self.with_role(Role::Weight));
        move |&row| {
            let is_positive = |weight: &Column| matches!(weight.cell(row as usize), Cell::Number(weight) if weight > 0.0);
            label.code(row as usize) != MISSING && weight.is_none_or(is_positive)
        }
    }

    pub fn with_role(&self, role: Role) -> Option<&Column> {
        self.roles.first_with(role).map(|at| &self.columns[at])
    }

    pub fn label(&self) -> &Column {
        self.with_role(Role::Label).expect("a dataset has a label")
    }

    pub fn is_regression(&self) -> bool {
        self.label().is_numeric()
    }

    /// In regression, the label of each of `rows`, which are all labelled.
    pub fn numbers_of(&self, rows: &[u32]) -> Vec<f64> {
        let label = self.label();
        let number = |&row: &u32| label.numbers()[label.code(row as usize) as usize - 1];
        rows.iter().map(number).collect()
    }

    /// The weight of each of `rows`, if the table has weights.
    pub fn weights_of(&self, rows: &[u32]) -> Option<Vec<f64>> {
        let weight = self.with_role(Role::Weight)?;
        let number = |&row: &u32| weight.numbers()[weight.code(row as usize) as usize - 1];
        Some(rows.iter().map(number).collect())
    }

    /// Refuses a split whose labelled rows all have the weight 0.
    pub fn check_total_weights(&self) -> Result<()> {
        let Some(column) = self.with_role(Role::Weight) else {
            return Ok(());
        };
        for split in Split::ALL {
            let has_label = |row: u32| self.label().code(row as usize) != MISSING;
            if self.range(split).any(has_label) && self.labelled_rows(split).is_empty() {
                return Err(Error::failed(format!(
                    "every weight in '{}' is 0 in the {} rows, so none of them would count; give some a positive weight",
                    column.name,
                    split.name()
                )));
            }
        }
        Ok(())
    }

    /// If the rows are ordered in time, the rank of each of `rows`: a later row's is higher, and equal times share one.
    pub fn time_ranks(&self, rows: &[u32]) -> Option<Vec<u32>> {
        let time = self.with_role(Role::Time)?;
        Some(rows.iter().map(|&row| time.code(row as usize)).collect())
    }

    /// For a method that needs classes: the label or, in regression, `parts` stretches of it with equal shares of `rows`.
    pub fn label_as_classes(&self, rows: &[u32], parts: usize) -> Cow<'_, Column> {
        let label = self.label();
        if !label.is_numeric() {
            return Cow::Borrowed(label);
        }
        let cuts = equal_frequency(label, &label.counts(rows), parts);
        let stretches = label
            .numbers()
            .iter()
            .map(|&number| 1 + interval(&cuts, number) as u32);
        Cow::Owned(Column {
            name: label.name.clone(),
            dictionary: Dictionary::Numbers((0..=cuts.len()).map(|part| part as f64).collect()),
            codes: label
                .codes
                .mapped(&Vec::from_iter([MISSING].into_iter().chain(stretches))),
            is_date: false,
        })
    }

    /// Whether any feature lacks a value in the training split.
    pub fn has_missing_in_training(&self) -> bool {
        let rows = Vec::from_iter(self.range(Split::Train));
        let has_missing = |feature: &Feature| {
            let codes = &feature.source(self).codes;
            codes.missing() > 0 && codes.select(&rows).missing() > 0
        };
        self.features().iter().any(has_missing)
    }

    /// The largest unit that splits, folds and resamples keep whole.
    pub fn unit(&self) -> Option<&Column> {
        self.with_role(Role::Document)
            .or_else(|| self.with_role(Role::Group))
            .or(self.copies.as_ref())
    }

    /// The labels of all splits, in byte order. A class is an index into them: its label code less one.
    /// In regression there are none.
    pub fn classes(&self) -> &[String] {
        self.label().levels()
    }

    pub fn positive_class(&self) -> Option<usize> {
        self.label()
            .code_of(self.positive.as_deref()?)
            .map(|code| code as usize - 1)
    }

    /// The class of each of `rows`, which are all labelled.
    pub fn classes_of(&self, rows: &[u32]) -> Vec<u32> {
        let label = self.label();
        rows.iter()
            .map(|&row| label.code(row as usize) - 1)
            .collect()
    }

    /// Every feature column, whole, in column order.
    pub fn features(&self) -> Vec<Feature> {
        (0..self.columns.len())
            .filter(|&at| self.roles[at] == Role::Feature)
            .map(Feature::whole)
            .collect()
    }

    pub fn column(&self, name: &str) -> Result<&Column> {
        let names = self.columns.iter().map(|column| &column.name);
        self.columns
            .iter()
            .find(|column| column.name == name)
            .ok_or_else(|| Error::unknown("column", name, names))
    }
}
