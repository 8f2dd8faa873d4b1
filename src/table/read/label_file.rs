//! Labels that stand in a file of their own: a table whose first column names the samples, or GenePattern's CLS.

use std::path::Path;

use foldhash::HashMap;

use super::measurements::CellSpeller;
use super::raw_column::{Declared, Field, Place, RawColumn};
use super::{RawTable, ReadOptions, TextTable};
use crate::error::{Error, Result, first_of};
use crate::text;

const NAMES_SHOWN: usize = 5;
/// For a file that has no header.
const USUAL_NAMES: [&str; 2] = ["sample", "class"];
const UNNAMED_STARTS: [&str; 4] = [",", ";", "\t", "\"\""];

/// What is left of a name that R has made syntactic, as when `01-A` becomes `X01.A`.
fn likeness(name: &str) -> String {
    let unprefixed = name
        .strip_prefix('X')
        .filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    let plain = |letter: char| {
        if letter.is_alphanumeric() {
            letter
        } else {
            '.'
        }
    };
    unprefixed
        .unwrap_or(name)
        .to_lowercase()
        .chars()
        .map(plain)
        .collect()
}

/// The rows that have each name.
fn rows_by<'a>(
    names: impl Iterator<Item = &'a String>,
    key: fn(&str) -> String,
) -> HashMap<String, Vec<usize>> {
    let mut rows = HashMap::<String, Vec<usize>>::default();
    for (row, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
        rows.entry(key(name)).or_default().push(row);
    }
    rows
}

fn quoted<'a>(names: impl Iterator<Item = &'a String>) -> (usize, String) {
    let names = Vec::from_iter(names.map(|name| format!("'{name}'")));
    (names.len(), first_of(&names, NAMES_SHOWN))
}

/// The class of each sample in turn, if this is a CLS file: its sizes, `#` and the classes, and then the labels.
///
/// Codes take the names in the order in which they first appear, as in GSEA. Gives a remark if that is not their own order.
fn cls_labels(text: &str) -> Option<(Vec<&str>, Option<String>)> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let (sizes, second) = (
        lines.next()?.trim(),
        lines.next()?.trim().strip_prefix('#')?,
    );
    let labels = Vec::from_iter(lines.flat_map(str::split_whitespace));
    if sizes == "#numeric" {
        return Some((labels, None));
    }
    let sizes: Vec<usize> = sizes
        .split_whitespace()
        .map(|size| size.parse().ok())
        .collect::<Option<_>>()?;
    let classes = Vec::from_iter(second.split_whitespace());
    if sizes.len() != 3 {
        return None;
    }
    if labels.iter().any(|label| {
        classes
            .iter()
            .any(|class| class.eq_ignore_ascii_case(label))
    }) {
        return Some((labels, None));
    }
    let mut seen = foldhash::HashSet::default();
    let codes = Vec::from_iter(labels.iter().copied().filter(|&label| seen.insert(label)));
    // Where a class has no sample, only a count from 0 tells which.
    let is_whole = codes.len() == classes.len();
    let class_of = |label: &&str| {
        let at = match is_whole {
            true => codes.iter().position(|code| code == label)?,
            false => label.parse().ok()?,
        };
        classes.get(at).copied()
    };
    let is_in_order = codes.is_sorted_by_key(|code| (code.len(), *code));
    let remark = (is_whole && !is_in_order).then(|| format!(
        "the classes are named in the order in which they first appear, as in GSEA, so '{}' is '{}'; \
         if it is not, write the names in place of the codes",
        codes[0], classes[0]
    ));
    let named: Option<Vec<&str>> = labels.iter().map(class_of).collect();
    Some((named.unwrap_or(labels), remark))
}

impl TextTable {
    /// Adds the file's columns as annotations of the rows that it names. Gives their names.
    pub fn join_labels(&mut self, path: &Path) -> Result<Vec<String>> {
        let key = self.key_column();
        let samples = Vec::from_iter(self.row_names(key).into_iter().map(|(name, _)| name));
        let mut sheet = self.read_sheet(path, &samples)?;
        self.notes.append(&mut sheet.notes);
        let their_key = sheet.key_column();
        let names = Vec::from_iter(sheet.row_names(their_key).into_iter().map(|(name, _)| name));
        let matches = self.matching_rows(path, &samples, &names)?;
        self.columns[key].declared = Declared::Skipped;

        let (file, mut added) = (self.files.len() as u32, Vec::new());
        self.files
            .extend(sheet.files.drain(..).map(|file| file.beside_the_rows()));
        for (_, column) in sheet
            .columns
            .iter()
            .enumerate()
            .filter(|&(at, _)| at != their_key)
        {
            let name = &column.name;
            self.columns
                .retain(|own| own.name != *name || own.declared != Declared::Annotation);
            if self.columns.iter().any(|own| own.name == *name) {
                return Err(Error::in_file(
                    path,
                    format!("has a column '{name}', and so has the table; rename one"),
                ));
            }
            let (mut joined, speller) = (
                RawColumn::new(name.clone(), Declared::Annotation),
                CellSpeller::new(column, None),
            );
            for row in &matches {
                match *row {
                    Some(row) => speller.for_each(row..row + 1, |_, field, cell| {
                        let line = cell.map_or(0, |(spelling, _)| spelling.place.line);
                        joined.push_spelt(field, Place { file, line });
                    }),
                    None => joined.push_spelt(&Field::EMPTY, Place { file, line: 0 }),
                }
            }
            (joined.stored_as, joined.fault) = (column.stored_as.clone(), column.fault.clone());
            joined.first_empty_line = None;
            self.push_column(joined);
            added.push(name.clone());
        }
        match added.is_empty() {
            true => Err(Error::in_file(
                path,
                "has only one column; it needs the samples' names, and then their labels",
            )),
            false => Ok(added),
        }
    }

    /// The same for a model whose label has this name. A file without a header of its own has it as `class`.
    pub fn join_labels_as(&mut self, path: &Path, label: &str) -> Result<()> {
        let added = self.join_labels(path)?;
        let is_usual = added.len() == 1 && [added[0].as_str(), label].contains(&USUAL_NAMES[1]);
        let is_found = self.column_names().position(label).is_some();
        match self.columns.last_mut() {
            _ if is_found => {}
            Some(column) if is_usual => column.name = label.to_string(),
            _ => {
                return Err(Error::in_file(
                    path,
                    format!("has no column '{label}', which is the model's label"),
                ));
            }
        }
        Ok(())
    }

    /// The flags that describe the matrix's layout say nothing of this file.
    fn read_sheet(&self, path: &Path, samples: &[String]) -> Result<Self> {
        let ReadOptions {
            encoding,
            missing,
            missing_only,
            ..
        } = self.options.clone();
        let options = ReadOptions {
            encoding,
            missing,
            missing_only,
            ..ReadOptions::default()
        };
        let bytes = text::read_bytes(path)?;
        if let Some((labels, remark)) = str::from_utf8(&bytes).ok().and_then(cls_labels) {
            if labels.len() != samples.len() {
                return Err(Error::in_file(
                    path,
                    format!(
                        "has {} labels, and there are {} samples",
                        labels.len(),
                        samples.len()
                    ),
                ));
            }
            let mut table = RawTable::new(&options)?;
            if let Some(remark) = remark {
                table.note(path, 0, remark);
            }
            table.begin(
                path,
                0,
                USUAL_NAMES
                    .map(|name| (name.to_string(), Declared::Nothing))
                    .to_vec(),
            )?;
            for (sample, label) in samples.iter().zip(labels) {
                table.push_sparse_row(
                    0,
                    &[(0, Field::bare(sample)), (1, Field::bare(label))],
                    &[Field::EMPTY; 2],
                )?;
            }
            return Ok(table.finish());
        }
        let read = |options: ReadOptions| {
            let mut table = RawTable::new(&options)?;
            table.parse(path, bytes.clone()).map(|_| table.finish())
        };
        // Of two columns, a header that leaves the first unnamed would pass for a title.
        if UNNAMED_STARTS
            .iter()
            .any(|start| bytes.starts_with(start.as_bytes()))
            && let Ok(sheet) = read(ReadOptions {
                header_line: Some(1),
                ..options.clone()
            })
        {
            return Ok(sheet);
        }
        let starts_with_a_sample = |sheet: &Self| {
            let first = (sheet.columns.len() == 2).then(|| likeness(&sheet.row_names(0)[0].0));
            first.is_some_and(|first| samples.iter().any(|sample| likeness(sample) == first))
        };
        let names = USUAL_NAMES.map(String::from).to_vec();
        match read(ReadOptions {
            names,
            ..options.clone()
        })
        .ok()
        .filter(starts_with_a_sample)
        {
            Some(headless) => Ok(headless),
            None => read(options),
        }
    }

    /// For each of `samples`, its row among the `names` of the labels' file.
    fn matching_rows(
        &mut self,
        path: &Path,
        samples: &[String],
        names: &[String],
    ) -> Result<Vec<Option<usize>>> {
        let [exact, alike] = [str::to_string, likeness].map(|key| rows_by(names.iter(), key));
        let own_alike = rows_by(samples.iter(), likeness);
        let rows_of = |sample: &String| {
            let is_alone = |key: &String| own_alike.get(key).is_some_and(|rows| rows.len() == 1);
            exact
                .get(sample)
                .or_else(|| alike.get(&Some(likeness(sample)).filter(is_alone)?))
        };
        let found = Vec::from_iter(samples.iter().map(rows_of));
        if let Some(rows) = found.iter().flatten().find(|rows| rows.len() > 1) {
            let (name, first, second) = (&names[rows[0]], rows[0] + 1, rows[1] + 1);
            return Err(Error::in_file(
                path,
                format!("names the sample '{name}' in rows {first} and {second}; keep one"),
            ));
        }
        let matches = Vec::from_iter(found.iter().map(|rows| Some((*rows)?[0])));
        let lacking = samples
            .iter()
            .zip(&matches)
            .filter(|(_, row)| row.is_none());
        let (lacking, lacking_names) = quoted(lacking.map(|(sample, _)| sample));
        let used = foldhash::HashSet::from_iter(matches.iter().flatten().copied());
        let (unused, unused_names) = quoted(
            names
                .iter()
                .enumerate()
                .filter(|(row, _)| !used.contains(row))
                .map(|(_, name)| name),
        );
        if used.is_empty() {
            let cause = match self.names().any(|name| alike.contains_key(&likeness(name))) {
                true => "names the table's columns, so those are the samples; add --transpose"
                    .to_string(),
                false => format!(
                    "its first column has {unused_names}, and must name the samples, which are {lacking_names}"
                ),
            };
            return Err(Error::in_file(path, cause));
        }
        let remarks = [
            (lacking > 0).then(|| format!("lacks {lacking} of the {} samples, which have no label and are not learnt from: {lacking_names}", samples.len())),
            (unused > 0).then(|| format!("{unused} of its rows name no sample of the table, and are left out: {unused_names}")),
        ];
        self.notes.extend(
            remarks
                .into_iter()
                .flatten()
                .map(|remark| Error::in_file(path, remark).to_string()),
        );
        Ok(matches)
    }
}
