//! Matrices that have a sample in each column, as gene expression has, and their formats: GCT, and GEO's series matrix.
//!
//! The file is read as it lies. Its cells are then handed on turned, so the table is that of a file saved the other way.
//!
//! A repeated or empty name of a feature becomes `TP53_2` or `row17`. An index before the names, and a few columns of text
//! such as descriptions, are left out with a note. Without a file of labels, the label is the row `class` or that of `--label`.

use std::path::Path;

use foldhash::HashSet;

use super::measurements::CellSpeller;
use super::numbers::is_number;
use super::raw_column::{Declared, Field, Form, Place, Spelling};
use super::raw_table::Header;
use super::text_table::TextColumn;
use super::{RawTable, ReadOptions, TextTable, delimited};
use crate::error::{Error, Result, first_of};
use crate::table::orientation::names_features;
use crate::table::spelling::composed;

const SAMPLE_COLUMN: &str = "sample";
const NAMES_SHOWN: usize = 5;
/// The cells of so many features are fetched from each sample at once.
const FEATURES_AT_ONCE: usize = 64;
const GCT_HEADER_LINE: usize = 3;

/// What the second line of a GCT file says.
#[derive(Debug, Clone, Copy)]
pub(super) struct GctSizes {
    features: usize,
    samples: usize,
    /// The columns between the features' names and the samples.
    annotation_columns: usize,
    /// The rows between the header and the features, which describe the samples.
    annotation_rows: usize,
}

/// A spreadsheet pads the first two lines with separators.
fn words(line: &str) -> Vec<&str> {
    Vec::from_iter(
        line.split(['\t', ' ', ',', ';', '"'])
            .filter(|word| !word.is_empty()),
    )
}

pub(super) fn is_gct(text: &str) -> bool {
    text.starts_with(['#', '"'])
        && matches!(
            words(text.lines().next().unwrap_or(""))[..],
            ["#1.2" | "#1.3"]
        )
}

pub(super) fn read_gct(path: &Path, text: &str, table: &mut RawTable) -> Result<()> {
    if !table.is_matrix {
        return table.add_transposed(path, |matrix| read_gct(path, text, matrix));
    }
    let sizes = words(text.lines().nth(1).unwrap_or("")).into_iter();
    let sizes: Option<Vec<u32>> = sizes.map(|size| size.parse().ok()).collect();
    let [features, samples, annotation_columns, annotation_rows] = match sizes.as_deref() {
        Some(&[features, samples]) => [features, samples, 1, 0],
        Some(&[features, samples, columns, rows]) => [features, samples, columns, rows],
        _ => {
            return Err(Error::at_line(
                path,
                2,
                "in a GCT file this line has the numbers of rows and of samples",
            ));
        }
    }
    .map(|size| size as usize);
    table.gct = Some(GctSizes {
        features,
        samples,
        annotation_columns,
        annotation_rows,
    });
    table.options.header_line = Some(GCT_HEADER_LINE);
    delimited::read(path, text, table)
}

pub(super) fn is_series_matrix(text: &str) -> bool {
    text.starts_with("!Series_")
}

/// The lines that start with `!` describe the study. They are left empty, so that the others keep their numbers.
pub(super) fn read_series_matrix(path: &Path, text: &str, table: &mut RawTable) -> Result<()> {
    if !table.is_matrix {
        return table.add_transposed(path, |matrix| read_series_matrix(path, text, matrix));
    }
    let lines = text
        .lines()
        .map(|line| if line.starts_with('!') { "" } else { line });
    if lines
        .clone()
        .filter(|line| !line.trim().is_empty())
        .nth(1)
        .is_none()
    {
        let cause = "is a GEO series matrix without values, as those of sequencing are; import the series' supplementary file of counts";
        return Err(Error::in_file(path, cause));
    }
    delimited::read(
        path,
        &String::from_iter(lines.flat_map(|line| [line, "\n"])),
        table,
    )
}

impl TextColumn {
    /// Then it names no rows.
    fn holds_fractions(&self) -> bool {
        let is_fraction = |cell: &Spelling| {
            cell.text
                .trim()
                .parse()
                .is_ok_and(|number: f64| number.fract() != 0.0)
        };
        self.values().all(|cell| is_number(&cell.text)) && self.values().any(is_fraction)
    }

    fn holds_mostly_numbers(&self) -> bool {
        let values = self
            .counted()
            .filter(|((_, presence), _)| presence.is_value());
        let vote = |((cell, _), count): (&(Spelling, _), u32)| {
            if cell.form == Form::Number || is_number(&cell.text) {
                i64::from(count)
            } else {
                -i64::from(count)
            }
        };
        values.map(vote).sum::<i64>() >= 0
    }
}

impl TextTable {
    /// The column that names the rows: a data frame's index, or else the first.
    pub(super) fn key_column(&self) -> usize {
        let mut columns = self.columns.iter();
        columns
            .position(|column| column.declared == Declared::Skipped)
            .unwrap_or(0)
    }

    /// The column of names beside the one at `index`, if that only numbers the rows, as R and pandas save it.
    fn names_beside(&self, index: usize) -> Option<usize> {
        let numbers = self
            .row_names(index)
            .into_iter()
            .map(|(name, _)| name.parse().ok());
        let numbers: Vec<u32> = numbers.collect::<Option<_>>()?;
        let is_index = self.has_row_names
            || self.columns[index].declared == Declared::Skipped
            || numbers
                .windows(2)
                .all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        let at = usize::from(index == 0);
        let next = self.columns.get(at)?;
        let has_names = match next.holds_mostly_numbers() {
            true => names_features(&next.name) && !next.holds_fractions(),
            false => 2 * next.values().count() > numbers.len(),
        };
        (is_index && has_names).then_some(at)
    }

    /// Each row's name in the column at this place, and its line if that is known.
    pub(super) fn row_names(&self, at: usize) -> Vec<(String, u32)> {
        let column = self.columns[at].spelt_out(None);
        let has_own_lines = !self.columns[at].is_measured();
        let mut is_met = vec![false; column.spellings.len()];
        let name = |code: u32| {
            let Some(at) = (code as usize).checked_sub(1) else {
                return (String::new(), 0);
            };
            let cell = &column.spellings[at].0;
            let is_placed = !std::mem::replace(&mut is_met[at], true) && has_own_lines;
            (
                composed(cell.text.trim()).into_owned(),
                if is_placed { cell.place.line } else { 0 },
            )
        };
        column.codes.iter().map(name).collect()
    }
}

impl RawTable {
    /// Adds a row for each sample of the matrix that `read` puts into the table that it is given.
    pub(super) fn add_transposed(
        &mut self,
        path: &Path,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let options = ReadOptions {
            transpose: false,
            ..self.options.clone()
        };
        let mut matrix = Self::new(&options)?;
        matrix.is_matrix = true;
        read(&mut matrix)?;
        let (gct, rows) = (matrix.gct, matrix.rows());
        let has_bare_fields = matrix.files.iter().any(|file| file.has_bare_fields);
        let mut matrix = matrix.finish();
        self.notes.append(&mut matrix.notes);
        if let Some(fault) = matrix
            .columns
            .iter()
            .find_map(|column| column.fault.clone())
        {
            return Err(fault);
        }
        if rows == 0 || matrix.columns.is_empty() {
            return Ok(());
        }
        let index = matrix.key_column();
        let beside = gct.is_none().then(|| matrix.names_beside(index)).flatten();
        if let Some(at) = beside {
            let name = &matrix.columns[at].name;
            self.note(
                path,
                0,
                format!("the rows' numbers are left out, and '{name}' names the features"),
            );
        }
        let first_text = || {
            matrix
                .columns
                .iter()
                .position(|column| !column.holds_mostly_numbers())
        };
        let key = Some(beside.unwrap_or(index))
            .filter(|&at| !matrix.columns[at].holds_fractions())
            .or_else(first_text);
        let names = key.map_or_else(|| vec![(String::new(), 0); rows], |at| matrix.row_names(at));
        let others = (0..matrix.columns.len())
            .filter(|&at| Some(at) != key && (beside.is_none() || at != index));
        let others = Vec::from_iter(others.map(|at| &matrix.columns[at]));
        let samples = match gct {
            Some(sizes) => sizes.samples_among(path, others, rows)?,
            None => self.samples_among(path, others),
        };
        let annotation_rows = gct.map_or(0, |sizes| sizes.annotation_rows);
        let header = self.header_of(path, &names, annotation_rows);
        self.begin(path, 0, header)?;
        self.is_transposed = true;
        let file = self.place(0).file;
        self.files[file as usize].has_bare_fields = has_bare_fields;

        let spellers = Vec::from_iter(samples.iter().map(|sample| CellSpeller::new(sample, None)));
        self.push_groups(samples.len(), 0, FEATURES_AT_ONCE, |group| {
            let (named, features) = group.split_at_mut(usize::from(group[0].0 == 0));
            for (sample, speller) in samples.iter().zip(&spellers) {
                for (_, column) in named.iter_mut() {
                    column.push_spelt(
                        &Field::new(&sample.name, Form::Level),
                        Place { file, line: 0 },
                    );
                }
                let first = features.first().map_or(0, |(position, _)| position - 1);
                speller.for_each(first..first + features.len(), |row, field, _| {
                    features[row - first].1.push(
                        field,
                        Place {
                            file,
                            line: names[row].1,
                        },
                    );
                });
            }
            Ok(())
        })
    }

    /// Where most columns hold numbers, the others describe the features.
    fn samples_among<'a>(
        &mut self,
        path: &Path,
        columns: Vec<&'a TextColumn>,
    ) -> Vec<&'a TextColumn> {
        let (numbers, texts): (Vec<&TextColumn>, Vec<_>) = columns
            .iter()
            .partition(|column| column.holds_mostly_numbers());
        if texts.is_empty() || texts.len() > numbers.len() {
            return columns;
        }
        let names = Vec::from_iter(texts.iter().map(|column| format!("'{}'", column.name)));
        self.note(
            path,
            0,
            format!(
                "the columns that hold text are no samples, and are left out: {}",
                first_of(&names, NAMES_SHOWN)
            ),
        );
        numbers
    }

    /// The samples' names come first. A feature's name is made distinct, also in SQL, which ignores letter case.
    fn header_of(
        &mut self,
        path: &Path,
        names: &[(String, u32)],
        annotation_rows: usize,
    ) -> Header {
        let given = HashSet::from_iter(names.iter().map(|(name, _)| name.to_lowercase()));
        let mut uses = foldhash::HashMap::<String, usize>::default();
        let mut distinct = |name: &str, is_given: bool| {
            let count = uses.entry(name.to_lowercase()).or_default();
            loop {
                *count += 1;
                let next = if *count == 1 {
                    name.to_string()
                } else {
                    format!("{name}_{count}")
                };
                if (is_given && *count == 1) || !given.contains(&next.to_lowercase()) {
                    return next;
                }
            }
        };
        let (mut header, mut renamed) = (Header::new(), Vec::new());
        for (row, (name, _)) in names.iter().enumerate() {
            let own = match name.is_empty() {
                true => distinct(&format!("row{}", row + 1), false),
                false => distinct(name, true),
            };
            renamed.extend((own != *name).then(|| format!("'{own}'")));
            let is_annotation = row < annotation_rows && !name.eq_ignore_ascii_case("class");
            header.push((
                own,
                if is_annotation {
                    Declared::Annotation
                } else {
                    Declared::Nothing
                },
            ));
        }
        header.insert(0, (distinct(SAMPLE_COLUMN, false), Declared::Skipped));
        if !renamed.is_empty() {
            let (count, names) = (renamed.len(), first_of(&renamed, NAMES_SHOWN));
            self.note(
                path,
                0,
                format!("{count} rows have no name or an earlier row's, and are named {names}"),
            );
        }
        header
    }
}

impl GctSizes {
    fn samples_among<'a>(
        self,
        path: &Path,
        mut columns: Vec<&'a TextColumn>,
        rows: usize,
    ) -> Result<Vec<&'a TextColumn>> {
        let samples = columns.split_off(self.annotation_columns.min(columns.len()));
        let features = rows.saturating_sub(self.annotation_rows);
        if (features, samples.len()) != (self.features, self.samples) {
            let cause = format!(
                "says {} rows and {} samples, and the file has {features} and {}; if it is whole, correct this line",
                self.features,
                self.samples,
                samples.len()
            );
            return Err(Error::at_line(path, 2, cause));
        }
        Ok(samples)
    }
}
