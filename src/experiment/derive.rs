//! A user's own columns and slices of a dataset.

use crate::coref::{Corpus, Document};
use crate::error::{Error, Result};
use crate::store::{Value, evaluate_expression};
use crate::table::{Column, ColumnBuilder, Dataset, Role, Split};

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
