//! What a dataset or corpus holds, and where it came from.

use super::stored::{Imported, ImportedCorpus, Stored};
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::pages::legend::Legend;
use crate::render::format::Format;
use crate::render::{Block, Cell, Page, Table};
use crate::stats::{deviation, mean};
use crate::store::{DataRef, row};
use crate::table::{Column, Dataset, LabelType, MISSING, Role, Split};

const CLASSES_SHOWN: usize = 30;
const CLASSES_ON_A_SCREEN: usize = 12;
const LEVELS_SHOWN: usize = 4;
const LONGEST_LEVEL: usize = 20;

/// Rows, column kinds and class balance: what `import` prints.
pub fn dataset_page(source: &Imported) -> Page {
    let data = &*source.data;
    let features = data.features();
    let numeric = features
        .iter()
        .filter(|feature| feature.source(data).is_numeric())
        .count();
    let mut title = format!(
        "Dataset {} ({:.12}): {} rows, {} features ({numeric} numeric, {} categorical)\nLabel: {}",
        source.name,
        source.hash,
        data.len(),
        features.len(),
        features.len() - numeric,
        data.label().name
    );
    title += &match &data.positive {
        Some(class) => format!("; positive class: {class}"),
        None if data.is_regression() => "; a number, so the task is regression".to_string(),
        None => format!(
            "; {} classes, so scores are macro averages",
            data.classes().len()
        ),
    };
    for (role, name) in [(Role::Group, "group"), (Role::Document, "document")] {
        title.extend(
            data.with_role(role)
                .map(|column| format!("; {name}: {} ({} values)", column.name, column.distinct())),
        );
    }
    for (role, name) in [(Role::Time, "time"), (Role::Weight, "weight")] {
        let named =
            |column: &Column| format!("; {name}: {} ({})", column.name, values(column, &[]));
        title.extend(data.with_role(role).map(named));
    }
    let mut page = Page::titled(title)
        .field("dataset", &source.name)
        .field("hash", &source.hash);
    for (name, size) in ["n_train", "n_dev", "n_test"].into_iter().zip(data.sizes) {
        page = page.field(name, size);
    }
    page = page
        .field("n_features", features.len())
        .field("label", &data.label().name)
        .field("positive", data.positive.as_ref())
        .field("time", data.with_role(Role::Time).map(|time| &time.name))
        .field(
            "weight",
            data.with_role(Role::Weight).map(|weight| &weight.name),
        )
        .field(
            "task",
            if data.is_regression() {
                "regression"
            } else {
                "classification"
            },
        );
    page.table(if data.is_regression() {
        spread(data)
    } else {
        balance(data)
    });
    page.warn(source.notes.clone());
    page
}

/// The same for one screen, if it goes to a terminal.
pub fn short_dataset_page(source: &Imported, format: Format) -> Page {
    let (mut page, classes) = (dataset_page(source), source.data.classes().len());
    let is_long = !source.data.is_regression()
        && (CLASSES_ON_A_SCREEN + 2..=CLASSES_SHOWN).contains(&classes);
    if let ([Block::Table(table)], Format::Table, true) = (&mut page.blocks[..], format, is_long) {
        let mut more = row![format!("({} more)", classes - CLASSES_ON_A_SCREEN)];
        more.resize(table.columns.len(), Cell::Empty);
        table.rows.splice(CLASSES_ON_A_SCREEN..classes, [more]);
    }
    page
}

/// Of a numeric label.
fn spread(data: &Dataset) -> Table {
    let columns = [
        "split",
        "rows",
        "labelled",
        "mean",
        "deviation",
        "lowest",
        "highest",
    ];
    let line = |split: Split| {
        let labels = data.numbers_of(&data.labelled_rows(split));
        let extreme = |pick: fn(f64, f64) -> f64| labels.iter().copied().fold(f64::NAN, pick);
        let figures = [
            mean(&labels),
            deviation(&labels),
            extreme(f64::min),
            extreme(f64::max),
        ];
        let mut row = row![split.name(), data.range(split).len(), labels.len()];
        row.extend(
            figures.map(|figure| Cell::from(figure.is_finite().then_some(Cell::Amount(figure)))),
        );
        row
    };
    let present = Split::ALL
        .into_iter()
        .filter(|&split| !data.range(split).is_empty());
    Table::new("labels", "", &columns).with_rows(present.map(line))
}

fn balance(data: &Dataset) -> Table {
    let counts =
        Split::ALL.map(|split| data.label().counts(&data.range(split).collect::<Vec<_>>()));
    let line = |name: Cell, of: &dyn Fn(&[u32]) -> u32| -> Vec<Cell> {
        let cells = counts
            .iter()
            .zip(data.sizes)
            .map(|(counts, size)| (size > 0).then(|| of(counts)).into());
        let share =
            f64::from(counts.iter().map(|counts| of(counts)).sum::<u32>()) / data.len() as f64;
        [name]
            .into_iter()
            .chain(cells)
            .chain([share.into()])
            .collect()
    };
    let mut table = Table::new("classes", "", &["class", "train", "dev", "test", "share"]);
    let shown = if data.classes().len() > CLASSES_SHOWN {
        &[]
    } else {
        data.classes()
    };
    table.rows.extend(
        (1..)
            .zip(shown)
            .map(|(code, class)| line(class.into(), &|counts| counts[code])),
    );
    if counts.iter().any(|counts| counts[MISSING as usize] > 0) {
        table.rows.push(line("(no label)".into(), &|counts| {
            counts[MISSING as usize]
        }));
    }
    table
        .rows
        .push(line("(all)".into(), &|counts| counts.iter().sum()));
    table.without_empty_columns()
}

/// The columns from the one at `first` on.
pub fn named_columns(data: &Dataset, first: usize, legend: &Legend) -> Table {
    let rows: Vec<u32> = (0..data.len() as u32).collect();
    let line = |(column, role): (&Column, &Role)| {
        let counts = column.counts(&rows);
        let kind = match role {
            Role::Feature => column.kind(),
            Role::Label => "label",
            Role::Group => "group",
            Role::Document => "document",
            Role::Time => "time",
            Role::Weight => "weight",
            Role::Carried => "ignored",
        };
        row![
            &column.name,
            kind,
            column.distinct(),
            counts[MISSING as usize],
            named_values(column, legend).unwrap_or_else(|| values(column, &counts))
        ]
    };
    let table = Table::new(
        "columns",
        "",
        &["name", "kind", "levels", "missing", "values"],
    );
    table.with_rows(data.columns.iter().zip(&data.roles).skip(first).map(line))
}

/// Each code that the column has, with its name, if all have one.
fn named_values(column: &Column, legend: &Legend) -> Option<String> {
    let named = |code: u32| {
        let code = column.value(code).to_string();
        Some(match legend.name(&column.name, &code)? {
            name if name == code => code,
            name => format!("{name} ({code})"),
        })
    };
    let names: Option<Vec<String>> = (1..=column.distinct() as u32).map(named).collect();
    Some(names?.join(", "))
}

/// A range of numbers, or the commonest levels.
fn values(column: &Column, counts: &[u32]) -> String {
    let mut codes: Vec<u32> = (1..=column.distinct() as u32).collect();
    if let (true, Some(&last)) = (column.is_numeric(), codes.last()) {
        return format!("{} to {}", column.text(1), column.text(last));
    }
    codes.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
    let shown = codes.iter().take(LEVELS_SHOWN).map(|&code| {
        let level = column.value(code).to_string();
        level
            .char_indices()
            .nth(LONGEST_LEVEL)
            .map_or(level.clone(), |(end, _)| format!("{}…", &level[..end]))
    });
    shown
        .chain((codes.len() > LEVELS_SHOWN).then(|| "…".to_string()))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn lineage(lab: &Lab, source: &DataRef) -> Result<Table> {
    let mut table = Table::new("lineage", "Lineage", &["name", "hash", "command"]);
    for made in lab.lineage(source)? {
        let DataRef { name, hash } = &made.version.data;
        table
            .rows
            .push(row![name, format!("{hash:.12}"), made.command()]);
    }
    Ok(table)
}

pub fn corpus_page(corpus: &ImportedCorpus) -> Page {
    let DataRef { name, hash } = &corpus.data;
    let mut page = Page::titled(format!("Corpus {name} ({hash:.12})"))
        .field("corpus", name)
        .field("hash", hash);
    page.table(Table::of_stored("splits", "", corpus.splits.clone()));
    corpus
        .profile
        .iter()
        .for_each(|profile| page.paragraph(profile));
    page.warn(corpus.notes.clone());
    page
}

pub fn stored_page(stored: &Stored) -> Page {
    match stored {
        Stored::Dataset(dataset) => dataset_page(dataset),
        Stored::Corpus(corpus) => corpus_page(corpus),
    }
}

/// The fields from which a program gives a label's values their type again.
pub fn with_label_type(page: Page, classes: &[String], label: LabelType) -> Page {
    page.field("label_classes", classes.to_vec())
        .field("label_type", label.values.name())
        .field("label_categories", label.categories)
        .field("label_is_ordered", i32::from(label.is_ordered))
        .field("label_decomposed", label.decomposed)
        .field("label_dtype", label.dtype)
        .field("label_time_zone", label.time_zone)
}
