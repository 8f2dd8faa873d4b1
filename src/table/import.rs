//! Makes a dataset of a user's files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::doubts::doubts;
use super::read::{DateOrder, RawTable, ReadOptions, Roles, assemble_with};
use super::screening::{EVERY_FEATURE, screen, screen_series};
use super::{
    Dataset, Declarations, LabelType, NumberedLabel, Role, Split, TaskKind, Timeline, ValueType,
    dates, orientation, partition,
};
use crate::error::{Error, Result};
use crate::random::Random;

const FIRST_SCREENING_READER: u32 = 3;

/// What to import, and how.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct ImportOptions {
    pub train: Option<PathBuf>,
    pub dev: Option<PathBuf>,
    pub test: Option<PathBuf>,
    /// A file that names the rows, and has their labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<PathBuf>,
    /// The shares of train, dev and test into which the rows of `train` are dealt.
    pub split: Option<[f64; 3]>,
    pub roles: Roles,
    pub reading: ReadOptions,
}

impl ImportOptions {
    /// Adds the flags that an import needs to give `data`, which may be absent, and which it gave under the defaults of
    /// an earlier `reader`.
    pub fn ask_for(&mut self, data: Option<&Dataset>, reader: u32) {
        if data.is_none_or(Dataset::may_have_dates_as_text) {
            self.reading.dates = Some(DateOrder::Text);
        }
        if let Some(data) = data.filter(|data| orientation::check(data).is_err()) {
            self.roles.label.get_or_insert(data.label().name.clone());
        }
        if reader >= FIRST_SCREENING_READER {
            return;
        }
        let label = data.and_then(|data| NumberedLabel::of_classes(data.label()));
        if label.is_some_and(|label| label.default_task() == TaskKind::Regression) {
            self.roles.task = Some(TaskKind::Classification);
        }
        if data.is_none_or(|data| !screen(&mut data.clone(), &Declarations::default()).is_empty()) {
            self.roles.feature = vec![EVERY_FEATURE.to_string()];
        }
    }
}

impl Dataset {
    /// Whether a column that is no dates would be read as such, or would be the time, unless `--dates text` is given.
    pub fn may_have_dates_as_text(&self) -> bool {
        let mut columns = self.columns.iter().zip(&self.roles);
        columns.any(|(column, role)| {
            let is_date = |level: &String| dates::Reading::of(level).is_some();
            let is_coded = column
                .numbers()
                .last()
                .is_some_and(|&number| dates::is_coded(&column.name, number));
            matches!(role, Role::Feature | Role::Carried)
                && (is_coded || column.levels().iter().any(is_date))
        })
    }
}

/// A dataset, and what its owner should check.
#[derive(Debug, Clone)]
pub struct Imported {
    pub data: Dataset,
    /// If the file gives the label another type than its values spell.
    pub label_type: Option<LabelType>,
    /// If its dates show one, or it was given.
    pub date_order: Option<DateOrder>,
    pub notes: Vec<String>,
}

/// Reads the files. The seed matters only to `split`.
pub fn import(options: &ImportOptions, seed: u64) -> Result<Imported> {
    let mut table = RawTable::new(&options.reading)?;
    let mut sizes = [0; 3];
    let files = [&options.train, &options.dev, &options.test];
    for (size, file) in sizes.iter_mut().zip(files) {
        if let Some(file) = file {
            *size = table
                .read(file)
                .map_err(|cause| with_corpus_hint(file, cause))?;
        }
    }
    finish(table, sizes, options, seed)
}

fn with_corpus_hint(file: &Path, fault: Error) -> Error {
    let ending = crate::files::ending(file);
    let may_be_corpus = file.is_dir() || ending.contains("conll") || ending.contains("json");
    match fault {
        Error::File { path, line, cause } if may_be_corpus && !cause.contains("import-corpus") => {
            let cause =
                format!("{cause}\nFor documents, and not a table, use `import-corpus NAME PATH`.");
            Error::File { path, line, cause }
        }
        other => other,
    }
}

/// As [`import`], for training rows that are in memory. `name` stands for their file in messages.
pub fn import_bytes(
    name: &Path,
    bytes: &[u8],
    options: &ImportOptions,
    seed: u64,
) -> Result<Imported> {
    let mut table = RawTable::new(&options.reading)?;
    let rows = table.parse(name, bytes.to_vec())?;
    finish(table, [rows, 0, 0], options, seed)
}

fn finish(
    table: RawTable,
    sizes: [usize; 3],
    options: &ImportOptions,
    seed: u64,
) -> Result<Imported> {
    let (mut table, mut roles) = (table.finish(), options.roles.clone());
    if let Some(file) = &options.labels {
        roles.take_label_from(&table.join_labels(file)?);
    }
    let (label_type, date_order) = (roles.label_type_in(&table)?, table.date_order());
    let noticed = roles.notice_time(&table, sizes)?;
    let (mut data, mut notes) = assemble_with(table, sizes, &roles, |data| {
        let declared = Declarations::new(data, &roles.feature)?;
        declared.check(data)?;
        let kept = declared.and(data, &roles.categorical)?;
        Ok(match noticed {
            Some(dates) => screen_series(data, &kept, &dates),
            None => screen(data, &kept),
        })
    })?;
    if roles.label.is_none() {
        notes.extend(orientation::check(&data)?);
    }
    let label_type = label_type.filter(|stored| *stored != ValueType::of(data.label()).into());
    if let Some(shares) = options.split {
        let rows = data.len();
        data = divided(data, shares, seed)?;
        if let Some(unit) = data.unit().filter(|_| data.len() < rows) {
            notes.push(format!(
                "{} of the {rows} rows are left out, since their '{}' began in one split and they lie in the time of a later one",
                rows - data.len(),
                unit.name
            ));
        }
    }
    data.check_total_weights()?;
    notes.extend(doubts(
        &data,
        &options.roles,
        &Declarations::new(&data, &roles.feature)?,
    ));
    Ok(Imported {
        data,
        label_type,
        date_order,
        notes,
    })
}

fn divided(data: Dataset, shares: [f64; 3], seed: u64) -> Result<Dataset> {
    let rows: Vec<u32> = data.range(Split::Train).collect();
    let (parts, units) = match Timeline::new(&data, &rows) {
        Some(timeline) => (timeline.deal(&shares), "different times"),
        None => (
            partition::deal(&data, &rows, &shares, &mut Random::new(seed, "split", 0)),
            "rows or groups",
        ),
    };
    if let Some(empty) = (0..3).find(|&at| shares[at] > 0.0 && parts[at].is_empty()) {
        let name = Split::ALL[empty].name();
        return Err(Error::failed(format!(
            "there are too few {units} to fill the {name} split; give it a larger share"
        )));
    }
    Ok(data.into_rows([&parts[0], &parts[1], &parts[2]]))
}
