//! A user's own columns and slices of a dataset.

use foldhash::HashMap;

use crate::coref::{Corpus, Document};
use crate::error::{Error, Result};
use crate::store::{Value, evaluate_expression};
use crate::table::read::find_column;
use crate::table::{Cell, Column, ColumnBuilder, Dataset, MISSING, Role, Split};

/// Numeric if every value present is a number.
pub fn column_of(name: &str, values: Vec<Value>) -> Column {
    if values.iter().all(|value| value.text().is_none()) {
        return Column::from_numbers(
            name,
            values
                .iter()
                .map(|value| value.number().unwrap_or(f64::NAN)),
        );
    }
    let mut builder = ColumnBuilder::categorical(name);
    for text in values.iter().map(Value::to_string) {
        if text.is_empty() {
            builder.push_missing()
        } else {
            builder.push_level(&text)
        }
    }
    builder.finish()
}

/// The positions of the rows for which `condition` holds.
pub fn rows_where(condition: &str, columns: &[&Column], rows: usize) -> Result<Vec<u32>> {
    let verdicts = evaluate_expression(condition, columns, rows)?;
    if verdicts.iter().any(|verdict| verdict.text().is_some()) {
        return Err(Error::failed(format!(
            "'{condition}' gives text, not true or false; compare it, as in genre = 'news'"
        )));
    }
    Ok((0..)
        .zip(verdicts)
        .filter(|(_, verdict)| verdict.number().is_some_and(|n| n != 0.0))
        .map(|(row, _)| row)
        .collect())
}

fn add_feature(data: &mut Dataset, column: Column) -> Result<()> {
    if data
        .columns
        .iter()
        .any(|taken| taken.name.eq_ignore_ascii_case(&column.name))
    {
        return Err(Error::failed(format!(
            "there is already a column '{}'; give the new one another name",
            column.name
        )));
    }
    data.columns.push(column);
    data.roles.push(Role::Feature);
    Ok(())
}

/// Adds the feature `name=expression`. The expression sees every column but the label.
pub fn add_expression(data: &mut Dataset, definition: &str) -> Result<()> {
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|letter| letter.is_alphanumeric() || "_.".contains(letter))
    };
    let Some((name, expression)) = definition
        .split_once('=')
        .filter(|(name, _)| is_name(name.trim()))
    else {
        return Err(Error::usage(format!(
            "--add takes name=expression, as in 'near=sent_dist < 2', not '{definition}'"
        )));
    };
    let (name, label) = (name.trim(), &data.label().name);
    let visible: Vec<&Column> = data
        .columns
        .iter()
        .filter(|column| column.name != *label)
        .collect();
    let values = evaluate_expression(expression, &visible, data.len()).map_err(|cause| {
        let blank = Column::from_numbers(label, []);
        let with_label: Vec<Column> = visible
            .iter()
            .map(|column| column.take(&[]))
            .chain([blank])
            .collect();
        let needs_label =
            || evaluate_expression(expression, &with_label.iter().collect::<Vec<_>>(), 0).is_ok();
        match cause {
            Error::Failed(cause) if cause.starts_with("no such column") && needs_label() => {
                let place: Vec<&str> = cause.lines().take(3).collect();
                Error::failed(format!(
                    "in '{name}': {}\n'{label}' is the label, which a feature must not see",
                    place.join("\n")
                ))
            }
            Error::Failed(cause) => Error::failed(format!("in '{name}': {cause}")),
            other => other,
        }
    })?;
    add_feature(data, column_of(name, values))
}

/// Adds the columns of another table that the dataset lacks, matching rows by `keys`. Gives what to tell the user.
pub fn join(data: &mut Dataset, other: Vec<Column>, keys: &[String]) -> Result<Vec<String>> {
    let key_columns = |columns: &[Column]| -> Result<Vec<usize>> {
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        keys.iter().map(|key| find_column(&names, key)).collect()
    };
    let own_keys = key_columns(&data.columns)?;
    let other_keys = key_columns(&other)
        .map_err(|cause| Error::failed(format!("in the joined file, {cause}")))?;
    if own_keys.iter().any(|&at| data.roles[at] == Role::Label) {
        return Err(Error::failed(
            "the label cannot be a key, since a feature must not see it",
        ));
    }
    let key = |columns: &[Column], at: &[usize], row: usize| -> Vec<String> {
        at.iter()
            .map(|&at| columns[at].cell(row).to_string())
            .collect()
    };
    let mut rows_by_key: HashMap<Vec<String>, u32> = HashMap::default();
    let other_rows = other[0].len();
    for row in 0..other_rows {
        if let Some(first) = rows_by_key.insert(key(&other, &other_keys, row), row as u32) {
            let (key, rows) = (
                key(&other, &other_keys, row).join(", "),
                format!("{} and {}", first + 1, row + 1),
            );
            return Err(Error::failed(format!(
                "the key ({key}) is repeated, in rows {rows} of the joined file; keep one, or add a --key column"
            )));
        }
    }
    let matches: Vec<Option<u32>> = (0..data.len())
        .map(|row| {
            rows_by_key
                .get(&key(&data.columns, &own_keys, row))
                .copied()
        })
        .collect();
    let mut notes = Vec::new();
    if let Some(first) = matches.iter().position(Option::is_none) {
        let (unmatched, example) = (
            matches.iter().filter(|row| row.is_none()).count(),
            key(&data.columns, &own_keys, first).join(", "),
        );
        if unmatched == data.len() {
            return Err(Error::failed(format!(
                "no key of the dataset, such as ({example}), is in the joined file; start from `export`"
            )));
        }
        notes.push(format!(
            "{unmatched} of {} rows are unmatched and get missing values; the first has the key ({example})",
            data.len()
        ));
    }
    let mut used = vec![false; other_rows];
    matches
        .iter()
        .flatten()
        .for_each(|&row| used[row as usize] = true);
    if let Some(first) = used.iter().position(|used| !used) {
        let (unused, example) = (
            used.iter().filter(|used| !**used).count(),
            key(&other, &other_keys, first).join(", "),
        );
        notes.push(format!(
            "{unused} rows of the joined file match no row; the first has the key ({example})"
        ));
    }
    let is_new = |column: &&Column| {
        data.columns
            .iter()
            .all(|own| !own.name.eq_ignore_ascii_case(&column.name))
    };
    let new: Vec<&Column> = other.iter().filter(is_new).collect();
    if new.is_empty() {
        return Err(Error::failed(
            "the joined file has no column that the dataset lacks; give new columns new names",
        ));
    }
    if new.len() + keys.len() < other.len() {
        notes.push(format!(
            "{} columns that the dataset already has were not joined",
            other.len() - new.len() - keys.len()
        ));
    }
    for column in new {
        let cell =
            |row: &Option<u32>| row.map_or(column.value(MISSING), |row| column.cell(row as usize));
        add_feature(
            data,
            column_of(
                &column.name,
                matches
                    .iter()
                    .map(cell)
                    .map(<Value as From<Cell>>::from)
                    .collect(),
            ),
        )?;
    }
    Ok(notes)
}

/// The rows for which `condition` holds, each in its split. It also sees `split`, `document` and `group`.
pub fn subset(data: &Dataset, condition: &str) -> Result<Dataset> {
    let splits = Split::ALL
        .into_iter()
        .flat_map(|split| data.range(split).map(move |_| split.name()));
    let mut extra = vec![Column::from_levels("split", splits)];
    for (name, role) in [("document", Role::Document), ("group", Role::Group)] {
        extra.extend(data.with_role(role).map(|column| Column {
            name: name.to_string(),
            ..column.clone()
        }));
    }
    extra.retain(|column| data.column(&column.name).is_err());
    let kept = rows_where(
        condition,
        &data.columns.iter().chain(&extra).collect::<Vec<_>>(),
        data.len(),
    )?;
    if kept.is_empty() {
        return Err(Error::failed(format!(
            "no row satisfies '{condition}'; `describe` shows each column's values"
        )));
    }
    let parts = Split::ALL.map(|split| {
        kept.iter()
            .copied()
            .filter(|row| data.range(split).contains(row))
            .collect::<Vec<_>>()
    });
    Ok(data.take([&parts[0], &parts[1], &parts[2]]))
}

/// The documents for which `condition` holds, each in its split.
pub fn corpus_subset(corpus: &Corpus, condition: &str) -> Result<Corpus> {
    let documents: Vec<_> = corpus.documents().collect();
    let column = |name: &str, value: &dyn Fn(Split, &Document) -> Value| {
        column_of(
            name,
            documents
                .iter()
                .map(|&(split, document)| value(split, document))
                .collect(),
        )
    };
    let columns = [
        column("document", &|_, document| (&document.id).into()),
        column("genre", &|_, document| document.genre.clone().into()),
        column("split", &|split, _| split.name().into()),
        column("words", &|_, document| document.text.words().count().into()),
        column("mentions", &|_, document| document.mentions.len().into()),
    ];
    let kept = rows_where(condition, &columns.each_ref(), documents.len())?;
    if kept.is_empty() {
        let genres = columns[1].levels().join(", ");
        return Err(Error::failed(format!(
            "no document satisfies '{condition}'; the genres are: {genres}"
        )));
    }
    let mut positions = 0..;
    corpus.filter(|_, _| {
        positions
            .next()
            .is_some_and(|at| kept.binary_search(&at).is_ok())
    })
}
