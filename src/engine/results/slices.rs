//! The scored rows or documents of a run, divided by a column or by genre.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::evidence::{Evidence, ScoredDocument};
use crate::engine::lab::Lab;
use crate::error::{Error, Result};
use crate::store::{DataRef, Value};
use crate::table::{Column, Dataset, Role, find_column};

/// A column of numbers with more values than this is cut into ranges.
const MOST_NUMBERS: usize = 12;
const RANGES: usize = 4;

pub struct Slice {
    pub value: Value,
    /// Among the scored rows or documents, ascending.
    pub positions: Vec<u32>,
}

impl Slice {
    /// Those of the values that these `rows` have, in the column's order.
    pub fn all_of(column: &Column, rows: &[u32]) -> Vec<Self> {
        let slice = |(code, positions)| Self {
            value: Value::of_code(column, code),
            positions,
        };
        let codes = rows.iter().map(|&row| column.code(row as usize));
        positions_by(codes).into_iter().map(slice).collect()
    }

    /// The part that it has of each of the `units`, where it has any.
    pub fn units(&self, units: &[Vec<u32>]) -> Vec<Vec<u32>> {
        let is_inside = |at: &u32| self.positions.binary_search(at).is_ok();
        let inside = |unit: &Vec<u32>| Vec::from_iter(unit.iter().copied().filter(is_inside));
        let parts = units.iter().map(inside);
        parts.filter(|part| !part.is_empty()).collect()
    }
}

/// Each with its name, and many numbers as a few ranges, which hold about equally many rows.
pub fn in_ranges(slices: Vec<Slice>) -> Vec<Slice> {
    let (numbers, mut others): (Vec<Slice>, Vec<Slice>) = (slices.into_iter())
        .partition(|slice| matches!(slice.value, Value::Integer(_) | Value::Real(_)));
    let rows: usize = numbers.iter().map(|slice| slice.positions.len()).sum();
    let (is_cut, mut before) = (numbers.len() > MOST_NUMBERS, 0);
    let ranged = Vec::from_iter(numbers.iter().map(|slice| {
        let range = if is_cut {
            before * RANGES / rows
        } else {
            before
        };
        before += slice.positions.len();
        (range, slice)
    }));
    let range = |slices: &[(usize, &Slice)]| {
        let mut positions = Vec::from_iter(
            slices
                .iter()
                .flat_map(|(_, slice)| &slice.positions)
                .copied(),
        );
        positions.sort_unstable();
        let value = match slices {
            [(_, first), .., (_, last)] => format!("{} to {}", first.value, last.value).into(),
            _ => slices[0].1.value.clone(),
        };
        Slice { value, positions }
    };
    for slice in others.iter_mut().filter(|slice| slice.value == Value::Null) {
        slice.value = "(missing)".into();
    }
    let ranges = ranged.chunk_by(|a, b| a.0 == b.0).map(range);
    ranges.chain(others).collect()
}

fn positions_by<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, Vec<u32>> {
    let mut positions: BTreeMap<K, Vec<u32>> = BTreeMap::new();
    for (at, key) in (0..).zip(keys) {
        positions.entry(key).or_default().push(at);
    }
    positions
}

/// Part of a table, and the name of its column that `by` names. `document` and `group` also name the columns with those roles.
pub fn slicing_column(lab: &Lab, table: &DataRef, by: &str) -> Result<(Arc<Dataset>, String)> {
    let headings = lab.headings(table)?;
    let names = Vec::from_iter(headings.iter().map(|heading| heading.name.as_str()));
    let found = find_column(&names, by);
    let data = lab.some_columns(table, |at, _| found == Ok(at))?;
    let roles = [("document", Role::Document), ("group", Role::Group)];
    let role = roles.into_iter().find(|(name, _)| *name == by);
    let name = match (found, role.and_then(|(_, role)| data.with_role(role))) {
        (Err(_), Some(column)) => column.name.clone(),
        (found, _) => names[found?].to_string(),
    };
    Ok((data, name))
}

/// What `by` names, of the things that documents have. Each language is a corpus of its own.
pub fn document_trait(by: &str, has_corpora: bool) -> Result<&'static str> {
    let kinds = &["genre", "document", "corpus"][..if has_corpora { 3 } else { 2 }];
    let by = if by.eq_ignore_ascii_case("language") {
        "corpus"
    } else {
        by
    };
    let unknown = |_| {
        let kinds = kinds.join(" or --by ");
        Error::failed(format!("chain scores break down --by {kinds}"))
    };
    Ok(kinds[find_column(kinds, by).map_err(unknown)?])
}

impl Evidence {
    /// The name of what `by` names, and the slices.
    pub fn slices(&self, lab: &Lab, by: &str) -> Result<(String, Vec<Slice>)> {
        let documents = match self {
            Self::Rows(labelled) => {
                let (data, name) = slicing_column(lab, &labelled.table, by)?;
                let slices = Slice::all_of(data.column(&name)?, &labelled.rows);
                return Ok((name, slices));
            }
            Self::Documents(documents) => documents,
        };
        let has_corpora = documents.iter().any(|document| document.corpus.is_some());
        let kind = document_trait(by, has_corpora)?;
        let key = |document: &ScoredDocument| match kind {
            "genre" => document.genre.clone(),
            "document" => document.name.clone(),
            _ => document.corpus.clone().unwrap_or_default(),
        };
        let slice = |(name, positions): (String, _)| Slice {
            value: name.into(),
            positions,
        };
        let slices = positions_by(documents.iter().map(key)).into_iter();
        Ok((kind.to_string(), slices.map(slice).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_numbers_are_cut_into_quartiles_and_few_are_not() {
        let names = |count: u32| {
            let numbers = (1..=count).map(f64::from).chain([f64::NAN]);
            let slices = Slice::all_of(
                &Column::from_numbers("age", numbers),
                &Vec::from_iter(0..=count),
            );
            Vec::from_iter(
                in_ranges(slices)
                    .iter()
                    .map(|slice| slice.value.to_string()),
            )
        };
        assert_eq!(names(2), ["1", "2", "(missing)"]);
        assert_eq!(
            names(40),
            ["1 to 10", "11 to 20", "21 to 30", "31 to 40", "(missing)"]
        );
    }
}
