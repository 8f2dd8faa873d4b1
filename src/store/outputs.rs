//! A run's rows, divided into outputs that each have a digest.
//!
//! An output is a table's rows, such as `steps`, or one name's rows in it, such as `metrics.f1`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::records::{PICKLED, SecondsRecord};
use super::row_type::Proof;
use super::tables::{EMITTED, OutputDigestRow, SavedModelRow};
use super::{Row, SqlTable, TableRow, Value};

#[derive(Clone)]
pub struct Output {
    pub name: String,
    pub table: &'static SqlTable,
    /// In the order of their keys.
    rows: Vec<Row>,
}

/// In the order in which a run makes them. A table without rows is no output.
pub struct Outputs(Vec<Output>);

fn order(first: &[Value], second: &[Value]) -> Ordering {
    let mut orders = first.iter().zip(second).map(|(a, b)| a.order(b));
    let first_unequal = orders.find(|order| order.is_ne());
    first_unequal.unwrap_or(Ordering::Equal)
}

/// Hashes values so that 1 and 1.0 are alike, and no two lists of values share their bytes.
#[derive(Default)]
pub(super) struct Digester(Vec<u8>);

impl Digester {
    const NULL: u8 = 0;
    const NUMBER: u8 = 1;
    const TEXT: u8 = 2;

    pub fn add(&mut self, value: &Value) {
        if let Some(number) = value.number() {
            self.0.push(Self::NUMBER);
            self.0.extend(number.to_le_bytes());
        } else if let Some(text) = value.text() {
            self.0.push(Self::TEXT);
            self.0.extend((text.len() as u64).to_le_bytes());
            self.0.extend(text.as_bytes());
        } else {
            self.0.push(Self::NULL);
        }
    }

    fn add_rows(&mut self, name: &str, rows: &[&Row]) {
        self.add(&name.into());
        self.add(&rows.len().into());
        for value in rows.iter().copied().flatten() {
            self.add(value);
        }
    }

    pub fn finish(self) -> String {
        blake3::hash(&self.0).to_string()
    }
}

impl Output {
    /// The table that an output of this name lies in.
    pub fn table_of(name: &str) -> Option<&'static SqlTable> {
        let table = name.split_once('.').map_or(name, |(table, _)| table);
        EMITTED.iter().copied().find(|known| known.name == table)
    }

    /// What vouches for an output of this name.
    pub fn proof_of(name: &str) -> Proof {
        let is_time =
            name.split_once('.') == Some((SavedModelRow::TABLE.name, SecondsRecord::TRAINING));
        let table = Self::table_of(name).filter(|_| !is_time && !name.ends_with(PICKLED));
        table.map_or(Proof::Written, |table| table.proof)
    }

    pub fn digest(&self) -> String {
        let mut digester = Digester::default();
        digester.add_rows(&self.name, &Vec::from_iter(&self.rows));
        digester.finish()
    }

    /// Where these stored rows first differ from `fresh` ones.
    pub fn first_difference(&self, fresh: &Self) -> Option<String> {
        let table = self.table;
        let mut pairs = self.rows.iter().zip(&fresh.rows);
        let Some((old, new)) = pairs.find(|(old, new)| order(old, new).is_ne()) else {
            let (name, stored, made) = (&self.name, self.rows.len(), fresh.rows.len());
            let counts = format!("{stored} rows are stored in {name}, and {made} are made now");
            return (stored != made).then_some(counts);
        };
        let at = (0..old.len()).find(|&at| old[at].order(&new[at]).is_ne())?;
        let key = table.columns[..table.keys].iter().zip(old);
        let key: Vec<String> = key
            .map(|(column, value)| format!("{column} {value}"))
            .collect();
        Some(format!(
            "in {} ({}), {} is stored as '{}' and is now '{}'",
            table.name,
            key.join(", "),
            table.columns[at],
            old[at],
            new[at]
        ))
    }
}

impl Outputs {
    /// A later row replaces an earlier one of the same key.
    pub fn of(emitted: Vec<(&'static SqlTable, Row)>) -> Self {
        let mut by_table: BTreeMap<&str, Vec<Row>> = BTreeMap::new();
        for (table, row) in emitted.into_iter().rev() {
            by_table.entry(table.name).or_default().push(row);
        }
        let mut outputs = Vec::new();
        for &table in EMITTED {
            let mut rows = by_table.remove(table.name).unwrap_or_default();
            let keys = ..table.keys;
            rows.sort_by(|a, b| order(&a[keys], &b[keys]));
            rows.dedup_by(|a, b| order(&a[keys], &b[keys]).is_eq());
            outputs.extend(Self::divided(table, rows));
        }
        Self(outputs)
    }

    fn divided(table: &'static SqlTable, rows: Vec<Row>) -> Vec<Output> {
        let output = |(name, rows)| Output { name, table, rows };
        let Some(column) = table.output_column else {
            let whole = (!rows.is_empty()).then(|| (table.name.to_string(), rows));
            return whole.into_iter().map(output).collect();
        };
        let mut by_name: BTreeMap<String, Vec<Row>> = BTreeMap::new();
        for row in rows {
            let name = format!("{}.{}", table.name, row[column]);
            by_name.entry(name).or_default().push(row);
        }
        by_name.into_iter().map(output).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Output> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Output> {
        self.0.iter().find(|output| output.name == name)
    }

    /// As a run would emit them.
    pub fn rows(&self) -> Vec<(&'static SqlTable, Row)> {
        let outputs = self.0.iter();
        outputs
            .flat_map(|output| output.rows.iter().map(|row| (output.table, row.clone())))
            .collect()
    }

    pub fn add(&mut self, more: &Self) {
        self.0.extend_from_slice(&more.0);
    }

    pub fn retain(&mut self, keep: impl Fn(&Output) -> bool) {
        self.0.retain(keep);
    }

    pub(super) fn digests(&self) -> impl Iterator<Item = OutputDigestRow> {
        self.0.iter().map(|output| OutputDigestRow {
            output: output.name.clone(),
            digest: Some(output.digest()),
        })
    }

    /// The digest of a run with these outputs, and with children that have these digests.
    pub fn run_digest(&self, children: &[String]) -> String {
        let mut by_table: BTreeMap<&str, (&SqlTable, Vec<&Row>)> = BTreeMap::new();
        for output in self
            .iter()
            .filter(|output| output.table.proof == Proof::Digest)
        {
            let entry = by_table.entry(output.table.name);
            let (_, rows) = entry.or_insert((output.table, Vec::new()));
            rows.extend(&output.rows);
        }
        let mut digester = Digester::default();
        for (table, mut rows) in by_table.into_values() {
            rows.sort_by(|a, b| order(&a[..table.keys], &b[..table.keys]));
            digester.add_rows(table.name, &rows);
        }
        for digest in children {
            digester.add(&digest.into());
        }
        digester.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::tables::MetricRow;

    fn metrics(values: &[(&str, f64)]) -> Outputs {
        let row = |&(name, value): &(&str, f64)| {
            let (split, name) = ("test".to_string(), name.to_string());
            (
                MetricRow::TABLE,
                MetricRow { split, name, value }.into_values(),
            )
        };
        Outputs::of(values.iter().map(row).collect())
    }

    #[test]
    fn a_new_metric_disturbs_no_old_digest() {
        let old = metrics(&[("f1", 0.5)]);
        let mut new = metrics(&[("auc", 0.7), ("f1", 0.5)]);
        let digest = |outputs: &Outputs| outputs.get("metrics.f1").unwrap().digest();
        assert_eq!(digest(&old), digest(&new));
        assert_ne!(old.run_digest(&[]), new.run_digest(&[]));
        new.retain(|output| old.get(&output.name).is_some());
        assert_eq!(old.run_digest(&[]), new.run_digest(&[]));
    }
}
